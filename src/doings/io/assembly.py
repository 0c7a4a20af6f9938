"""From a reader's rows to Events and Labels: the repairs and checks that every format shares."""

import re
from collections.abc import Iterable
from unicodedata import is_normalized, normalize

import numpy as np
import polars as pl

from doings.core.clock import is_newest_first
from doings.core.errors import InputError
from doings.core.events import MAX_SENSORS, Events
from doings.core.spans import Labels
from doings.core.state_values import Word, automated, meaning
from doings.io import values
from doings.io.cells import tidy
from doings.io.files import LINE, File, quoted
from doings.io.options import MAX_NAME
from doings.io.times import YEAR


def coded(*names: str) -> pl.Expr:
    """Columns of a few words, held in little memory."""
    return pl.col(names).cast(pl.String).cast(pl.Categorical)


def events_from(rows: pl.DataFrame, zone: str | None, file: File, semicolons: bool = False) -> Events:
    """`rows` has `LINE`, `time` as instants, `sensor` and `value`, in the order written."""
    rows = _without_stray_dates(rows, "time", file)
    sensor, names = _distinct(rows["sensor"])
    value, words = _distinct(rows["value"])
    if len(names) > MAX_SENSORS:
        line = rows[LINE][int(np.argmax(sensor == MAX_SENSORS))]
        raise InputError(f"more than the limit of {MAX_SENSORS:,} sensors; is the right column read?", file.name, line)
    known = file.home.catalogue.names() | file.home.catalogue.names(ignored=True) if file.home else ()
    names = _in_one_spelling(names, sensor, known)
    words = values.mended(words, file, semicolons)
    keep = _sound(_checked(names, "sensor"), sensor, rows, file) & _sound(words, value, rows, file)
    keep &= values.fitting(words, value, sensor, names["word"], rows, file)
    time = rows["time"].to_numpy()
    called = names["word"]
    said = words["word"].fill_null("")
    if not keep.all():
        time, sensor, value = (column[keep] for column in (time, sensor, value))
        called = _in_use(called, sensor)
        said = _in_use(said, value)
    sensor, sensors = _recoded(sensor, called)
    value, spelled = _recoded(value, said)
    return _oldest_first(Events(time, sensor, value, sensors, spelled, zone, file.name)).sorted()


def switchings(spans: pl.DataFrame, file: File) -> pl.DataFrame:
    """Two rows for each span in which a sensor was on."""
    spans = forwards(spans, file)
    on = pl.col("value").cast(pl.String).fill_null("ON") if "value" in spans else pl.lit("ON")
    ons, offs = (
        spans.select(LINE, "sensor", time="start", value=on),
        spans.select(LINE, "sensor", time="end", value=pl.lit("OFF")),
    )
    order = spans["start"].arg_sort().cast(pl.Int64).to_numpy()
    return pl.concat([ons, offs])[np.column_stack([order, order + len(spans)]).ravel()]


def found_states(rows: pl.DataFrame, is_found: pl.Expr) -> pl.DataFrame:
    """Mark the rows that give a state of unknown age, so that nobody seems to have caused it."""
    value = pl.col("value").cast(pl.String)
    said = rows.filter(is_found).select(value.drop_nulls().unique()).to_series()
    marked = {text: automated(text) for text in said if meaning(text)[0] not in (Word.OFF, Word.LOST)}
    return rows.with_columns(value=pl.when(is_found).then(value.replace(marked)).otherwise(value)) if marked else rows


def forwards(spans: pl.DataFrame, file: File) -> pl.DataFrame:
    return file.without(spans, pl.col("end") < pl.col("start"), "it ends before it starts")


def labels_from(spans: pl.DataFrame, zone: str | None, file: File, column: str = "activity") -> Labels:
    """`spans` has `LINE`, `start` and `end` as instants, the label in `column`, and anything else."""
    spans = _without_stray_dates(forwards(spans, file), "start", file)
    codes, names = _distinct(spans[column])
    names = _checked(_in_one_spelling(names, codes, file.home.activities if file.home else (), gaps=" _-"), column)
    spans = spans.with_columns(names["word"].gather(codes).alias(column)).filter(_sound(names, codes, spans, file))
    frame = spans.select("start", "end", column, pl.exclude("start", "end", column, LINE))
    return Labels(frame.sort("start", maintain_order=True), zone, file.name)


def _oldest_first(events: Events) -> Events:
    """A log written newest first, turned round.

    Rows of one instant run backwards in it too, unless a stable sort made it. Sensors go on and off in turn, so the
    order in which fewer of them repeat themselves is the true one.
    """
    if not is_newest_first(events.time):
        return events
    turned = events[np.arange(len(events))[::-1]]
    return min(turned, turned[np.lexsort((-np.arange(len(events)), turned.time))], key=_repeats)


