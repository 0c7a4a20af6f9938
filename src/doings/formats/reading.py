"""Reading logs and labels."""

from pathlib import Path
from typing import TypedDict, Unpack

import polars as pl

from doings.core.errors import blaming
from doings.core.events import Events
from doings.core.home import Home
from doings.core.spans import Labels

Source = str | Path | list[Path]


class ReadOptions(TypedDict, total=False):
    encoding: str


def read_events(source: Source, home: Home | None = None, **options: Unpack[ReadOptions]) -> Events:
    if isinstance(source, list):
        return Events.merge([read_events(path, home, **options) for path in source])
    with blaming(source):
        text = Path(source).read_text(options.get("encoding", "utf-8-sig"))
    if text[:1].isdigit():
        cells = pl.Series(text.splitlines()).str.extract_groups(r"(?<time>\S+\s+\S+)\s+(?<sensor>\S+)\s*(?<value>\S*)")
        frame = cells.struct.unnest().drop_nulls().with_columns(pl.col("time").str.replace(r"\s+", " "))
    else:
        frame = pl.read_csv(text.encode(), infer_schema=False).fill_null("")
    time = _stamps(frame["time"])
    events = Events.from_columns(
        time.to_physical().to_numpy(), frame["sensor"], frame["value"], _zone(time), str(source)
    )
    return events.in_zone(home.timezone if home else None)


def read_labels(source: Source, home: Home | None = None, **options: Unpack[ReadOptions]) -> Labels:
    source = source[0] if isinstance(source, list) else source
    with blaming(source):
        frame = pl.read_csv(Path(source).read_text(options.get("encoding", "utf-8-sig")).encode(), infer_schema=False)
    start, end = _stamps(frame["start"]), _stamps(frame["end"])
    frame = frame.with_columns(start.to_physical(), end.to_physical()).drop_nulls(frame.columns[2])
    return Labels(frame, _zone(start), str(source)).in_zone(home.timezone if home else None)


def _stamps(text: pl.Series) -> pl.Series:
    offset = "%:z" if text[0][-6] in "+-" else ""
    return text.str.replace("T", " ").str.to_datetime(f"%Y-%m-%d %H:%M:%S%.f{offset}", time_unit="us")


def _zone(stamps: pl.Series) -> str | None:
    return getattr(stamps.dtype, "time_zone", None)
