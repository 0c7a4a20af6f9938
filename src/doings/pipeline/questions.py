"""Starting with no labels, by any method that can, and the questions that it then asks."""

from doings.activities.questions import choose_questions
from doings.activities.recognizer import Recognizer
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.operations import Operations
from doings.core.spans import Labels, Spans, Timeline
from doings.home.home import Home
from doings.pipeline import registry
from doings.pipeline.model import Model
from doings.pipeline.ontology import with_ontology
from doings.stream.cleaning import clean


def without_labels(method: str, home: Home) -> Model:
    if method in (registry.DEFAULT, registry.KNOWLEDGE):
        return Model.from_knowledge(home)
    kind = registry.for_method(method)
    if kind.PART != registry.NECTAR:
        raise InputError(f"{method} learns from labels: train it, and give the model")
    home = with_ontology(home)
    return Model(home, kind.fit(clean(Events.from_rows([]), home), Timeline.from_rows([]), home, method=method, seed=0))


def questions_of(
    recognizer: Recognizer, operations: Operations, home: Home, per_day: int, asked: Spans | None = None
) -> Labels:
    """At most `per_day` spans a day, counting those already `asked`. NECTAR has its own rule for choosing them."""
    if own_rule := getattr(recognizer, "questions", None):
        return own_rule(operations, per_day, asked)
    return choose_questions(operations, recognizer, home, per_day, asked)
