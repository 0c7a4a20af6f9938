"""Labels and timelines that say whose each activity is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

import polars as pl

from doings.core.errors import InputError
from doings.core.spans import Labels, Spans, Timeline

RESIDENT = "resident"
_PREFIX = r"^([Rr]\d+)_"  # how CASAS names whose activity it is


class ResidentTimelines(Spans):
    """A timeline for each resident, in one table: `start`, `end`, `activity`, `resident`, and then anything else."""

    @classmethod
    def joining(cls, timelines: Mapping[str, Timeline]) -> Self:
        frames = [
            timeline.frame.clone().insert_column(3, pl.lit(name).alias(RESIDENT))
            for name, timeline in timelines.items()
        ]
        zone = next(iter(timelines.values())).zone
        return cls(pl.concat(frames).sort("start", maintain_order=True), zone)

    @property
    def residents(self) -> tuple[str, ...]:
        return tuple(self.frame[RESIDENT].unique().sort())

    def of(self, resident: str) -> Timeline:
        """One resident's timeline. The name may be in any case."""
        name = resident_called(resident, self.residents)
        return Timeline(self.frame.filter(pl.col(RESIDENT) == name).drop(RESIDENT), self.zone, self.source)


def labels_by_resident(labels: Labels, known: Iterable[str] = ()) -> dict[str, Labels]:
    """The labels of each resident, by a `resident` column or a prefix such as `R1_`. Empty if they name nobody.

    A label that names nobody is everybody's. Names that differ only in case are one, spelled as in `known`, or
    else as most of the labels spell it.
    """
    frame = labels.frame
    who = frame[RESIDENT].cast(pl.String).str.strip_chars().replace("", None) if RESIDENT in frame else None
    if who is None or who.is_null().all():
        who = labels.label.str.extract(_PREFIX)
        frame = frame.with_columns(labels.label.str.replace(_PREFIX, ""))
    counted = who.drop_nulls().alias(RESIDENT).value_counts().sort("count", RESIDENT, descending=[True, False])
    spellings = [*known, *counted[RESIDENT]]
    who = who.replace({name: spelled_as(name, spellings) for name in counted[RESIDENT]})
    frame = frame.drop(RESIDENT, strict=False)
    return {
        name: replace(labels, frame=frame.filter(who.fill_null(name) == name))
        for name in who.drop_nulls().unique().sort()
    }


def resident_called(name: str, residents: Sequence[str]) -> str:
    """The one of `residents` with this name, in any case."""
    if (found := spelled_as(name, residents)) not in residents:
        raise InputError(f"no resident is called '{name}'; choose from {', '.join(residents)}")
    return found


def require_one_timeline(spans: Spans) -> None:
    if isinstance(spans, ResidentTimelines):
        advice = f"give one of them, as .of('{spans.residents[0]}'), or the model's household(events)"
        raise InputError(f"this holds a timeline for each resident: {advice}", spans.source)


def spelled_as(name: str, spellings: Iterable[str]) -> str:
    """The first of `spellings` that differs from `name` at most in case, or else `name`."""
    return next((spelling for spelling in spellings if spelling.casefold() == name.casefold()), name)
