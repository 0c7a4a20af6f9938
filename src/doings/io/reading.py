"""Reading logs and labels: from a file, a folder, several of them, standard input (-) or a frame."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Any, Literal, Unpack

import polars as pl

from doings.core.errors import InputError, blaming
from doings.core.events import MAX_SENSORS, Events
from doings.core.progress import track
from doings.core.spans import Labels
from doings.home.home import Home
from doings.io import detection
from doings.io.columns import STAMP
from doings.io.files import File, OtherKind, WrongKind
from doings.io.options import MAX_YEARS, ReadOptions
from doings.io.tables import read_table
from doings.io.times import YEAR

__all__ = ["ReadOptions", "Reading", "Source", "read_events", "read_labels"]

Source = str | Path | Sequence[str | Path] | Any
"""Paths, or a pandas or Polars frame."""

_NO_LOGS = "the folder holds no logs (folders inside it are not read)"
_NEVER_LOGS = (".*", "~$*", "*.toml", "*.yaml", "*.md", "*.html", "*.model", "*-wal", "*-shm", "home-assistant.log*")


def read_events(source: Source, home: Home | None = None, **options: Unpack[ReadOptions]) -> Events:
    """The readings in a log of any known format, in time order and in the home's zone."""
    return Reading(source, home, options).events()


def read_labels(source: Source, home: Home | None = None, **options: Unpack[ReadOptions]) -> Labels:
    """The labels in a table of spans, or those that a log carries. Rows with a blank label are left out."""
    return Reading(source, home, options).labels()


@dataclass
class Reading:
    """The files of one source, which keep their notes on what was repaired or skipped."""

    source: Source
    home: Home | None
    options: ReadOptions
    quiet: bool = False
    files: list[File] = field(init=False, default_factory=list)
    _found: set[File] = field(init=False, default_factory=set)
    """The files that were found by listing a folder, and so may not be logs."""
    _read: dict[tuple[File, str], str] = field(init=False, default_factory=dict)
    """The format in which each file gave its events or its labels."""

    def __post_init__(self) -> None:
        for source in self.source if isinstance(self.source, list | tuple) else [self.source]:
            if isinstance(source, str | Path) and os.path.isdir(source):  # noqa: PTH112 (never raises)
                found = [File.of(path, self.options, self.home) for path in _listing(Path(source))]
                self.files += found
                self._found |= set(found)
            else:
                self.files.append(File.of(source, self.options, self.home))
        if not self.files:
            raise InputError("no file was given")
        paths = tuple(file.path for file in self.files if file.path)
        for file in self.files:
            file.companions = paths

    def events(self) -> Events:
        logs = self._read_files("events")
        if not any(map(len, logs)):
            raise InputError("it holds no events", logs[0].source)
        return _within_limits(Events.merge(logs))

    def labels(self) -> Labels:
        parts = self._read_files("labels")
        parts = [part for part in parts if part.label.name == "activity"] or parts
        if self._found:
            _refuse_competing_labels(parts)
        labels = parts[0]
        if len(parts) > 1:
            zone = next((part.zone for part in parts if part.zone), None)
            frame = pl.concat([part.in_zone(zone).frame for part in parts], how="diagonal_relaxed")
            frame = frame.unique(maintain_order=True).sort("start", maintain_order=True)
            for reader in map(detection.reader, set(self.formats)):
                frame = reader.rejoined(frame) if hasattr(reader, "rejoined") else frame
            labels = Labels(frame, zone, labels.source)
        column = labels.label.name
        return replace(
            labels, frame=labels.frame.with_columns(renamed(pl.col(column), self.options)).drop_nulls(column)
        )

    def extras(self, what: Literal["sensors", "states"]) -> list:
        """What the files that gave events say of their sensors, in the formats that say anything."""
        readers = [(detection.reader(name), file) for (file, part), name in self._read.items() if part == "events"]
        return [getattr(reader, what)(file) for reader, file in readers if hasattr(reader, what)]

    @property
    def formats(self) -> list[str]:
        return list(self._read.values())

    @property
    def notes(self) -> pl.DataFrame:
        return pl.concat(file.notes for file in self.files).unique(maintain_order=True)

    def _read_files(self, what: Literal["events", "labels"]) -> list:
        """Each file's events or labels. Files that hold the other kind, and a folder's other files, are passed over."""
        parts = []
        refusals = []
        for file in track(self.files, f"Reading {what}"):
            try:
                parts.append(self._read_file(file, what))
                file.settle(len(parts[-1]), self.quiet)
            except WrongKind as error:
                refusals.append((file, error))
                if file not in self._found and not isinstance(error, OtherKind):
                    raise
        if not parts and self._found and not any(_seems_a_log(file) for file in self.files):
            raise InputError(_NO_LOGS, self.files[0].path.parent)  # type: ignore[union-attr]
        if not parts:
            raise max(refusals, key=lambda pair: (_seems_a_log(pair[0]), not isinstance(pair[1], OtherKind)))[1]
        for file, refusal in refusals:
            if not isinstance(refusal, OtherKind):
                file.note("skipped" if _seems_a_log(file) else "ignored", None, f"not read: {refusal.cause}")
                file.settle(1, self.quiet)
        return parts

    def _read_file(self, file: File, what: str) -> Any:
        seen = detection.format_of(file)
        if file in self._found and seen == "table" and not _seems_a_log(file):
            raise WrongKind("it is no log", file.name)
        # The format that the user names is the log's; the labels that go with it may still be a table.
        label_table = what == "labels" and seen == "table" and (not file.path or "end" in file.head[:200].lower())
        name = "table" if label_table else self.options.get("format", seen)
        if not hasattr(reader := detection.reader(name), what):
            raise OtherKind.no_labels(file)
        with blaming(file.name):
            part = getattr(reader, what)(file)
        self._read[file, what] = name
        return part


