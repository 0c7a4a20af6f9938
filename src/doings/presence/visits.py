"""When a visitor is in."""

from collections.abc import Sequence

from doings.core.clock import DAY, NEVER
from doings.core.operations import Op, Operations
from doings.core.spans import Change
from doings.core.tracker import Decider
from doings.core.tracks import ALONE, VISIT
from doings.home.home import Home


class Visits(Decider):
    """`visit` during a marked span or while a visitor's phone is at home, and otherwise `alone`."""

    STATE = ("marked", "sensed", "present", "evidence", "now")

    def __init__(self, home: Home, marked: Sequence[Sequence[int]] = ()) -> None:
        self.phones = [code for code, sensor in enumerate(home.catalogue) if sensor.is_visitors_phone]
        self.marked = list(marked)
        self.now = -NEVER
        self.present: list[str] = []
        self.sensed: list[Sequence[int]] = []
        self.evidence = ""

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Every known visit since a day before the last update began. One with no end yet ends NEVER."""
        return [(start, end) for start, end in (*self.marked, *self.sensed)]

    def update(self, operations: Operations) -> list[Change]:
        before = self.now
        self.now = operations.now
        if not (self.marked or self.phones or self.evidence):
            return []
        self.marked = [span for span in self.marked if span[1] > before - DAY]
        self.sensed = [span for span in self.sensed if span[1] > before - DAY]
        steps = [(edge, "", False) for span in self.marked for edge in span if before < edge <= self.now]
        for code in self.phones:
            own = operations[(operations.sensor == code) & (operations.op != Op.LOST)]
            at_home = (own.op == Op.ON) | ((own.op == Op.STATE) & (own.level == 1))
            steps += [(t, own.sensors[code], on) for t, on in zip(own.time.tolist(), at_home.tolist(), strict=True)]
        changes = []
        known = {operations.sensors[code] for code in self.phones}
        for time, phone, on in [(before, "", False), *sorted(steps, key=lambda step: step[0])]:
            self.present = [name for name in self.present if name != phone and name in known] + [phone] * on
            self._note_sensed(time)
            marked = any(start <= time < end for start, end in self.marked)
            evidence = "a visitor's phone is at home" if self.present else "marked" if marked else ""
            if evidence != self.evidence:
                self.evidence = evidence
                changes.append(Change(time, VISIT if evidence else ALONE, 1.0, evidence))
        return changes

    def _note_sensed(self, time: int) -> None:
        """Open a sensed visit when the first visitor's phone comes, and close it when the last one goes."""
        is_open = bool(self.sensed) and self.sensed[-1][1] == NEVER
        if self.present and not is_open:
            self.sensed.append((time, NEVER))
        elif is_open and not self.present:
            self.sensed[-1] = (self.sensed[-1][0], time)
