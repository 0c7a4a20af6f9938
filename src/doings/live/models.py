"""Everything learned, which takes effect together at one stream time."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from doings.core.home import Home
from doings.formats import archive
from doings.formats.archive import Part
from doings.methods.occupancy import OccupancyModel, OccupancyTracker
from doings.methods.prompting.task import Task
from doings.pipeline.model import Model
from doings.pipeline.stream import Pipeline

_TASKS, _TASKS_VERSION = "tasks", 1


@dataclass(frozen=True)
class Models:
    activity: Model
    occupancy: OccupancyModel | None = None
    tasks: Sequence[Task] = ()

    @property
    def home(self) -> Home:
        return self.activity.home

    @classmethod
    def from_parts(cls, parts: dict[str, Part]) -> Self:
        part, tasks = parts.get(OccupancyModel.PART), parts[_TASKS].readable(_TASKS_VERSION)["tasks"]
        occupancy = OccupancyModel.from_data(part.readable(OccupancyModel.VERSION)) if part else None
        return cls(Model.from_parts(parts), occupancy, [Task.from_data(task) for task in tasks])

    def to_parts(self) -> dict[str, Part]:
        """Those of an ordinary model file, and more."""
        parts = self.activity.to_parts() | {_TASKS: Part(_TASKS_VERSION, {"tasks": [t.to_data() for t in self.tasks]})}
        if self.occupancy:
            parts[OccupancyModel.PART] = Part(OccupancyModel.VERSION, self.occupancy.to_data())
        return parts

    def pipeline(self) -> Pipeline:
        state = OccupancyTracker(self.home, self.occupancy)
        return Pipeline(self.home, activity=self.activity.recognizer.tracker(), state=state)


def packed(parts: dict[str, Part]) -> bytes:
    file = io.BytesIO()
    archive.pack(parts, file)
    return file.getvalue()


def unpacked(blob: bytes) -> dict[str, Part]:
    return archive.unpack(io.BytesIO(blob))
