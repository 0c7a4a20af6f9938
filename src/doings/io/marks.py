"""Labels on a log's own rows: `begin` and `end` marks, a name on each row, or pairs of resident and task."""

import re

import polars as pl

from doings.core.clock import is_newest_first
from doings.io.cells import tidy
from doings.io.files import LINE, File, OtherKind, quoted

_MARK = r"""(?i)([^\s="]+(?: [^\s="]+)*?)\s*[=\s_]\s*"*(begin|start|end)\b"*"""
_PAIR = r"(?<resident>\d+) +(?<activity>\d+)"
_WHOLE_NUMBER = r"(?<!\S)\d+(\.0+|(\.\d+)?[eE]\+?\d\d?)(?!\S)"  # as spreadsheets save 2: 2.0 or 2E+00
_LABEL = pl.col("activity")


def spans_in(rows: pl.DataFrame, file: File) -> pl.DataFrame:
    """Labelled spans from rows of `LINE`, `time` (instants), their label text as `activity`, and perhaps `resident`."""
    file.sound_lines = len(rows)
    rows = rows.reverse() if is_newest_first(rows["time"].to_numpy()) else rows
    spelled = rows["activity"].cast(pl.String).drop_nulls().unique()
    plain = pl.Series(
        [re.sub(_WHOLE_NUMBER, lambda n: f"{float(n[0]):.0f}", text) for text in spelled], dtype=pl.String
    )
    rows = rows.with_columns(_LABEL.cast(pl.String).replace(spelled, plain))
    labels = rows["activity"].drop_nulls()
    if labels.is_empty():
        raise OtherKind.no_labels(file)
    if labels.unique().str.contains(_MARK).any():
        marked = _marked(rows, file)
        return pl.concat([marked, _unmarked(rows, marked, file)], how="diagonal_relaxed")
    if labels.str.contains(f"^{_PAIR}").sum() > len(labels) / 2:
        pairs = rows.select(LINE, "time", _LABEL.str.extract_all(_PAIR)).explode("activity").drop_nulls("activity")
        return runs(pairs.with_columns(_LABEL.str.extract_groups(_PAIR).struct.unnest()))
    # Of the numbers of interleaved tasks, the first is the current one.
    return runs(rows.with_columns(_LABEL.str.replace(r"^(\d+)( \d+)+$", "$1")))


def runs(rows: pl.DataFrame) -> pl.DataFrame:
    """A span for each run of rows with one `activity`, apart for each `resident` if the rows name one."""
    people = ["resident"] if "resident" in rows else []
    rows = rows.sort(*people, "time", maintain_order=True).with_columns(tidy(pl.col("activity", *people)))
    grouped = rows.group_by(pl.struct("activity", *people).rle_id().alias("#run"), maintain_order=True)
    spans = grouped.agg(
        pl.col(LINE, "activity", *people).first(), start=pl.col("time").first(), end=pl.col("time").last()
    )
    return spans.drop("#run").filter(~_LABEL.str.contains(r"(?i)^other(_activity)?$"))


def _marked(rows: pl.DataFrame, file: File) -> pl.DataFrame:
    """Pair each `begin` with the next `end` of its activity."""
    begun: dict[str, tuple[int, int, str]] = {}
    spans = []
    unpaired = []
    marks = rows.filter(_LABEL.str.contains(_MARK)).sort("time", maintain_order=True)
    for line, time, text in marks.select(LINE, "time", "activity").iter_rows():
        for activity, mark in re.findall(_MARK, text):
            earlier = begun.pop(activity.lower(), None)
            if mark.lower() != "end":
                begun[activity.lower()] = (line, time, activity)
                unpaired += [earlier] if earlier else []
            elif earlier:
                spans.append((*earlier, time))
            else:
                file.note("skipped", line, f"an end of {activity!r} with no begin")
    for line, _, activity in (*unpaired, *begun.values()):
        file.note("skipped", line, f"a begin of {activity!r} with no end")
    schema = {LINE: pl.UInt32, "start": pl.Int64, "activity": pl.String, "end": pl.Int64}
    return pl.DataFrame(spans, schema, orient="row")


def _unmarked(rows: pl.DataFrame, marked: pl.DataFrame, file: File) -> pl.DataFrame:
    """Runs of a bare name that no marks enclose, as an activity of a single event has in CASAS's 2025 form."""
    bare = _LABEL.str.contains(r"^[^\W\d][\w.]*$")
    mark = _LABEL.str.contains(_MARK)
    run_on = _LABEL.str.contains(r"^\d\d:\d\d:")  # the next line, whose fault is noted with the events
    file.note("skipped", rows.filter(~bare, ~mark, ~run_on), pl.format("{} has no begin or end", quoted(_LABEL)))
    named = rows.select(LINE, "time", pl.when(bare).then(_LABEL))
    named = named.filter(_LABEL.is_not_null() | _LABEL.shift().is_not_null()).sort("time", maintain_order=True)
    latest = marked.select("activity", "end", time="start").sort("time")
    named = named.join_asof(latest, on="time", by="activity", check_sortedness=False)
    outside = pl.col("end").is_null() | (pl.col("end") < pl.col("time"))
    return runs(named.select(LINE, "time", pl.when(outside).then(_LABEL)))
