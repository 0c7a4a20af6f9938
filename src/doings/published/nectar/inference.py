"""MAP inference in the ground network, as an integer program."""

import numpy as np

from doings.core.errors import DoingsError
from doings.published.nectar.grounding import GroundNetwork


def most_probable(network: GroundNetwork) -> np.ndarray:
    """Which OccursIn atoms hold in the world of greatest weight.

    There is a variable for each atom, one for each candidate's being an instance, and one for each pair of
    successive atoms that both hold. Each hard rule is a constraint.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import block_array, coo_array, eye_array

    atoms = len(network.event)
    if not atoms:
        return np.zeros(0, bool)
    pairs = np.flatnonzero(network.together)

    def selecting(columns: np.ndarray, width: int, value: float | np.ndarray = 1.0) -> coo_array:
        """A row for each of `columns`, with `value` in that column."""
        return coo_array((np.ones(len(columns)) * value, (np.arange(len(columns)), columns)), (len(columns), width))

    candidates = len(network.activity)
    events = int(network.event.max()) + 1
    rules = [
        [selecting(network.event, events).T, None, None],  # an event occurs in at most one instance
        [eye_array(atoms), -selecting(network.candidate, candidates), None],  # and only in an instance
        [-selecting(network.candidate, candidates, network.anchors).T, eye_array(candidates), None],  # needs
        [-selecting(pairs, atoms), None, eye_array(len(pairs))],  # a pair holds only if both of its atoms do
        [-selecting(pairs - 1, atoms), None, eye_array(len(pairs))],
    ]
    matrix = block_array(rules, format="csr")
    weights = np.concatenate([network.weight, np.full(candidates, -network.instance_cost), network.together[pairs]])
    solution = milp(
        -weights,
        constraints=LinearConstraint(matrix, ub=np.arange(matrix.shape[0]) < events),
        integrality=np.arange(len(weights)) < atoms + candidates,
        bounds=Bounds(0, 1),
    )
    if not solution.success:
        raise DoingsError(f"the integer program was not solved: {solution.message}")
    return solution.x[:atoms] > 0.5
