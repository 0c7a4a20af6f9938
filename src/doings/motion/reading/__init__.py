"""Reading phones' and watches' recordings: tables, one reading a line, Sensor Logger and phyphox."""

from pathlib import Path
from typing import Any, Unpack

import polars as pl

from doings.core.errors import InputError, blaming
from doings.io.files import File
from doings.io.options import ReadOptions
from doings.io.reading import renamed
from doings.motion.reading import exports, parts
from doings.motion.recording import MotionRecording


def read_recordings(source: Any, **options: Unpack[ReadOptions]) -> list[MotionRecording]:
    """From a file, a frame, an app's export as a folder or a zip, or a folder of any of those.

    A table with a column of people gives a recording for each.
    """
    file = File.of(source, options)
    with blaming(file.name):
        if is_collection(source) and (paths := entries(Path(source))):
            return [recording for path in paths for recording in read_recordings(path, **options)]
        inside = exports.contents(file)
        if inside is None:
            found, zone = exports.read([file]) if file.path and exports.is_export(file) else parts.of_file(file)
        elif exports.is_one_export(inside):
            found, zone = exports.read(inside)
        else:
            raise InputError("holds no recording, nor an export of Sensor Logger or phyphox")
        if not any(len(part) for part in found):
            raise InputError("holds no readings")
        activity = renamed(pl.col("activity"), options)
        return _by_person([part.with_columns(activity=activity) for part in found], zone, file.name)


def is_collection(source: Any) -> bool:
    """Whether it is a folder of recordings, rather than one app's export."""
    folder = isinstance(source, str | Path) and Path(source).is_dir()
    return folder and not exports.is_one_export(exports.contents(File(Path(source), {})) or [])


def entries(folder: Path) -> list[Path]:
    """What in a folder may be a recording."""
    kinds = ".csv", ".tsv", ".txt", ".gz", ".zip", ".parquet", ".xlsx", ".jsonl"
    visible = (path for path in folder.iterdir() if not path.name.lower().startswith((".", "readme", "__macosx")))
    return sorted(path for path in visible if path.is_dir() or path.suffix.lower() in kinds)


def _by_person(found: list[pl.DataFrame], zone: str | None, source: str) -> list[MotionRecording]:
    people = pl.concat(part["person"] for part in found).unique(maintain_order=True)
    recordings = []
    for person in people:
        frame = parts.merged([part.filter(pl.col("person").eq_missing(person)).drop("person") for part in found])
        recordings.append(MotionRecording(frame, zone, source if len(people) == 1 else f"{source} ({person})", person))
    return recordings
