"""The state as someone set it by hand."""

from collections.abc import Sequence

from doings.core.clock import NEVER
from doings.core.spans import UNKNOWN, Change
from doings.core.tracker import Tracker


class Override(Tracker):
    """Passes the sensed state on, unless one was set by hand. That holds until its time is up or, where it
    `yields`, until the sensors change their mind."""

    STATE = ("label", "until", "yields", "sensed", "verdict")

    def __init__(self) -> None:
        self.label: str | None = None
        self.until = NEVER
        self.yields = False
        self.verdict = UNKNOWN
        """The last sensed state that was not `unknown`."""
        self.sensed: Sequence = Change(0, UNKNOWN, 1.0, "nothing sensed yet")

    def set(self, now: int, label: str | None, until: int = NEVER, yields: bool = False) -> list[Change]:
        """Hold `label` up to the instant `until`, or with None hand the state back to the sensors."""
        self.label = label
        self.until = until
        self.yields = yields
        return [self.showing(now)]

    def showing(self, now: int) -> Change:
        return Change(now, self.label, 1.0, "set by hand") if self.label else Change(now, *self.sensed[1:])

    def update(self, now: int, changes: list[Change]) -> list[Change]:
        passed = []
        for change in changes:
            passed += self._expire(change.time)
            if self.yields and change.label not in (UNKNOWN, self.verdict):
                self.set(change.time, None)
            self.sensed = change
            if change.label != UNKNOWN:
                self.verdict = change.label
            if not self.label:
                passed.append(change)
        return passed + self._expire(now)

    def _expire(self, now: int) -> list[Change]:
        return self.set(self.until, None) if self.until < now else []
