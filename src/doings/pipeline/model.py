"""A recogniser together with its home."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from doings import presence
from doings.activities.recognizer import Recognizer
from doings.activities.residents import ResidentsRecognizer
from doings.core import clock
from doings.core.errors import InputError, warn
from doings.core.events import WHOLE_HOME, Events
from doings.core.operations import Operations
from doings.core.residents import ResidentTimelines
from doings.core.spans import Timeline
from doings.core.tracks import ACTIVITY, STATE, track_of
from doings.home.home import Home
from doings.io import archive
from doings.io.archive import Part
from doings.pipeline import registry
from doings.pipeline.ontology import with_ontology
from doings.pipeline.pipeline import Pipeline
from doings.stream.cleaning import clean
from doings.stream.outages import with_outages


@dataclass(frozen=True, repr=False)
class Model:
    home: Home
    recognizer: Recognizer

    @classmethod
    def from_knowledge(cls, home: Home) -> Self:
        """The model that needs no labels."""
        home = with_ontology(home)
        nothing = clean(Events.from_rows([]), home), Timeline.from_rows([])
        return cls(home, registry.for_method(registry.KNOWLEDGE).fit(*nothing, home, method=registry.KNOWLEDGE, seed=0))

    @classmethod
    def load(cls, path: str | Path, home: Home | None = None) -> Self:
        """`home` replaces the one that the model holds."""
        with archive.opened(path) as parts:
            return cls.from_parts(parts, home)

    @classmethod
    def from_parts(cls, parts: dict[str, Part], home: Home | None = None) -> Self:
        home = with_ontology(home) if home else Home.from_data(parts["home"].data)
        name = next((name for name in parts if name in registry.PARTS), None)
        if name is None:
            raise InputError("holds no activity recogniser that this version of doings knows")
        kind = registry.for_part(name)
        if name != kind.PART:
            from doings.activities import migration

            return cls(home, migration.MIGRATIONS[name](parts[name].readable(migration.VERSION), home))
        return cls(home, kind.from_data(parts[name].readable(kind.VERSION), home))

    def to_parts(self) -> dict[str, Part]:
        home = self.home.to_data()
        recognizer = self.recognizer
        return {"home": Part(home["version"], home), recognizer.PART: Part(recognizer.VERSION, recognizer.to_data())}

    def save(self, path: str | Path) -> None:
        archive.save(self.to_parts(), path)

    def with_home(self, home: Home) -> Self:
        home = with_ontology(home)
        return type(self)(home, self.recognizer.from_data(self.recognizer.to_data(), home))

    @property
    def activities(self) -> tuple[str, ...]:
        return self.recognizer.activities

    @property
    def residents(self) -> tuple[str, ...]:
        """Those that it tells apart."""
        return self.recognizer.residents

    def recognize(self, events: Events, online: bool = False) -> Timeline | ResidentTimelines:
        """The household's timeline, or one for each resident if the model tells them apart."""
        if not isinstance(self.recognizer, ResidentsRecognizer):
            return self.household(events, online)
        operations = self.operations(events)
        if online:
            pipeline = self.pipeline()
            tracks = pipeline.update(events).changes
            own = {name: pipeline.timeline(tracks[track_of(ACTIVITY, name)], ACTIVITY) for name in self.residents}
        else:
            decoded = self.recognizer.hindsight_by_resident(operations)
            own = {name: with_outages(operations, changes) for name, changes in decoded.items()}
        return ResidentTimelines.joining(own)

    def household(self, events: Events, online: bool = False) -> Timeline:
        """One timeline of activities, however many residents the model tells apart."""
        operations = self.operations(events)
        if online:
            return self.pipeline().replay(events, ACTIVITY)
        return with_outages(operations, self.recognizer.hindsight(operations))

    def occupancy(self, events: Events, online: bool = False) -> Timeline:
        """Active, asleep or away as it is published beside this model's activities, which may correct it."""
        operations = self.operations(events)
        if online:
            return self.pipeline().replay(events, STATE)
        return self.timelines(operations)[STATE]

    def timelines(self, operations: Operations) -> dict[str, Timeline]:
        """The activity and the state over a clean log, with hindsight, by track."""
        if isinstance(self.recognizer, ResidentsRecognizer):
            return self.recognizer.timelines(operations)
        sensed = presence.hindsight(operations, self.home)
        states, activities = self.recognizer.agreement().update(sensed, self.recognizer.hindsight(operations))
        return {ACTIVITY: with_outages(operations, activities), STATE: with_outages(operations, states, STATE)}

    def scores(self, events: Events, online: bool = False) -> pl.DataFrame:
        """A row for each moment of decision: its time, and each activity's probability."""
        operations = self.operations(events)
        time, activities, probability = self.recognizer.scores(operations, online)
        table = pl.DataFrame(probability, list(activities), orient="row")
        return table.insert_column(0, clock.datetimes(time, operations.zone).alias("time"))

    def pipeline(self) -> Pipeline:
        """For live use: its `update` takes events as they come, and gives the changes of `activity`."""
        return Pipeline(self.home, self.recognizer.tracker())

    def __repr__(self) -> str:
        return f"Model of {self.home.name}: {', '.join(self.activities)}"

    def operations(self, events: Events) -> Operations:
        """Clean a log, and say so if its sensors are not the model's."""
        if not len(events):
            raise InputError("holds no events", events.source)
        heard = {self.home.catalogue[name].name for name in events.sensors} - {WHOLE_HOME}
        known = set(self.recognizer.sensors)
        if not heard & known:
            raise InputError(f"shares no sensor with the model, which knows {_some(known)}", events.source)
        operations = clean(events, self.home)
        if strangers := set(operations.used_sensors()) - known - set(self.home.sensors):
            _warn_of(strangers, known, operations)
        return operations


def _warn_of(strangers: set[str], known: set[str], operations: Operations) -> None:
    """A renamed sensor shows as one that falls silent for good as another begins."""
    use = operations.to_polars().group_by("sensor").agg(first=pl.col("time").min(), last=pl.col("time").max())
    arrival = use.filter(pl.col("sensor").is_in(strangers))["first"].min()
    gone = known - set(use.filter(pl.col("last") >= arrival)["sensor"])
    hint = f"; if it was called {_some(gone, 'or')} before, add it to that sensor's aliases" if gone else ""
    warn(f"the model does not know {_some(strangers)}, and ignores it{hint}")


def _some(names: set[str], joiner: str = "and") -> str:
    shown = sorted(names)[:5] + [f"{len(names) - 5} more"] * (len(names) > 5)
    return f" {joiner} ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
