"""From events to a ground Markov logic network: the instance candidates, and the weights of the rules.

Observed: Event(event, type, time), SemanticCorrelation(type, activity, p) and InstanceCandidate(candidate, start,
stop). Hidden: OccursIn(event, candidate) and InstanceClass(candidate, activity).
"""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from doings.core.clock import MINUTE, SECOND
from doings.home.settings.knowledge import Activity
from doings.published.nectar.correlations import SemanticModel

LEAST_REINFORCEMENT = 0.05  # movement this close to an activity's events may belong to it, in any room
DEFAULT_GAP = 5 * MINUTE  # for an activity of which the ontology gives no longest stillness
LONGEST_USUAL = 3  # an instance lasts at most this many times the ontology's longest usual length


class NectarSettings(BaseModel):
    """The paper's weights were not available. Those of the rules were chosen on ten of the twenty people of the
    interleaved recordings."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    entropy: float = Field(0.9, ge=0)
    """Bits above which a segment is asked about. Two equally likely activities give 1."""
    support: float = Field(1.0, ge=0)
    """Feedback counts above this: more than one whole segment's worth."""
    reach: float = Field(20, gt=0)
    """Seconds over which an event reinforces its neighbours, and over which neighbours tend to share an instance."""
    reinforcement: float = Field(1.0, ge=0)
    """The weight of the neighbours' correlation, against 1 for the event's own."""
    near: float = Field(0.5, ge=0)
    """What movement near an activity's object reinforces, against 1 for handling it."""
    together: float = Field(1.0, ge=0)
    """The weight of two successive events occurring in one instance."""
    instance: float = Field(0.5, ge=0)
    """The cost of a candidate's being an instance."""


class GroundNetwork(NamedTuple):
    """The first five arrays have an entry for each OccursIn atom, ordered by candidate and then by event."""

    event: np.ndarray
    candidate: np.ndarray
    weight: np.ndarray
    together: np.ndarray
    """The weight of this atom and the one before it both holding; 0 unless they are successive in one candidate."""
    anchors: np.ndarray
    """Whether the atom satisfies the rule that an instance uses an object that its activity needs."""
    activity: np.ndarray
    """By candidate."""
    instance_cost: float


def ground(time: np.ndarray, types: np.ndarray, model: SemanticModel, settings: NectarSettings) -> GroundNetwork:
    """A candidate is a run of events that correlate with one activity, with no gap longer than that activity allows.

    An event weighs its own correlation, reinforced by the strongest event of the activity's objects around it.
    """
    correlation = model.correlations.share[types]
    nearness = np.exp(-np.abs(time[:, None] - time) / (settings.reach * SECOND))
    handled = (model.correlations.sorts() == "use")[types, None]
    peaks = correlation * np.where(handled, 1, settings.near * model.required[types])
    around = np.column_stack([(nearness * column).max(1, initial=0) for column in peaks.T])
    weight = correlation + settings.reinforcement * around
    possible = (correlation > 0) | (~handled & (around > LEAST_REINFORCEMENT))
    members = [
        (activity, events)
        for activity in np.flatnonzero(correlation.any(0)).tolist()
        for events in _candidates(time, np.flatnonzero(possible[:, activity]), model, activity)
    ]
    activity = np.array([activity for activity, _ in members], np.int64)
    event = np.concatenate([np.zeros(0, np.int64), *(events for _, events in members)])
    candidate = np.repeat(np.arange(len(members)), [len(events) for _, events in members])
    successive = (np.diff(candidate, prepend=-1) == 0) & (np.diff(event, prepend=-2) == 1)
    together = settings.together * successive * nearness[event, event - 1]
    anchors = model.required[types[event], activity[candidate]] | ~model.required[:, activity[candidate]].any(0)
    weights = weight[event, activity[candidate]]
    return GroundNetwork(event, candidate, weights, together, anchors, activity, settings.instance)


def longest_gap(activity: Activity) -> int:
    """The longest silence within one instance, in microseconds."""
    return max(int((activity.still_minutes or 0) * MINUTE), DEFAULT_GAP)


def _candidates(time: np.ndarray, events: np.ndarray, model: SemanticModel, activity: int) -> list[np.ndarray]:
    """`events` split at long gaps. A run that lasts too long for the activity is split again at its longest gap."""
    entry = model.activities[activity]
    longest = LONGEST_USUAL * entry.minutes[1] * MINUTE if entry.minutes else np.inf
    waiting = np.split(events, np.flatnonzero(np.diff(time[events]) > longest_gap(entry)) + 1)
    found = []
    while waiting:
        run = waiting.pop()
        if time[run[-1]] - time[run[0]] > longest:
            waiting += np.split(run, [np.diff(time[run]).argmax() + 1])
        else:
            found.append(run)
    return found
