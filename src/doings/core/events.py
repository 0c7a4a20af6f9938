"""Raw readings, as a log or a live source gives them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.tabular import Tabular

MAX_SENSORS = 5_000
WHOLE_HOME = "*"
"""The sensor name under which a source says that it is `unavailable`, and `available` again."""
AVAILABLE = "available"
UNAVAILABLE = "unavailable"


@dataclass(frozen=True, eq=False, repr=False)
class Events(Tabular):
    """Readings in time order. `sensor` and `value` are indexes into `sensors` and `values`."""

    time: np.ndarray
    sensor: np.ndarray
    value: np.ndarray
    sensors: tuple[str, ...]
    values: tuple[str, ...]
    zone: str | None = None
    source: str | None = None
    """Where they came from, for error messages."""
    written_order: np.ndarray | None = None
    """Each row's place in its file, kept while there is no zone: only this tells the repeated autumn hour apart."""

    @classmethod
    def from_columns(
        cls, time: np.ndarray, sensor: pl.Series, value: pl.Series, zone: str | None, source: str | None = None
    ) -> Self:
        """From instants in any order, and text columns with no nulls."""
        sensor_codes, sensors = _encoded(sensor)
        value_codes, values = _encoded(value)
        return cls(time, sensor_codes, value_codes, sensors, values, zone, source).sorted()

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[int | datetime | str, str, object]], zone: str | None = None) -> Self:
        """From (time, sensor, value) rows; a time is an instant, a datetime or ISO 8601 text. Quick for a few."""
        sensors: dict[str, int] = {}
        values: dict[str, int] = {}
        coded = [
            (_instant(time, zone), sensors.setdefault(name, len(sensors)), values.setdefault(str(value), len(values)))
            for time, name, value in rows
        ]
        time, sensor, value = np.array(coded, np.int64).reshape(-1, 3).T
        return cls(
            time.copy(), sensor.astype(np.int32), value.astype(np.int32), tuple(sensors), tuple(values), zone
        ).sorted()

    @classmethod
    def merge(cls, logs: Sequence["Events"]) -> "Events":
        """Several logs as one. Rows that overlapping logs share count once."""
        if len(logs) == 1:
            return logs[0]
        zone = next((log.zone for log in logs if log.zone), None)
        nth = pl.int_range(pl.len()).over("time", "sensor", "value").alias("nth")
        frames = [log.in_zone(zone).to_polars().with_columns(nth) for log in logs]
        frame = pl.concat(frames).unique(maintain_order=True, keep="first")
        source = ", ".join(log.source for log in logs[:3] if log.source) or None
        return cls.from_columns(frame["time"].to_physical().to_numpy(), frame["sensor"], frame["value"], zone, source)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        order = None if self.written_order is None else self.written_order[rows]
        return replace(
            self, time=self.time[rows], sensor=self.sensor[rows], value=self.value[rows], written_order=order
        )

    def between(self, start: int = -clock.NEVER, end: int = clock.NEVER) -> Self:
        """The events from the instant `start` up to, but not at, `end`."""
        return self[slice(*np.searchsorted(self.time, (start, end)))]

    def in_zone(self, zone: str | None) -> Self:
        """The same events in a home's zone. Times that had no zone are taken as that home's local time."""
        if zone is None or zone == self.zone:
            return self
        if self.zone:
            return replace(self, zone=zone)
        written = self if self.written_order is None else self[np.argsort(self.written_order)]
        return replace(written, time=clock.instants_of(written.time, zone), zone=zone, written_order=None).sorted()

    def rows(self) -> list[tuple[int, str, str]]:
        """Each reading's instant, sensor and value."""
        columns = zip(self.time.tolist(), self.sensor.tolist(), self.value.tolist(), strict=True)
        return [(time, self.sensors[sensor], self.values[value]) for time, sensor, value in columns]

    def to_polars(self) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "time": clock.datetimes(self.time, self.zone),
                "sensor": pl.Series(self.sensors, dtype=pl.String).gather(self.sensor),
                "value": pl.Series(self.values, dtype=pl.String).gather(self.value),
            }
        )

    def sorted(self) -> Self:
        if len(self) < 2 or (self.time[1:] >= self.time[:-1]).all():
            return self
        order = np.argsort(self.time, kind="stable")
        return replace(self[order], written_order=None if self.zone else order)


def _encoded(column: pl.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    words = tuple(column.unique(maintain_order=True).cast(pl.String))
    return column.cast(pl.Enum(words)).to_physical().to_numpy().astype(np.int32), words


def _instant(time: int | datetime | str, zone: str | None) -> int:
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    return clock.to_instant(moment, zone) if isinstance(moment, datetime) else moment
