"""Ordóñez's text files. A sensor is named for its place and location: Kitchen_Fridge."""

import polars as pl

from doings.core.events import Events
from doings.core.spans import Labels
from doings.io.assembly import events_from, labels_from, switchings
from doings.io.clues import Clue
from doings.io.files import File, OtherKind
from doings.io.readers import intervals


def events(file: File) -> Events:
    if "activity" in intervals.headings(file):
        raise OtherKind.no_events(file)
    spans, zone = _firings(file)
    return events_from(switchings(spans, file), zone, file)


def labels(file: File) -> Labels:
    if "location" in intervals.headings(file):
        file = intervals.partner(file, "Sensors", "ADLs")
    spans, zone = intervals.spans(file)
    return labels_from(spans.rename({"rest": "activity"}), zone, file)


def sensors(file: File) -> dict[str, Clue]:
    known = _firings(file)[0].drop_nulls("sensor").unique("sensor")
    return {name: Clue(kind) for name, kind in known.select("sensor", "type").iter_rows()}


def _firings(file: File) -> tuple[pl.DataFrame, str | None]:
    spans, zone = intervals.spans(file)
    cells = pl.col("rest").str.extract_groups(r"^(?<location>\S.*?)\s+(?<type>\S+)\s+(?<place>\S+)$").struct.unnest()
    return spans.with_columns(cells).with_columns(sensor=pl.col("place") + "_" + pl.col("location")), zone
