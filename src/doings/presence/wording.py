"""The evidence for each span, in plain words."""

import numpy as np

from doings.core.clock import MINUTE
from doings.core.operations import Operations
from doings.core.spans import UNKNOWN, Change
from doings.home.home import Home
from doings.presence.steps import SIGN
from doings.presence.zones import ACTIVE, STATES, walkways

NOTHING_YET = "nothing sensed yet"


def at_the_time(step: np.void, state: int, sensors: tuple[str, ...], home: Home) -> str:
    """Why the state changed at this step."""
    if not step["known"]:
        return NOTHING_YET
    name = sensors[step["sensor"]]
    if step["kind"] == SIGN:
        return f"sensed at {home.describe(name)}"
    reason = _quiet(int(step["time"] - step["last_sign"]), name, home)
    return f"{reason}, but more like sitting still" if state == ACTIVE else reason


def with_reasons(
    changes: list[Change], steps: np.ndarray, opening: np.ndarray, operations: Operations, home: Home
) -> list[Change]:
    """Say of each idle span, whose first step `opening` gives, what led to it and what was discounted in it."""
    expected = {STATES[zone]: set(names) for zone, names in walkways(home).items()}
    fired = np.where(steps["kind"] == SIGN, steps["sensor"], -1)
    ends = [*(change.time for change in changes[1:]), operations.now]
    told = []
    for change, end, first, last in zip(changes, ends, opening, [*opening[1:], len(steps)], strict=True):
        if change.label == UNKNOWN:
            change = change._replace(evidence=NOTHING_YET)
        elif change.label != STATES[ACTIVE]:
            reason = _quiet(end - change.time, operations.sensors[steps["sensor"][first]], home)
            within = {operations.sensors[code] for code in set(fired[first + 1 : last].tolist()) - {-1}}
            if stray := sorted(set(map(home.describe, within - expected[change.label]))):
                reason += f"; stray signs at {', '.join(stray[:3])} discounted"
            change = change._replace(evidence=reason)
        told.append(change)
    return told


def _quiet(length: int, last: str, home: Home) -> str:
    hours, minutes = divmod(round(length / MINUTE), 60)
    spell = " ".join([f"{hours} h"] * (hours > 0) + [f"{minutes} min"] * (minutes > 0 or not hours))
    cause = f"{last} left" if home.catalogue[last].is_residents_phone else home.describe(last)
    return f"quiet for {spell} after {cause}"
