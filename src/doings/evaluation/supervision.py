"""How much a method is told: no labels, some answers a day, some labelled days, or every label."""

from typing import Any

import numpy as np
from pydantic import BaseModel, NonNegativeInt, PositiveInt

from doings.core.errors import InputError
from doings.core.spans import Labels, Timeline
from doings.pipeline import registry
from doings.published.classic.settings import checked_settings, parse_method


class Supervision(BaseModel):
    """With neither setting, every label of the training time is given."""

    answers: NonNegativeInt | None = None
    """Only the answers to this many of the method's own questions a day. With 0, nothing."""
    days: PositiveInt | None = None
    """Only this many of the last days before the test, fully labelled."""

    @property
    def is_full(self) -> bool:
        return self.answers is None and self.days is None


def split_supervision(method: Any) -> tuple[Any, Supervision]:
    """`doings(answers=3)` as the method `doings`, and what it is told. Other settings stay with the method."""
    if not isinstance(method, str):
        return method, Supervision()
    name, settings = parse_method(method)
    given = {key: settings.pop(key) for key in Supervision.model_fields if key in settings}
    supervision = checked_settings(Supervision, name, given)
    if len(given) > 1:
        raise InputError(f"{name}: give answers or days, not both")
    if name in registry.UNSUPERVISED and supervision.days:
        raise InputError(f"{name} is never given labelled days; use {registry.DEFAULT}(days={supervision.days})")
    if name in registry.UNSUPERVISED and not given:
        supervision.answers = 0
    if supervision.answers is not None and name not in (registry.DEFAULT, *registry.UNSUPERVISED):
        raise InputError(f"{name} cannot start without labels, so it asks no questions; give it days=N")
    rest = ", ".join(f"{key}={value!r}" for key, value in settings.items())
    return f"{name}({rest})" if rest else name, supervision


def answered(questions: Labels, truth: Timeline) -> Timeline:
    """Each question's span under the true activity that fills most of it. One with no truth is skipped."""
    rows = []
    for start, end in zip(questions.start.tolist(), questions.end.tolist(), strict=True):
        inside = truth.between(start, end + 1)
        if len(inside):
            names, codes = np.unique(inside.label.to_numpy(), return_inverse=True)
            rows.append((start, end, names[np.bincount(codes, inside.end - inside.start).argmax()]))
    return Labels.from_rows(rows, truth.zone).to_timeline()
