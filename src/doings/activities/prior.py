"""The scores that need no labels: the ontology's, plus what homes are generally like.

Both are networks fitted to many homes by `python -m fitting.activities`, on channels that mean the same in any home.
The ontology's network scores each activity from the sensors that the ontology relates to it, so it serves an activity
that it has never met. The general network adds to the built-in activities, from channels by kind of room and object.
For one home the two are joined into a single network.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from doings.activities import network
from doings.activities.confidence import CUES, uncalibrated
from doings.activities.decoder import PHASES
from doings.activities.episodes import setting_of
from doings.activities.features import Channels
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.correlations import LEAST_FIT, EventType
from doings.activities.network import Network
from doings.core.spans import OTHER

WEIGHTS = files(__package__) / "prior.npz"
CUSTOM = "custom"
GENERAL_ACTIVITIES = (
    OTHER, "away", "bathing", "cleaning", "cooking", "dressing", "eating", "grooming", "laundry",
    "putting_away_groceries", "relaxing", "sleeping", "taking_medication", "toileting", "washing_dishes", "working",
    CUSTOM,
)  # fmt: skip
"""What the general network scores. The last stands for each activity of a home's own."""

# Each channel of the general network: the rooms that its sensors may be in and the objects that they may be on.
_PLACES: list[tuple[tuple[str, ...], tuple[str, ...]]] = [
    *(((room,), ()) for room in ("kitchen", "washroom", "toilet_room", "living_room", "dining_room", "office")),
    (("bedroom", "dressing_room"), ()),
    (("passage",), ()),
    (("laundry_room", "storage"), ()),
    *(((), (thing,)) for thing in ("outside_door", "bed", "easy_seat", "entertainment", "workplace", "cooker")),
    *(((), (thing,)) for thing in ("toilet", "bathing_place", "clothes_store", "medicine", "laundry_tool")),
    ((), ("cleaning_tool",)),
    ((), ("dining_table", "table", "chair")),
    ((), ("food_store", "food", "drink_maker")),
    (("kitchen",), ("tableware", "utensil", "cupboard")),
    (("kitchen",), ("sink", "dishwasher", "dish_rack")),
    (("washroom",), ("sink",)),
    (("washroom",), ("toiletry", "cupboard", "medicine_cabinet")),
    (("washroom",), ("door", "lamp")),
    (("bedroom",), ("door", "lamp")),
]
ODD_HOUR = -1.0  # the score of an activity outside its usual hours
IMPOSSIBLE = -30.0


class Inputs(NamedTuple):
    """What a fitted network reads in one home: the row of some channels, and then some constants from 0 to 255."""

    channels: list[int]
    constants: np.ndarray


