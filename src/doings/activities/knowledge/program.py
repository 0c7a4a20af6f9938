"""MAP inference in the Markov logic network, as an integer program.

The hidden predicates are binary variables: OccursIn(fragment, candidate) and InstanceClass(candidate's activity,
candidate). Each soft rule that joins several of them has a helper variable, and each hard rule is a constraint.
"""

from typing import NamedTuple

import numpy as np


class Network(NamedTuple):
    """A ground network. A pair is a fragment with a candidate that it may occur in, ordered by candidate and time."""

    fragment: np.ndarray
    candidate: np.ndarray
    weight: np.ndarray
    """Of each pair, if it holds."""
    length: np.ndarray
    """Of each pair's fragment."""
    marks: np.ndarray
    """For each pair, a bit for each of the candidate's objects that the fragment uses."""
    existence: np.ndarray
    """The weight of each candidate, if it is an instance at all."""
    piece: np.ndarray
    """The weight, at most 0, of each unbroken piece of a candidate."""
    first_use: np.ndarray
    """The weight, at least 0, of a candidate's using any of its objects."""
    each_use: np.ndarray
    """The weight, at least 0, of each different object that a candidate uses."""
    longest: np.ndarray


class _Program:
    """Maximise over variables from 0 to 1, subject to sums of them."""

    def __init__(self) -> None:
        self.weights: list[np.ndarray] = []
        self.bounds: list[np.ndarray] = []
        self.cells: list[np.ndarray] = []

    def variables(self, weights: np.ndarray) -> np.ndarray:
        first = sum(map(len, self.weights))
        self.weights.append(weights)
        return first + np.arange(len(weights))

    def require(self, count: int, low: float, high: float, *terms: tuple) -> None:
        """`count` constraints. A term is arrays of the constraint's number, a variable, and its factor."""
        first = sum(map(len, self.bounds))
        self.bounds.append(np.tile([low, high], (count, 1)))
        self.cells += [np.array(np.broadcast_arrays(first + row, *rest), float) for row, *rest in terms]

    def solve(self, whole: np.ndarray) -> np.ndarray:
        """The values of the variables `whole`, each 0 or 1. The relaxation mostly settles them, and far sooner."""
        import highspy

        weights, (low, high), cells = np.concatenate(self.weights), np.vstack(self.bounds).T, np.hstack(self.cells)
        row, column, factor = cells[:, np.argsort(cells[0], kind="stable")]
        solver, count = highspy.Highs(), len(weights)
        for option, value in {"output_flag": False, "mip_rel_gap": 0.0, "threads": 1}.items():
            solver.setOptionValue(option, value)
        solver.addVars(count, np.zeros(count), np.ones(count))
        solver.changeColsCost(count, np.arange(count), -weights)
        solver.addRows(len(low), low, high, len(row), np.searchsorted(row, np.arange(len(low))), column, factor)
        solver.run()
        values = np.array(solver.getSolution().col_value)[whole]
        if np.abs(values - values.round()).max() > 1e-6:
            solver.changeColsIntegrality(len(whole), whole, np.ones(len(whole), np.uint8))
            solver.run()
            values = np.array(solver.getSolution().col_value)[whole]
        return values > 0.5


def most_probable(network: Network) -> np.ndarray:
    """Which pairs hold in the world of greatest weight."""
    n, program = network, _Program()
    pairs, candidates = np.arange(len(n.weight)), np.arange(len(n.existence))
    occurs_in, instance = program.variables(n.weight), program.variables(n.existence)
    # Hard: a fragment occurs in exactly one candidate, which is then an instance, has events, and is not too long.
    program.require(n.fragment.max() + 1, 1, 1, (n.fragment, occurs_in, 1))
    program.require(len(pairs), -np.inf, 0, (pairs, occurs_in, 1), (pairs, instance[n.candidate], -1))
    program.require(len(candidates), -np.inf, 0, (candidates, instance, 1), (n.candidate, occurs_in, -1))
    program.require(len(candidates), -np.inf, 0, (n.candidate, occurs_in, n.length), (candidates, instance, -n.longest))
    # Soft: neighbours share an instance, so every start or resumption costs.
    opens = program.variables(n.piece[n.candidate])
    joined = 1 + np.flatnonzero((np.diff(n.candidate) == 0) & (np.diff(n.fragment) == 1))
    terms = (pairs, occurs_in, 1), (pairs, opens, -1), (joined, occurs_in[joined - 1], -1)
    program.require(len(pairs), -np.inf, 0, *terms)
    # Soft: an instance uses its activity's objects, in any of its pieces.
    bits = [(n.each_use, 1 << bit) for bit in range(int(n.marks.max()).bit_length())]
    for weights, mask in (n.first_use, -1), *bits:
        using = np.flatnonzero(((n.marks & mask) > 0) & (weights[n.candidate] > 0))
        owners, row = np.unique(n.candidate[using], return_inverse=True)
        used, rows = program.variables(weights[owners]), np.arange(len(owners))
        program.require(len(rows), -np.inf, 0, (rows, used, 1), (row, occurs_in[using], -1))
        program.require(len(rows), -np.inf, 0, (rows, used, 1), (rows, instance[owners], -1))
    return program.solve(np.concatenate([occurs_in, instance]))[pairs]
