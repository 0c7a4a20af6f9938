"""What the recent stream looks like from each moment, as a row of small whole numbers."""

from collections.abc import Iterator, Sequence

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, NEVER, SECOND
from doings.core.jit import in_place_kernel
from doings.core.operations import Op, Operations
from doings.core.tracker import Data, Tracker
from doings.home.home import Home
from doings.stream.moments import Moments

BLOCK = 2048  # moments described at a time, which bounds memory
FADES = np.array([20.0, 180.0])  # seconds over which counts fade
RAMPS = 9  # the length of the silence, as steps that fill in turn
HOURS = 16  # the time of day, as overlapping peaks round the clock
# What is kept for each channel: how many of its sensors are on, seconds since use, whether it was used last, a trail
# that fades with each other sensor used since, and counts. Slower traits, such as a cupboard left open since morning,
# tell one day from another rather than one activity from another, and make recognition worse.
_ON, _AGE, _LATEST, _TRAIL, _COUNTS = range(5)
_KEPT = _COUNTS + len(FADES)
_TRAITS = _KEPT + 1  # the age is given twice: over hours, and finely over a minute
_HOURS, _QUARTER, _MINUTE = 205, 157, 95  # two hours, 15 minutes and a minute, on the scale of `_log`
_TINY = np.float32(1e-6)  # keeps fading numbers from turning subnormal, which is slow
LEFT_ON = ("contact", "item", None)


class Channels:
    """What is followed: each sensor, each room of several sensors, and last the whole home."""

    def __init__(self, sensors: Sequence[str], rooms: Sequence[int], lasting: Sequence[bool]) -> None:
        """`rooms` is each sensor's room's channel, or -1. A `lasting` sensor is never just left on."""
        self.sensors, self.rooms, self.lasting = tuple(sensors), tuple(rooms), tuple(lasting)
        self.count = max([len(sensors) - 1, *rooms]) + 2
        self.width = self.count * _TRAITS + RAMPS + HOURS

    @classmethod
    def of(cls, sensors: Sequence[str], home: Home) -> "Channels":
        rooms = [home.sensor(name).room for name in sensors]
        shared = sorted({room for room in rooms if room and rooms.count(room) > 1})
        channels = [len(sensors) + shared.index(room) if room in shared else -1 for room in rooms]
        return cls(sensors, channels, [home.sensor(name).kind not in LEFT_ON for name in sensors])

    def to_data(self) -> Data:
        return {"sensors": self.sensors, "rooms": self.rooms, "lasting": self.lasting}

    def table(self, names: Sequence[str]) -> np.ndarray:
        """The channels that each of a stream's sensors feeds; -1 for none."""
        feeds = {name: (i, self.rooms[i], self.count - 1) for i, name in enumerate(self.sensors)}
        return np.array([feeds.get(name, (-1, -1, -1)) for name in names], np.int64).reshape(-1, 3)


class FeatureExtractor(Tracker):
    STATE = ("traits", "clock")

    def __init__(self, channels: Channels) -> None:
        self.channels = channels
        self.traits = np.zeros((_KEPT, channels.count), np.float32)
        self.traits[_AGE] = DAY / SECOND
        self.clock = np.array([-NEVER])
        self._table = channels.table(())
        self._lasting = np.ones(channels.count, np.float32)
        self._lasting[: len(channels.lasting)] = channels.lasting

    def update(self, operations: Operations, moments: Moments) -> np.ndarray:
        if len(self._table) != len(operations.sensors):
            self._table = self.channels.table(operations.sensors)
        rows = np.empty((len(moments.time), self.channels.width), np.uint8)
        wall = clock.wall_times(moments.time, operations.zone)
        stream = operations.time, operations.sensor, operations.op, operations.level
        _describe(*stream, *moments, wall, self._table, self._lasting, self.traits, self.clock, rows)
        return rows


def blocks(operations: Operations, moments: Moments) -> Iterator[tuple[Operations, Moments]]:
    """The same stream in pieces of a bounded number of moments."""
    if len(moments.time) <= BLOCK:
        yield operations, moments
        return
    done = 0
    for first in range(0, len(moments.time), BLOCK):
        time, seen = (column[first : first + BLOCK] for column in moments)
        upto = len(operations) if first + BLOCK >= len(moments.time) else seen[-1]
        yield operations[done:upto], Moments(time, seen - done)
        done = upto


def looking_back(channels: Channels, operations: Operations, moments: Moments) -> Iterator[np.ndarray]:
    describer = FeatureExtractor(channels)
    return (describer.update(*block) for block in blocks(operations, moments))


