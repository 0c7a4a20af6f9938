"""Features of the recent stream at each moment, as a row of uint8.

A channel is a group of sensors, such as one sensor, a room or everything that is used for cooking. A row holds each
trait of each channel, shaped (traits, channels) and flattened, and then the features of the whole home: the length
of the silence and the time of day. With hindsight the same traits of the reversed stream are added.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, NEVER, SECOND
from doings.core.jit import in_place_kernel
from doings.core.operations import Op, Operations
from doings.core.tracker import Data, Tracker
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.stream.moments import Moments

BLOCK = 2048  # moments described at a time, which bounds memory

ON = 0  # how many of the channel's sensors are on
AGE = 1  # the time since it was used, over two hours
LATEST = 2  # whether it holds the sensor that was used last
TRAIL = 3  # fades with each other sensor that has been used since
COUNTS = 4  # its events, fading over each of COUNT_SECONDS
DWELLS = 6  # the share of the time in which it was the latest, fading over each of DWELL_SECONDS
FINE_AGE = 8  # the age again, over one minute
TRAITS = 9
COUNT_SECONDS = np.array([20.0, 180.0])
DWELL_SECONDS = np.array([120.0, 900.0])
RAMPS = 9  # the length of the silence, as steps that fill in turn
HOURS = 16  # the time of day, as overlapping peaks round the clock

# Lengths of time on the scale of `_log`.
_TWO_HOURS = 205
_QUARTER_HOUR = 157
_ONE_MINUTE = 95
_TINY = np.float32(1e-6)  # keeps fading numbers from turning subnormal, which is slow


class Locates(IntEnum):
    """Which of a sensor's operations show where someone is."""

    ALWAYS = 0
    WHEN_FIRING = 1  # it goes off by a timer
    NEVER = 2


class Channel(NamedTuple):
    sensors: tuple[str, ...]
    lasting: bool
    """Being on stays news, as for a bed. If not, as for a cupboard that may be left open, it fades in 15 minutes."""


class Channels:
    """The channels to describe. The last is the whole home."""

    def __init__(
        self, groups: Sequence[Channel], left_on: Sequence[str], locates: Mapping[str, int] | None = None
    ) -> None:
        """The sensors that may be `left_on` do not count as on in a lasting channel."""
        self.groups = tuple(Channel(tuple(sensors), lasting) for sensors, lasting in groups)
        self.left_on = tuple(left_on)
        self.locates = dict(locates or {})
        self.sensors = tuple(dict.fromkeys(name for group in self.groups for name in group.sensors))

    @classmethod
    def of(cls, groups: Sequence[Sequence[str]], home: Home) -> Self:
        sensors = [home.catalogue[name] for name in dict.fromkeys(name for group in groups for name in group)]
        left_on = [sensor.name for sensor in sensors if sensor.kind in ("contact", "item", None)]
        channels = [Channel(tuple(group), not set(group) <= set(left_on)) for group in groups]
        return cls(channels, left_on, {sensor.name: _locates(sensor).value for sensor in sensors})

    def __len__(self) -> int:
        return len(self.groups)

    def width(self, online: bool) -> int:
        traits, of_home = row_shape(online)
        return traits * len(self) + of_home

    def columns(self, channels: Sequence[int], online: bool) -> np.ndarray:
        """The columns of a row that make up the row of only those channels."""
        traits, _ = row_shape(online)
        of_channels = np.arange(traits)[:, None] * len(self) + np.array(channels)
        return np.append(of_channels, np.arange(traits * len(self), self.width(online)))

    def to_data(self) -> Data:
        return {"groups": self.groups, "left_on": self.left_on, "locates": self.locates}


def row_shape(online: bool) -> tuple[int, int]:
    """The number of traits of each channel, and of features of the whole home."""
    return (TRAITS, RAMPS + HOURS) if online else (2 * TRAITS + 2, 3 * RAMPS + HOURS)


def _locates(sensor: Sensor) -> Locates:
    if sensor.is_listed and not (sensor.proves_life or sensor.object.is_a("lamp")):
        return Locates.NEVER
    return Locates.WHEN_FIRING if sensor.senses_movement else Locates.ALWAYS


