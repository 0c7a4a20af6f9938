"""The Markov logic model with hindsight: instance candidates, their grounding, and the most probable world.

A chain of unbroken instances cannot see that a bare piece continues an earlier one. So a strict chain and a lenient one
propose pieces, pieces of one activity that lie close together make a candidate, and the integer program chooses.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from doings.activities.knowledge import rules as weights
from doings.activities.knowledge.instances import Instances, chances, marks_of, trimmed
from doings.activities.knowledge.observations import Observations
from doings.activities.knowledge.program import Network, most_probable
from doings.activities.knowledge.rules import ALL_MARKS, IMPOSSIBLE, Rules
from doings.activities.knowledge.search import best_chain
from doings.core.clock import MINUTE
from doings.core.progress import track
from doings.stream.evidence import openings

LONGEST_BREAK = 15 * MINUTE  # an activity that is taken up later than this is a new instance
RESUME = -0.6
AGREEMENT = 6.0  # for keeping an instance of the strict chain, which has weighed its length and what came before
STRAY = 2 * MINUTE  # less than this of nothing in particular does not interrupt an instance
MOST_MOMENTS = 4000  # in one program


class World(NamedTuple):
    """The unbroken instances of a whole log."""

    start: np.ndarray
    activity: np.ndarray
    chances: np.ndarray
    """For each, the probability of every activity."""


class Fragments(NamedTuple):
    """Runs of events that no proposal divides. Events of one fragment occur in the same instance."""

    start: np.ndarray
    end: np.ndarray
    hour: np.ndarray
    proposed: np.ndarray
    """A column of activities for each chain, the strict one first."""
    weight: np.ndarray
    marks: np.ndarray


def infer(rules: Rules, seen: Observations) -> World:
    lenient = _lenient(rules)
    worlds = [_infer(rules, lenient, seen.part(part)) for part in track(list(_parts(seen)), "Reasoning")]
    return World(*map(np.concatenate, zip(*worlds, strict=True)))


def ground(fragments: Fragments, rules: Rules) -> tuple[Network, np.ndarray]:
    """The network over some fragments, and each candidate's activity. One candidate holds all that is `other`."""
    start, end, hour, proposed, weight, marks = fragments
    of, fragment = np.divmod(np.unique(proposed * len(start) + np.arange(len(start))[:, None]), len(start))
    apart = (start[fragment[1:]] - end[fragment[:-1]] > LONGEST_BREAK) & (of[1:] > 0)
    opens = np.append(True, (np.diff(of) != 0) | apart)
    candidate, activity, length = np.cumsum(opens) - 1, of[opens], (end - start)[fragment] / MINUTE
    named = activity > 0
    objects = np.bitwise_count(np.bitwise_or.reduce(rules.marks) >> 1)[activity] * named
    first_use, each_use = -weights.NO_OBJECT * (objects > 0), -weights.SOME_OBJECTS * (objects > 1) / objects.clip(1)
    piece, traits = np.where(named, RESUME, weights.OTHER_START), rules.traits[activity]
    existence = rules.start[hour[fragment[opens]], activity] + traits["ending"] - piece - first_use - each_use * objects
    # The strict chain is always a possible world, so a candidate may be as long as that made it.
    longest = np.exp(traits["log_length"] + 2.5 * traits["spread"]).clip(max=length.sum())
    longest = np.maximum(longest, np.bincount(candidate, length * (proposed[fragment, 0] == of))) + 1
    pairs = fragment, candidate, weight[fragment, of], length, marks[fragment, of]
    return Network(*pairs, existence, piece, first_use, each_use, longest), activity


def _infer(rules: Rules, lenient: Rules, seen: Observations) -> World:
    strict, gain, _ = best_chain(rules, seen)
    paths = np.column_stack([strict, best_chain(lenient, seen).path])
    either = Instances.along(paths @ [1, gain.shape[1]], seen)
    first, length, chosen = either.first, either.end - either.start + 1, strict[either.first]
    weight, run = np.add.reduceat(gain, first).astype(float), np.cumsum(np.diff(chosen, prepend=-1) != 0) - 1
    weight[np.arange(len(run)), chosen] += AGREEMENT * length / np.bincount(run, length)[run]
    marks = marks_of(either.owner, len(first), rules, seen) >> 1
    network, activity = ground(
        Fragments(either.start, either.end, seen.hour[first], paths[first], weight, marks), rules
    )
    holds = most_probable(network)
    chosen[network.fragment[holds]] = activity[network.candidate[holds]]
    found = Instances.along(
        _without_strays(trimmed(np.repeat(chosen, np.diff(first, append=len(strict))), rules, seen), seen.time), seen
    )
    return World(found.start, found.activity, chances(found, gain, rules, seen))


def _lenient(rules: Rules) -> Rules:
    """Rules for the pieces of interrupted instances, which may be short, come cheap, and need no object."""
    traits = rules.traits.copy()
    traits["spread"] *= 3
    start = np.where(rules.start > IMPOSSIBLE, 0.3 * rules.start, IMPOSSIBLE)
    return rules._replace(start=start, marks=np.full_like(rules.marks, ALL_MARKS), traits=traits)


def _parts(seen: Observations) -> Iterator[slice]:
    """Cut in the longest silence in reach, as a rule a night or an outing, so that cost stays linear."""
    first, gap = 0, np.diff(seen.edges) + (seen.given >= 0) * LONGEST_BREAK
    while len(gap) - first > MOST_MOMENTS:
        cut = first + MOST_MOMENTS // 2
        cut += int(gap[cut : first + MOST_MOMENTS].argmax())
        yield slice(first, cut)
        first = cut
    yield slice(first, None)


def _without_strays(path: np.ndarray, time: np.ndarray) -> np.ndarray:
    steps = openings(path)
    runs, length = path[steps], np.diff(time[steps])
    stray = 1 + np.flatnonzero((runs[1:-1] == 0) & (runs[:-2] == runs[2:]) & (length[1:] < STRAY))
    runs[stray] = runs[stray - 1]
    return np.repeat(runs, np.diff(steps, append=len(path)))
