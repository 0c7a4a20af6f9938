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
from doings.core.state_values import Word, meaning
from doings.io import delimited
from doings.io.assembly import coded, events_from, labels_from
from doings.io.clues import Clue
from doings.io.files import LINE, File
from doings.io.marks import spans_in
from doings.io.times import with_times

_START = re.compile(r"^[ \t]*\d[\d/.-]+([,;\t T])[ \t]*\d+:[\d:.+Z-]+ *([,;\t ])(.*)", re.M)
_PLACES = ["room", "place"]
_EXTRAS = [f"extra_{nth}" for nth in range(6)]
_TYPE = r"(?i)\b(control4|insteon|zigbee)\S*"


def events(file: File) -> Events:
    rows, zone = with_times(_scan(file).select(LINE, "time", coded("sensor", "value")), ("time",), file)
    return events_from(rows, zone, file, semicolons=file.head.count(";") > file.head.count(","))


def labels(file: File) -> Labels:
    extras = pl.concat_str(_EXTRAS, separator=" ", ignore_nulls=True)
    lines = _scan(file).select(LINE, "time", activity=extras.cast(pl.Categorical))
    rows, zone = with_times(lines, ("time",), file)
    spelled = rows["activity"].unique()
    texts = spelled.cast(pl.String).str.normalize("NFKC").str.replace_all(_TYPE, "")
    said = pl.col("activity").replace_strict(spelled, texts.str.strip_chars().replace("", None))
    return labels_from(spans_in(rows.with_columns(said), file), zone, file)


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
    text = file.text()
    samples = _START.findall(file.head[:20_000].replace('"', "")) or [("", " ", "")]
    between, after, rests = zip(*samples, strict=True)
    separator = max(",; \t", key=after.count)
    if separator in " \t" and not any(map(_has_spaced_cells, rests)):
        separator = " "
        text = _single_spaced(text)
    split = [rest.split(None if separator == " " else separator) for rest in rests]
    places = _places(split)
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


def _places(lines: list[list[str]]) -> int:
    """How many place names stand between a sensor and its value."""
    for count in range(len(_PLACES) + 1):
        cells = [line[count + 1] for line in lines if len(line) > count + 1]
        # Numbers alone there may as well be residents and tasks, unless a type follows them.
        sure = any(meaning(cell)[0] <= Word.PRESENT for cell in cells) or re.search(_TYPE, " ".join(lines[0]))
        if sum(map(_is_value, cells)) > len(lines) / 2 and (sure or not count):
            return count
    return 0


def _single_spaced(text: bytes) -> bytes:
    """One space between cells and none before them. Block by block, since most blocks have nothing to squeeze."""
    spaced = BytesIO()
    start = 0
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
    sensor, value, *_ = [cell.strip() for cell in rest.strip().split("\t")] + [""]
    return bool(value) and _is_value(value) and " " in sensor + value and not _is_value(sensor.split()[-1])


def _is_value(cell: str) -> bool:
    return meaning(cell)[0] != Word.UNFAMILIAR
