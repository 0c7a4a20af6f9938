"""The unbroken instances along a path, and how far to trust each."""

from typing import NamedTuple, Self

import numpy as np

from doings.activities.knowledge.observations import Observations
from doings.activities.knowledge.rules import BASELESS, FITS, Rules, unusual
from doings.core.clock import MINUTE
from doings.numeric.calibration import log_odds, sigmoid
from doings.numeric.sequence import log_softmax
from doings.stream.evidence import openings

LEAD, TAIL = 0.4, 0.1  # of the silence that means little


class Instances(NamedTuple):
    first: np.ndarray
    """The moment at which each opens."""
    activity: np.ndarray
    before: np.ndarray
    """The last named activity before it."""
    start: np.ndarray
    end: np.ndarray
    owner: np.ndarray
    """The instance of each cue."""

    @classmethod
    def along(cls, path: np.ndarray, seen: Observations) -> Self:
        first = openings(path)
        activity, start = path[first], seen.time[first]
        named = activity[np.maximum.accumulate(np.arange(len(first)) * (activity > 0))]
        owner = np.searchsorted(first, seen.cues.moment, "right") - 1
        return cls(first, activity, np.append(0, named[:-1]), start, np.append(start[1:], seen.end), owner)

    def sensed(self, rules: Rules, seen: Observations) -> tuple[np.ndarray, np.ndarray]:
        """The times of each instance's first and last cue that fits it; with no such cue, its own start and end."""
        fits = rules.marks[seen.cues.type, self.activity[self.owner]] > 0
        owner, time, first, last = self.owner[fits], seen.cues.time[fits], self.start.copy(), self.end.copy()
        opens = openings(owner)
        first[owner[opens]], last[owner[opens]] = time[opens], time[np.append(opens[1:], len(time))[: len(opens)] - 1]
        return first, last


def trimmed(path: np.ndarray, rules: Rules, seen: Observations) -> np.ndarray:
    """Instances stretch into the quiet around them to reach their usual length. Claim only what is near their cues."""
    found = Instances.along(path, seen)
    (first, last), still = found.sensed(rules, seen), rules.traits["still"][found.activity]
    moments = np.diff(found.first, append=len(path))
    early = seen.edges[1:] <= np.repeat(first - LEAD * still, moments)
    late = seen.time > np.repeat(last + TAIL * still, moments)
    return np.where((early | late) & (seen.given < 0), 0, path)


def marks_of(owner: np.ndarray, count: int, rules: Rules, seen: Observations) -> np.ndarray:
    """For each of `count` owners of cues, the marks that they would leave on an instance of each activity."""
    group, kind = np.divmod(np.unique(owner * len(rules.marks) + seen.cues.type), len(rules.marks))
    marks = np.zeros((count, len(rules.traits)), np.int64)
    np.bitwise_or.at(marks, group, rules.marks[kind])
    return marks


def temperature(cues: np.ndarray) -> np.ndarray:
    """By the total weight of some cues. They are far from independent, so many say less than their sum."""
    return (1 + cues / 10) ** 0.65


def chances(found: Instances, gain: np.ndarray, rules: Rules, seen: Observations) -> np.ndarray:
    """For each instance, the probability of each activity given its start and end."""
    count, every, traits = len(found.first), np.arange(len(rules.traits)), rules.traits
    marks, cues = marks_of(found.owner, count, rules, seen), np.bincount(found.owner, seen.cues.weight, count)[:, None]
    weight = np.add.reduceat(gain, found.first) + rules.start[seen.hour[found.first]] + rules.follow[found.before]
    weight += traits["ending"] - 0.5 * unusual((found.end - found.start)[:, None], traits) ** 2
    weight += rules.lack[marks, every] + traits["waiting"] * cues * (marks <= FITS)
    weight = weight / temperature(cues) + BASELESS * (marks == 0) * (every > 0)
    own = np.arange(count), found.activity
    weight[own] = weight.max(1) + 0.01  # its neighbours may have spoken for it, which this does not see
    return np.exp(log_softmax(weight))


def confidence(chance: np.ndarray, activity: np.ndarray, span: np.ndarray | None = None) -> np.ndarray:
    """The chance that a span's activity filled most of it, as fitted on public homes. Online its length is not known.

    The rules' own `chance` proved to say little, since most errors lie in what the ontology does not know. It is a cap.
    """
    named = activity > 0
    if span is None:
        odds = np.where(named, 0.09 * log_odds(chance) - 0.5, 0.1)
    else:
        odds = np.where(named, -0.2, 0.7) + 0.4 * np.log((span + 1) / MINUTE).clip(-2, 3)
    return np.minimum(sigmoid(odds), np.where(named, chance, 1))
