"""Looking into a log, and drafting its home."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from doings.api.guessing import require_daily_life
from doings.core.errors import InputError, warn
from doings.core.events import WHOLE_HOME, Events
from doings.core.spans import Labels, Timeline
from doings.home.home import Home
from doings.io.clues import Clue
from doings.io.drafting import Draft, draft
from doings.io.files import WrongKind
from doings.io.homeassistant import is_entity_id, senses
from doings.io.reading import Reading, ReadOptions, Source
from doings.io.registries import Registries
from doings.io.values import is_unfamiliar
from doings.stream.cleaning import clean
from doings.stream.health_review import health
from doings.stream.outages import outages


@dataclass(frozen=True, repr=False)
class Inspection:
    """What `inspect` found."""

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
    ignored = home.catalogue.names(ignored=True) if home else frozenset()
    home = home or _draft(reading, events).home
    _warn_of_only_machines(events, home)
    operations = clean(events, home)
    formats = tuple(dict.fromkeys(reading.formats))
    sensors = _sensors(events, home).remove(pl.col("sensor").is_in(ignored))
    ill = health(operations, home)
    return Inspection(formats, events or None, labels, reading.notes, sensors, ill, outages(operations))


def draft_home(
    source: Source, *, registries: str | Path | None = None, timezone: str | None = None, **options: Unpack[ReadOptions]
) -> Draft:
    """A home for this log's sensors, with remarks on what could not be told.

    `registries` is Home Assistant's .storage folder; by default one beside the log is used.
    """
    reading = Reading(source, None, options)
    events = reading.events()
    drafted = _draft(reading, events, registries, timezone)
    _warn_of_only_machines(events, drafted.home)
    return drafted


def _warn_of_only_machines(events: Events, home: Home) -> None:
    """Looking into a log is how its owner finds out what is missing, so here it is no reason to refuse."""
    try:
        require_daily_life(events, home)
    except InputError as error:
        warn(str(error))


def _draft(reading: Reading, events: Events, folder: str | Path | None = None, timezone: str | None = None) -> Draft:
    registries = Registries.find(folder, reading.files[0].path)
    entities = list(filter(is_entity_id, events.sensors))
    states = [{"entity_id": name} for name in entities]
    states += [state for found in reading.extras("states") for state in found]
    clues = {name: Clue(kind="ignored") for name in entities if not senses(name)}
    clues |= registries.describe(states)
    for found in reading.extras("sensors"):
        clues |= found
    return draft(clues, events, timezone or registries.timezone, registries.language)


def _sensors(events: Events, home: Home) -> pl.DataFrame:
    """Each sensor's count, first and last time, and any values that doings does not know, which it takes as on."""
    wordy = [name for name in events.sensors if home.catalogue[name].gives_words]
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
            unfamiliar_values=value.filter(value.is_in(unfamiliar) & ~pl.col("sensor").is_in(wordy))
            .unique(maintain_order=True)
            .head(5)
            .str.join(", ")
            .replace("", None),
        )
        .sort("sensor")
    )