class FeatureExtractor(Tracker):
    """Describes each moment from the past alone."""

    STATE = ("traits", "on", "last")

    def __init__(self, channels: Channels, timer_op: Op = Op.OFF) -> None:
        """`timer_op` is what a timer does to a sensor. In a reversed stream that is ON."""
        self.channels = channels
        self.timer_op = timer_op.value
        self.traits = np.zeros((FINE_AGE, len(channels)), np.float32)
        self.traits[AGE] = DAY / SECOND
        self.on = np.zeros(len(channels.sensors), np.float32)
        self.last = np.array([-NEVER, -1])
        """The instant up to which the traits have faded, and the sensor that was used last."""
        self._codes = np.zeros(0, np.int64)
        self._index = {name: code for code, name in enumerate(channels.sensors)}
        lasting = np.array([group.lasting for group in channels.groups], np.float32)
        member = np.zeros((len(channels.sensors), len(channels)), np.float32)
        for column, group in enumerate(channels.groups):
            member[[self._index[name] for name in group.sensors], column] = 1
        holds = member * (1 - np.isin(channels.sensors, channels.left_on)[:, None] * lasting)
        locates = np.array([channels.locates.get(name, Locates.ALWAYS) for name in channels.sensors], np.int64)
        self._tables = (member, holds.astype(np.float32), locates, lasting)

    def update(self, operations: Operations, moments: Moments) -> np.ndarray:
        if len(self._codes) != len(operations.sensors):
            self._codes = np.array([self._index.get(name, -1) for name in operations.sensors], np.int64)
        rows = np.empty((len(moments.time), self.channels.width(online=True)), np.uint8)
        wall = clock.wall_times(moments.time, operations.zone)
        stream = (operations.time, operations.sensor, operations.op, operations.level)
        state = (self.traits, self.on, self.last)
        _describe(stream, *moments, wall, self._codes, self._tables, self.timer_op, state, rows)
        return rows


def blocks(operations: Operations, moments: Moments) -> Iterator[tuple[Operations, Moments]]:
    """The same stream in blocks of a bounded number of moments."""
    if len(moments.time) <= BLOCK:
        yield operations, moments
        return
    done = 0
    for first in range(0, len(moments.time), BLOCK):
        seen = moments.seen[first : first + BLOCK]
        upto = len(operations) if first + BLOCK >= len(moments.time) else seen[-1]
        yield operations[done:upto], Moments(moments.time[first : first + BLOCK], seen - done)
        done = upto


def describe(channels: Channels, operations: Operations, moments: Moments, online: bool) -> Iterator[np.ndarray]:
    """The rows of a whole log, in blocks of BLOCK."""
    extractor = FeatureExtractor(channels)
    past = (extractor.update(*block) for block in blocks(operations, moments))
    if online:
        return past
    future = _looking_ahead(channels, operations, moments)
    return (_both_ways(*pair, len(channels)) for pair in zip(past, future, strict=True))


def past_of(rows: np.ndarray, channels: Channels) -> np.ndarray:
    """The online rows within rows of hindsight."""
    of_home = rows[:, -row_shape(online=False)[1] :]
    return np.hstack([rows[:, : TRAITS * len(channels)], of_home[:, : RAMPS + HOURS]])


def _looking_ahead(channels: Channels, operations: Operations, moments: Moments) -> Iterator[np.ndarray]:
    """The rows of the reversed stream, in forward order. A first pass notes the state at each block's end."""
    mirrored = [_mirror(*block) for block in blocks(operations, moments)]
    extractor = FeatureExtractor(channels, timer_op=Op.ON)
    states = []
    for block, (time, seen) in reversed(mirrored):
        states.append(extractor.snapshot())
        extractor.update(block, Moments(time[:0], seen[:0]))
    for mirror in mirrored:
        extractor.restore(states.pop())
        yield extractor.update(*mirror)[::-1]


def _both_ways(past: np.ndarray, future: np.ndarray, count: int) -> np.ndarray:
    """The nearer and the farther of two ages tell how long a gap is, wherever in it the moment falls."""
    traits = slice(TRAITS * count)
    ages = slice(AGE * count, (AGE + 1) * count)
    silence = slice(traits.stop, traits.stop + RAMPS)
    nearer = np.maximum(past[:, ages], future[:, ages])
    farther = np.minimum(past[:, ages], future[:, ages])
    of_home = past[:, traits.stop :], future[:, silence], np.maximum(past[:, silence], future[:, silence])
    return np.hstack([past[:, traits], future[:, traits], farther, nearer, *of_home])


def _mirror(operations: Operations, moments: Moments) -> tuple[Operations, Moments]:
    back = operations[::-1]
    op = np.where(back.op <= Op.ON.value, Op.ON.value - back.op, back.op).astype(np.int8)
    stream = Operations(-back.time, back.sensor.copy(), op, np.zeros(len(op)), back.is_sign, back.sensors, None, 0)
    return stream, Moments(-moments.time[::-1], len(op) - moments.seen[::-1])


