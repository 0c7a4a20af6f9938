"""Checking readings' values: applying the user's own state words, repairing typos, and skipping what is garbled."""

import re

import numpy as np
import polars as pl

from doings.core.errors import InputError, warn
from doings.core.state_values import AUTOMATED, WORDS
from doings.io.cells import plain_numbers
from doings.io.files import File, quoted

_TYPOS = {  # a dropped letter, a stray one, the next sensor's name run on, a full stop, a unit
    r"^(OF|O[a-z0-9]FF|OF[a-z0-9]F)$": "OFF",
    r"^(ON|OFF|OPEN|CLOSE|PRESENT|ABSENT)(?:[FNcf`0-9]{1,4}|[A-Z]{1,2}[0-9]{2,3})$": "$1",
    r"^((?i)on|off|open|closed?)[.,;!]$": "$1",
    r"^(-?[0-9]+(?:\.[0-9]+)?) ?(?:[cCFW%]|°[CF]?|lx|lux)$": "$1",
}
_GARBLED = r"^O$|^[A-Z]+\d{4}-\d\d-\d\d|^#[A-Z/0]+[!?]$|\p{Cc}"


def repaired_words(words: pl.DataFrame, file: File, semicolons: bool) -> pl.DataFrame:
    """Each distinct `word` as it was meant, with why it was `repaired` or must be `skipped`, and whether it is a
    `number` or is `unfamiliar`."""
    text = words["word"].str.normalize("NFKC")
    if states := {said.strip().lower(): state for said, state in file.options.get("states", {}).items()}:
        if odd := [state for state in states.values() if is_unfamiliar(pl.Series([state]))[0]]:
            raise InputError(f"'{odd[0]}' is no state; --state takes on, off, unavailable or a number")
        text = text.str.to_lowercase().replace_strict(states, default=text)
    meant = plain_numbers(text, semicolons)
    text = text.zip_with(_has_ambiguous_comma(text, semicolons), meant)
    if is_unfamiliar(text).any():
        for pattern, correction in _TYPOS.items():
            meant = meant.str.replace(pattern, correction)
    said = pl.col("said")
    word = pl.col("word")
    return pl.DataFrame({"said": text, "word": meant}).with_columns(
        repaired=pl.when(word != said).then(pl.format("the value {} was read as {}", quoted(said), quoted(word))),
        skipped=pl.when(word.str.contains(_GARBLED)).then(pl.format("the value {} is garbled", quoted(word))),
        number=meant.str.strip_suffix(AUTOMATED).cast(pl.Float64, strict=False).is_not_null(),
        unfamiliar=is_unfamiliar(meant),
    )


def plausible_rows(
    words: pl.DataFrame, value: np.ndarray, sensor: np.ndarray, names: pl.Series, rows: pl.DataFrame, file: File
) -> np.ndarray | bool:
    """A mask of the rows to keep, or True for all. Words from a sensor that gives numbers are skipped and noted."""

    def usually(marked: np.ndarray) -> np.ndarray:
        return (np.bincount(sensor, marked) > 0.8 * np.bincount(sensor))[sensor]

    if (blank := words["word"].is_null().to_numpy()).any():
        file.note(
            "repaired", rows.filter(blank[value] & usually(~blank[value])), "no value; taken as the sensor firing"
        )
    unfamiliar = (words["unfamiliar"] & words["skipped"].is_null()).to_numpy()
    if not unfamiliar.any():
        return True
    is_checked = np.array([not _has_words_of_its_own(name or "", file) for name in names])[sensor]
    is_odd = unfamiliar[value] & is_checked
    odd_words = np.bincount(value[is_odd], minlength=len(words)) > 0
    if odd_words.sum() > 1 and is_odd.sum() > is_checked.sum() / 3:
        some = ", ".join(words.filter(odd_words).select(quoted("word")).to_series().head(3))
        warn(f"{file.name}: values such as {some} are not known, so count as on; explain them with --state WORD=off")
    wrong = is_odd & usually(words["number"].to_numpy()[value])
    file.note(
        "skipped", rows.filter(wrong), pl.format("{} is not a number, as this sensor's values are", quoted("value"))
    )
    return ~wrong


def _has_words_of_its_own(name: str, file: File) -> bool:
    """Whether unknown words from this sensor do no harm: it is ignored, or gives a programme, a zone or a room."""
    if file.home:
        return file.home.catalogue[name].gives_words
    return bool(re.match(r"(sensor|person|device_tracker|media_player|climate|vacuum|lock|input_select)\.", name))


def _has_ambiguous_comma(text: pl.Series, semicolons: bool) -> pl.Series:
    """Numbers such as 1,900, where nothing else in the file shows what its commas mean."""
    either = text.str.contains(r"^-?[1-9][0-9]{0,2},[0-9]{3}$").fill_null(False)
    return either & (either.any() and not semicolons and not text.filter(~either).str.contains("[0-9][.,][0-9]").any())


def is_unfamiliar(text: pl.Series) -> pl.Series:
    text = text.str.strip_suffix(AUTOMATED)
    known = text.str.to_lowercase().str.replace_all(" ", "_", literal=True).is_in(list(WORDS))
    known |= text.str.contains(r"^\d{4}-\d\d-\d\dT")  # the time at which a button was pressed
    return (~known & text.cast(pl.Float64, strict=False).is_null()).fill_null(False)