def _repeats(events: Events) -> int:
    order = np.lexsort((events.time, events.sensor))
    return int(np.sum((np.diff(events.sensor[order]) == 0) & (np.diff(events.value[order]) == 0)))


def _without_stray_dates(rows: pl.DataFrame, column: str, file: File) -> pl.DataFrame:
    """A lone row or two, over a year from all the rest, has a wrong date."""
    time = rows[column].to_numpy()
    if len(time) < 10 or np.ptp(time) <= YEAR:
        return rows
    ordered = np.sort(time)
    few = min(len(time) // 500 + 1, 20)
    gaps = np.flatnonzero(np.diff(ordered) > YEAR) + 1
    first = ordered[gaps[gaps <= few].max(initial=0)]
    last = ordered[gaps[gaps >= len(time) - few].min(initial=len(time)) - 1]
    date = pl.col(column).cast(pl.Datetime("us")).dt.date()
    why = pl.format("the date {} is over a year from the rest of the file", date)
    return file.without(rows, ~pl.col(column).is_between(first, last), why)


def _distinct(column: pl.Series) -> tuple[np.ndarray, pl.DataFrame]:
    """A code for each row, and for each code the `word` that the cell means."""
    column = column if column.dtype == pl.Categorical else column.cast(pl.String).cast(pl.Categorical)
    written = column.unique(maintain_order=True)
    blank = int(written.to_physical().max() or 0) + 1  # type: ignore[arg-type]
    keys, wanted = (cells.to_physical().fill_null(blank).to_numpy() for cells in (column, written))
    codes = np.zeros(blank + 1, np.int32)
    codes[wanted] = np.arange(len(wanted))
    return codes.take(keys), pl.select(word=tidy(pl.lit(written)))


def _in_use(words: pl.Series, codes: np.ndarray) -> pl.Series:
    """The words, null where no row has one."""
    return words.set(pl.Series(np.bincount(codes, minlength=len(words)) == 0), None)


def _recoded(codes: np.ndarray, words: pl.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """Codes into the words, each of them once."""
    kept = words.drop_nulls().unique(maintain_order=True)
    if len(kept) < len(words):
        codes = words.cast(pl.Enum(kept), strict=False).to_physical().fill_null(0).to_numpy().astype(np.int32)[codes]
    return codes, tuple(kept)


def _in_one_spelling(names: pl.DataFrame, codes: np.ndarray, known: Iterable[str], gaps: str = " ") -> pl.DataFrame:
    """Names that differ only in letter case, a last full stop or the `gaps` between their words are one: spelled as
    the home has it, else as most rows do, else most plainly."""

    def key(word: str) -> str:
        return re.sub(rf"[\s{gaps}]+", " ", normalize("NFKC", word).casefold().rstrip(".")) or word

    words, known = names["word"].str.replace(r"^([0-9]+)\.0$", "$1").to_list(), set(known)  # pandas writes 24 as 24.0
    spelling = {key(word): word for word in words if word}
    if len(spelling) < len(set(filter(None, words))):
        counts = np.bincount(codes, minlength=len(words)).tolist()
        ranked = sorted(
            (count, is_normalized("NFKC", word), -len(word), word)
            for count, word in zip(counts, words, strict=True)
            if word
        )
        spelling = {key(word): word for *_, word in ranked}
    spelling |= {key(word): word for word in sorted(known)}
    spelled = [word if not word or word in known else spelling[key(word)] for word in words]
    return names.with_columns(word=pl.Series(spelled, dtype=pl.String))


def _checked(names: pl.DataFrame, what: str) -> pl.DataFrame:
    word = pl.col("word")
    fault = (
        pl.when(word.is_null())
        .then(pl.lit(f"no {what}"))
        .when(word.str.len_chars() > MAX_NAME)
        .then(pl.lit(f"the {what}'s name is longer than the limit of {MAX_NAME} characters"))
        .when(word.str.contains(r"[\p{Cc}--\s]|^\d\d?:\d\d:\d\d"))
        .then(pl.format(f"the {what} {{}} is garbled", quoted(word)))
    )
    return names.with_columns(skipped=fault)


def _sound(words: pl.DataFrame, codes: np.ndarray, rows: pl.DataFrame, file: File) -> np.ndarray:
    """Note the rows whose word was repaired or is at fault; give those to keep."""
    for action in ("repaired", "skipped"):
        if action in words and (noted := words[action].is_not_null()).any():
            places = np.flatnonzero(noted.to_numpy()[codes])
            file.note(
                action,
                rows[places].with_columns(why=words[action].gather(codes[places])),
                pl.col("why"),
            )
    return words["skipped"].is_null().to_numpy()[codes] if words["skipped"].count() else np.ones(len(codes), bool)
