"""The weights of the soft rules, in nats: from the correlations, and from what is usual for each activity."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from doings.activities.knowledge.correlations import LEAST_FIT, Correlations
from doings.activities.knowledge.overlay import ACTIVITY_OF
from doings.core.clock import MINUTE
from doings.home.settings.knowledge import Activity

IMPOSSIBLE = -1e9
SHORTEST = 1 / 3  # minutes added to every length, since sensors see only the middle of an instance
FITS = 1  # the lowest of an instance's marks; each of the others stands for one of its activity's objects
OBJECTS = 6  # an activity with more objects than this shares marks among them
ALL_MARKS = (2 << OBJECTS) - 1

# The least fit of a cue to any activity, and to `other`. People pass by far more than they touch.
USE_FLOOR, USE_OTHER = 0.03, 0.1
NEAR_FLOOR, NEAR_OTHER = 0.06, 0.16
ROOM_OTHER = 0.3
CHOICE = 0.2  # a movement says less for an activity that has many objects and places to choose from
FIDGET = 0.1  # and a little against one that is done sitting still
BASELESS = -20.0  # an instance has no cue that fits
NO_OBJECT, SOME_OBJECTS = -6.0, -4.0  # it uses none of its objects, or not all
OTHER_START, ODD_HOUR = -1.3, -1.4
WAITING = -0.5  # for each cue until it does
EDGE = -0.5  # it begins long before its first cue, or ends long after its last
OTHER_SILENCE, OTHER_STILL = -0.18, 4.0
UNWATCHED = 1.6  # where no sensor covers the room, silence means this much less
DEFAULT = Activity.model_construct(minutes=(0.5, 8.0), still_minutes=2.0, times_a_day=3.0, hours=(0, 24))

TRAITS = np.dtype(
    [
        ("log_length", "f8"),
        ("spread", "f8"),
        ("too_long", "f8"),
        ("ending", "f8"),  # the density's scale, so that a narrow range of lengths earns more where it is met
        ("edge", "f8"),
        ("silence", "f8"),
        ("still", "f8"),  # the silence that means little
        ("waiting", "f8"),  # for each cue while the instance has not used what it needs
        ("stale", "f8"),  # the time after which it must use that again
    ]
)


class Temper(NamedTuple):
    """What is weighed differently online, where an instance cannot be taken back."""

    start: float
    frequency: float
    silence: float
    too_long: float
    room: float
    follows: float


HINDSIGHT = Temper(start=-1.3, frequency=0.4, silence=-0.5, too_long=-0.5, room=0.5, follows=1.2)
ONLINE = Temper(start=-2.0, frequency=0.2, silence=-0.75, too_long=-1.5, room=0.25, follows=0.8)


class Rules(NamedTuple):
    """The last axis is the activity, and `other` comes first."""

    cue: np.ndarray
    """By event type: what a cue of weight 1 adds."""
    start: np.ndarray
    """The weight of an instance, by the hour at which it starts."""
    dwell: np.ndarray
    """The weight of its going on, by the hour."""
    follow: np.ndarray
    """Its weight by the named activity before it."""
    marks: np.ndarray
    """By event type: the marks that a cue leaves on an instance."""
    lack: np.ndarray
    """By an instance's marks: the weight of the objects that it has not used."""
    traits: np.ndarray

    @classmethod
    def of(cls, correlations: Correlations, known: Sequence[Activity], objects: np.ndarray, temper: Temper) -> Self:
        """`objects` has, by event type and activity, a bit for each of the activity's objects that the type is."""
        names, fit, named = correlations.activities, correlations.fit, np.arange(len(known)) > 0
        marks = (FITS | objects << 1) * (fit > LEAST_FIT)
        wanted = np.bitwise_or.reduce(marks) >> 1
        used, total = np.bitwise_count(np.arange(ALL_MARKS + 1)[:, None] >> 1 & wanted), np.bitwise_count(wanted)
        lack = np.where(used > 0, SOME_OBJECTS * (1 - used / total.clip(1)), NO_OBJECT * (total > 0)) * named

        first, last = _each(known, "hours").T
        odd = (np.arange(24)[:, None] - first) % 24 > (last - first - 1) % 24
        start = temper.start + temper.frequency * np.log(_each(known, "times_a_day") / 3) + ODD_HOUR * odd
        start = np.where(fit.any(0) | np.isin(names, list(ACTIVITY_OF.values())), start, IMPOSSIBLE)
        start[:, 0] = OTHER_START
        follow = temper.follows * np.array([[before in activity.follows for activity in known] for before in names])
        cue, traits = _cue(correlations, known, total, temper), _traits(correlations, known, total, temper)
        return cls(cue, start, np.zeros_like(start), follow, marks, lack, traits)

    def adjusted(self, change: np.ndarray) -> Self:
        """With `change` added: a row for each of the `adjustable` names."""
        cue, start, dwell, follow, (length, edge, silence) = np.split(
            change, np.cumsum([len(table) for table in self[:4]])
        )
        traits = self.traits.copy()
        traits["log_length"] += length
        traits["edge"][1:] = np.minimum(traits["edge"] + edge, 0)[1:]
        traits["silence"] = np.minimum(traits["silence"] + silence, -0.01)
        start = np.where(self.start > IMPOSSIBLE, self.start + start, IMPOSSIBLE)
        return type(self)(self.cue + cue, start, self.dwell + dwell, self.follow + follow, *self[4:6], traits)


