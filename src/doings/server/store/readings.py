"""The stored readings of the sensors."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

import polars as pl

from doings.core.clock import DAY, NEVER
from doings.core.events import WHOLE_HOME, Events
from doings.server.store.database import Store

Reading = tuple[int, str, str]
"""A time, a sensor and a value."""

_CHUNK = 5_000
_COLUMNS = pl.Schema({"time": pl.Int64(), "sensor": pl.String(), "value": pl.String()})
_AMONG = "AND sensor IN (SELECT value FROM json_each(?))"


class Readings:
    def __init__(self, store: Store) -> None:
        self.store = store

    @property
    def zone(self) -> str | None:
        return self.store.get("home", {}).get("timezone")

    @property
    def last_id(self) -> int:
        return self.store.value("SELECT max(id) FROM events") or 0

    @property
    def now(self) -> int:
        """How far the stream has come."""
        last = self.store.value("SELECT time FROM events WHERE NOT late ORDER BY time DESC LIMIT 1")
        return max(self.store.get("now", -NEVER), -NEVER if last is None else last)

    def first_time(self) -> int | None:
        """The time of the oldest reading."""
        return self.store.value("SELECT min(time) FROM events")

    def began(self) -> int:
        """The time of the first reading there ever was, expired ones included; NEVER if there was none."""
        first = self.first_time()
        return NEVER if first is None else min(first, self.store.get("began", NEVER))

    def add(self, readings: Sequence[Reading], now: int) -> list[Reading]:
        """Store readings, those before `now` as late, and give the ones that were not there yet."""
        seen: Counter[Reading] = Counter()
        rows = []
        for reading in readings:
            rows.append((*reading, seen[reading], reading[0] < now))
            seen[reading] += 1
        sql = "INSERT OR IGNORE INTO events (time, sensor, value, nth, late) VALUES (?, ?, ?, ?, ?)"
        added = self.store.db.executemany(sql, rows).rowcount
        if added == len(readings):
            return list(readings)
        return self.store.rows("SELECT time, sensor, value FROM events ORDER BY id DESC LIMIT ?", added)[::-1]

    def readings(
        self, start: int = -NEVER, end: int = NEVER, sensors: Collection[str] | None = None
    ) -> Iterator[list[Reading]]:
        """In time order, a few at a time, to take little memory."""
        among, names = _among(sensors)
        sql = f"SELECT time, sensor, value FROM events WHERE time >= ? AND time < ? {among} ORDER BY time, id"
        with self.store.explaining_errors():
            cursor = self.store.db.execute(sql, (start, end, *names))
            while chunk := cursor.fetchmany(_CHUNK):
                yield chunk

    def events(self, start: int = -NEVER, end: int = NEVER, sensors: Collection[str] | None = None) -> Events:
        return self.as_events(self.readings(start, end, sensors))

    def as_events(self, chunks: Iterable[list[Reading]]) -> Events:
        frames = [pl.DataFrame(rows, _COLUMNS, orient="row") for rows in chunks]
        time, sensor, value = pl.concat([_COLUMNS.to_frame(), *frames]).get_columns()
        return Events.from_columns(time.to_numpy(writable=True), sensor, value, self.zone)

    def after(self, last_id: int) -> list[tuple[int, str, str, bool]]:
        """The readings that were stored after that one, each with whether it was late."""
        return self.store.rows("SELECT time, sensor, value, late FROM events WHERE id > ?", last_id)

    def latest(self) -> dict[str, tuple[int, str]]:
        """Each sensor's last time and value. It passes over every reading."""
        return self._latest(-NEVER, NEVER, None)

    def latest_of(self, sensors: Collection[str], until: int) -> dict[str, tuple[int, str]]:
        """The last time and value of these sensors before `until`. It is quick if all reported in the week before."""
        found = self._latest(until - 7 * DAY, until, sensors)
        missing = [sensor for sensor in sensors if sensor not in found]
        return found | (self._latest(-NEVER, until, missing) if missing else {})

    def start_of_last_days(self, days: int, now: int) -> int:
        """The instant after which lie `days` days that hold readings, up to `now`; -NEVER if there are fewer."""
        sql = "SELECT time FROM events WHERE time <= ? AND sensor != ? ORDER BY time DESC LIMIT 1"
        start = now
        for _ in range(days):
            last = self.store.value(sql, start, WHOLE_HOME)
            if last is None:
                return -NEVER
            start = (start if last > start - DAY else last) - DAY
        return start

    def _latest(self, start: int, end: int, sensors: Collection[str] | None) -> dict[str, tuple[int, str]]:
        among, names = _among(sensors)
        last_times = f"SELECT max(time), sensor FROM events WHERE time >= ? AND time < ? {among} GROUP BY sensor"
        sql = f"SELECT time, sensor, value FROM events WHERE (time, sensor) IN ({last_times}) ORDER BY id"
        return {sensor: (time, value) for time, sensor, value in self.store.rows(sql, start, end, *names)}


def _among(sensors: Collection[str] | None) -> tuple[str, list[str]]:
    """A condition that keeps only these sensors, and its parameters."""
    return ("", []) if sensors is None else (_AMONG, [json.dumps(list(sensors))])
