"""Looking into a log, and drafting its home."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from doings.core.events import WHOLE_HOME, Events
from doings.core.spans import Labels, Timeline
from doings.home.home import Home
from doings.io.clues import Clue
from doings.io.drafting import Draft, draft
from doings.io.files import WrongKind
from doings.io.homeassistant import senses
from doings.io.reading import Reading, ReadOptions, Source
from doings.io.registries import Registries
from doings.io.values import is_unfamiliar
from doings.stream.cleaning import clean
from doings.stream.health import health
from doings.stream.outages import outages


@dataclass(frozen=True, repr=False)
class Inspection:
    formats: tuple[str, ...]
    events: Events | None
    labels: Labels | None
    notes: pl.DataFrame
    """Each line that was ignored, repaired or skipped, and why."""
    sensors: pl.DataFrame
    health: pl.DataFrame
    """The sensors that look stuck, silent or flapping."""
    outages: Timeline

    def __repr__(self) -> str:
        parts = []
        if self.events:
            first, last = self.events[np.array([0, -1])].to_polars()["time"].dt.to_string("%Y-%m-%d %H:%M:%S")
            zone = self.events.zone or "no time zone"
            parts.append(f"{len(self.events):,} events from {len(self.sensors):,} sensors, {first} to {last} ({zone})")
        if self.labels is not None:
            parts.append(f"{len(self.labels):,} labels of {self.labels.label.n_unique():,} activities")
        counts = [
            f"{len(self.notes.filter(action=action)):,} {action}" for action in ("repaired", "skipped", "ignored")
        ]
        return "\n".join([f"format: {', '.join(self.formats)}", *parts, ", ".join(counts)])


def inspect(source: Source, home: Home | None = None, **options: Unpack[ReadOptions]) -> Inspection:
    """What a log holds, what was repaired or skipped, and which sensors look ill. With no home, one is drafted."""
    reading = Reading(source, home, options, quiet=True)
    try:
        labels = reading.labels()
    except WrongKind:
        labels = None
    try:
        events = reading.events()
    except WrongKind:
        if labels is None:
            raise
        events = Events.from_rows([])
    home = home or _draft(reading, events).home
    operations = clean(events, home)
    formats = tuple(dict.fromkeys(reading.formats))
    return Inspection(
        formats, events or None, labels, reading.notes, _sensors(events), health(operations, home), outages(operations)
    )


def draft_home(
    source: Source, *, registries: str | Path | None = None, timezone: str | None = None, **options: Unpack[ReadOptions]
) -> Draft:
    """A home for this log's sensors, with remarks on what could not be told.

    `registries` is Home Assistant's .storage folder; by default one beside the log is used.
    """
    reading = Reading(source, None, options)
    return _draft(reading, reading.events(), registries, timezone)


def _draft(reading: Reading, events: Events, folder: str | Path | None = None, timezone: str | None = None) -> Draft:
    registries = Registries.find(folder, reading.files[0].path)
    states = [{"entity_id": name} for name in events.sensors if "." in name]
    states += [state for found in reading.extras("states") for state in found]
    clues = {name: Clue(kind="ignored") for name in events.sensors if not senses(name) and "." in name}
    clues |= registries.describe(states)
    for found in reading.extras("sensors"):
        clues |= found
    return draft(clues, events, timezone or registries.timezone)


def _sensors(events: Events) -> pl.DataFrame:
    """Each sensor's count, first and last time, and any values that doings does not know, which it takes as on."""
    values = pl.Series(events.values, dtype=pl.String)
    unfamiliar = values.filter(is_unfamiliar(values)).implode()
    value = pl.col("value")
    return (
        events.to_polars()
        .remove(sensor=WHOLE_HOME)
        .group_by("sensor")
        .agg(
            events=pl.len(),
            first=pl.col("time").first(),
            last=pl.col("time").last(),
            unfamiliar_values=value.filter(value.is_in(unfamiliar))
            .unique(maintain_order=True)
            .head(5)
            .str.join(", ")
            .replace("", None),
        )
        .sort("sensor")
    )
