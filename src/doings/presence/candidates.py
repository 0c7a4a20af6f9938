"""WalkSense's candidate transitions: a walkway, then silence. A classifier says if one begins an idle state."""

from typing import Any

import numpy as np

from doings.core.clock import DAY, MINUTE
from doings.core.jit import kernel
from doings.presence.steps import TICK
from doings.presence.zones import ASLEEP, AWAY

FEATURES = ("bias", "other_sensor", "on", "usual", "overdue", "variety", "lull", "weekend", "sine", "cosine")
WIDTH = len(FEATURES)
LATELY = 2 * MINUTE
SETTLING = 5 * MINUTE  # a draught or a slow radio can set sensors off this long after the door


@kernel
def is_candidate(step: Any, walkway: int, last: Any, care: bool) -> bool:
    """Whether a minute of silence has just followed this walkway. `last` is the role of the last sensor."""
    if step.kind != TICK or step.tick:
        return False
    if care and walkway == AWAY:  # whoever stirs after the door has shut may have fallen
        return last.phone or (last.zone == AWAY and step.since - step.door <= MINUTE // 2)
    if walkway == AWAY and (step.phones_out or step.since - step.door <= SETTLING):
        return True
    return step.since - step.walkway[walkway] <= LATELY


@kernel
def describe(step: Any, wall: int, walkway: int, last: Any, night: float, inputs: np.ndarray) -> None:
    """Fill in a candidate's FEATURES."""
    through = last.zone == walkway and (walkway == ASLEEP or last.phone or step.since - step.door <= LATELY)
    angle = wall % DAY * (2 * np.pi / DAY)
    inputs[0], inputs[1] = 1, not through
    inputs[2] = step.last_on and (last.door or last.phone or last.pressure)
    inputs[3], inputs[4] = np.log(night / (1 - night)), step.since - step.walkway[walkway] > LATELY
    inputs[5], inputs[6] = np.log1p(step.variety) - 1, np.log1p(step.lull / MINUTE) / 2 - 0.5
    inputs[7], inputs[8], inputs[9] = (wall // DAY + 3) % 7 >= 5, np.sin(angle), np.cos(angle)


@kernel
def classify(inputs: np.ndarray, last: int, weights: np.ndarray) -> float:
    """Logistic, with a weight for each feature and then one for each sensor as the last. It is never certain."""
    odds = weights[WIDTH + last if last >= 0 else last]
    for feature in range(WIDTH):
        odds += weights[feature] * inputs[feature]
    return 0.98 / (1 + np.exp(-odds))
