"""Text with a separator between its cells."""

import csv
import re
from collections.abc import Iterator, Sequence

import polars as pl

from doings.io import columns
from doings.io.files import LINE, File

SURPLUS = "#surplus"
"""The column for a cell beyond the header's last."""

_SEPARATORS = "\t;|,"
_SAMPLE = 60


def layout(head: str, roles: Sequence[str], file: File) -> tuple[str, int, list[str]]:
    """The separator, the lines before the first row, and the header's cells, which are blank if there is none."""
    lines = [line[:20_000].replace("\0", "") for line in head.split("\n", _SAMPLE)[:_SAMPLE]]
    options = []
    for separator in [mark for mark in _SEPARATORS if any(mark in line for line in lines)] or ",":
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines]
        named, place = columns.header_row(rows, roles, file.options.get("columns", {}))
        header = [""] * max(map(len, rows)) if place is None else rows[place]
        split = sum(len(row) > 1 for row in rows)
        options.append(((named, split), separator, 0 if place is None else place + 1, header))
    return max(options, key=lambda option: option[0])[1:]


def scan(text: bytes, separator: str, names: Sequence[str], skip: int = 0, quote: str | None = None) -> pl.LazyFrame:
    """A row of text cells for each line, blank ones too; cells beyond `names` are dropped."""
    return pl.scan_csv(
        text,
        has_header=False,
        separator=separator,
        quote_char=quote,
        skip_lines=skip,
        schema=dict.fromkeys(names, pl.String),
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    ).with_row_index(LINE, skip + 1)


def rows(text: bytes, separator: str, names: Sequence[str], skip: int, file: File) -> pl.LazyFrame:
    """As `scan`, but quoted cells may hold separators and line breaks."""
    if b'"' not in text:
        return scan(text, separator, names, skip)
    mark = re.escape(separator)
    cell = f'("([^"]|"")*"|[^"{mark}]*)'
    if pl.scan_lines(text).select(pl.col("line").str.contains(f"^{cell}({mark}{cell})*$").all()).collect().item():
        return scan(text, separator, names, skip, '"')
    lines = re.sub(f'" +(?={mark}|$)', '"', text.decode(), flags=re.M).removesuffix("\n").split("\n")
    cells = [
        [line, *(cell or None for cell in row), *[None] * len(names)][: len(names) + 1]
        for line, row in _rows_with_irregular_quotes(lines, separator, skip, file)
    ]
    return pl.LazyFrame(cells, {LINE: pl.UInt32} | dict.fromkeys(names, pl.String), orient="row")


def _rows_with_irregular_quotes(
    lines: list[str], separator: str, start: int, file: File
) -> Iterator[tuple[int, list[str]]]:
    """Rows whose quotes are padded, stray or hold line breaks. A quote that never closes costs only its own line."""
    while start < len(lines):
        first = start
        reader = csv.reader(
            (lines[at] + "\n" for at in range(first, len(lines))),
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for row in reader:
                yield start + 1, row
                start = first + reader.line_num
        except csv.Error:
            start += 1
            file.note("skipped", start, "a quote is out of place")