def looking_both_ways(channels: Channels, operations: Operations, moments: Moments) -> Iterator[np.ndarray]:
    """Beside each row, the same for what came next: the stream is played backwards. Then the nearer and the farther
    of each two ages, which tell how long a gap is wherever in it the moment falls."""
    mirrored = [_mirror(*block) for block in blocks(operations, moments)]
    ahead, starts = FeatureExtractor(channels), []
    ages = slice(_AGE * channels.count, (_AGE + 1) * channels.count)
    for block, (time, seen) in reversed(mirrored):
        starts.append(ahead.snapshot())
        ahead.update(block, Moments(time[:0], seen[:0]))
    for past, block in zip(looking_back(channels, operations, moments), mirrored, strict=True):
        ahead.restore(starts.pop())
        future = ahead.update(*block)[::-1]
        since, until = past[:, ages], future[:, ages]
        silence = np.maximum(past[:, -HOURS - RAMPS : -HOURS], future[:, -HOURS - RAMPS : -HOURS])
        yield np.hstack([past, future[:, :-HOURS], np.minimum(since, until), np.maximum(since, until), silence])


def _mirror(operations: Operations, moments: Moments) -> tuple[Operations, Moments]:
    back = operations[::-1]
    op = np.where(back.op <= Op.ON.value, Op.ON.value - back.op, back.op).astype(np.int8)
    stream = Operations(-back.time, back.sensor.copy(), op, np.zeros(len(op)), back.is_sign, back.sensors, None, 0)
    return stream, Moments(-moments.time[::-1], len(op) - moments.seen[::-1])


@in_place_kernel
def _describe(
    time: np.ndarray,
    sensor: np.ndarray,
    op: np.ndarray,
    level: np.ndarray,
    when: np.ndarray,
    seen: np.ndarray,
    wall: np.ndarray,
    table: np.ndarray,
    lasting: np.ndarray,
    traits: np.ndarray,
    clock: np.ndarray,
    rows: np.ndarray,
) -> None:
    done = 0
    for moment in range(len(when) + 1):
        for i in range(done, seen[moment] if moment < len(when) else len(time)):
            if sensor[i] >= 0 and table[sensor[i], 0] >= 0 and op[i] != Op.AMBIENT.value:
                _pass_time(time[i], traits, clock)
                _take(op[i], level[i], table[sensor[i]], lasting, traits)
        if moment < len(when):
            done = seen[moment]
            _pass_time(when[moment], traits, clock)
            _write(traits, lasting, wall[moment], rows[moment])


@in_place_kernel
def _write(traits: np.ndarray, lasting: np.ndarray, wall: int, row: np.ndarray) -> None:
    f, count = np.float32, traits.shape[1]
    out = row[: _TRAITS * count].reshape(_TRAITS, count)
    for c in range(count):
        age = _log(traits[_AGE, c])
        telling = max(lasting[c], traits[_LATEST, c], f(1) - f(age) / f(_QUARTER))
        out[_ON, c] = np.int32(min(traits[_ON, c], f(3)) * telling * f(64))
        out[_AGE, c], out[_KEPT, c] = max(0, _HOURS - age), max(0, _MINUTE - age)
    for trait in range(_LATEST, _KEPT):
        for c in range(count):
            value = traits[trait, c]
            out[trait, c] = np.int32(value * f(128)) if trait < _COUNTS else min(255, _log(f(4) * value))
    rest = row[_TRAITS * count :]
    silence, phase = _log(traits[_AGE, -1]), wall % DAY * HOURS / DAY
    for k in range(RAMPS):
        rest[k] = min(max(5 * (silence - 16 - 24 * k), 0), 160)
    for k in range(HOURS):
        apart = min(abs(phase - k), HOURS - abs(phase - k))
        rest[RAMPS + k] = np.int32(max(200 - 64 * apart, 0))


@in_place_kernel
def _pass_time(t: int, traits: np.ndarray, clock: np.ndarray) -> None:
    if t == clock[0]:
        return
    seconds, clock[0] = np.float32(min(t - clock[0], DAY) / SECOND), t
    for c in range(traits.shape[1]):
        traits[_AGE, c] += seconds
    for k in range(len(FADES)):
        fade = np.float32(np.exp(-min(seconds / FADES[k], 30.0)))
        for c in range(traits.shape[1]):
            traits[_COUNTS + k, c] = max(traits[_COUNTS + k, c] * fade, _TINY)


@in_place_kernel
def _take(op: int, level: float, channels: np.ndarray, lasting: np.ndarray, traits: np.ndarray) -> None:
    own, used = channels[0], op <= Op.LEVEL.value
    was_on = traits[_ON, own]
    on = op == Op.ON.value or (op == Op.STATE.value and level > 0) or (op == Op.LEVEL.value and was_on > 0)
    if used and not traits[_LATEST, own]:
        for c in range(traits.shape[1]):
            traits[_LATEST, c], traits[_TRAIL, c] = 0, max(traits[_TRAIL, c] * np.float32(0.75), _TINY)
    for c in channels:
        if c == own or (c >= 0 and lasting[own]):
            traits[_ON, c] += on - was_on
        if c >= 0 and used:
            traits[_AGE, c], traits[_LATEST, c], traits[_TRAIL, c] = 0, 1, 1
            for trait in range(_COUNTS, _KEPT):
                traits[trait, c] += 1


@in_place_kernel
def _log(value: float) -> int:
    """About 16 * log2(1 + value), read off a float's bits: far quicker than a true logarithm."""
    return np.int32(np.float32(np.float32(1) + value).view(np.int32) - 0x3F800000) >> 19  # type: ignore[return-value]
