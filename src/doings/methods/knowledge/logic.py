"""The Markov logic model with hindsight: instance candidates, their grounding, and the most probable world.

A chain of unbroken instances cannot see that a bare piece continues an earlier one. So a strict chain and lenient ones
propose pieces, pieces of one activity that lie close together make a candidate, and the integer program chooses.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.core.progress import track
from doings.methods.common.evidence import openings
from doings.methods.knowledge.cues import Cues
from doings.methods.knowledge.program import Network, most_probable
from doings.methods.knowledge.rules import IMPOSSIBLE, NO_OBJECT, OBJECTS, SOME_OBJECTS, Rules
from doings.methods.knowledge.search import Search

LONGEST_BREAK = 15 * MINUTE  # an activity that is taken up later than this is a new instance
RESUME = -1.5
AGREEMENT = 4.0  # for keeping an instance of the strict chain, which has weighed its length and what came before
STRAY = MINUTE  # less than this of nothing in particular does not interrupt an instance
MOST_FRAGMENTS = 400  # in one program
T = dict(mine=1, free=0)


class Fragments(NamedTuple):
    """Runs of events that no proposal divides. Events of one fragment occur in the same instance."""

    start: np.ndarray
    end: np.ndarray
    hour: np.ndarray
    proposed: np.ndarray
    """A column of activities for each chain, the strict one first."""
    weight: np.ndarray
    marks: np.ndarray


def infer(rules: Rules, cues: Cues, time: np.ndarray, zone: str | None) -> np.ndarray:
    """The activity at each moment of a whole log."""
    strict, gain = Search(rules).chain(cues, time, zone)
    if not len(time):
        return strict
    paths = np.column_stack([strict, *(Search(each).chain(cues, time, zone).path for each in _lenient(rules))])
    first = np.flatnonzero(np.diff(paths, axis=0, prepend=-1).any(1))
    owner = np.searchsorted(first, np.arange(len(time)), "right") - 1
    marks = np.zeros((len(first), gain.shape[1]), np.int64)
    np.bitwise_or.at(marks, owner[cues.moment], rules.marks[cues.type] >> 1)
    start, end = time[first], np.append(time[first[1:]], time[-1] + SECOND)
    hour, weight = clock.wall_times(start, zone) % DAY // HOUR, np.add.reduceat(gain, first).astype(float)
    run = np.cumsum(np.diff(strict[first], prepend=-1) != 0) - 1
    weight[np.arange(len(run)), strict[first]] += AGREEMENT * (end - start + 1) / np.bincount(run, end - start + 1)[run]
    fragments, chosen = Fragments(start, end, hour, paths[first], weight, marks), strict[first]
    for window in track(list(_windows(end - start)), "Reasoning"):
        network, activity = ground(Fragments(*(column[window] for column in fragments)), rules)
        holds = most_probable(network)
        chosen[window][network.fragment[holds]] = activity[network.candidate[holds]]
    return _without_strays(chosen[owner], time)


def ground(fragments: Fragments, rules: Rules) -> tuple[Network, np.ndarray]:
    """The network over some fragments, and each candidate's activity. One candidate holds all that is `other`."""
    start, end, hour, proposed, weight, marks = fragments
    of, fragment = np.divmod(np.unique(proposed * len(start) + np.arange(len(start))[:, None]), len(start))
    apart = (start[fragment[1:]] - end[fragment[:-1]] > LONGEST_BREAK) & (of[1:] > 0)
    opens = np.append(True, (np.diff(of) != 0) | apart)
    candidate, activity, length = np.cumsum(opens) - 1, of[opens], (end - start)[fragment] / MINUTE
    named = activity > 0
    objects = np.bitwise_count(np.bitwise_or.reduce(rules.marks) >> 1)[activity] * named
    first_use, each_use = -NO_OBJECT * (objects > 0), -SOME_OBJECTS * (objects > 1) / objects.clip(1)
    piece = np.where(named, RESUME, rules.start[0, 0])
    existence = rules.start[hour[fragment[opens]], activity] - piece - first_use - each_use * objects
    # The strict chain is always a possible world, so a candidate may be as long as that made it.
    longest = np.exp(rules.log_length + 2.5 * rules.spread)[activity].clip(max=length.sum())
    longest = np.maximum(longest, np.bincount(candidate, length * (proposed[fragment, 0] == of))) + 1
    pairs = fragment, candidate, weight[fragment, of], length, marks[fragment, of]
    return Network(*pairs, existence, piece, first_use, each_use, longest), activity


def _lenient(rules: Rules) -> Iterator[Rules]:
    """Rules for the pieces of interrupted instances, which may be short, and come cheap."""
    start = np.where(rules.start > IMPOSSIBLE, 0.3 * rules.start, IMPOSSIBLE)
    pieces = rules._replace(start=start, spread=3 * rules.spread)
    if T["mine"]: yield pieces._replace(marks=rules.marks | T["own"] * ((2 << OBJECTS) - 1))
    if T["free"]: yield pieces._replace(lack=0 * rules.lack)


def _windows(length: np.ndarray) -> Iterator[slice]:
    """Cut after the longest fragment in reach, as a rule a night or an outing, so that cost stays linear."""
    first = 0
    while len(length) - first > MOST_FRAGMENTS:
        cut = first + MOST_FRAGMENTS // 2
        cut += int(length[cut : first + MOST_FRAGMENTS].argmax()) + 1
        yield slice(first, cut)
        first = cut
    yield slice(first, None)


def _without_strays(path: np.ndarray, time: np.ndarray) -> np.ndarray:
    steps = openings(path)
    runs, length = path[steps], np.diff(time[steps])
    stray = 1 + np.flatnonzero((runs[1:-1] == 0) & (runs[:-2] == runs[2:]) & (length[1:] < STRAY))
    runs[stray] = runs[stray - 1]
    return np.repeat(runs, np.diff(steps, append=len(path)))
