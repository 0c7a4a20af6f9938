"""A Chow-Liu tree over discrete columns, and Gibbs chains that draw from it."""

from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from doings.core.jit import kernel

SMOOTHING = 1e-4  # added to every probability, so that no state is out of a chain's reach
BLOCK = 1024  # chains moved at a time, so that they stay in the cache


class ChowLiuTree(NamedTuple):
    parent: np.ndarray
    """Each column's parent; -1 for the root."""
    sizes: np.ndarray
    """Each column's number of states."""
    starts: np.ndarray
    probabilities: np.ndarray
    """Every column's `table`, flattened and laid end to end from `starts`."""

    @classmethod
    def fit(cls, states: np.ndarray) -> Self:
        """The tree that keeps the most mutual information. `states` counts from 0 in each column."""
        sizes = states.max(0) + 1
        width = states.shape[1]

        def joint(given: int, column: int) -> np.ndarray:
            before, height = (states[:, given], sizes[given]) if given >= 0 else (0, 1)
            counts = np.bincount(before * sizes[column] + states[:, column], minlength=height * sizes[column])
            return counts.reshape(height, -1) / len(states)

        costs = np.zeros((width, width))
        for pair in combinations(range(width), 2):
            costs[pair] = -1 - _mutual_information(joint(*pair))  # never 0, which would mean no edge
        parent = breadth_first_order(minimum_spanning_tree(costs), 0, directed=False)[1].clip(-1)
        tables = [
            _row_normalised(_row_normalised(joint(given, column)) + SMOOTHING).ravel()
            for column, given in enumerate(parent)
        ]
        return cls(parent, sizes, np.cumsum([0, *map(len, tables)]), np.concatenate(tables))

    def table(self, column: int) -> np.ndarray:
        """P(state | the parent's state), with a row for each state of the parent."""
        return self.probabilities[self.starts[column] : self.starts[column + 1]].reshape(-1, self.sizes[column])

    def advance(self, chains: np.ndarray, sweeps: int, random: np.random.Generator) -> None:
        """Move every chain on, in place. A sweep redraws each column in turn, given all the others."""
        for block in np.split(chains, range(BLOCK, len(chains), BLOCK)):
            for _ in range(sweeps):
                _sweep(block, random.random(block.shape), *self)


class GibbsChains:
    """One Gibbs chain from each of a class's coded rows."""

    def __init__(self, rows: np.ndarray, categorical: np.ndarray, bins: int, random: np.random.Generator) -> None:
        columns = [
            _states(column, None if is_category else bins)
            for column, is_category in zip(rows.T, categorical, strict=True)
        ]
        self.states = np.column_stack(columns)
        self.random = random
        self.tree = ChowLiuTree.fit(self.states)
        self.by_state = np.take_along_axis(rows, self.states.argsort(0, kind="stable"), 0)
        self.counts = [np.bincount(column) for column in columns]

    def draw(self, sweeps: int) -> np.ndarray:
        """A row from each chain after `sweeps` more sweeps. Each bin is decoded as a random value observed in it."""
        self.tree.advance(self.states, sweeps, self.random)
        picks = [
            counts.cumsum()[states] - 1 - self.random.integers(counts[states])
            for states, counts in zip(self.states.T, self.counts, strict=True)
        ]
        return np.take_along_axis(self.by_state, np.column_stack(picks), 0)


def _states(column: np.ndarray, bins: int | None) -> np.ndarray:
    """Each value's state: its rank, or its equal-width bin if there are over `bins` values. NaN is a state too."""
    seen = np.unique(column[~np.isnan(column)])
    if bins and len(seen) > bins:
        column = np.minimum((column - seen[0]) / (seen[-1] - seen[0]) * bins // 1, bins - 1)
    return np.unique(column, return_inverse=True)[1]


def _row_normalised(table: np.ndarray) -> np.ndarray:
    return table / table.sum(1, keepdims=True)


def _mutual_information(joint: np.ndarray) -> float:
    seen = joint > 0
    return joint[seen] @ np.log(joint[seen] / np.outer(joint.sum(1), joint.sum(0))[seen])


@kernel
def _sweep(
    chains: np.ndarray,
    uniform: np.ndarray,
    parent: np.ndarray,
    sizes: np.ndarray,
    starts: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    """One Gibbs sweep of each chain, in place. `uniform` has a random number for each draw."""
    weights = np.empty(sizes.max())
    for column, size in enumerate(sizes):
        children = np.flatnonzero(parent == column)
        for chain in range(len(chains)):
            at = starts[column] + (chains[chain, parent[column]] * size if parent[column] >= 0 else 0)
            total = 0.0
            for state in range(size):
                weights[state] = probabilities[at + state]
                total += weights[state]
            for child in children:
                at = starts[child] + chains[chain, child]
                rescale = 1 / total  # the product over many children would underflow
                total = 0.0
                for state in range(size):
                    weights[state] *= probabilities[at + state * sizes[child]] * rescale
                    total += weights[state]
            left = uniform[chain, column] * total
            drawn = 0
            for state in range(size - 1):
                left -= weights[state]
                drawn += left >= 0
            chains[chain, column] = drawn
