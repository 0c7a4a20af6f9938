"""What people say outright, as trackers: the state set by hand, and visits."""

from collections.abc import Sequence

from doings.core.clock import DAY, NEVER
from doings.core.home import Home
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Change
from doings.core.tracker import Decider, Tracker
from doings.live.history import ALONE, VISIT

VISITORS = ("visitor", "carer")


class Override(Tracker):
    """Passes the sensed state on, unless one was set by hand. That holds until its time is up or, where it
    `yields`, until the sensors change their mind."""

    STATE = ("label", "until", "yields", "sensed", "verdict")

    def __init__(self) -> None:
        self.label: str | None = None
        self.until, self.yields, self.verdict = NEVER, False, UNKNOWN
        self.sensed: Sequence = Change(0, UNKNOWN, 1.0, "nothing sensed yet")

    def set(self, now: int, label: str | None, until: int = NEVER, yields: bool = False) -> list[Change]:
        self.label, self.until, self.yields = label, until, yields
        return [self.showing(now)]

    def showing(self, now: int) -> Change:
        return Change(now, self.label, 1.0, "set by hand") if self.label else Change(now, *self.sensed[1:])

    def update(self, now: int, changes: list[Change]) -> list[Change]:
        passed = []
        for change in changes:
            passed += self._expire(change.time)
            if self.yields and change.label not in (UNKNOWN, self.verdict):
                self.set(change.time, None)
            self.sensed, self.verdict = change, self.verdict if change.label == UNKNOWN else change.label
            passed += [] if self.label else [change]
        return passed + self._expire(now)

    def _expire(self, now: int) -> list[Change]:
        return self.set(self.until, None) if self.until < now else []


class Visits(Decider):
    """`visit` during a marked span or while a visitor's phone is at home, and otherwise `alone`."""

    STATE = ("marked", "sensed", "present", "evidence", "now")

    def __init__(self, home: Home, marked: Sequence[Sequence[int]] = ()) -> None:
        self.phones = [
            code for code, s in enumerate(home.sensors.values()) if s.kind == "person" and s.object in VISITORS
        ]
        self.marked, self.now = list(marked), -NEVER
        self.present: list[str] = []
        self.sensed: list[Sequence[int]] = []
        self.evidence = ""

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Every known visit since a day before the last update began. One with no end yet ends NEVER."""
        return [(start, end) for start, end in (*self.marked, *self.sensed)]

    def update(self, operations: Operations) -> list[Change]:
        before, self.now = self.now, operations.now
        if not (self.marked or self.phones or self.evidence):
            return []
        self.marked, self.sensed = ([s for s in spans if s[1] > before - DAY] for spans in (self.marked, self.sensed))
        steps = [(edge, "", False) for span in self.marked for edge in span if before < edge <= self.now]
        for code in self.phones:
            own = operations[(operations.sensor == code) & (operations.op != Op.LOST)]
            at_home = (own.op == Op.ON) | ((own.op == Op.STATE) & (own.level == 1))
            steps += [(t, own.sensors[code], on) for t, on in zip(own.time.tolist(), at_home.tolist(), strict=True)]
        changes = []
        known = {operations.sensors[code] for code in self.phones}
        for time, phone, on in [(before, "", False), *sorted(steps, key=lambda step: step[0])]:
            self.present = [name for name in self.present if name != phone and name in known] + [phone] * on
            if bool(self.present) != (bool(self.sensed) and self.sensed[-1][1] == NEVER):
                self.sensed.append((time, NEVER) if self.present else (self.sensed.pop()[0], time))
            marked = any(start <= time < end for start, end in self.marked)
            evidence = "a visitor's phone is at home" if self.present else "marked" if marked else ""
            if evidence != self.evidence:
                self.evidence = evidence
                changes.append(Change(time, VISIT if evidence else ALONE, 1.0, evidence))
        return changes
