"""Sleeping and being away are the occupancy's to say."""

from collections.abc import Sequence

from doings.core.spans import Change
from doings.core.tracker import Tracker

ACTIVITY_OF = {"asleep": "sleeping", "away": "away"}


class Overlay(Tracker):
    """Passes activities on while the household is active, and otherwise its state, if that is among `activities`."""

    STATE = ("under", "over")

    def __init__(self, activities: Sequence[str]) -> None:
        self.names = {state: name for state, name in ACTIVITY_OF.items() if name in activities}
        self.under: Sequence | None = None
        self.over: Sequence | None = None

    def update(self, activities: list[Change], states: list[Change]) -> list[Change]:
        passed = []
        for change, is_state in sorted([(c, False) for c in activities] + [(c, True) for c in states], key=_time):
            covered = self.over
            if not is_state:
                self.under = change
            else:
                self.over = change._replace(label=self.names[change.label]) if change.label in self.names else None
            if (shown := self.over or self.under) and (covered or self.over if is_state else not covered):
                passed.append(Change(change.time, *shown[1:]))
        return passed


def _time(step: tuple[Change, bool]) -> int:
    return step[0].time
