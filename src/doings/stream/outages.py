"""An outage is `unknown`, never a quiet home. Every method's decisions pass through here."""

from collections.abc import Sequence

from doings.core.clock import SECOND
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Change, Timeline
from doings.core.tracker import Tracker

_EVIDENCE = "the sensors were not reporting"
_RECOVERY, _DECISION, _OUTAGE = range(3)  # their order within one instant


class OutageMask(Tracker):
    """Passes changes on, says `unknown` during an outage, and then takes up the latest decision again."""

    STATE = ("out", "latest")

    def __init__(self, hindsight: bool = False) -> None:
        self.hindsight = hindsight
        self.out = False
        self.latest: Sequence | None = None

    def update(self, operations: Operations, changes: list[Change]) -> list[Change]:
        marks = (operations.sensor < 0).nonzero()[0].tolist()
        if not (self.out or marks):
            self.latest = changes[-1] if changes else self.latest
            return changes
        steps: list[tuple[int, int, Change | None]] = [(change.time, _DECISION, change) for change in changes]
        # Of the marks at one instant only the last says how things stand.
        marked = {int(operations.time[row]) - self._lasted(operations, row): operations.op[row] for row in marks}
        steps += [(time, _OUTAGE if op == Op.OUTAGE else _RECOVERY, None) for time, op in marked.items()]
        passed = []
        for time, step, change in sorted(steps, key=lambda step: step[:2]):
            self.latest = change or self.latest
            self.out = step == _OUTAGE or (self.out and step == _DECISION)
            if step == _OUTAGE:
                passed.append(Change(time, UNKNOWN, 1.0, _EVIDENCE))
            elif self.latest and not self.out:
                passed.append(Change(time, *self.latest[1:]))
        return passed

    def _lasted(self, operations: Operations, row: int) -> int:
        """Hindsight knows that a silence was an outage from its start."""
        return round(operations.level[row] * SECOND) if self.hindsight else 0


def with_outages(operations: Operations, changes: list[Change], column: str = "activity") -> Timeline:
    """The timeline of a whole log, from a method's decisions with hindsight."""
    masked = OutageMask(hindsight=True).update(operations, changes)
    return Timeline.from_changes(masked, operations.now + SECOND, operations.zone, column)


def outages(operations: Operations) -> Timeline:
    """The spans of a whole log that are unknown, with hindsight."""
    timeline = with_outages(operations, [Change(int(time), "", 1.0, "") for time in operations.time[:1]])
    return Timeline(timeline.frame.filter(timeline.label == UNKNOWN), timeline.zone)
