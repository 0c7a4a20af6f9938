"""Van Kasteren's text files. Sensors keep their numbers; activities take the names in the file's legend."""

import re

import polars as pl

from doings.core.events import Events
from doings.core.spans import Labels
from doings.io.assembly import events_from, labels_from, switchings
from doings.io.clues import Clue
from doings.io.files import File, OtherKind
from doings.io.readers import intervals

_ID = pl.col("rest").str.extract(r"^(\S+)")


def events(file: File) -> Events:
    if intervals.headings(file) == ["id"]:
        raise OtherKind.no_events(file)
    spans, zone = intervals.spans(file)
    return events_from(switchings(spans.with_columns(sensor=_ID), file), zone, file)


def labels(file: File) -> Labels:
    if "val" in intervals.headings(file):
        file = intervals.partner(file, "Sense", "Act")
    spans, zone = intervals.spans(file)
    return labels_from(spans.with_columns(activity=_ID.replace(_legend(file))).drop("rest"), zone, file)


def sensors(file: File) -> dict[str, Clue]:
    return {number: Clue(name) for number, name in _legend(file).items()} if "val" in intervals.headings(file) else {}


def _legend(file: File) -> dict[str, str]:
    return dict(re.findall(r"(?m)^[ \t]*\[? *(\d+)[\]:][ \t]*'(.*)'", file.head))
