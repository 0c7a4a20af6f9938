"""What has happened, read from the store by time range. No query grows with what lies outside its range."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from doings.activities.agreement import STATE_OF
from doings.core.clock import NEVER, SECOND
from doings.core.spans import OTHER, UNKNOWN, Change, Labels, Timeline
from doings.core.tracks import ACTIVITY, VISIT
from doings.home.activity_names import plain_meaning
from doings.server.store.answers import Answer, Answers
from doings.server.store.readings import Reading, Readings

__all__ = ["ANSWERED", "DISOWNED", "FORGOTTEN", "PAUSED", "Gap", "History", "Reading", "Visit"]

PAUSED = "paused"
FORGOTTEN = "forgotten"
ANSWERED = "answered"
DISOWNED = "disowned"
_HINDSIGHT = " with hindsight"
_ANSWER_TYPES = pl.Schema(
    dict(zip(Answer._fields, (pl.Int64, pl.Int64, pl.Int64, pl.String, pl.String, pl.Int64, pl.Int64), strict=True))
)


class Visit(NamedTuple):
    id: int
    start: int
    end: int


class Gap(NamedTuple):
    """A time that is never recorded. A pause that still lasts ends NEVER."""

    start: int
    end: int
    kind: str
    """PAUSED or FORGOTTEN."""


class History(Readings):
    """The readings, with the tracks that were decided from them, and the visits and gaps that people marked."""

    def note(self, track: str, changes: Iterable[Change]) -> None:
        rows = ((track, *change) for change in changes)
        self.store.db.executemany("REPLACE INTO changes VALUES (?, ?, ?, ?, ?)", rows)

    def revise(self, tracks: dict[str, list[Change]], until: int) -> None:
        """Replace what hindsight says, from the first of these changes on. A track left out stays as it was said."""
        for track, changes in tracks.items():
            start = changes[0][0] if changes else NEVER
            self.store.write("DELETE FROM changes WHERE track = ? AND time >= ?", track + _HINDSIGHT, start)
            self.note(track + _HINDSIGHT, changes)
        revised_until = self.store.get("hindsight_until", -NEVER)
        for track in self.tracks(with_hindsight=True):
            if track.endswith(_HINDSIGHT) and track.removesuffix(_HINDSIGHT) not in tracks:
                said = self.said(track.removesuffix(_HINDSIGHT), revised_until, until).frame.drop("end")
                self.note(track, map(Change._make, said.rows()))
        self.store.set("hindsight_until", until)

    def tracks(self, with_hindsight: bool = False) -> list[str]:
        """The name of every stored track."""
        names = [""]
        while name := self.store.value("SELECT min(track) FROM changes WHERE track > ?", names[-1]):
            names.append(name)
        return [name for name in names[1:] if with_hindsight or not name.endswith(_HINDSIGHT)]

    def change_at(self, track: str, time: int) -> Change | None:
        """The stored change that holds at the instant `time`."""
        sql = "SELECT time, label, confidence, evidence FROM changes WHERE track = ? AND time <= ?"
        rows = self.store.rows(f"{sql} ORDER BY time DESC LIMIT 1", track, time)
        return Change(*rows[0]) if rows else None

    def said(self, track: str, start: int = -NEVER, end: int = NEVER) -> Timeline:
        """What the service said at the time. The label's column is the track's kind, such as `state`."""
        return self._spans(track, start, min(end, self.now + SECOND))

    def timeline(self, track: str, start: int = -NEVER, end: int = NEVER) -> Timeline:
        """The best account of a track: answers, over hindsight, over what was said at the time."""
        revised_until = self.store.get("hindsight_until", -NEVER)
        revised = self._spans(track + _HINDSIGHT, start, min(end, revised_until))
        timeline = _joined(Timeline.stack([self.said(track, start, end), revised]))
        if not len(timeline):
            return timeline
        kind, _, resident = track.partition(":")
        if kind == ACTIVITY:
            timeline = _corrected(timeline, self._answer_spans(start, end, resident or None).between(start, end))
        layers = [timeline]
        for gap in self.gaps(start, end):
            unknown = Timeline.from_changes([Change(gap.start, UNKNOWN, 1.0, gap.kind)], gap.end, self.zone, kind)
            layers.append(unknown.between(int(timeline.start[0]), int(timeline.end[-1])))
        return Timeline.stack(layers) if len(layers) > 1 else timeline

    def answers(self, start: int = -NEVER, end: int = NEVER, resident: str | None = None) -> Labels:
        """Answers and corrections, of the household or of one `resident`. Where they overlap, the last holds."""
        spans = self._answer_spans(start, end, resident)
        return Timeline(spans.frame.filter(disowned=0).drop("disowned"), spans.zone).to_labels()

    def marked_visits(self, start: int = -NEVER, end: int = NEVER) -> list[Visit]:
        rows = self.store.rows("SELECT * FROM visits WHERE end > ? AND start < ? ORDER BY start", start, end)
        return [Visit(*row) for row in rows]

    def add_visit(self, start: int, end: int) -> int:
        return self.store.write("INSERT INTO visits (start, end) VALUES (?, ?)", start, end).lastrowid or 0

    def end_visits(self, now: int) -> None:
        self.store.write("UPDATE visits SET end = ?1 WHERE start <= ?1 AND end > ?1", now)

    def remove_visit(self, visit: int) -> Visit | None:
        rows = self.store.rows("SELECT * FROM visits WHERE id = ?", visit)
        self.store.write("DELETE FROM visits WHERE id = ?", visit)
        return Visit(*rows[0]) if rows else None

    def visits(self, start: int = -NEVER, end: int = NEVER) -> Timeline:
        """When a visitor was in: marked, or their phone was at home."""
        sensed = self.said(VISIT, start, end).frame.filter(pl.col(VISIT) == VISIT, pl.col("evidence") != "marked")
        spans = [*sensed.select("start", "end").rows(), *(visit[1:] for visit in self.marked_visits(start, end))]
        visits = Timeline.from_rows([(first, last, VISIT) for first, last in spans], self.zone)
        return _joined(Timeline.stack([visits])).between(start, end)

    def gaps(self, start: int = -NEVER, end: int = NEVER) -> list[Gap]:
        rows = self.store.rows("SELECT * FROM gaps WHERE end > ? AND start < ? ORDER BY rowid", start, end)
        return [Gap(*row) for row in rows]

    def add_gap(self, gap: Gap) -> None:
        self.store.write("INSERT INTO gaps VALUES (?, ?, ?)", *gap)

    def end_pause(self, now: int) -> None:
        self.store.write("UPDATE gaps SET end = max(?, start) WHERE end = ?", now, NEVER)

    def _spans(self, track: str, start: int, end: int) -> Timeline:
        first = self.change_at(track, start)
        sql = "SELECT time, label, confidence, evidence FROM changes WHERE track = ? AND time >= ? AND time < ?"
        changes = self.store.rows(f"{sql} ORDER BY time", track, first.time if first else start, end)
        kind = track.removesuffix(_HINDSIGHT).partition(":")[0]
        return Timeline.from_changes(changes, end, self.zone, kind).between(start, end)

    def _answer_spans(self, start: int, end: int, resident: str | None) -> Timeline:
        """What shows of the answers, each laid over the earlier ones, with a column `disowned`."""
        spans = [span for span in Answers(self.store).between(start, end) if _speaks_of(span, resident)]
        frame = pl.DataFrame(spans, _ANSWER_TYPES, orient="row").select("start", "end", ACTIVITY, "disowned")
        return Timeline.stack([Timeline(frame, self.zone)])


def _speaks_of(answer: Answer, resident: str | None) -> bool:
    """With no `resident`, of the household. That one resident was asleep or out says nothing of the others."""
    if resident:
        return answer.resident == resident
    return not (answer.resident and plain_meaning(answer.activity) in STATE_OF)


def _corrected(timeline: Timeline, answers: Timeline) -> Timeline:
    """Answered spans take their answer. In a disowned span, the activity that it was not becomes `other`."""
    if not len(answers):
        return timeline
    told = answers.frame.filter(disowned=0).drop("disowned")
    layers = [told.with_columns(confidence=1.0, evidence=pl.lit(ANSWERED))]
    for start, end, activity, _ in answers.frame.filter(disowned=1).rows():
        wrong = timeline.between(start, end).frame.filter(activity=activity)
        layers.append(wrong.with_columns(activity=pl.lit(OTHER), evidence=pl.lit(DISOWNED)))
    return _joined(Timeline.stack([timeline, *(Timeline(layer, timeline.zone) for layer in layers)]))


def _joined(timeline: Timeline) -> Timeline:
    """Spans that touch and have the same label, as one."""
    label = pl.col(timeline.label.name)
    opens = ((label != label.shift()) | (pl.col("start") != pl.col("end").shift())).fill_null(True)
    frame = timeline.frame.with_columns(pl.col("end").max().over(opens.cum_sum()).alias("_end"))
    return Timeline(frame.filter(opens).with_columns(end="_end").drop("_end"), timeline.zone)
