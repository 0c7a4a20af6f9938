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
    """The columns as categoricals, to save memory."""
    return pl.col(names).cast(pl.String).cast(pl.Categorical)


def events_from(rows: pl.DataFrame, zone: str | None, file: File, semicolons: bool = False) -> Events:
    """Checked, repaired and sorted events from rows of `LINE`, `time` (instants), `sensor` and `value`."""
    rows = _without_stray_dates(rows, "time", file)
    sensor, names = _factorize(rows["sensor"])
    value, words = _factorize(rows["value"])
    if len(names) > MAX_SENSORS:
        line = rows[LINE][int(np.argmax(sensor == MAX_SENSORS))]
        raise InputError(f"more than the limit of {MAX_SENSORS:,} sensors; is the right column read?", file.name, line)
    known = file.home.catalogue.names() | file.home.catalogue.names(ignored=True) if file.home else ()
    names = _in_one_spelling(names, sensor, known)
    words = values.repaired_words(words, file, semicolons)
    keep = _usable_rows(_with_name_faults(names, "sensor"), sensor, rows, file) & _usable_rows(words, value, rows, file)
    keep &= values.plausible_rows(words, value, sensor, names["word"], rows, file)
    time = rows["time"].to_numpy()
    sensor_names = names["word"]
    value_words = words["word"].fill_null("")
    if not keep.all():
        time, sensor, value = (column[keep] for column in (time, sensor, value))
        sensor_names = _in_use(sensor_names, sensor)
        value_words = _in_use(value_words, value)
    sensor, sensors = _recoded(sensor, sensor_names)
    value, spelled = _recoded(value, value_words)
    return _oldest_first(Events(time, sensor, value, sensors, spelled, zone, file.name)).sorted()


def switchings(spans: pl.DataFrame, file: File) -> pl.DataFrame:
    """An ON row and an OFF row for each span in which a sensor was on."""
    spans = forwards(spans, file)
    on = pl.col("value").cast(pl.String).fill_null("ON") if "value" in spans else pl.lit("ON")
    ons = spans.select(LINE, "sensor", time="start", value=on)
    offs = spans.select(LINE, "sensor", time="end", value=pl.lit("OFF"))
    order = spans["start"].arg_sort().cast(pl.Int64).to_numpy()
    return pl.concat([ons, offs])[np.column_stack([order, order + len(spans)]).ravel()]


def found_states(rows: pl.DataFrame, is_found: pl.Expr) -> pl.DataFrame:
    """The rows, with those in `is_found` marked as automated: an initial state is no sign of a person."""
    value = pl.col("value").cast(pl.String)
    texts = rows.filter(is_found).select(value.drop_nulls().unique()).to_series()
    marked = {text: automated(text) for text in texts if meaning(text)[0] not in (Word.OFF, Word.LOST)}
    return rows.with_columns(value=pl.when(is_found).then(value.replace(marked)).otherwise(value)) if marked else rows


def forwards(spans: pl.DataFrame, file: File) -> pl.DataFrame:
    return file.without(spans, pl.col("end") < pl.col("start"), "it ends before it starts")


def labels_from(spans: pl.DataFrame, zone: str | None, file: File, column: str = "activity") -> Labels:
    """Checked and sorted labels from rows of `LINE`, `start` and `end` (instants), `column` and any others."""
    spans = _without_stray_dates(forwards(spans, file), "start", file)
    codes, names = _factorize(spans[column])
    names = _with_name_faults(
        _in_one_spelling(names, codes, file.home.activities if file.home else (), gaps=" _-"), column
    )
    spans = spans.with_columns(names["word"].gather(codes).alias(column)).filter(
        _usable_rows(names, codes, spans, file)
    )
    frame = spans.select("start", "end", column, pl.exclude("start", "end", column, LINE))
    return Labels(frame.sort("start", maintain_order=True), zone, file.name)


def _oldest_first(events: Events) -> Events:
    """The events, reversed if the log was written newest first.

    Rows of one instant may or may not be reversed too. Sensors go on and off in turn, so the order with fewer repeated
    values is chosen.
    """
    if not is_newest_first(events.time):
        return events
    reversed_ = events[np.arange(len(events))[::-1]]
    return min(reversed_, reversed_[np.lexsort((-np.arange(len(events)), reversed_.time))], key=_repeats)


def _repeats(events: Events) -> int:
    order = np.lexsort((events.time, events.sensor))
    return int(np.sum((np.diff(events.sensor[order]) == 0) & (np.diff(events.value[order]) == 0)))


def _without_stray_dates(rows: pl.DataFrame, column: str, file: File) -> pl.DataFrame:
    """The rows, less the very few that are over a year from all the rest."""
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


def _factorize(column: pl.Series) -> tuple[np.ndarray, pl.DataFrame]:
    """A code for each row, and a frame with each code's tidied `word`."""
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
    """The codes and their words, with equal words merged and null ones dropped."""
    kept = words.drop_nulls().unique(maintain_order=True)
    if len(kept) < len(words):
        codes = words.cast(pl.Enum(kept), strict=False).to_physical().fill_null(0).to_numpy().astype(np.int32)[codes]
    return codes, tuple(kept)


def _in_one_spelling(names: pl.DataFrame, codes: np.ndarray, known: Iterable[str], gaps: str = " ") -> pl.DataFrame:
    """Names that differ only in letter case, a last full stop or the `gaps` between their words are one: spelled as
    the home has it, else as most rows do, else most plainly."""

    def key(word: str) -> str:
        return re.sub(rf"[\s{gaps}]+", " ", normalize("NFKC", word).casefold().rstrip(".")) or word

    words = names["word"].str.replace(r"^([0-9]+)\.0$", "$1").to_list()  # pandas writes 24 as 24.0
    known = set(known)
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


def _with_name_faults(names: pl.DataFrame, what: str) -> pl.DataFrame:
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


def _usable_rows(words: pl.DataFrame, codes: np.ndarray, rows: pl.DataFrame, file: File) -> np.ndarray:
    """A mask of the rows to keep. Those whose word was repaired or skipped are noted in `file`."""
    for action in ("repaired", "skipped"):
        if action in words and (noted := words[action].is_not_null()).any():
            places = np.flatnonzero(noted.to_numpy()[codes])
            file.note(action, rows[places].with_columns(why=words[action].gather(codes[places])), pl.col("why"))
    return words["skipped"].is_null().to_numpy()[codes] if words["skipped"].count() else np.ones(len(codes), bool)
