"""ARAS: a file a day and a line a second, each with the states of twenty sensors and two residents' activities.

The files have no dates, so DAY_1.txt is taken as 1 January 2000. Sensors take their names from the README beside
the files, or else their column's number.
"""

import re
from datetime import datetime

import numpy as np
import polars as pl

from doings.core import clock
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import Labels
from doings.io.assembly import events_from, labels_from
from doings.io.clues import Clue
from doings.io.files import LINE, File
from doings.io.marks import runs

_SENSORS = 20
_FIRST_DAY = clock.to_instant(datetime(2000, 1, 1), None)
_ACTIVITIES = (
    "Other, Going Out, Preparing Breakfast, Having Breakfast, Preparing Lunch, Having Lunch, Preparing Dinner, "
    "Having Dinner, Washing Dishes, Having Snack, Sleeping, Watching TV, Studying, Having Shower, Toileting, Napping, "
    "Using Internet, Reading Book, Laundry, Shaving, Brushing Teeth, Talking on the Phone, Listening to Music, "
    "Cleaning, Having Conversation, Having Guest, Changing Clothes"
)


def events(file: File) -> Events:
    seconds = _seconds(file)
    states = _states(seconds)
    row, column = np.nonzero(np.diff(states, axis=0, prepend=_state_before(file)))
    rows = seconds[row].select(
        LINE,
        "time",
        sensor=pl.Series(list(sensors(file))).gather(column),
        value=pl.Series(["OFF", "ON"]).gather(states[row, column]),
    )
    return events_from(rows, file.zone, file)


def labels(file: File) -> Labels:
    names = {str(number): name for number, name in enumerate(_ACTIVITIES.split(", "), 1)}
    seconds = _seconds(file)
    people = [
        seconds.select(
            LINE,
            "time",
            activity=pl.col("cells").list.get(_SENSORS + nth).replace(names),
            resident=pl.lit(str(nth + 1)),
        )
        for nth in range(2)
    ]
    file.sound_lines = len(seconds)
    return labels_from(runs(pl.concat(people)), file.zone, file)


def rejoined(labels: pl.DataFrame) -> pl.DataFrame:
    """The labels of several days' files, with those that midnight cut in two joined again."""
    same = [name for name in labels.columns if name not in ("start", "end")]
    begins = (pl.col("start") - pl.col("end").shift()).ne_missing(clock.SECOND)
    spans = labels.with_columns(begins.cum_sum().over(same).alias("#run"))
    whole = spans.group_by(*same, "#run", maintain_order=True).agg(pl.col("start").first(), pl.col("end").last())
    return whole.select(labels.columns)


def sensors(file: File) -> dict[str, Clue]:
    readme = file.beside("README.txt") or file.beside("README")
    listed = dict(re.findall(r"(?m)^\d+[ \t]+([A-Za-z]{2}\d+)[ \t]+(.*)", readme.head if readme else ""))
    if len(listed) == _SENSORS:
        return {name: Clue(words) for name, words in listed.items()}
    return {str(column): Clue() for column in range(1, _SENSORS + 1)}


def _seconds(file: File) -> pl.DataFrame:
    """The first and last line of each run of equal lines, with their `time` and `cells`."""
    line = pl.col("line")
    lines = file.lines().filter(line.str.contains(r"\S"))
    lines = lines.with_columns(time=_FIRST_DAY + (_day(file) - 1) * clock.DAY + pl.int_range(pl.len()) * clock.SECOND)
    sound = line.str.contains(rf"^[ \t]*([01][ \t]+){{{_SENSORS}}}[0-9]+[ \t]+[0-9]+[ \t]*$")
    edges = lines.filter(line.ne_missing(line.shift()) | line.ne_missing(line.shift(-1)))
    if not edges.select(sound.all()).item():
        edges = file.without(lines, ~sound, f"not {_SENSORS} sensor states and two activities")
    time = pl.Series(clock.instants_of(edges["time"].to_numpy(), file.zone))
    return edges.with_columns(time=time, cells=line.str.extract_all("[0-9]+"))


def _states(seconds: pl.DataFrame) -> np.ndarray:
    return seconds["cells"].list.head(_SENSORS).list.to_array(_SENSORS).cast(pl.Array(pl.Int8, _SENSORS)).to_numpy()


def _state_before(file: File) -> np.ndarray:
    """How the day before ended, if it is being read too; else all off."""
    for path in file.companions:
        if _number(path.name) == _day(file) - 1 and path.parent == (file.path or path).parent:
            last = re.findall(rb"\b[01]\b", File(path, file.options).read().rstrip().rpartition(b"\n")[2])[:_SENSORS]
            if len(last) == _SENSORS:
                return np.array([list(map(int, last))], np.int8)
    return np.zeros((1, _SENSORS), np.int8)


def _day(file: File) -> int:
    number = _number(file.path.name if file.path else "")
    if number is None and len(file.companions) > 1:
        raise InputError("its day cannot be told; name the files DAY_1.txt, DAY_2.txt and so on")
    return number or 1


def _number(name: str) -> int | None:
    found = re.search(r"(?i)day[ _-]?(\d{1,3})(?!\d)", name)
    return int(found[1]) if found else None
