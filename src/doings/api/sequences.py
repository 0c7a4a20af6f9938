"""A log as sequences with aligned labels, for other people's sequence models."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from doings.api.windows import check_size, labels_within
from doings.core.clock import SECOND
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.operations import Op, Operations
from doings.core.spans import Labels
from doings.home.home import Home
from doings.io.writing import atomic
from doings.pipeline.training import truth_of
from doings.published.classic import slices
from doings.published.classic.settings import checked_settings
from doings.stream.cleaning import clean, require_use

EVENT_FEATURES = ["sensor", "operation", "level", "seconds_since_previous"]


@dataclass(frozen=True)
class Sequences:
    x: np.ndarray
    """By sequence, step and feature."""
    y: np.ndarray
    """By sequence and step, an index into `activities`; -1 where the activity is not known, and in padding."""
    time: np.ndarray
    """By sequence and step: the event's time or the slice's start, in UTC if the log has a zone; NaT in padding."""
    features: list[str]
    activities: list[str]
    sensors: list[str]
    """What the feature `sensor` indexes."""

    def save(self, path: str | Path) -> None:
        """Write a NumPy .npz file with an array for each field."""
        with atomic(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **{name: np.asarray(v) for name, v in vars(self).items()})


def sequences(
    events: Events,
    labels: Labels,
    *,
    home: Home | None = None,
    unit: Literal["slice", "event"] = "slice",
    seconds: int = 30,
    length: int = 96,
    step: int | None = None,
) -> Sequences:
    """Sequences of `length` events, or slices of `seconds`, which start `step` apart (by default their length).

    A slice has the features that `lstm` and `forest-slices` get online, and the label at its middle. The last
    sequence is padded with zeros.
    """
    step = length if step is None else step
    if min(length, step) < 1 or unit not in ("slice", "event"):
        raise InputError("the unit must be slice or event, and the length and the step at least 1")
    operations = clean(events, home or Home())
    sensors = require_use(operations, events)
    labels = labels_within(labels, operations)
    if unit == "slice":
        width = checked_settings(slices.SliceSettings, "sequences", {"seconds": seconds}).seconds * SECOND
        (time, _), rows = slices.SliceFeatures(sensors, width).update(operations)
        names = slices.feature_names(sensors)
    else:
        width = 0
        time, rows = _event_rows(operations, sensors)
        names = EVENT_FEATURES
    truth = truth_of(labels, operations)
    activities = sorted(set(truth.label))
    starts = np.arange(0, max(len(time) - length, 0) + step, step)
    check_size(len(starts) * length * len(names))
    positions = np.minimum(starts[:, None] + np.arange(length), len(time))
    x = np.pad(rows, ((0, 1), (0, 0)))[positions]
    y = np.append(truth.codes_at(time + width // 2, activities), -1)[positions]
    stamps = np.append(time.astype("datetime64[us]"), np.datetime64("NaT", "us"))[positions]
    return Sequences(x, y, stamps, names, activities, list(sensors))


def _event_rows(operations: Operations, sensors: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The instant and the EVENT_FEATURES of each use. The operation is 0 for off, 1 on, 2 a pulse and 3 a level."""
    uses = operations[operations.op <= Op.LEVEL.value]
    codes = np.array([sensors.index(name) if name in sensors else -1 for name in uses.sensors])
    pause = np.diff(uses.time, prepend=uses.time[0]) / SECOND
    rows = np.column_stack([codes[uses.sensor], uses.op, np.nan_to_num(uses.level), pause])
    return uses.time, rows.astype(np.float32)
