"""Inference along a hidden Markov chain whose transition weights differ at each step.

`transitions[step, i, j]` weighs going from state i to state j and observing what that step showed: in a plain HMM it is
the transition probability times the emission probability. Zero rules the move out.
"""

import numpy as np

from doings.core.jit import kernel

_FLOOR = 1e-30  # keeps the backward message of the only possible state from underflowing to zero


@kernel
def forward(transitions: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """The forward algorithm: [step, state] probabilities given the past. `belief` is updated, for the next call."""
    steps, states, _ = transitions.shape
    filtered = np.zeros((steps, states))
    for step in range(steps):
        total = 0.0
        for to in range(states):
            for source in range(states):
                filtered[step, to] += belief[source] * transitions[step, source, to]
            total += filtered[step, to]
        for to in range(states):
            filtered[step, to] /= total
            belief[to] = filtered[step, to]
    return filtered


@kernel
def backward(transitions: np.ndarray) -> np.ndarray:
    """[step, state]: the likelihood of all later steps, scaled to sum to 1."""
    steps, states, _ = transitions.shape
    later = np.zeros((steps, states))
    for step in range(steps - 1, -1, -1):
        total = 0.0
        for source in range(states):
            if step == steps - 1:
                later[step, source] = 1
            else:
                for to in range(states):
                    later[step, source] += transitions[step + 1, source, to] * (later[step + 1, to] + _FLOOR)
            total += later[step, source]
        for source in range(states):
            later[step, source] /= total
    return later


def forward_backward(transitions: np.ndarray, initial: np.ndarray) -> np.ndarray:
    """[step, state] probabilities given the past and the future."""
    joint = forward(transitions, initial.copy()) * backward(transitions)
    return joint / joint.sum(1, keepdims=True)
