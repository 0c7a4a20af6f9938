"""The clean stream that every method consumes."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.tabular import Tabular


class Op(IntEnum):
    """What happened. Those up to LEVEL are use of the home, by a person or by a machine."""

    OFF = 0
    ON = 1  # moved, opened, picked up, sat on, running, or a phone come home
    PULSE = 2  # fired again without ever having been off, or fired with no value: it holds no state
    LEVEL = 3  # a new level from an analog sensor, or from a plug or tap in use
    AMBIENT = 4  # a new level that shows no use: temperature, light, battery, or a plug dropping to standby
    STATE = 5  # found on (level 1) or off (0) at the start or after a loss; nobody did anything
    LOST = 6  # the sensor is unavailable
    STUCK = 7  # a motion sensor has been on for hours while other rooms fired: take it as off
    OUTAGE = 8  # the whole home is unknown; the level is how many seconds that has already lasted
    RECOVERED = 9


@dataclass(frozen=True, eq=False, repr=False)
class Operations(Tabular):
    """Operations in time order, complete up to the instant `now`."""

    time: np.ndarray
    sensor: np.ndarray
    """An index into `sensors`; -1 for OUTAGE and RECOVERED."""
    op: np.ndarray
    level: np.ndarray
    """The reading where it was a number, else NaN."""
    is_sign: np.ndarray
    """Whether it is a sign of life: something that only a body indoors can have caused."""
    sensors: tuple[str, ...]
    """The home's sensors in its own order, then unlisted ones. Later operations of one stream only add to it."""
    zone: str | None
    now: int

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        columns = self.time, self.sensor, self.op, self.level, self.is_sign
        time, sensor, op, level, is_sign = (column[rows] for column in columns)
        return type(self)(time, sensor, op, level, is_sign, self.sensors, self.zone, self.now)

    def between(self, start: int = -clock.NEVER, end: int = clock.NEVER) -> Self:
        """The operations from the instant `start` up to, but not at, `end`."""
        return replace(self[slice(*np.searchsorted(self.time, (start, end)))], now=min(self.now, end))

    def used_sensors(self) -> tuple[str, ...]:
        """The sensors that showed any use."""
        counts = np.bincount(self.sensor[self.op <= Op.LEVEL], minlength=len(self.sensors))
        return tuple(self.sensors[code] for code in np.flatnonzero(counts))

    def to_polars(self) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "time": clock.datetimes(self.time, self.zone),
                "sensor": pl.Series([*self.sensors, None], dtype=pl.String).gather(self.sensor),
                "operation": pl.Series([op.name.lower() for op in Op]).gather(self.op),
                "level": pl.Series(self.level, nan_to_null=True),
            }
        )
