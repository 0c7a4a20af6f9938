"""Asking."""

from doings.api.activities import model_for
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import Labels
from doings.home.home import Home
from doings.pipeline.model import Model
from doings.pipeline.questions import questions_of


def ask(
    events: Events,
    model: Model | None = None,
    *,
    home: Home | None = None,
    per_day: int = 3,
    answers: Labels | None = None,
    method: str | None = None,
) -> Labels:
    """The spans most worth asking about, with an empty `activity` to fill in for `train(answers=...)`.

    Earlier `answers` are not asked for again, and count against their days. With no model, `method` may be `nectar`.
    """
    if per_day < 1:
        raise InputError("ask at least one question a day")
    model = model_for(events, model, home, method=method)
    operations = model.operations(events)
    return questions_of(model.recognizer, operations, model.home, per_day, answers and answers.in_zone(operations.zone))
