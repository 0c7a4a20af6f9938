"""Deleting a span of time from every table that tells of someone's life."""

import json

from doings.core.clock import NEVER
from doings.core.language import N_
from doings.core.spans import UNKNOWN, Change
from doings.core.tracks import ALONE, VISIT
from doings.pipeline.notice_kinds import WATCHED
from doings.server.store.database import NEEDS_VACUUM, Store
from doings.server.store.history import FORGOTTEN, History

OUTCOME_FORGOTTEN = N_("How it ended was forgotten on request.")

_TRIMMED = {"visits": "", "answers": ", id, activity, resident, question, disowned"}
"""The tables whose rows are cut to fit, and the columns that the second part keeps when a row is cut in two."""


def forget(store: Store, start: int, end: int) -> None:
    """Delete whatever describes the time from `start` up to `end`, whenever it was written, and every model."""
    _erase(store, start, end)
    store.write("DELETE FROM messages WHERE time >= ? AND min(time, coalesce(since, time)) < ?", start, end)
    sql = "UPDATE messages SET outcome = ?3, outcome_time = ?1 WHERE outcome_time >= ?1 AND outcome_time < ?2"
    store.write(sql, start, end, OUTCOME_FORGOTTEN)
    store.write("DELETE FROM models")
    store.set(NEEDS_VACUUM, True)


def expire(store: Store, cutoff: int) -> None:
    """Delete what is older than `cutoff`, but for a notice that is not over and the models then in effect."""
    store.set("began", History(store).began())
    _erase(store, -NEVER, cutoff)
    is_ongoing = "outcome IS NULL AND kind IN (SELECT value FROM json_each(?))"
    store.write(f"DELETE FROM messages WHERE time < ? AND NOT ({is_ongoing})", cutoff, json.dumps(list(WATCHED)))
    store.write("DELETE FROM models WHERE id < (SELECT max(id) FROM models WHERE time < ?)", cutoff)


def trim(store: Store, table: str, start: int, end: int) -> None:
    """Cut the time from `start` up to `end` out of the visits or the answers."""
    kept = _TRIMMED[table]
    after = f"SELECT ?2, end {kept} FROM {table} WHERE start < ?1 AND end > ?2"
    store.write(f"INSERT INTO {table} (start, end {kept}) {after}", start, end)
    store.write(f"UPDATE {table} SET end = ?1 WHERE start < ?1 AND end > ?1", start)
    store.write(f"UPDATE {table} SET start = ?2 WHERE start >= ?1 AND start < ?2 AND end > ?2", start, end)
    store.write(f"DELETE FROM {table} WHERE start >= ? AND start < ?", start, end)


def _erase(store: Store, start: int, end: int) -> None:
    store.write("DELETE FROM events WHERE time >= ? AND time < ?", start, end)
    for table in ("questions", "misdated"):
        store.write(f"DELETE FROM {table} WHERE end > ? AND start < ?", start, end)
    for table in _TRIMMED:
        trim(store, table, start, end)
    _blank_tracks(History(store), start, end)


def _blank_tracks(history: History, start: int, end: int) -> None:
    """Every track becomes `unknown` in the span, and after it goes on as it did."""
    for track in history.tracks(with_hindsight=True):
        if not (after := history.change_at(track, end)):
            continue
        history.store.write("DELETE FROM changes WHERE track = ? AND time >= ? AND time < ?", track, start, end)
        if history.change_at(track, start):
            history.note(track, [Change(start, ALONE if track == VISIT else UNKNOWN, 1.0, FORGOTTEN)])
        if after.time < end:  # its evidence may tell of the deleted time
            evidence = after.evidence if track == VISIT else ""
            history.note(track, [Change(end, after.label, after.confidence, evidence)])
