"""Occupancy as it happens, and its replay over a whole log."""

from typing import Any

import numpy as np

from doings.core.jit import kernel
from doings.core.operations import Operations
from doings.core.spans import Change
from doings.core.tracker import Decider
from doings.home.home import Home
from doings.presence import chain, wording
from doings.presence.model import OccupancyModel, renumbered
from doings.presence.offline import needed_belief
from doings.presence.parameters import prior
from doings.presence.steps import TICK, Stepper
from doings.presence.weighing import STILL_FOR, weigh
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, STATES

RELUCTANCE = 2.0  # further odds needed to enter an idle state, so that a thermostat does not flutter


class OccupancyTracker(Decider):
    """With no model, or one that no longer suits the home, it goes by what homes are generally like."""

    STATE = ("stepper", "belief", "state")

    def __init__(self, home: Home, model: OccupancyModel | None = None) -> None:
        self.home, self.stepper = home, Stepper(home)
        self.belief, self.state = chain.AT_FIRST.copy(), -1
        self._needed = needed_belief(home)
        self.adopt(model)

    def adopt(self, model: OccupancyModel | None) -> None:
        """Use `model` from the time of the last update on."""
        self.model = model if model and model.suits(self.home) else None
        self._sensors = self.model.sensors if self.model else tuple(self.home.sensors)
        learned: dict[str, Any] = self.model.learned if self.model else {}
        self._parameters = prior(self.home, self._sensors)._replace(**learned)

    def update(self, operations: Operations) -> list[Change]:
        steps = self.stepper.update(operations)
        if not len(steps.rows):
            return []
        passages = weigh(renumbered(steps, operations.sensors, self._sensors), self._parameters)
        decisions = _decide(steps.rows, chain.filtered(passages, self.belief), self.state, self._needed)
        changes = []
        for row, self.state, confidence in decisions:
            reason = wording.at_the_time(steps.rows[row], self.state, operations.sensors, self.home)
            changes.append(Change(int(steps.rows[row]["time"]), STATES[self.state], confidence, reason))
        return changes


@kernel
def _decide(steps: np.ndarray, beliefs: np.ndarray, state: int, needed: float) -> list[tuple[int, int, float]]:
    """The steps at which the state changes, each with the new state and its chance."""
    decisions, chance = [(0, 0, 0.0)][:0], np.empty(3)
    for i, step in enumerate(steps):
        chance[ACTIVE] = chance[ASLEEP] = chance[AWAY] = 0
        for phase in range(chain.PHASES):
            chance[chain.STATE_OF[phase]] += beliefs[i, phase]
        awake, asleep, away, new = chance[ACTIVE], chance[ASLEEP], chance[AWAY], max(state, ACTIVE)
        idle, active = (asleep + away) * (1 - needed), awake * needed
        still = step.kind == TICK and (step.tick > STILL_FOR or not step.moving)
        if new != ACTIVE and active > idle:
            new = ACTIVE
        elif new == ACTIVE and still and idle > RELUCTANCE * active:
            new = ASLEEP if asleep > away else AWAY
        elif new != ACTIVE and chance[ASLEEP + AWAY - new] > RELUCTANCE * chance[new]:
            new = ASLEEP + AWAY - new
        if new != state:
            state = new
            decisions.append((i, state, chance[state]))
    return decisions
