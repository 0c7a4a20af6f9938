"""The weights of the soft rules, in nats: from the correlations, and from what is usual for each activity."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from doings.core.settings.knowledge import Activity
from doings.methods.knowledge.correlations import LEAST_FIT, Correlations

IMPOSSIBLE = -1e9
SHORTEST = 1 / 3  # minutes added to every length, since sensors see only the middle of an instance
FITS = 1  # the lowest of an instance's marks; each of the others stands for one of its activity's objects
OBJECTS = 6  # an activity with more objects than this shares marks among them

# The least fit of a cue to any activity, and to `other`. People pass by far more than they touch.
FLOORS = {"use": (0.03, 0.1), "near": (0.06, 0.16), "room": (0.3, 0.3)}
CHOICE = 0.2  # a movement says less for an activity that has many places and objects to choose from
JOINT, SPACE, WAITING = 0.7, 0.6, -0.5
STALE, BETA = 0.75, 0.3
FIDGET = 0.1  # and a little against one that is done sitting still
START, OTHER_START, ODD_HOUR, FOLLOWS = -1.3, -1.3, -1.9, 0.7
BASELESS, NO_OBJECT, SOME_OBJECTS = -20.0, -8.0, -3.0
UNWATCHED = 3  # where no sensor covers the room, silence means this much less
DEFAULT = Activity.model_construct(minutes=(0.5, 12.0), still_minutes=2.0, times_a_day=3.0, hours=(0, 24))


class Habits(NamedTuple):
    """When and for how long activities go on. The last axis is the activity, and `other` comes first."""

    start: np.ndarray
    """The weight of an instance, by the hour at which it starts."""
    follow: np.ndarray
    """Its weight by the named activity before it."""
    log_length: np.ndarray
    spread: np.ndarray

    @classmethod
    def usual(cls, names: Sequence[str], known: Sequence[Activity]) -> Self:
        first, last = _each(known, "hours").T
        odd = (np.arange(24)[:, None] - first) % 24 > (last - first - 1) % 24
        start = START + BETA * np.log(_each(known, "times_a_day") / 3) + ODD_HOUR * odd
        start[:, 0] = OTHER_START
        follow = FOLLOWS * np.array([[before in activity.follows for activity in known] for before in names])
        ends = np.log(_each(known, "minutes") + SHORTEST)
        return cls(start, follow, ends.mean(1), (np.ptp(ends, axis=1) / 2.56).clip(0.3))  # ends leave out a tenth each


class Rules(NamedTuple):
    """Laid out as `Habits`, whose weights come first."""

    start: np.ndarray
    follow: np.ndarray
    log_length: np.ndarray
    spread: np.ndarray
    cue: np.ndarray
    """By event type: what a cue of weight 1 adds."""
    marks: np.ndarray
    """By event type: the marks that a cue leaves on an instance."""
    basis: np.ndarray
    """By an instance's marks: the weight of having no cue that fits."""
    lack: np.ndarray
    """By an instance's marks: the weight of the objects that it has not used."""
    waiting: np.ndarray
    """What each cue costs an instance that has yet to use anything that it needs."""
    stale: np.ndarray
    still: np.ndarray
    """The minutes of silence that mean little."""

    @classmethod
    def of(cls, correlations: Correlations, habits: Habits, known: Sequence[Activity], objects: np.ndarray) -> Self:
        """`objects` has, by event type and activity, a bit for each of the activity's objects that the type is."""
        fit = correlations.fit
        sorts, named = correlations.sorts(), np.arange(len(known)) > 0
        marks = (FITS | objects << 1) * (fit > LEAST_FIT)
        every, wanted = np.arange(2 << OBJECTS)[:, None], np.bitwise_or.reduce(marks) >> 1
        used, total = np.bitwise_count(every >> 1 & wanted).astype(float), np.bitwise_count(wanted)
        lack = np.where(used > 0, SOME_OBJECTS * (1 - used / total.clip(1)), NO_OBJECT * (total > 0))

        still, moving, in_room = _each(known, "still_minutes"), sorts != "use", sorts == "room"
        cue = np.log(np.maximum(fit, np.array([FLOORS[sort] for sort in sorts])[:, 1 - named]))
        cue[moving] -= named * CHOICE * np.log(1 + JOINT * (total - 1.0).clip(0) + SPACE * (fit[moving].sum(0) / 3 - 1).clip(0))
        cue[in_room] -= FIDGET * np.log(still / 5).clip(0)
        still *= np.where((fit[in_room] > 0.9).any(0), 1, UNWATCHED)
        still[0] = 4
        start = np.where(fit.any(0) | ~named, habits.start - 0.8 * named * np.log(habits.spread), IMPOSSIBLE)
        return cls(
            *habits._replace(start=start, spread=np.where(named, habits.spread, np.inf)),
            cue * fit.any(1)[:, None],
            marks,
            BASELESS * named * (every & FITS == 0),
            lack * named,
            WAITING * (total > 0) * np.array([bool(activity.needs) for activity in known]),
            STALE * np.exp(habits.log_length) * 6e7,
            still,
        )


def _each(known: Sequence[Activity], setting: str) -> np.ndarray:
    return np.array([getattr(activity, setting) or getattr(DEFAULT, setting) for activity in known], float)
