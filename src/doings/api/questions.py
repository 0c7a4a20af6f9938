"""Asking."""

from doings.activities.questions import choose_questions
from doings.api.activities import model_for
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import Labels
from doings.home.home import Home
from doings.pipeline.model import Model


def ask(
    events: Events,
    model: Model | None = None,
    *,
    home: Home | None = None,
    per_day: int = 3,
    answers: Labels | None = None,
) -> Labels:
    """The spans most worth asking about, with an empty `activity` to fill in for `train(answers=...)`.

    Earlier `answers` are not asked for again, and count against their days.
    """
    if per_day < 1:
        raise InputError("ask at least one question a day")
    model = model_for(events, model, home)
    operations = model.operations(events)
    return choose_questions(
        operations, model.recognizer, model.home, per_day, answers and answers.in_zone(operations.zone)
    )
