"""One run of a task, as it goes. Learning and checking measure a run with this same code."""

import math
from typing import ClassVar, TypedDict

from doings.core.clock import NEVER, SECOND
from doings.core.operations import Op
from doings.core.tracker import Tracker
from doings.stream.firings import Firing

NEW_USE_AFTER = 20 * SECOND
OCCURRENCES = 3  # of each thing, whose time and place in the run are kept
FLOW_HALF_LIFE = 7 * SECOND


class Use(TypedDict):
    count: int
    firings: int
    last: int
    peak: float
    onsets: list[list[float]]
    """At each of its first uses: the seconds elapsed, and the run's firings so far."""


class Running(TypedDict):
    thing: str
    kind: str
    since: int
    heard: int
    level: float
    resting: bool
    """A plug that has dropped to standby, but may yet draw again as a thermostat does."""


class Run(Tracker):
    STATE: ClassVar[tuple[str, ...]] = (
        "start", "stirred", "left", "firings", "uses", "excused", "running", "longest_on", "longest_pause",
        "longest_absence",
    )  # fmt: skip

    def __init__(self, start: int, rooms: tuple[str, ...]) -> None:
        self.start = start
        self.stirred = start
        self.rooms = rooms
        self.left = NEVER
        """When the person was first seen outside the task's rooms, if they have not been back."""
        self.firings = 0
        self.longest_pause = 0
        self.longest_absence = 0
        self.uses: dict[str, Use] = {}
        self.excused: list[str] = []
        """Things that were, or may have been, used unseen."""
        self.running: dict[str, Running] = {}
        self.longest_on: dict[str, int] = {}
        """For each sensor that has been seen to go off."""

    def see(self, firing: Firing) -> None:
        if alive := firing.is_sign_of_life:
            self._note_sign_of_life(firing)
        self.firings += alive or firing.is_use
        if firing.thing:
            self._handle(firing)

    def count(self, thing: str) -> int:
        return self.uses[thing]["count"] if thing in self.uses else 0

    def membership(self, thing: str) -> float:
        return self.uses[thing]["firings"] / self.firings

    def on(self) -> dict[str, Running]:
        return {sensor: on for sensor, on in self.running.items() if not on["resting"]}

    def levels(self, now: int) -> dict[str, float]:
        """The level of each thing that has reported one, and has not said that it is off."""
        heard = [on for on in self.on().values() if on["level"] > 0]
        return {on["thing"]: _estimated_level(on, now) for on in sorted(heard, key=lambda on: on["heard"])}

    def _note_sign_of_life(self, firing: Firing) -> None:
        self.longest_pause = max(self.longest_pause, firing.time - self.stirred)
        self.stirred = firing.time
        if firing.room in self.rooms:
            self.longest_absence = max(self.longest_absence, firing.time - self.left)
            self.left = NEVER
        elif firing.room and self.rooms:
            self.left = min(self.left, firing.time)

    def _handle(self, firing: Firing) -> None:
        if firing.is_use:
            self._use(firing)
        if firing.can_be_left:
            self._switch(firing)
        # A first report in mid-run, such as an item being put back, means that its use went unseen.
        found = firing.op == Op.STATE and (firing.level == 1 or firing.time > self.start + SECOND)
        if (found or firing.op == Op.LOST) and firing.thing not in self.excused:
            self.excused.append(firing.thing)

    def _use(self, firing: Firing) -> None:
        use = self.uses.setdefault(firing.thing, Use(count=0, firings=0, last=-NEVER, peak=0.0, onsets=[]))
        if not use["count"] or (firing.op in (Op.ON, Op.PULSE) and firing.time - use["last"] > NEW_USE_AFTER):
            use["count"] += 1
            if use["count"] <= OCCURRENCES:
                use["onsets"].append([(firing.time - self.start) / SECOND, self.firings])
        use["firings"] += 1
        use["last"] = firing.time
        use["peak"] = max(use["peak"], _level(firing))

    def _switch(self, firing: Firing) -> None:
        was = self.running.get(firing.sensor)
        if was and not was["resting"] and firing.op in (Op.OFF, Op.AMBIENT):
            self.longest_on[firing.sensor] = max(self.longest_on.get(firing.sensor, 0), firing.time - was["since"])
        switch(self.running, firing)


def switch(running: dict[str, Running], firing: Firing) -> None:
    """Update `running` with a firing. A sensor that is only found on, with no start seen, is not added."""
    was = running.pop(firing.sensor, None)
    time = firing.time
    if firing.op in (Op.ON, Op.LEVEL) or (was and firing.op == Op.AMBIENT):
        running[firing.sensor] = Running(
            thing=firing.thing, kind=firing.kind, since=was["since"] if was else time, heard=time,
            level=_level(firing), resting=firing.op == Op.AMBIENT,
        )  # fmt: skip


def _level(firing: Firing) -> float:
    return 0.0 if math.isnan(firing.level) else firing.level


def _estimated_level(on: Running, now: int) -> float:
    """The last level reported. A flow sensor reports all the while water runs, so its level decays in silence."""
    silence = max(now - on["heard"], 0) if on["kind"] == "flow" else 0
    return on["level"] * 0.5 ** (silence / FLOW_HALF_LIFE)