def adjustable(correlations: Correlations) -> list[str]:
    """Names for the weights that answers change, by which they outlast a change to the home."""
    hours = [f"{table} {hour}" for table in ("start", "dwell") for hour in range(24)]
    return [
        *correlations.types,
        *hours,
        *(f"after {name}" for name in correlations.activities),
        "length",
        "edge",
        "silence",
    ]


def unusual(span: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """By how many spreads a length of time is longer than usual."""
    return (np.log(span / MINUTE + SHORTEST) - traits["log_length"]) / traits["spread"]


def _cue(correlations: Correlations, known: Sequence[Activity], objects: np.ndarray, temper: Temper) -> np.ndarray:
    fit, sorts = correlations.fit, correlations.sorts()
    floors = {"use": (USE_OTHER, USE_FLOOR), "near": (NEAR_OTHER, NEAR_FLOOR), "room": (ROOM_OTHER, temper.room)}
    cue = np.log(np.maximum(fit, np.array([floors[sort] for sort in sorts])[:, np.arange(len(known)).clip(max=1)]))
    choices = 0.7 * (objects - 1.0).clip(0) + 0.2 * (fit[sorts != "use"].sum(0) - 3).clip(0)
    cue[sorts != "use", 1:] -= CHOICE * np.log1p(choices[1:])
    cue[sorts == "room"] -= FIDGET * np.log(_each(known, "still_minutes") / 5).clip(0)
    return cue * fit.any(1, keepdims=True)


def _traits(correlations: Correlations, known: Sequence[Activity], objects: np.ndarray, temper: Temper) -> np.ndarray:
    traits, ends = np.zeros(len(known), TRAITS), np.log(_each(known, "minutes") + SHORTEST)
    watched = (correlations.fit[correlations.sorts() == "room"] > 0.9).any(0)
    traits["log_length"] = ends.mean(1)
    traits["spread"] = (np.ptp(ends, axis=1) / 2.56).clip(0.3)  # the ends leave out a tenth each
    traits["ending"] = -0.8 * np.log(traits["spread"])
    traits["too_long"], traits["edge"], traits["silence"] = temper.too_long, EDGE, temper.silence
    traits["still"] = _each(known, "still_minutes") * np.where(watched, 1, UNWATCHED) * MINUTE
    traits["waiting"] = WAITING * (objects > 0) * np.array([bool(activity.needs) for activity in known])
    traits["stale"] = 0.75 * np.exp(traits["log_length"]) * MINUTE
    traits[0] = 0
    traits[["spread", "silence", "still"]][0] = np.inf, OTHER_SILENCE, OTHER_STILL * MINUTE
    return traits


def _each(known: Sequence[Activity], setting: str) -> np.ndarray:
    return np.array([getattr(activity, setting) or getattr(DEFAULT, setting) for activity in known], float)
