"""Occupancy as it happens."""

import numpy as np

from doings.core.jit import kernel
from doings.core.operations import Operations
from doings.core.spans import Change
from doings.core.tracker import Decider
from doings.home.home import Home
from doings.presence import chain, network, wording
from doings.presence.model import OccupancyModel
from doings.presence.offline import LABELS, needed_belief
from doings.presence.steps import SIGN, Steps, StepTracker
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, STATES

HYSTERESIS = 1.5  # the further odds needed to enter an idle state, so that a thermostat does not flutter
_UNKNOWN = len(STATES)


class OccupancyTracker(Decider):
    """With no model, or one that no longer suits the home, it goes by what homes are generally like."""

    STATE = ("steps", "belief", "state")

    def __init__(self, home: Home, model: OccupancyModel | None = None) -> None:
        self.home = home
        self.steps = StepTracker(home)
        self.belief = network.INITIAL.copy()
        self.state = -1
        self._needed = needed_belief(home)
        self.adopt(model)

    def adopt(self, model: OccupancyModel | None) -> None:
        """Use `model` from the time of the last update on."""
        self.model = model if model and model.suits(self.home) else None
        self.steps.adopt(self.model)

    def update(self, operations: Operations) -> list[Change]:
        return self.decide(self.steps.update(operations), operations.sensors)

    def decide(self, steps: Steps, sensors: tuple[str, ...]) -> list[Change]:
        """The changes of state over what `self.steps` has just given. `sensors` names its codes."""
        if not len(steps.rows):
            return []
        beliefs = chain.forward(network.transitions(steps), self.belief)
        changes = []
        for row, state, confidence in _decide(steps.rows, beliefs, self.state, self._needed):
            self.state = state
            reason = wording.at_the_time(steps.rows[row], self.state, sensors, self.home)
            changes.append(Change(int(steps.rows[row]["time"]), LABELS[self.state], confidence, reason))
        return changes


@kernel
def _decide(rows: np.ndarray, beliefs: np.ndarray, state: int, needed: float) -> list[tuple[int, int, float]]:
    """The steps at which the state changes, each with the new state and its probability."""
    decisions = [(0, 0, 0.0)][:0]
    for i, row in enumerate(rows):
        belief = beliefs[i]
        idle = (belief[ASLEEP] + belief[AWAY]) * (1 - needed)
        active = belief[ACTIVE] * needed
        likelier = ASLEEP if belief[ASLEEP] > belief[AWAY] else AWAY
        if not row.known:
            new = _UNKNOWN
        elif state in (ASLEEP, AWAY):
            new = ACTIVE if active > idle else likelier if belief[likelier] > HYSTERESIS * belief[state] else state
        else:
            new = likelier if idle > HYSTERESIS * active and row.kind != SIGN else ACTIVE
        if new != state:
            state = new
            decisions.append((i, state, belief[state] if row.known else 1.0))
    return decisions
