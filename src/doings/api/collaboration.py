"""Learning from other homes, as pure functions. `doings.hub` carries their arguments over the network."""

from collections.abc import Sequence

from doings.activities.default import ActivityRecognizer
from doings.activities.knowledge import collaboration
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.feedback import Feedback, Policy, Update, Words, personalise
from doings.core.errors import InputError
from doings.home.home import Home
from doings.pipeline.model import Model
from doings.pipeline.ontology import with_ontology


def feedback(model: Model, words: Words | None = None) -> Feedback:
    """What a model's answers or labels can tell other homes, in the shared `words`: by default the built-in ones."""
    beliefs = sharing_recognizer(model).beliefs
    return collaboration.feedback(beliefs, beliefs.answered, words or Words.builtin())


def personalised_update(own: Feedback, others: Sequence[Feedback], policy: Policy | None = None) -> Update:
    """What a hub that held the `others` would tell this home."""
    return personalise(own.profile, others, policy or Policy())


def with_update(model: Model, update: Update, words: Words | None = None) -> Model:
    """The model with this update in place of any earlier one.

    What a model learned from its own answers holds an update back. Train again with `shared=` for its full effect.
    """
    recognizer = sharing_recognizer(model)
    rows = collaboration.updated(Beliefs(model.home), update, words or Words.builtin(), recognizer.beliefs.answered)
    return Model(model.home, recognizer.with_rows(rows))


def words_of(home: Home) -> Words:
    """The built-in words, and those that this home needs besides."""
    return Words.builtin() | collaboration.own_words(Beliefs(with_ontology(home)))


def sharing_recognizer(model: Model) -> ActivityRecognizer:
    """The model's recogniser, if it is one that can share."""
    if not (isinstance(model.recognizer, ActivityRecognizer) and model.recognizer.beliefs.kinds):
        raise InputError("only the default method can share, and only where the sensors have rooms or objects")
    return model.recognizer
