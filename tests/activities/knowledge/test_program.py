"""The solver against trying every world."""

from itertools import product

import numpy as np
import pytest

from doings.activities.knowledge.program import Network, most_probable


def network(seed, fragments=6, candidates=4):
    random = np.random.default_rng(seed)
    possible = random.random((candidates, fragments)) < 0.6
    possible[0] = True  # and it has no longest length, so that there is a world
    candidate, fragment = possible.nonzero()
    return Network(
        fragment,
        candidate,
        weight=random.normal(0, 2, len(fragment)),
        length=random.uniform(1, 5, fragments)[fragment],
        marks=random.integers(0, 8, len(fragment)) * (random.random(len(fragment)) < 0.5),
        existence=random.normal(-2, 3, candidates),
        piece=-random.uniform(0, 2, candidates),
        first_use=random.uniform(0, 4, candidates),
        each_use=random.uniform(0, 2, candidates),
        longest=np.append(100, random.uniform(3, 12, candidates - 1)),
    )


def weight(n, pairs):
    """Straight from the rules."""
    total = 0.0
    for candidate in set(n.candidate[pairs]):
        own = [pair for pair in pairs if n.candidate[pair] == candidate]
        if n.length[own].sum() > n.longest[candidate]:
            return -np.inf
        fragments, used = set(n.fragment[own]), int(np.bitwise_or.reduce(n.marks[own]))
        total += n.weight[own].sum() + n.existence[candidate]
        total += n.piece[candidate] * sum(fragment - 1 not in fragments for fragment in fragments)
        total += n.first_use[candidate] * bool(used) + n.each_use[candidate] * used.bit_count()
    return total


@pytest.mark.parametrize("seed", range(40))
def test_the_solver_finds_the_best_world(seed):
    n = network(seed)
    found = np.flatnonzero(most_probable(n))
    assert sorted(n.fragment[found]) == list(range(6))
    worlds = product(*(np.flatnonzero(n.fragment == fragment) for fragment in range(6)))
    assert weight(n, list(found)) == pytest.approx(max(weight(n, list(world)) for world in worlds))
