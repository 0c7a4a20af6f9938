"""Several homes as one log, so that a method can learn from some and be tested on another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.clock import DAY
from doings.core.operations import Op, Operations
from doings.core.spans import Timeline
from doings.home.home import Home

WEEK = 7 * DAY


def pool(
    homes: Sequence[Home], test: Operations, training: Sequence[Operations], truths: Sequence[Timeline]
) -> tuple[Home, Operations, Timeline, Operations]:
    """A home for them all, the training logs end to end with their truth, and the test log under the same names.

    `homes` are the test log's, then the others'. Unless they list the same sensors, those that a home file describes
    are matched by room and object. Each log moves by whole weeks, so that its habits keep their hours and days.
    """
    alike = all(home.sensors == homes[0].sensors for home in homes)

    def shared_name(home: Home, name: str) -> str:
        sensor = home.catalogue[name]
        return name if alike else "/".join(filter(None, (sensor.room.name, sensor.object.name))) or name

    listed = {shared_name(home, name): sensor for home in homes for name, sensor in home.sensors.items()}
    logs = [test, *training]
    names = [[shared_name(home, name) for name in log.sensors] for home, log in zip(homes, logs, strict=True)]
    sensors = tuple(dict.fromkeys([*listed, *(name for own in names for name in own)]))
    test, *training = (_recoded(log, own, sensors) for log, own in zip(logs, names, strict=True))
    listed = {name: sensor.model_copy(update={"aliases": ()}) for name, sensor in listed.items()}
    return homes[0].model_copy(update={"sensors": listed}), *_end_to_end(training, truths), test


def _recoded(log: Operations, names: list[str], sensors: tuple[str, ...]) -> Operations:
    codes = np.array([*map(sensors.index, names), -1], np.int32)
    return replace(log, sensor=codes[log.sensor], sensors=sensors)


def _end_to_end(training: Sequence[Operations], truths: Sequence[Timeline]) -> tuple[Operations, Timeline]:
    sensors = training[0].sensors
    parts = []
    frames = []
    end = 0
    count = len(sensors)
    for log, truth in zip(training, truths, strict=True):
        time = _wall(np.append(log.time, log.now), log.zone)
        shift = ((end + DAY - time[0]) // WEEK + 1) * WEEK
        end = int(time[-1] + shift)
        parts.append((time[:-1] + shift, log.sensor, log.op, log.level, log.is_sign))
        # Nothing stays on into the next home.
        found_off = np.full(count, Op.STATE, np.int8), np.zeros(count), np.zeros(count, bool)
        parts.append((np.full(count, end), np.arange(count, dtype=np.int32), *found_off))
        start, stop = _wall(np.column_stack([truth.start, truth.end]).ravel(), log.zone).reshape(-1, 2).T + shift
        frames.append(truth.frame.with_columns(start=start, end=stop))
    time, sensor, op, level, is_sign = map(np.concatenate, zip(*parts, strict=True))
    return Operations(time, sensor, op, level, is_sign, sensors, None, end), Timeline(pl.concat(frames))


def _wall(instants: np.ndarray, zone: str | None) -> np.ndarray:
    """The clock stands still through the hour that autumn repeats."""
    return np.maximum.accumulate(clock.wall_times(instants, zone))
