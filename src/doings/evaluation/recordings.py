"""A labelled home, and where on disk to find one."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

from doings.core.errors import InputError, blaming
from doings.core.events import Events
from doings.core.residents import labels_by_resident
from doings.core.spans import Labels, Spans
from doings.home.home import Home
from doings.io.reading import Reading, ReadOptions, read_labels
from doings.pipeline.ontology import with_ontology
from doings.presence import resident_names

_NOT_HOMES = (".", "__", "readme", "licen")


@dataclass(frozen=True)
class Recording:
    """A home with its log and its labels."""

    name: str
    home: Home
    events: Events
    labels: Labels
    resident: str | None = None
    """Whose the labels are, if they are one resident's."""
    everyone: Mapping[str, Labels] = field(default_factory=dict)
    """Each resident's labels, hers among them."""

    @classmethod
    def of(cls, name: str, home: Home, events: Events, labels: Labels) -> "Recording":
        """The recording, with everything in one zone. Labels that miss the log are refused."""
        events = events.in_zone(home.timezone or events.zone or labels.zone)
        labels = labels.in_zone(events.zone)
        if not len(events):
            raise InputError("holds no events", events.source)
        if not len(labels.between(int(events.time[0]), int(events.time[-1]) + 1)):
            raise InputError("none of the labels overlaps the log", labels.source)
        return cls(name, with_ontology(home).model_copy(update={"timezone": events.zone}), events, labels)

    @cached_property
    def hashes(self) -> dict[str, str]:
        """SHA-256 of the data as it was read, whatever its file's name and form."""
        events = self.events
        words = json.dumps([events.sensors, events.values]).encode()
        log = b"".join([words, *(column.tobytes() for column in (events.time, events.sensor, events.value))])
        home = json.dumps(self.home.to_data()).encode()
        others = {f"labels of {name}": digest(own) for name, own in self.everyone.items() if name != self.resident}
        return {"events": digest(log), "labels": digest(self.labels), "home": digest(home)} | others

    def by_resident(self) -> list["Recording"]:
        """The same log with each resident's labels. A label that names nobody is everybody's."""
        own = labels_by_resident(self.labels, resident_names(self.home))
        return [
            replace(self, name=f"{self.name}/{name}", labels=labels, resident=name, everyone=own)
            for name, labels in own.items()
        ] or [self]


class HomeFiles(NamedTuple):
    """Where one home's parts are. With no `labels` they are in the log."""

    name: str
    log: list[Path]
    labels: Path | None
    home: Path | None

    def read(self, home: Home | None, labels: Labels | None, reading: dict[str, Any]) -> Recording:
        """`home` and `labels` replace those on disk."""
        home = home or (Home.load(self.home) if self.home else Home())
        log = Reading(self.log, home, cast(ReadOptions, reading))
        events = log.events()
        if labels is None and not self.labels and log.formats.count("casas") > 1:
            folder = self.log[0]
            cause = (
                f"holds several logs; give {folder / '*'} if each is a home, or add --labels {folder} if they are one"
            )
            raise InputError(cause, folder)
        labels = read_labels(self.labels or self.log, home, **reading) if labels is None else labels
        return Recording.of(self.name, home, events, labels)


def locate(paths: Sequence[Path], labels: Path | None) -> list[HomeFiles]:
    """The homes that `paths` name. A file of `labels` makes plain logs one home, and is sought in each home folder."""
    paths = [home for path in paths for home in _homes_in(path)]
    if labels and not all(_part(path, "events") for path in paths):
        return [HomeFiles(_name(paths[0]), paths, labels, _files(paths[0]).home)]
    found = [_files(path) for path in paths]
    if labels and len(found) == 1 and labels.exists():
        return [found[0]._replace(labels=labels)]
    if labels and len(found) > 1 and labels.is_absolute():
        raise InputError("cannot label several homes; give the name of a file that is in each home's folder", labels)
    names = [files.name for files in found]
    return [
        files._replace(name=files.name if names.count(files.name) == 1 else str(path))._replace(
            labels=path / labels if labels else files.labels
        )
        for path, files in dict(zip(paths, found, strict=True)).items()
    ]


def digest(data: bytes | Spans) -> str:
    return hashlib.sha256(data if isinstance(data, bytes) else data.frame[:, :3].write_csv().encode()).hexdigest()


def file_name(name: str) -> str:
    """A home's or a method's name, made safe for a file and still distinct."""
    safe = re.sub(r"[^\w-]+", "_", name)[:60]
    return safe if safe == name else f"{safe}-{digest(name.encode())[:6]}"


def _homes_in(path: Path) -> list[Path]:
    """A folder of homes stands for each of them: also for one that lacks its log, so that this is reported."""
    if not path.is_dir() or _part(path, "events"):
        return [path]
    with blaming(path):
        inside = sorted(entry for entry in path.iterdir() if not entry.name.lower().startswith(_NOT_HOMES))
    folders = [entry for entry in inside if entry.is_dir()]
    logs = [each for each in inside if ".events." in each.name]
    if any(_part(folder, "events") for folder in folders) or folders == inside:
        return folders + logs or [path]
    return logs or [path]


def _files(path: Path) -> HomeFiles:
    if events := _part(path, "events"):
        return HomeFiles(path.resolve().name, [events], _part(path, "activities"), _part(path, "home"))
    if path.is_dir():
        return HomeFiles(path.resolve().name, [path], None, _part(path, "home"))
    prefix, found, _ = path.name.rpartition("events.")
    if not found:
        return HomeFiles(_name(path), [path], None, None)
    return HomeFiles(_name(path), [path], _part(path.parent, f"{prefix}activities"), _part(path.parent, "home"))


def _name(log: Path) -> str:
    stem = log.name.partition(".")[0]
    return log.resolve().parent.name if stem == "events" else stem or str(log)


def _part(folder: Path, stem: str) -> Path | None:
    names = ["toml"] if stem == "home" else ["csv", "parquet", "csv.gz", "txt", "txt.gz"]
    return next((path for name in names if (path := folder / f"{stem}.{name}").is_file()), None)