@in_place_kernel
def _describe(
    stream: tuple[np.ndarray, ...],
    when: np.ndarray,
    seen: np.ndarray,
    wall: np.ndarray,
    codes: np.ndarray,
    tables: tuple[np.ndarray, ...],
    timer_op: int,
    state: tuple[np.ndarray, ...],
    rows: np.ndarray,
) -> None:
    time, sensor, op, level = stream
    member, holds, locates, lasting = tables
    traits, on, last = state
    done = 0
    for moment in range(len(when) + 1):
        for i in range(done, seen[moment] if moment < len(when) else len(time)):
            code = codes[sensor[i]] if sensor[i] >= 0 else -1
            if code < 0 or op[i] == Op.AMBIENT.value:
                continue
            _fade(time[i], traits, last)
            if op[i] != Op.LEVEL.value:
                is_on = np.float32(op[i] == Op.ON.value or (op[i] == Op.STATE.value and level[i] > 0))
                for c in range(traits.shape[1]):
                    traits[ON, c] += (is_on - on[code]) * holds[code, c]
                on[code] = is_on
            if op[i] <= Op.LEVEL.value:
                _count(member[code], traits)
                fired = locates[code] == Locates.WHEN_FIRING.value and op[i] != timer_op
                if (fired or locates[code] == Locates.ALWAYS.value) and code != last[1]:
                    _move(member[code], traits)
                    last[1] = code
        if moment < len(when):
            done = seen[moment]
            _fade(when[moment], traits, last)
            _write(traits, lasting, wall[moment], rows[moment])


@in_place_kernel
def _fade(t: int, traits: np.ndarray, last: np.ndarray) -> None:
    if t == last[0]:
        return
    seconds = np.float32(min(t - last[0], DAY) / SECOND)
    last[0] = t
    for c in range(traits.shape[1]):
        traits[AGE, c] += seconds
    for k in range(len(COUNT_SECONDS)):
        kept = np.float32(np.exp(-min(seconds / COUNT_SECONDS[k], 30.0)))
        for c in range(traits.shape[1]):
            traits[COUNTS + k, c] = max(traits[COUNTS + k, c] * kept, _TINY)
    for k in range(len(DWELL_SECONDS)):
        gained = np.float32(1 - np.exp(-min(seconds / DWELL_SECONDS[k], 30.0)))
        for c in range(traits.shape[1]):
            traits[DWELLS + k, c] = max(
                traits[DWELLS + k, c] + gained * (traits[LATEST, c] - traits[DWELLS + k, c]), _TINY
            )


@in_place_kernel
def _count(member: np.ndarray, traits: np.ndarray) -> None:
    for c in range(len(member)):
        traits[AGE, c] *= np.float32(1) - member[c]
    for trait in range(COUNTS, DWELLS):
        for c in range(len(member)):
            traits[trait, c] += member[c]


@in_place_kernel
def _move(member: np.ndarray, traits: np.ndarray) -> None:
    for c in range(len(member)):
        traits[LATEST, c] = member[c]
    for c in range(len(member)):
        traits[TRAIL, c] = max(traits[TRAIL, c] * np.float32(0.75), member[c], _TINY)


@in_place_kernel
def _write(traits: np.ndarray, lasting: np.ndarray, wall: int, row: np.ndarray) -> None:
    f = np.float32
    count = traits.shape[1]
    out = row[: TRAITS * count].reshape(TRAITS, count)
    for c in range(count):
        age = _log(traits[AGE, c])
        news = max(lasting[c], traits[LATEST, c], f(1) - f(age) / f(_QUARTER_HOUR))
        out[ON, c] = np.int32(min(traits[ON, c], f(3)) * news * f(64))
        out[AGE, c] = max(0, _TWO_HOURS - age)
        out[FINE_AGE, c] = max(0, _ONE_MINUTE - age)
    for trait in range(LATEST, FINE_AGE):
        is_count = COUNTS <= trait < DWELLS
        for c in range(count):
            value = traits[trait, c]
            out[trait, c] = min(255, _log(f(4) * value)) if is_count else np.int32(value * f(128))
    of_home = row[TRAITS * count :]
    silence = _log(traits[AGE, -1])
    for k in range(RAMPS):
        of_home[k] = min(max(5 * (silence - 16 - 24 * k), 0), 160)
    phase = wall % DAY * HOURS / DAY
    for k in range(HOURS):
        apart = min(abs(phase - k), HOURS - abs(phase - k))
        of_home[RAMPS + k] = np.int32(max(200 - 64 * apart, 0))


@in_place_kernel
def _log(value: float) -> int:
    """About 16 * log2(1 + value), read off a float's bits: far quicker than a true logarithm."""
    return np.int32(np.float32(np.float32(1) + value).view(np.int32) - 0x3F800000) >> 19  # type: ignore[return-value]
