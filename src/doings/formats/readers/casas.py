"""WSU CASAS text: a stamp, a sensor, its value, and perhaps a label. The dialects:

2009-02-02 07:15:16.575809  M35  ON  Sleep begin                         tabs or spaces, marks
2017-02-22 11:42:50.57  FrontDoor                                        no value
2012-07-18 12:54:45.19  D002  OutsideDoor  FrontDoor  OPEN  Control4-Door    two place names, a type
2011-06-15 00:06:32.83  M021  Bed  ON  Sleep                             one place name, a label on each line
2013-03-06 15:13:30.99,M317,ON,Control4-Motion                           commas, a type
2008-11-10,14:28:17.98,M22,ON,2,15,1,14                                  pairs of resident and task
2012-07-20,10:38:54.51,OutsideDoor,ON,Step_Out="begin"                   commas, marks
"""

import re
from io import BytesIO

import numpy as np
import polars as pl

from doings.core.events import Events
from doings.core.spans import Labels
from doings.core.words import Word, meaning
from doings.formats import delimited
from doings.formats.assembly import coded, events_from, labels_from, runs
from doings.formats.clues import Clue
from doings.formats.files import LINE, File, OtherKind, quoted
from doings.formats.times import with_times

_START = re.compile(r"^[ \t]*\d[\d/.-]+([,;\t T])[ \t]*\d+:[\d:.+Z-]+ *([,;\t ])(.*)", re.M)
_PLACES = ["room", "place"]
_EXTRAS = [f"extra_{nth}" for nth in range(6)]
_MARK = r"""(?i)([^\s="]+(?: [^\s="]+)*?)\s*[=\s_]\s*"*(begin|start|end)\b"*"""
_PAIR = r"(?<resident>\d+) +(?<activity>\d+)"
_TYPE = r"(?i)\b(control4|insteon|zigbee)\S*"


def events(file: File) -> Events:
    rows, zone = with_times(_scan(file).select(LINE, "time", coded("sensor", "value")), ("time",), file)
    return events_from(rows, zone, file, semicolons=file.head.count(";") > file.head.count(","))


def labels(file: File) -> Labels:
    extras = pl.concat_str(_EXTRAS, separator=" ", ignore_nulls=True)
    lines = _scan(file).select(LINE, "time", said=extras.cast(pl.Categorical))
    rows, zone = with_times(lines, ("time",), file)
    file.sound_lines = len(rows)
    said, spelled = pl.col("said"), rows["said"].unique()
    texts = spelled.cast(pl.String).str.normalize("NFKC").str.replace_all(rf"{_TYPE}|\.0\b", "").str.strip_chars()
    rows = rows.with_columns(said.replace_strict(spelled, texts.replace("", None)))
    if not rows["said"].count():
        raise OtherKind.no_labels(file)
    if texts.str.contains(_MARK).any():
        marked = _marked(rows, file)
        spans = pl.concat([marked, _unmarked(rows, marked, file)], how="diagonal_relaxed")
    elif rows["said"].str.contains(f"^{_PAIR}").mean() > 0.5:  # type: ignore[operator]
        pairs = rows.with_columns(said.str.extract_all(_PAIR)).explode("said").drop_nulls("said")
        spans = runs(pairs.with_columns(said.str.extract_groups(_PAIR).struct.unnest()))
    else:  # of the numbers of interleaved tasks, the first is the one in hand
        spans = runs(rows.select(LINE, "time", activity=said.str.replace(r"^(\d+)( \d+)+$", "$1")))
    return labels_from(spans, zone, file)


def sensors(file: File) -> dict[str, Clue]:
    """What the lines say of each sensor: its places and its type."""
    rows = _scan(file)
    kind = pl.col(_EXTRAS[0]).str.extract(f"({_TYPE})").str.replace(r"^\w+-", "")
    places = [name for name in _PLACES if name in rows.collect_schema()]
    said = rows.unique("sensor", keep="first").select(
        "sensor", pl.concat_str(*places, kind, separator=" ", ignore_nulls=True).alias("said")
    )
    return {name.strip(): Clue(text.replace("Ignore", "")) for name, text in said.drop_nulls().collect().iter_rows()}


