"""What has happened, read from the store by time range. No query grows with what lies outside its range."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import polars as pl

from doings.core.clock import DAY, NEVER, SECOND
from doings.core.events import WHOLE_HOME, Events
from doings.core.spans import UNKNOWN, Change, Labels, Timeline
from doings.core.tracks import ACTIVITY, ALONE, VISIT
from doings.server.store.database import Store

Reading = tuple[int, str, str]
"""A time, a sensor and a value."""

_HINDSIGHT = "{} with hindsight"
_CHUNK = 1_000
_COLUMNS = pl.Schema({"time": pl.Int64(), "sensor": pl.String(), "value": pl.String()})


class Visit(NamedTuple):
    id: int
    start: int
    end: int


class History:
    def __init__(self, store: Store) -> None:
        self.store = store

    @property
    def zone(self) -> str | None:
        return self.store.get("home", {}).get("timezone")

    @property
    def models(self) -> bytes:
        """The archive of those in effect."""
        return self.store.value("SELECT archive FROM models ORDER BY id DESC LIMIT 1")

    @property
    def last_id(self) -> int:
        return self.store.value("SELECT max(id) FROM events") or 0

    @property
    def now(self) -> int:
        """How far the stream has come."""
        last = self.store.value("SELECT time FROM events WHERE NOT late ORDER BY time DESC LIMIT 1")
        return max(self.store.get("now", -NEVER), -NEVER if last is None else last)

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

    def rewind(self, now: int) -> None:
        """Take back the stream's time. Later readings are kept, as late ones; what the clock alone caused goes."""
        self.store.write("DELETE FROM events WHERE time > ? AND sensor = ?", now, WHOLE_HOME)
        self.store.write("UPDATE events SET late = 1 WHERE time > ?", now)
        last_reading = max(self.store.value("SELECT max(time) FROM events") or now, now)
        self.store.set("readings_ahead_until", last_reading if last_reading > now else None)
        self.store.write("DELETE FROM changes WHERE time > ?", last_reading)
        self.store.write("DELETE FROM messages WHERE time > ?", last_reading)
        self.store.set("hindsight_until", min(self.store.get("hindsight_until", -NEVER), now))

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

    def note(self, track: str, changes: Iterable[Change]) -> None:
        self.store.db.executemany("REPLACE INTO changes VALUES (?, ?, ?, ?, ?)", ((track, *c) for c in changes))

    def revise(self, tracks: dict[str, list[Change]], until: int) -> None:
        """Replace what hindsight says, from the first of these changes on."""
        for track, changes in tracks.items():
            start = changes[0][0] if changes else NEVER
            self.store.write("DELETE FROM changes WHERE track = ? AND time >= ?", _HINDSIGHT.format(track), start)
            self.note(_HINDSIGHT.format(track), changes)
        self.store.set("hindsight_until", until)

    @contextmanager
    def blanking(self, start: int, end: int) -> Iterator[None]:
        """Around the deletion of a span of time: every track is `unknown` in it, and after it goes on as it did."""
        sql = "SELECT track, label, max(time) FROM changes WHERE time <= ? GROUP BY track"
        after = self.store.rows(sql, end)
        yield
        for track, label, _ in after:
            blank = [Change(start, ALONE if track == VISIT else UNKNOWN, 1.0, "forgotten")] * (start > -NEVER)
            rows = ((track, *change) for change in (*blank, Change(end, label, 1.0, "")))
            self.store.db.executemany("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?)", rows)

    def readings(self, start: int = -NEVER, end: int = NEVER) -> Iterator[list[Reading]]:
        """A few at a time, to take little memory."""
        sql = "SELECT time, sensor, value FROM events WHERE time >= ? AND time < ? ORDER BY time, id"
        cursor = self.store.db.execute(sql, (start, end))
        return iter(lambda: cursor.fetchmany(_CHUNK), [])

    def events(self, start: int = -NEVER, end: int = NEVER) -> Events:
        chunks = [pl.DataFrame(rows, _COLUMNS, orient="row") for rows in self.readings(start, end)]
        time, sensor, value = pl.concat([_COLUMNS.to_frame(), *chunks]).get_columns()
        return Events.from_columns(time.to_numpy(writable=True), sensor, value, self.zone)

    def latest(self, until: int = NEVER) -> dict[str, tuple[int, str]]:
        """Each sensor's last time and value. This one reads every event."""
        return {sensor: (time, value) for rows in self.readings(end=until) for time, sensor, value in rows}

    def said(self, track: str, start: int = -NEVER, end: int = NEVER) -> Timeline:
        """What the service said at the time, for `activity`, `state` or `visit`."""
        return self._spans(track, track, start, min(end, self.now + SECOND))

    def timeline(self, track: str, start: int = -NEVER, end: int = NEVER) -> Timeline:
        """The best account of `activity` or `state`: answers, over hindsight, over what was said at the time."""
        revised = self._spans(
            _HINDSIGHT.format(track), track, start, min(end, self.store.get("hindsight_until", -NEVER))
        )
        layers = [self.said(track, start, end), revised]
        if track == ACTIVITY:
            told = self.answers(start, end).to_timeline().between(start, end)
            layers.append(Timeline(told.frame.with_columns(confidence=1.0, evidence=pl.lit("answered")), told.zone))
        return _joined(Timeline.stack(layers))

    def answers(self, start: int = -NEVER, end: int = NEVER) -> Labels:
        """Answers and corrections; where they overlap, the last given holds."""
        rows = self.store.rows(
            "SELECT start, end, activity FROM answers WHERE end > ? AND start < ? ORDER BY +id", start, end
        )
        return Timeline.stack([Timeline.from_rows(rows, self.zone)]).to_labels()

    def marked_visits(self, start: int = -NEVER, end: int = NEVER) -> list[Visit]:
        rows = self.store.rows("SELECT * FROM visits WHERE end > ? AND start < ? ORDER BY start", start, end)
        return [Visit(*row) for row in rows]

    def visits(self, start: int = -NEVER, end: int = NEVER) -> Timeline:
        """When a visitor was in: marked, or their phone was at home."""
        sensed = self.said(VISIT, start, end).frame.filter(pl.col(VISIT) == VISIT, pl.col("evidence") != "marked")
        spans = [*sensed.select("start", "end").rows(), *(visit[1:] for visit in self.marked_visits(start, end))]
        visits = Timeline.from_rows([(first, last, VISIT) for first, last in spans], self.zone)
        return _joined(Timeline.stack([visits])).between(start, end)

    def _spans(self, track: str, column: str, start: int, end: int) -> Timeline:
        first = self.store.value("SELECT max(time) FROM changes WHERE track = ? AND time <= ?", track, start)
        sql = "SELECT time, label, confidence, evidence FROM changes WHERE track = ? AND time >= ? AND time < ?"
        changes = self.store.rows(f"{sql} ORDER BY time", track, start if first is None else first, end)
        return Timeline.from_changes(changes, end, self.zone, column).between(start, end)


def _joined(timeline: Timeline) -> Timeline:
    """Spans that touch and have the same label, as one."""
    label = pl.col(timeline.label.name)
    opens = (label != label.shift()) | (pl.col("start") != pl.col("end").shift())
    frame = timeline.frame.with_columns(pl.col("end").max().over(opens.fill_null(True).cum_sum()).alias("_end"))
    return Timeline(frame.filter(opens.fill_null(True)).with_columns(end="_end").drop("_end"), timeline.zone)