def _listing(folder: Path) -> list[Path]:
    with blaming(folder):
        paths = sorted(path for path in folder.iterdir() if path.is_file() and not any(map(path.match, _NEVER_LOGS)))
    if not paths:
        raise InputError(_NO_LOGS, folder)
    return paths


def _seems_a_log(file: File) -> bool:
    """Whether it is in a format of its own, is a table whose lines cannot be seen, or has dates on several lines."""
    if file.magic.startswith((b"PAR1", b"PK")) or detection.format_of(file) not in ("table", "casas"):
        return True
    lines = file.head.replace("\0", "").split("\n")[:100]
    dated = sum(bool(STAMP.search(line[:1000])) for line in lines)
    return dated >= max(1, sum(map(bool, lines)) / 3)


def _within_limits(events: Events) -> Events:
    """The merged events, unless together they exceed the limits on years or sensors."""
    if events.time[-1] - events.time[0] > MAX_YEARS * YEAR or len(events.sensors) > MAX_SENSORS:
        raise InputError(f"together more than the limit of {MAX_YEARS} years or {MAX_SENSORS:,} sensors", events.source)
    return events


def _refuse_competing_labels(parts: list[Labels]) -> None:
    """Raise if two files label mostly the same time with different sets of activities."""
    for one, other in combinations([part for part in parts if len(part)], 2):
        shared = min(one.end.max(), other.end.max()) - max(one.start.min(), other.start.min())
        if shared > (one.end.max() - one.start.min()) / 2 and set(one.label) != set(other.label):
            raise InputError(f"{one.source} and {other.source} label the same time; choose one with --labels")


def renamed(label: pl.Expr, options: ReadOptions) -> pl.Expr:
    """Labels under the names that `label_map` gives them; null where it gives a blank."""
    names: Any = options.get("label_map")
    if not names:
        return label
    if not isinstance(names, Mapping):
        table = read_table(names, ("from", "to"), encoding=options.get("encoding", "utf-8-sig"))
        names = dict(table.frame()[0].select("from", "to").drop_nulls("from").iter_rows())
    names = {old.strip().lower(): (new or "").strip() or None for old, new in names.items()}
    return label.str.to_lowercase().replace_strict(names, default=label, return_dtype=pl.String)
