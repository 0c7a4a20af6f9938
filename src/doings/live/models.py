"""Everything learned, which takes effect together at one stream time."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from doings.core.errors import InputError, warn
from doings.core.home import Home
from doings.formats import archive
from doings.formats.archive import Part
from doings.methods.activities import registry
from doings.methods.occupancy import OccupancyModel, OccupancyTracker
from doings.methods.prompting.task import Task
from doings.pipeline.model import Model
from doings.pipeline.ontology import with_ontology
from doings.pipeline.stream import Pipeline

_TASKS, _TASKS_VERSION = "tasks", 1


@dataclass(frozen=True)
class Models:
    home: Home
    activity: Model | None
    """None until some sensor has a room or an object."""
    occupancy: OccupancyModel | None = None
    tasks: Sequence[Task] = ()

    @classmethod
    def of(cls, home: Home, activity: Model | None = None) -> Self:
        """With the given recogniser, or else with the one that needs no labels."""
        home = with_ontology(home)
        try:
            return cls(home, activity.with_home(home) if activity else Model.from_knowledge(home))
        except InputError as error:
            if home.sensors:
                warn(f"activities cannot be told yet: {error}")
            return cls(home, None)

    @classmethod
    def from_parts(cls, parts: dict[str, Part]) -> Self:
        part, tasks = parts.get(OccupancyModel.PART), parts[_TASKS].readable(_TASKS_VERSION)["tasks"]
        return cls(
            Home.from_data(parts["home"].data),
            Model.from_parts(parts) if parts.keys() & registry.PARTS else None,
            OccupancyModel.from_data(part.readable(OccupancyModel.VERSION)) if part else None,
            [Task.from_data(task) for task in tasks],
        )

    def to_parts(self) -> dict[str, Part]:
        """Those of an ordinary model file, and more."""
        parts = self.activity.to_parts() if self.activity else {"home": Part(self.home.version, self.home.to_data())}
        if self.occupancy:
            parts[OccupancyModel.PART] = Part(OccupancyModel.VERSION, self.occupancy.to_data())
        return parts | {_TASKS: Part(_TASKS_VERSION, {"tasks": [task.to_data() for task in self.tasks]})}

    @property
    def activities(self) -> tuple[str, ...]:
        return self.activity.activities if self.activity else ()

    @cached_property
    def listed(self) -> frozenset[str]:
        """Every name and alias of the sensors whose readings are wanted."""
        return self._names(ignored=False)

    @cached_property
    def ignored(self) -> frozenset[str]:
        return self._names(ignored=True)

    def _names(self, ignored: bool) -> frozenset[str]:
        sensors = self.home.sensors.items()
        return frozenset(name for own, s in sensors if s.is_ignored == ignored for name in (own, *s.aliases))

    def with_home(self, home: Home) -> Self:
        return replace(self.of(home, self.activity), occupancy=self.occupancy, tasks=self.tasks)

    def pipeline(self) -> Pipeline:
        activity = {"activity": self.activity.recognizer.tracker()} if self.activity else {}
        return Pipeline(self.home, state=OccupancyTracker(self.home, self.occupancy), **activity)


def packed(parts: dict[str, Part]) -> bytes:
    file = io.BytesIO()
    archive.pack(parts, file)
    return file.getvalue()


def unpacked(blob: bytes) -> dict[str, Part]:
    return archive.unpack(io.BytesIO(blob))
