"""How long a window of events is and what each event in it weighs, with Krishnan & Cook's (2014) refinements."""

from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field

from doings.core.spans import Timeline
from doings.core.tracker import Data
from doings.published.classic.features import EventWeights
from doings.published.classic.windows import SensorEvents, Windows, by_count, by_span, episodes

LARGEST = 10_000
CANDIDATES = 5


class WindowSettings(BaseModel):
    window: Annotated[int, Field(ge=1, le=LARGEST)] | Literal["dynamic"] = 30
    weighting: Literal["decay", "mutual"] | None = None
    decay: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 2**-3


class Windowing(NamedTuple):
    sizes: np.ndarray
    """The events in a window, by its newest sensor."""
    weights: EventWeights

    @classmethod
    def fit(cls, events: SensorEvents, truth: Timeline, settings: WindowSettings) -> Self:
        count = len(events.earlier)
        sizes = dynamic_sizes(events, truth) if settings.window == "dynamic" else np.full(count, settings.window)
        affinity = mutual_information(events) if settings.weighting == "mutual" else np.zeros((0, count))
        return cls(sizes, EventWeights(settings.decay if settings.weighting == "decay" else 0.0, affinity))

    def windows(self, events: SensorEvents, newest: np.ndarray) -> Windows:
        return by_count(events, newest, self.sizes[events.sensor[newest]])

    def to_data(self) -> Data:
        return {"sizes": self.sizes} | self.weights._asdict()

    @classmethod
    def from_data(cls, data: Data, count: int) -> Self:
        sizes = data["sizes"]
        affinity = data["affinity"]
        if sizes.shape != (count,) or sizes.min() < 1 or affinity.shape not in ((0, count), (count, count)):
            raise ValueError("the windows do not fit the sensors")
        return cls(sizes, EventWeights(float(data["decay"]), affinity))


def mutual_information(events: SensorEvents) -> np.ndarray:
    """The paper's name for the share of neighbouring events in which one sensor (the row) follows another."""
    count = len(events.earlier)
    pairs = events.sensor[1:].astype(np.int64) * count + events.sensor[:-1]
    return np.bincount(pairs, minlength=count * count).reshape(count, count) / max(len(pairs), 1)


def dynamic_sizes(events: SensorEvents, truth: Timeline) -> np.ndarray:
    """For each sensor, the likeliest length in events of the activity in which it fires most.

    The candidates run from the least to the median of the activities' mean lengths.
    """
    activities = tuple(sorted(set(truth.label)))
    start, end, classes = episodes(truth, activities)
    spans = by_span(events, start, end)
    lengths = (spans.last - spans.first).clip(1, LARGEST)
    means = np.bincount(classes, lengths) / np.bincount(classes)
    candidates = np.linspace(means.min(), np.median(means), CANDIDATES).round().astype(np.int64)
    nearest = np.abs(lengths[:, None] - candidates).argmin(1)
    during = truth.codes_at(events.time, activities)
    activity = _commonest(events.sensor[during >= 0], during[during >= 0], len(events.earlier))
    return candidates[_commonest(classes, nearest, len(activities))[activity]]


def _commonest(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    tally = np.zeros((count, values.max(initial=0) + 1))
    np.add.at(tally, (groups, values), 1)
    return tally.argmax(1)
