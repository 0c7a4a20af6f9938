"""The exports of the Sensor Logger and phyphox apps: a table for each sensor, in a folder or a zip."""

import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zoneinfo import available_timezones

import numpy as np
import polars as pl

from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.io.files import File
from doings.io.options import MAX_BYTES
from doings.io.tables import Table
from doings.motion.reading import parts
from doings.motion.reading.parts import Parts

_SENSOR_LOGGER = re.compile(r"[^\n]*\bseconds_elapsed\b")
_PHYPHOX = re.compile(r'"?Time \(s\)')
_NOT_MOVEMENT = re.compile("(?i)activity|annotation|battery|bluetooth|brightness|network|tags|wifi|uncalibrated")


@dataclass(eq=False)
class _Member(File):
    """A file inside a zip."""

    content: bytes = b""

    def read(self, most: int | None = None) -> bytes:
        return self.content[:most]


def contents(file: File) -> list[File] | None:
    """The tables directly in a folder or anywhere in a zip; None for any other file."""
    if file.path is None:
        return None
    if file.path.is_dir():
        return [File(path, file.options) for path in sorted(file.path.glob("[!.]*.csv")) if path.is_file()]
    if not file.magic.startswith(b"PK") or b"[Content_Types].xml" in (data := file.read()):
        return None
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            tables = [entry for entry in archive.infolist() if Path(entry.filename).match("[!.]*.csv")]
            if sum(entry.file_size for entry in tables) > MAX_BYTES:
                raise InputError(f"larger than the limit of {MAX_BYTES / 2**30:g} GB once unzipped")
            return [_Member(Path(f"{file.path}/{e.filename}"), file.options, content=archive.read(e)) for e in tables]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError("the zip file is damaged, cut short or encrypted") from error


def is_export(file: File) -> bool:
    return bool(_SENSOR_LOGGER.match(file.head) or _PHYPHOX.match(file.head))


def is_one_export(files: list[File]) -> bool:
    """Whether the tables are one app's export, each named for its sensor, rather than several recordings."""
    tables = [file for file in files if is_export(file)]
    stems = [_stem(file) for file in tables]
    named = re.compile("(?i)acceler|gyro|gravity|magnet|orientation|location|pressure|barometer|motion|raw data")
    return len(set(stems)) == len(stems) and any(map(named.search, stems)) and not re.search(r"\d", "".join(stems))


def read(files: list[File]) -> Parts:
    by_name = {_stem(file).lower(): file for file in files}
    tables = [
        file
        for file in files
        if is_export(file)
        and file.head.strip().count("\n")
        and (len(files) == 1 or not _NOT_MOVEMENT.search(_stem(file)))
    ]
    to_instants, zone = _clock(by_name.get("time") or _clock_beside(files[0]))
    found: list[pl.DataFrame] = []
    for file in tables:
        part, own_zone = parts.of_table(Table.open(file, ["time"]), _prefix(file, alone=len(tables) == 1), to_instants)
        found = [*found, *part]
        zone = zone or own_zone
    notes = by_name.get("annotation")
    if notes and notes.head.strip().count("\n"):
        marks = Table.open(notes, ["time"]).with_roles(["time", "text"]).frame(["time"])[0].sort("time")
        texts = pl.concat([pl.Series("text", [None], pl.String), marks["text"]])
        found = [
            part.with_columns(activity=texts[marks["time"].search_sorted(part["time"], "right")]) for part in found
        ]
    return found, _zone_named(by_name.get("metadata")) or zone


def _stem(file: File) -> str:
    return Path(file.name).name.split(".")[0]


def _prefix(file: File, alone: bool) -> str:
    """The sensor's name, where the columns do not give it."""
    header = file.head.partition("\n")[0]
    bare = re.search(r'(?i)[,;\t]"?x\b', header)
    sensor = re.search("(?i)accel|gyro|grav|magnet", _stem(file))
    return _stem(file) if (bare and sensor) or (not alone and (bare or _SENSOR_LOGGER.match(header))) else ""


def _clock_beside(file: File) -> File | None:
    path = Path(file.name).parent / "meta" / "time.csv"
    return File(path, file.options) if path.is_file() else None


def _clock(file: File | None) -> tuple[Callable[[np.ndarray], np.ndarray] | None, str | None]:
    """A function from phyphox's elapsed time, which stops during pauses, to instants; and their time zone."""
    if file is None:
        return None, None
    elapsed = "experiment time"
    written = "system time text"
    table = Table.open(file, ["event"])
    if not {"event", elapsed, written} <= set(table.names):
        raise InputError("not phyphox's record of starts and pauses", file.name)
    events, zone = table.frame([written], [elapsed])
    if (starts := events.filter(event="START").drop_nulls(elapsed)).is_empty():
        return None, None
    since = (starts[elapsed].to_numpy() * SECOND).astype(np.int64)
    shifts = starts[written].to_numpy() - since
    return lambda time: time + shifts[(np.searchsorted(since, time, "right") - 1).clip(0)], zone


def _zone_named(metadata: File | None) -> str | None:
    names = re.findall(r"\w+/[\w/+-]+", metadata.head) if metadata else []
    return next((name for name in names if name in available_timezones()), None)
