"""Spreadsheet cells: escaping text against formula injection, and reading numbers in local formats."""

from collections.abc import Iterable

import polars as pl

NO_NUMBER = r"(?i)^(#?n/?a|null|none|[-?])$"
"""What people put in a cell of numbers to leave it blank."""
_FORMULA = r"[=+\-@\t\r]"
_MINUS = "\u2212"
_GAP = "['\u2019 \xa0\u202f]"
_GROUPS = r"[+-]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+"


def defused(text: pl.Expr) -> pl.Expr:
    """The text, with an apostrophe before whatever a spreadsheet would run as a formula. Numbers are unchanged."""
    risky = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(r"^[+-][0-9.]+([eE][+-]?[0-9]+)?$")
    return pl.when(risky).then(pl.concat_str(pl.lit("'"), text)).otherwise(text)


def tidy(text: pl.Expr) -> pl.Expr:
    """The text trimmed, in Unicode NFC and without the apostrophe from `defused`; null if blank."""
    text = text.cast(pl.String).str.strip_chars(" \t\n\r\0\xa0\u200b\ufeff").str.replace(f"^'({_FORMULA})", "$1")
    return text.str.normalize("NFC").replace("", None)


def is_blank(names: Iterable[str]) -> pl.Expr:
    return pl.all_horizontal(
        True, *(pl.col(name).cast(pl.String).str.strip_chars().fill_null("") == "" for name in names)
    )


def plain_numbers(text: pl.Series, semicolons: bool) -> pl.Series:
    """The cells with every number written like 1234.5.

    Whether a comma is the decimal mark is decided by a vote over the column; in a tie, it is if the file has
    `semicolons`.
    """
    if not text.str.contains(f"[0-9]{_GAP}[0-9]|,[0-9]|^{_MINUS}").any():
        return text
    number = text.str.replace(f"^{_MINUS}", "-")
    spaced = number.str.contains("^" + _GROUPS % _GAP + r"([.,][0-9]+)?$")
    number = number.str.replace_all(_GAP, "").zip_with(spaced.fill_null(False), number)
    commas, points = (
        number.str.contains(rf"^({_GROUPS % group}|[+-]?[0-9]*)({mark}[0-9]+)?([eE][+-]?[0-9]+)?$").fill_null(False)
        for group, mark in ((r"\.", ","), (",", r"\."))
    )
    only_commas = (commas & ~points).sum()
    only_points = (points & ~commas).sum()
    decimal_commas = only_commas > only_points or (only_commas == only_points and semicolons)
    as_commas = commas if decimal_commas else commas & ~points
    with_points = number.str.replace_all(",", "", literal=True).zip_with(points, text)
    return number.str.replace_many([".", ","], ["", "."]).zip_with(as_commas, with_points)
