"""The steps of the occupancy chain: one at each sign of life, and ticks at growing intervals in each silence."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from doings.core import clock
from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.jit import in_place_kernel
from doings.core.operations import Op, Operations
from doings.core.spans import Change
from doings.core.tracker import Tracker
from doings.core.tracks import OUT
from doings.home.home import Home
from doings.presence import features as f
from doings.presence.constraints import DAYTIME, STIRRING, TOGETHER, constrain
from doings.presence.model import EVIDENCE, USUAL_SLEEP_HOURS, OccupancyModel
from doings.presence.signs import PHONE_LAG, Origin, SignTracker
from doings.presence.zones import ASLEEP, AWAY, ROLE, SOFA_BED, WASHROOM, roles

SHORTEST_TICK = MINUTE
LONGEST_TICK = 10 * MINUTE
_TICKS_TO_SLOW_DOWN = 12  # more than it takes for their intervals to grow from the one to the other
LONG_OUTAGE = HOUR  # after this, what held before says nothing
SURELY_SOMEONE = 3  # this many sensors do not misfire together, so the last exit is over

SIGN, TICK, CHANGE, RESTART = range(4)
"""Kinds of step. A CHANGE is of a phone, a radar or the like. A RESTART follows a long outage or begins the stream."""

STEP = np.dtype(
    [("time", "i8"), ("last_sign", "i8"), ("sensor", "i4"), ("kind", "i1")]
    + [(name, "?") for name in ("known", "restless", "deserted", "may_return")]
    + [(name, "i1", 3) for name in ("may_enter", "may_stay")],
    align=True,
)
"""`sensor` is the code of the last one to give a sign, or of a phone that has left since; -1 if there is none. `known`
is false from a RESTART until there is one. `may_enter` and `may_stay` say by state what is physically possible,
and `may_return` whether away can end. `restless`: someone has been moving in the bedroom every few minutes.
`deserted`: the only resident was last sensed at the way out, and that was long ago."""

_SENSOR = np.dtype(
    [(name, "i8") for name in ("code", "holder", "fired", "stepped", "changed")]
    + [("role", ROLE), ("on", "?"), ("known", "?"), ("lost", "?")],
    align=True,
)
_STREAM = np.dtype(
    [(name, "i8") for name in ("previous", "outage", "exit", "last", "cause", "before_door", "phones", "residents")]
    + [("stirred", "i8"), ("stirring_since", "i8")]
    + [("clocks", "i8", f.CLOCKS), ("busy", "f8", (2, len(f.SCALES))), ("repeat", "f8", 2), ("home", "f8", 7)]
    + [(name, "?") for name in ("paused", "released", "care", "pets", "unsensed_exits")],
    align=True,
)
"""`previous`, `outage` and `exit` are the instants of the last step, outage and use of a way out. `last` is the slot of
the last sensor to give a sign, and `cause` is a STEP's `sensor`. The last spell of movement in the bedroom lasted from
`stirring_since` to `stirred`."""


class Steps(NamedTuple):
    rows: np.ndarray
    features: np.ndarray
    """[step, feature]"""
    origin: np.ndarray
    whereabouts: list[Change]
    """With `origin`, what `SignTracker` gave."""


class StepTracker(Tracker):
    """Sensors that can matter have a slot in `sensors`: the listed ones that `watched` names, then unlisted ones."""

    STATE = ("signs", "stream", "sensors", "slots", "out")

    def __init__(self, home: Home, model: OccupancyModel | None = None) -> None:
        self.home = home
        self.signs = SignTracker(home)
        listed = roles(home, list(home.sensors))
        watched = listed["lasting"] | listed["phone"] | np.array([s.proves_life for s in home.catalogue], bool)
        self.slots = np.where(watched, np.cumsum(watched) - 1, -1)
        self.sensors = _new_sensors(np.flatnonzero(watched), listed[watched])
        self.stream = _new_stream(home, self.sensors)
        self.out = False
        self.adopt(model)

    def adopt(self, model: OccupancyModel | None) -> None:
        """Use what `model` has learned from the next step on."""
        self._model = model
        self._sleep_hours = model.sleep_hours if model else USUAL_SLEEP_HOURS
        self._evidence = np.zeros(0, EVIDENCE)

    def update(self, operations: Operations, visits: Sequence[Sequence[int]] = ()) -> Steps:
        self._add_sensors(operations.sensors)
        origin, whereabouts = self.signs.update(operations, visits)
        most = _most_steps(operations.time, operations.now, self.stream)
        rows = np.zeros(most, STEP)
        features = np.zeros(most, f.FEATURES)
        columns = (operations.time, operations.sensor, operations.op, operations.level, origin)
        count = _step(*columns, operations.now, self.slots, self.stream, self.sensors, self._evidence, rows, features)
        rows = rows[:count]
        features = features[:count]
        if count:
            f.describe_hours(clock.wall_times(rows["time"].copy(), operations.zone), self._sleep_hours, features)
            rows["may_stay"][rows["restless"] & (features["night"][:, 1] < DAYTIME), ASLEEP] = False
        if self.home.care:
            self._allow_proved_outings(rows, whereabouts)
        return Steps(rows, f.as_matrix(features), origin, whereabouts)

    def _add_sensors(self, names: tuple[str, ...]) -> None:
        if codes := range(len(self.slots), len(names)):
            self.slots = np.append(self.slots, len(self.sensors) + np.arange(len(codes)))
            self.sensors = np.append(self.sensors, _new_sensors(codes, roles(self.home, [""])))
        if self._model and len(self._evidence) != len(self.sensors):
            self._evidence = self._model.evidence([names[code] for code in self.sensors["code"]])

    def _allow_proved_outings(self, rows: np.ndarray, whereabouts: list[Change]) -> None:
        """Under care an outing goes on past its first minutes only while it is proved."""
        out = np.array([self.out, *(change.label == OUT for change in whereabouts)])
        proved = out[np.searchsorted([change.time for change in whereabouts], rows["time"], "right")]
        rows["may_stay"][proved, AWAY] = True
        self.out = bool(out[-1])


def _new_sensors(codes: Sequence[int] | np.ndarray, role: np.ndarray) -> np.ndarray:
    sensors = np.zeros(len(codes), _SENSOR)
    sensors["code"] = codes
    sensors["role"] = role
    sensors["holder"] = [f.holder(each) for each in role]
    sensors["fired"] = -NEVER
    sensors["stepped"] = -NEVER
    sensors["changed"] = -NEVER
    return sensors


def _new_stream(home: Home, sensors: np.ndarray) -> np.ndarray:
    role = sensors["role"]
    stream = np.zeros(1, _STREAM)
    stream["previous"] = -NEVER
    stream["outage"] = -NEVER
    stream["exit"] = -NEVER
    stream["stirred"] = -NEVER
    stream["clocks"] = -NEVER
    stream["last"] = -1
    stream["cause"] = -1
    stream["paused"] = True
    stream["phones"] = role["phone"].sum()
    stream["residents"] = home.residents
    stream["care"] = home.care
    stream["pets"] = home.pets
    stream["unsensed_exits"] = home.unsensed_exits or not role["door"].any()
    watchers = np.sum((role["motion"] | role["presence"]) & (role["zone"] != ASLEEP))
    stream["home"] = (
        home.residents > 1,
        home.pets,
        stream["unsensed_exits"][0],
        (role["zone"] == ASLEEP).any(),
        (sensors["holder"] == f.ON_BED).any(),
        (sensors["holder"] == f.ON_SEAT).any(),
        watchers / (watchers + 3),
    )
    return stream


@in_place_kernel
def _most_steps(time: np.ndarray, now: int, streams: np.ndarray) -> int:
    """A bound on the number of steps: one for each operation, and the ticks that fit between them."""
    before = streams[0].previous
    if streams[0].paused:
        before = time[0] if len(time) else now
    ticks = 0.0
    for i in range(len(time) + 1):
        t = time[i] if i < len(time) else now
        ticks += min((t - before) / SHORTEST_TICK, (t - before) / LONGEST_TICK + _TICKS_TO_SLOW_DOWN)
        before = t
    return len(time) + int(ticks) + 2


@in_place_kernel
def _step(
    time: np.ndarray,
    code: np.ndarray,
    op: np.ndarray,
    level: np.ndarray,
    origin: np.ndarray,
    now: int,
    slots: np.ndarray,
    streams: np.ndarray,
    sensors: np.ndarray,
    evidence: np.ndarray,
    rows: np.ndarray,
    features: np.ndarray,
) -> int:
    """Write the steps into `rows` and `features`, and give their number."""
    stream = streams[0]
    count = 0
    for i in range(len(time) + 1):
        t = time[i] if i < len(time) else now
        while not stream.paused and _next_tick(stream) < t:
            _write(_next_tick(stream), TICK, 0, stream, sensors, evidence, rows[count], features[count])
            count += 1
        if i == len(time):
            break
        if op[i] == Op.OUTAGE.value:
            stream.paused = True
            stream.outage = t - int(level[i] * 1e6)
        elif op[i] == Op.RECOVERED.value or (stream.previous == -NEVER == stream.outage):
            stream.paused = False
            kind = TICK
            if t - stream.outage > LONG_OUTAGE or stream.previous == -NEVER:
                kind = RESTART
                _restart(t, stream)
            _write(t, kind, 0, stream, sensors, evidence, rows[count], features[count])
            count += 1
        if code[i] < 0 or slots[code[i]] < 0:
            continue
        sensor = sensors[slots[code[i]]]
        matters = _note_state(t, op[i], level[i], sensor, stream)
        if origin[i]:
            _note_sign(t, op[i], origin[i], slots[code[i]], sensors, stream)
        # One step a minute for each sensor, so that flapping proves no more than firing.
        due = t - sensor.stepped >= MINUTE or sensor.role.door or sensor.role.phone
        if (origin[i] or matters) and due and not stream.paused:
            sensor.stepped = t
            _write(t, SIGN if origin[i] else CHANGE, origin[i], stream, sensors, evidence, rows[count], features[count])
            count += 1
    return count


@in_place_kernel
def _next_tick(stream: Any) -> int:
    silence = stream.previous - max(stream.clocks[f.SIGN], stream.clocks[f.PHONE])
    return stream.previous + min(max(silence // 2, SHORTEST_TICK), LONGEST_TICK)


@in_place_kernel
def _restart(t: int, stream: Any) -> None:
    stream.previous = t
    stream.last = -1
    stream.cause = -1
    stream.exit = -NEVER


@in_place_kernel
def _note_state(t: int, op: int, level: float, sensor: Any, stream: Any) -> bool:
    """Keep whether a sensor is on. Give whether the change is worth a step though it be no sign of life."""
    if op == Op.LEVEL.value or op == Op.AMBIENT.value:
        return False
    role = sensor.role
    was_on = sensor.on
    held_long = op == Op.OFF.value and was_on and t - sensor.changed > TOGETHER
    # A motion sensor that is found on may only have been reset.
    sensor.on = op == Op.ON.value or (op == Op.STATE.value and level == 1 and not role.motion)
    sensor.known = op == Op.ON.value or op == Op.OFF.value or op == Op.STATE.value
    sensor.lost = op == Op.LOST.value
    if sensor.on != was_on:
        sensor.changed = t
    if role.phone and sensor.known:
        if op != Op.STATE.value:
            stream.clocks[f.PHONE] = t
        # A phone that leaves a home in which nobody has been up and about has only drifted.
        last_sign = stream.clocks[f.SIGN]
        was_up = t - last_sign <= PHONE_LAG and last_sign > stream.clocks[f.IN_BEDROOM]
        if not sensor.on and (stream.cause < 0 or (was_on and was_up)):
            stream.exit = t
            stream.cause = sensor.code
        return op != Op.STATE.value or stream.exit == t
    if held_long and (role.motion or role.presence or role.pressure):
        stream.clocks[f.IN_BED if role.zone == ASLEEP or role.place == SOFA_BED else f.BODY] = t
        return True
    return role.pastime and sensor.on != was_on


@in_place_kernel
def _note_sign(t: int, op: int, origin: int, slot: int, sensors: np.ndarray, stream: Any) -> None:
    sensor = sensors[slot]
    role = sensor.role
    clocks = stream.clocks
    latest_other = -NEVER
    latest_other_up = -NEVER
    lately = 0
    together = 1
    for other_slot, other in enumerate(sensors):
        if other_slot != slot:
            latest_other = max(latest_other, other.fired)
            lately += t - other.fired < 5 * TOGETHER and not other.role.door
            together += other.fired > max(t - TOGETHER, stream.exit + MINUTE)
            if _shows_walking(other.role):
                latest_other_up = max(latest_other_up, other.fired)
    stream.repeat[0] = f.recency(t - sensor.fired, f.SCALES[1])
    stream.repeat[1] = f.recency(t - latest_other, f.SCALES[0])
    if role.door:
        if t - clocks[f.DOOR_USED] > MINUTE:
            stream.before_door = lately
        clocks[f.DOOR_USED] = t
        anothers = origin == Origin.VISITOR.value or (origin == Origin.ARRIVAL.value and stream.care)
        stream.exit = -NEVER if anothers else t
    if role.zone == ASLEEP and (role.motion or role.presence):
        if t - stream.stirred > STIRRING:
            stream.stirring_since = t
        stream.stirred = t
    if role.place == WASHROOM:
        clocks[f.IN_WASHROOM] = t
    clocks[f.IN_BEDROOM if role.zone == ASLEEP else f.OUTSIDE_BEDROOM] = t
    if not (role.motion or role.presence or role.pressure):
        clocks[f.HANDLED] = t
    if _shows_walking(role) and t - latest_other_up <= TOGETHER:
        clocks[f.TWO_SENSORS] = t
    if together >= SURELY_SOMEONE and not role.door and (not stream.pets or t - clocks[f.HANDLED] <= TOGETHER):
        stream.exit = -NEVER
    clocks[f.SIGN] = t
    sensor.fired = t
    stream.last = slot
    stream.cause = sensor.code
    stream.released = op == Op.OFF.value


@in_place_kernel
def _shows_walking(role: Any) -> bool:
    return role.zone != ASLEEP and not role.pressure


@in_place_kernel
def _write(
    t: int, kind: int, origin: int, stream: Any, sensors: np.ndarray, evidence: np.ndarray, row: Any, features: Any
) -> None:
    for scale in range(len(f.SCALES)):
        decay = np.exp((stream.previous - t) / f.SCALES[scale])
        stream.busy[0, scale] *= decay
        stream.busy[1, scale] *= decay
        if kind == SIGN:
            stream.busy[int(sensors[stream.last].role.zone != ASLEEP), scale] += 1
    features.is_sign = kind == SIGN
    f.describe(t, stream, sensors, evidence, features)
    row.time = t
    stream.previous = t
    row.kind = kind
    row.sensor = stream.cause
    row.last_sign = max(stream.clocks[f.SIGN], stream.exit)
    row.known = stream.cause >= 0
    constrain(t, kind == SIGN and origin != Origin.PET.value, stream, sensors, row)
