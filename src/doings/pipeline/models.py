"""Everything learned, which takes effect together at one stream time."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from doings.activities.recognizer import ActivityTracker
from doings.core.errors import InputError, warn
from doings.home.home import Home
from doings.io import archive
from doings.io.archive import Part
from doings.pipeline import registry
from doings.pipeline.model import Model
from doings.pipeline.ontology import with_ontology
from doings.pipeline.tasks import VERSION as _TASKS_VERSION
from doings.prompting.task import Task

_TASKS = "tasks"


@dataclass(frozen=True)
class Models:
    home: Home
    activity: Model | None
    """None until some sensor has a room or an object."""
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
        tasks = parts[_TASKS].readable(_TASKS_VERSION)["tasks"]
        home = Home.from_data(parts["home"].data)
        return cls(
            home,
            Model.from_parts(parts) if parts.keys() & registry.PARTS else None,
            [Task.from_data(task).in_words_of(home) for task in tasks],
        )

    def to_parts(self) -> dict[str, Part]:
        """Those of an ordinary model file, and more."""
        parts = self.activity.to_parts() if self.activity else {"home": Part(self.home.version, self.home.to_data())}
        return parts | {_TASKS: Part(_TASKS_VERSION, {"tasks": [task.to_data() for task in self.tasks]})}

    @property
    def activities(self) -> tuple[str, ...]:
        return self.activity.activities if self.activity else ()

    @cached_property
    def listed(self) -> frozenset[str]:
        """Every name and alias of the sensors whose readings are wanted."""
        return self.home.catalogue.names()

    @cached_property
    def ignored(self) -> frozenset[str]:
        return self.home.catalogue.names(ignored=True)

    def with_home(self, home: Home) -> Self:
        return replace(self.of(home, self.activity), tasks=self.tasks)

    def activity_tracker(self) -> ActivityTracker | None:
        return self.activity.recognizer.tracker() if self.activity else None


def packed(parts: dict[str, Part]) -> bytes:
    file = io.BytesIO()
    archive.pack(parts, file)
    return file.getvalue()


def unpacked(blob: bytes) -> dict[str, Part]:
    return archive.unpack(io.BytesIO(blob))
