"""The activities that answers name, as people type them."""

from collections.abc import Sequence
from difflib import get_close_matches

import polars as pl

from doings.core.errors import warn
from doings.core.spans import UNKNOWN, Timeline
from doings.home.activity_names import words_of

_NO_ANSWER = {"", UNKNOWN, "na", "skip", "dontknow", "idontknow", "notsure", "noidea"}


def in_known_names(answers: Timeline, known: Sequence[str]) -> Timeline:
    """'Washing dishes' is washing_dishes, a new name keeps its first spelling, and '?' is no answer."""
    spellings = {_plain(name): name for name in known}
    names = {}
    for name in answers.label.unique(maintain_order=True):
        if (plain := _plain(name)) in _NO_ANSWER:
            continue
        if plain not in spellings and (close := get_close_matches(plain, spellings, 1, 0.85)):
            warn(f"'{name}' is taken as a new activity; did you mean {spellings[close[0]]}?")
        names[name] = spellings.setdefault(plain, name)
    renamed = pl.col("activity").replace_strict(names, default=None, return_dtype=pl.String)
    return Timeline(answers.frame.with_columns(renamed).drop_nulls("activity"), answers.zone, answers.source)


def _plain(name: str) -> str:
    return "".join(words_of(name)).casefold()
