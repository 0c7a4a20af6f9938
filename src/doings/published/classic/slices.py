"""Features of fixed slices of time, for the baselines that decide by the clock rather than at each event."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from doings.core import clock
from doings.core.clock import DAY, NEVER, SECOND
from doings.core.errors import InputError
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.spans import Timeline
from doings.core.tracker import Tracker
from doings.published.classic.base import activities_in, at_ticks
from doings.published.classic.windows import RecentEvents, sensor_codes
from doings.stream.moments import Moments

DECAY_SECONDS = np.array([30.0, 300.0])  # the time constants of the event counts: a slice, and a short activity
PER_SENSOR = ("on", "last", "log_elapsed", "log_count_30s", "log_count_300s")
GENERAL = ("day_sine", "day_cosine", "weekend", "log_silence")
_ON, _LAST, _ELAPSED, _COUNTS = range(4)
_LONGEST_SECONDS = DAY / SECOND


class SliceSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    seconds: Annotated[int, Field(ge=1, le=3600)] = 30


def feature_names(sensors: tuple[str, ...]) -> list[str]:
    return [*GENERAL, *(f"{kind}_{sensor}" for kind in PER_SENSOR for sensor in sensors)]


class SliceFeatures(Tracker):
    """Describes the past at the start of each slice. All features lie between -1 and a few units."""

    STATE = ("recent", "fired", "state")

    def __init__(self, sensors: tuple[str, ...], step: int) -> None:
        self.step = step
        self.recent = RecentEvents(sensors)
        self.fired = np.full(len(sensors), -NEVER)
        self.state = np.zeros((len(PER_SENSOR), len(sensors)))

    def update(self, operations: Operations) -> tuple[Moments, np.ndarray]:
        """The start of each slice that has begun, and a row of `feature_names` for it."""
        moments = at_ticks(operations, self.recent.tick(operations, self.step)[1])
        sensor = sensor_codes(operations, self.recent.sensors)
        rows = _describe(operations.time, sensor, operations.op, operations.level, *moments, self.fired, self.state)
        day, time = np.divmod(clock.wall_times(moments.time, operations.zone), DAY)
        rows[:, 0] = np.sin(2 * np.pi * time / DAY)
        rows[:, 1] = np.cos(2 * np.pi * time / DAY)
        rows[:, 2] = (day + 3) % 7 >= 5
        return moments, rows


def future_features(operations: Operations, sensors: tuple[str, ...], time: np.ndarray) -> np.ndarray:
    """The same features of the log run backwards: what follows each of the instants `time`."""
    uses = operations[operations.op <= Op.LEVEL.value][::-1]
    log = -uses.time, sensor_codes(uses, sensors), uses.op.copy(), uses.level.copy()
    ticks = -time[::-1]
    state = np.zeros((len(PER_SENSOR), len(sensors)))
    rows = _describe(*log, ticks, np.searchsorted(-uses.time, ticks), np.full(len(sensors), -NEVER), state)
    return rows[::-1, GENERAL.index("log_silence") :]


def slice_classes(truth: Timeline, starts: np.ndarray, step: int) -> tuple[tuple[str, ...], np.ndarray]:
    """The activities that hold the middle of some slice, and each slice's as an index into them, or -1."""
    named = activities_in(truth)
    middles = starts + step // 2
    activities = tuple(named[code] for code in np.unique(truth.codes_at(middles, named)) if code >= 0)
    if not activities:
        raise InputError("no slice of time is labelled")
    return activities, truth.codes_at(middles, activities)


@kernel
def _describe(
    time: np.ndarray,
    sensor: np.ndarray,
    op: np.ndarray,
    level: np.ndarray,
    ticks: np.ndarray,
    seen: np.ndarray,
    fired: np.ndarray,
    state: np.ndarray,
) -> np.ndarray:
    """A row for each tick, but for its calendar. `fired` is when each sensor was last used, and `state` its
    features at that instant; both carry on between calls."""
    count = len(fired)
    rows = np.zeros((len(ticks), len(GENERAL) + state.size), np.float32)
    done = 0
    for row in range(len(ticks) + 1):
        upto = seen[row] if row < len(ticks) else len(time)
        for i in range(done, upto):
            code = sensor[i]
            if code < 0:
                continue
            if op[i] != Op.LEVEL.value and op[i] != Op.AMBIENT.value:
                state[_ON, code] = op[i] == Op.ON.value or (op[i] == Op.STATE.value and level[i] > 0)
            if op[i] <= Op.LEVEL.value:
                for k in range(len(DECAY_SECONDS)):
                    decay = np.exp((fired[code] - time[i]) / SECOND / DECAY_SECONDS[k])
                    state[_COUNTS + k, code] = 1 + state[_COUNTS + k, code] * decay
                state[_LAST] = 0
                state[_LAST, code] = 1
                fired[code] = time[i]
        done = upto
        if row == len(ticks):
            break
        own = rows[row, len(GENERAL) :]
        for code in range(count):
            elapsed = min((ticks[row] - fired[code]) / SECOND, _LONGEST_SECONDS)
            own[_ON * count + code] = state[_ON, code]
            own[_LAST * count + code] = state[_LAST, code]
            own[_ELAPSED * count + code] = np.log1p(elapsed) / np.log1p(_LONGEST_SECONDS)
            for k in range(len(DECAY_SECONDS)):
                decayed = state[_COUNTS + k, code] * np.exp(-elapsed / DECAY_SECONDS[k])
                own[(_COUNTS + k) * count + code] = np.log1p(decayed)
        rows[row, len(GENERAL) - 1] = own[_ELAPSED * count : (_ELAPSED + 1) * count].min()
    return rows