def _scan(file: File) -> pl.LazyFrame:
    """A row for each line: `time`, `sensor`, `value` and the extras, and `room` and `place` if it has them."""
    text, samples = file.text(), _START.findall(file.head[:20_000].replace('"', "")) or [("", " ", "")]
    between, after, rests = zip(*samples, strict=True)
    separator = max(",; \t", key=after.count)
    if separator in " \t" and not any(map(_has_spaced_cells, rests)):
        separator, text = " ", _single_spaced(text)
    split = [rest.split(None if separator == " " else separator) for rest in rests]
    valued = [sum(_is_value(cells[nth]) for cells in split if len(cells) > nth) for nth in (1, 2, 3)]
    places = next((count for count, lines in enumerate(valued) if lines > len(split) / 2), 0)
    apart = separator in max(between, key=between.count).replace("\t", " " if separator == " " else "\t")
    names = [*["date"] * apart, "time", "sensor", *_PLACES[:places], "value", *_EXTRAS]
    title = re.match(r'(?:(?![ \t"]*\d).*\n){0,40}', file.head)[0].count("\n")  # type: ignore[index]
    for line in range(title):
        file.note("ignored", line + 1, "above the first event")
    in_quotes = separator != " " and re.search(f'(?m)(^|{separator})"', file.head)
    rows = (
        delimited.rows(text, separator, names, title, file)
        if in_quotes
        else delimited.scan(text, separator, names, title)
    )
    return rows.with_columns(time=pl.col("date") + " " + pl.col("time").fill_null("")) if apart else rows


def _single_spaced(text: bytes) -> bytes:
    """One space between cells and none before them. Block by block, since most blocks have nothing to squeeze."""
    spaced, start = BytesIO(), 0
    while start < len(text):
        end = text.find(b"\n", start + 2**17) + 1 or len(text)
        cells = np.frombuffer(text, np.uint8, end - start, start)
        cells = cells + (cells == ord("\t")) * np.uint8(ord(" ") - ord("\t"))
        spaces = cells == ord(" ")
        spaces[1:] &= spaces[:-1] | (cells[:-1] == ord("\n"))
        spaced.write((cells[~spaces] if spaces.any() else cells).data)
        start = end
    return spaced.getvalue()


def _has_spaced_cells(rest: str) -> bool:
    """Whether tabs alone divide the cells, as in `Front door<tab>No movement`."""
    sensor, value, *_ = *(cell.strip() for cell in rest.strip().split("\t")), ""
    return bool(value) and _is_value(value) and " " in sensor + value and not _is_value(sensor.split()[-1])


def _is_value(cell: str) -> bool:
    return meaning(cell)[0] != Word.UNFAMILIAR


def _unmarked(rows: pl.DataFrame, marked: pl.DataFrame, file: File) -> pl.DataFrame:
    """Runs of a bare name that no marks enclose, as an activity of a single event has in the 2025 form."""
    said = pl.col("said")
    bare, mark = said.str.contains(r"^[^\W\d][\w.]*$"), said.str.contains(_MARK)
    run_on = said.str.contains(r"^\d\d:\d\d:")  # the next line, whose fault is noted with the events
    file.note(
        "skipped", rows.filter(~bare, ~mark, ~run_on), pl.format("the label {} has no begin or end", quoted(said))
    )
    named = rows.select(LINE, "time", activity=pl.when(bare).then(said)).sort("time", maintain_order=True)
    latest = marked.select("activity", "end", time="start").sort("time")
    named = named.join_asof(latest, on="time", by="activity", check_sortedness=False)
    outside = pl.col("end").is_null() | (pl.col("end") < pl.col("time"))
    return runs(named.select(LINE, "time", pl.when(outside).then("activity")))


def _marked(rows: pl.DataFrame, file: File) -> pl.DataFrame:
    """Pair each `begin` with the next `end` of its activity."""
    begun: dict[str, tuple[int, int, str]] = {}
    spans = []
    marks = rows.filter(pl.col("said").str.contains(_MARK)).sort("time", maintain_order=True)
    for line, time, text in marks.iter_rows():
        for activity, mark in re.findall(_MARK, text):
            earlier = begun.pop(activity.lower(), None)
            if mark.lower() != "end":
                begun[activity.lower()] = (line, time, activity)
                if earlier:
                    file.note("skipped", earlier[0], f"a begin of {activity!r} with no end")
            elif earlier:
                spans.append((*earlier, time))
            else:
                file.note("skipped", line, f"an end of {activity!r} with no begin")
    for line, _, activity in begun.values():
        file.note("skipped", line, f"a begin of {activity!r} with no end")
    return pl.DataFrame(
        spans, {LINE: pl.UInt32, "start": pl.Int64, "activity": pl.String, "end": pl.Int64}, orient="row"
    )
