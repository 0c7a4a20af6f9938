"""What van Kasteren's and Ordóñez's files share: a preamble, then lines of a start, an end and some words."""

import re

import polars as pl

from doings.io.files import LINE, File, OtherKind
from doings.io.times import with_times

_HEADER = re.compile(r"(?im)^Start\stime\s+End\stime\s+(.*)")
_LINE = r"^\s*(?<start>\S+\s+\S+)\s+(?<end>\S+\s+\S+)\s+(?<rest>\S.*)"


def headings(file: File) -> list[str]:
    """The names of the columns after the times."""
    found = _HEADER.search(file.head)
    return found[1].lower().split() if found else []


def partner(file: File, events_part: str, labels_part: str) -> File:
    """The file of labels that goes with one of sensor events."""
    name = file.path.name if file.path else ""
    if events_part in name and (found := file.beside(name.replace(events_part, labels_part))):
        return found
    raise OtherKind.no_labels(file)


def spans(file: File) -> tuple[pl.DataFrame, str | None]:
    """`start` and `end` as instants, and the `rest` of each line."""
    header = _HEADER.search(file.head)
    above = file.head.count("\n", 0, header.end()) + 1 if header else 0
    lines = file.lines()[above:]
    lines = lines.remove(pl.col("line").str.contains(r"^[-\s]*$|^Length: \d+"))
    cells = lines.select(LINE, pl.col("line").str.extract_groups(_LINE).struct.unnest())
    cells = file.without(cells, pl.col("rest").is_null(), "not a start, an end and a name")
    return with_times(cells.lazy().with_columns(pl.col("rest").str.strip_chars()), ("start", "end"), file)