class Prior:
    def __init__(self, beliefs: Beliefs, weights: Mapping[str, np.ndarray] | None = None) -> None:
        """`weights` replace the shipped ones."""
        self.beliefs = beliefs
        self.activities = beliefs.activities
        self.weights = shipped_weights() if weights is None else weights
        self._known = [beliefs.words.activities[name] for name in self.activities]
        self._groups: dict[tuple[str, ...], int] = {}
        self.ontology_inputs = [self._ontology_inputs(column) for column in range(len(self.activities))]
        self.general_inputs = self._general_inputs() if beliefs.home.knowledge.builtin else None
        self.channels = Channels.of([*self._groups, tuple(beliefs.kinds)], beliefs.home)
        self.by_hour = self._by_hour()
        """What is added to the network's scores, shaped (24, classes)."""
        self._networks: dict[bool, Network] = {}

    def network(self, online: bool) -> Network:
        """From rows of this home's channels to a score for each class."""
        if online not in self._networks:
            parts = np.split(np.eye(PHASES * len(self.activities)), len(self.activities))
            networks = [
                self._placed("ontology", *pair, online) for pair in zip(self.ontology_inputs, parts, strict=True)
            ]
            if self.general_inputs:
                spread = np.eye(len(GENERAL_ACTIVITIES))[:, self.general_columns()]
                networks.append(self._placed("general", self.general_inputs, np.kron(spread, np.eye(PHASES)), online))
            self._networks[online] = network.added(networks)
        return self._networks[online]

    def calibration(self, online: bool) -> np.ndarray:
        """See `confidence`. It was fitted on homes that the networks had not seen."""
        weights = self.weights.get(weight_name("confidence", online, "weights"), uncalibrated(len(GENERAL_ACTIVITIES)))
        return np.append(weights[:CUES], weights[CUES:][self.general_columns()])

    def general_columns(self) -> list[int]:
        """Each activity's place among GENERAL_ACTIVITIES."""
        return [GENERAL_ACTIVITIES.index(name if name in GENERAL_ACTIVITIES else CUSTOM) for name in self.activities]

    def _placed(self, name: str, inputs: Inputs, outputs: np.ndarray, online: bool) -> Network:
        fitted = Network(*(self.weights[weight_name(name, online, layer)] for layer in Network._fields))
        return fitted.reading(self.columns(inputs, online), inputs.constants, self.channels.width(online)).writing(
            outputs
        )

    def columns(self, inputs: Inputs, online: bool) -> np.ndarray:
        return self.channels.columns([*inputs.channels, len(self.channels) - 1], online)

    def _ontology_inputs(self, column: int) -> Inputs:
        beliefs = self.beliefs
        fit = {kind: beliefs.correlations.fit[beliefs.sensors[name], column] for name, kind in beliefs.kinds.items()}
        share = {
            kind: beliefs.correlations.share[beliefs.sensors[name], column] for name, kind in beliefs.kinds.items()
        }
        groups = [
            self._sensors(lambda kind: kind.is_handled and share[kind] > 0.6),
            self._sensors(lambda kind: kind.is_handled and fit[kind] > 0.3),
            self._sensors(lambda kind: kind.is_handled and fit[kind] <= LEAST_FIT),
            self._sensors(lambda kind: kind.near and bool(kind.object) and fit[kind] > 0.9),
            self._sensors(lambda kind: not kind.is_handled and fit[kind] > 0.9),
            self._sensors(lambda kind: fit[kind] > LEAST_FIT),
            self._sensors(lambda kind: fit[kind] <= LEAST_FIT),
        ]
        rooms = {kind.room for kind in fit if fit[kind] > 0.9}
        objects = {kind.object for kind in fit if fit[kind] > 0.9 and kind.object}
        sizes = [*self._setting("minutes")[column], self._setting("still_minutes")[column]]
        sizes += [self._setting("times_a_day")[column], len(rooms), len(objects)]
        flags = [*map(bool, groups), column == 0, bool(self._known[column].needs), not self._known[column].minutes]
        return self._inputs(groups, [*(40 * np.log1p(sizes)), *(100 * np.array(flags))])

    def _general_inputs(self) -> Inputs:
        def is_at(rooms: tuple[str, ...], things: tuple[str, ...]) -> Callable[[EventType], bool]:
            return lambda kind: _is_any(kind.room, rooms) and _is_any(kind.object, things)

        beliefs = self.beliefs
        custom = [each for name, each in beliefs.words.activities.items() if name not in GENERAL_ACTIVITIES]
        custom_objects = [thing for each in custom for thing in (*each.uses, *each.needs)]
        groups = [self._sensors(is_at(*place)) for place in _PLACES]
        groups.append(self._sensors(lambda kind: beliefs.words.among(kind.object, custom_objects)))
        watched = [any(beliefs.kinds[name].near for name in group) for group in groups]
        return self._inputs(groups, 60 * np.array([*map(bool, groups), *watched]))

    def _sensors(self, test: Callable[[EventType], bool]) -> tuple[str, ...]:
        return tuple(name for name, kind in self.beliefs.kinds.items() if test(kind))

    def _inputs(self, groups: list[tuple[str, ...]], constants: object) -> Inputs:
        """Groups of the same sensors share one channel."""
        channels = [self._groups.setdefault(group, len(self._groups)) for group in groups]
        return Inputs(channels, np.array(constants).clip(0, 255).astype(np.uint8))

    def _by_hour(self) -> np.ndarray:
        first, last = self._setting("hours").T
        odd = (np.arange(24)[:, None] - first) % 24 > (last - first - 1) % 24
        is_general = np.isin(self.activities, GENERAL_ACTIVITIES[:-1]) & bool(self.general_inputs)
        possible = is_general | self.beliefs.correlations.fit.any(0) | (np.array(self.activities) == OTHER)
        return np.where(possible, ODD_HOUR * odd, IMPOSSIBLE).repeat(PHASES, 1).astype(np.float32)

    def _setting(self, name: str) -> np.ndarray:
        return setting_of(self._known, name)


def weight_name(part: str, online: bool, layer: str) -> str:
    """The key of an array in the file of weights."""
    return f"{part}_{'online' if online else 'hindsight'}_{layer}"


def _is_any(kinds: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    return not wanted or any(kind in kinds for kind in wanted)


@cache
def shipped_weights() -> dict[str, np.ndarray]:
    with WEIGHTS.open("rb") as file:
        return dict(np.load(file))
