"""All that the service holds in memory, as one tracker: no I/O, and no clock but the one it is given."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from doings.core.clock import NEVER
from doings.core.events import Events
from doings.core.home import Home
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Change
from doings.core.tracker import Data, Tracker
from doings.live.followers import Followers, Scene
from doings.live.history import ACTIVITY, ALONE, STATE, VISIT
from doings.live.marks import Override, Visits
from doings.live.messages import Message, Outcome
from doings.live.models import Models
from doings.methods.care.signs import runs_by_itself
from doings.pipeline.stream import Step

_TROUBLE = {Op.LOST.value: "unavailable", Op.STUCK.value: "stuck"}
_SIGNS = (Op.ON.value, Op.PULSE.value)


class Decisions(NamedTuple):
    changes: dict[str, list[Change]]
    said: list[Message | Outcome]


class Present(Tracker):
    """How things stand: each track's latest span, the resident's last sign of life, and the sensors in trouble."""

    STATE = ("current", "last_sign", "trouble")

    def __init__(self, home: Home) -> None:
        sensors = enumerate(home.sensors.values())
        self.lifeless = {code for code, sensor in sensors if sensor.kind == "person" or runs_by_itself(sensor)}
        nothing = {ACTIVITY: UNKNOWN, STATE: UNKNOWN, VISIT: ALONE}
        self.current: dict[str, Sequence] = {
            k: Change(-NEVER, v, 1.0, "nothing sensed yet") for k, v in nothing.items()
        }
        self.last_sign: Sequence | None = None
        self.trouble: dict[str, str] = {}

    def update(self, step: Step) -> None:
        self._sense(step.operations, [self.current[VISIT], *step.changes[VISIT]])
        for track, changes in step.changes.items():
            for change in changes:
                if change.label != self.current[track][1]:
                    self.current[track] = change

    def _sense(self, operations: Operations, visits: list[Sequence]) -> None:
        columns = operations.time.tolist(), operations.sensor.tolist(), operations.op.tolist()
        for time, code, op in zip(*columns, strict=True):
            if op in _TROUBLE:
                self.trouble[operations.sensors[code]] = _TROUBLE[op]
            elif code >= 0:
                self.trouble.pop(operations.sensors[code], None)
            while len(visits) > 1 and visits[1][0] <= time:
                del visits[0]
            if op in _SIGNS and code not in self.lifeless and visits[0][1] == ALONE:
                self.last_sign = time, operations.sensors[code]


class Watch(Tracker):
    STATE = ("pipeline", "override", "visits", "present", "now")

    def __init__(self, models: Models, followers: Followers, visits: Sequence[Sequence[int]] = ()) -> None:
        self.pipeline, self.now = models.pipeline(), -NEVER
        self.override, self.visits, self.present = Override(), Visits(models.home, visits), Present(models.home)
        self.followers = {name: make(models) for name, make in followers.items()}
        self._nothing = Events.from_rows([], models.home.timezone)

    def update(self, events: Events, now: int | None = None) -> Decisions:
        operations, changes = self.pipeline.update(events, now)
        changes.setdefault(ACTIVITY, [])
        changes |= {STATE: self.override.update(operations.now, changes[STATE]), VISIT: self.visits.update(operations)}
        return self._follow(Step(operations, changes))

    def set_state(self, label: str | None, until: int, yields: bool) -> Decisions:
        return self._announce({STATE: self.override.set(self.now, label, until, yields)})

    def take_over(self, history: Iterable[Events], now: int, old: Data | None) -> Decisions:
        """Start by running silently over recent history. What people have said and been told carries on from the
        `old` snapshot, so that nothing is said twice."""
        inherited = {
            name: self.followers.pop(name) for name in (old["followers"] if old else ()) if name in self.followers
        }
        for events in history:
            self.update(events)
        self.update(self._nothing, now)
        latest = {t: [Change(self.now, *c[1:])] for t, c in self.present.current.items() if c[0] > -NEVER or old}
        if old:
            self.followers |= inherited
            for name, follower in inherited.items():
                follower.carry_on(old["followers"][name])
            self.override.restore(old["override"])
            self.present.current = dict(old["present"]["current"])
            latest[STATE] = [*self.override.update(self.now, latest[STATE]), self.override.showing(self.now)]
        return self._announce(latest if self.now > -NEVER else {})

    def _announce(self, changes: dict[str, list[Change]]) -> Decisions:
        operations = self.pipeline.cleaner.update(self._nothing)
        return self._follow(Step(operations, {track: changes.get(track, []) for track in self.present.current}))

    def _follow(self, step: Step) -> Decisions:
        self.now = step.operations.now
        self.present.update(step)
        scene = Scene(*step, self.visits.spans)
        return Decisions(
            step.changes, [said for follower in self.followers.values() for said in follower.update(scene)]
        )

    def snapshot(self) -> Data:
        return super().snapshot() | {"followers": {name: f.snapshot() for name, f in self.followers.items()}}

    def restore(self, snapshot: Data) -> None:
        super().restore(snapshot)
        for name, follower in self.followers.items():
            follower.restore(snapshot["followers"][name])
