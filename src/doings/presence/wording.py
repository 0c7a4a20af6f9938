"""The reason for each span, in plain words."""

import numpy as np

from doings.core.clock import MINUTE
from doings.core.operations import Operations
from doings.core.spans import Change
from doings.home.home import Home
from doings.presence.steps import SIGN, TICK
from doings.presence.zones import ACTIVE, ASLEEP, STATES, walkways


def at_the_time(step: np.void, state: int, sensors: tuple[str, ...], home: Home) -> str:
    """Why the state changed at this step."""
    if step["kind"] != TICK:
        return f"sensed at {home.describe(sensors[step['sensor']])}" if step["sensor"] >= 0 else "nothing sensed yet"
    reason = _quiet(int(step["time"] - step["since"]), int(step["last"]), sensors, home)
    return f"{reason}, but more like sitting still" if state == ACTIVE else reason


def _quiet(length: int, last: int, sensors: tuple[str, ...], home: Home) -> str:
    hours, minutes = divmod(round(length / MINUTE), 60)
    spell = " ".join([f"{hours} h"] * (hours > 0) + [f"{minutes} min"] * (minutes > 0 or not hours))
    if last < 0:
        return f"quiet for {spell}"
    name = sensors[last]
    return f"quiet for {spell} after {f'{name} left' if home.sensor(name).kind == 'person' else home.describe(name)}"


def with_reasons(
    changes: list[Change], steps: np.ndarray, rows: np.ndarray, operations: Operations, home: Home
) -> list[Change]:
    """Say of each idle span, which opens at one of `rows`, what led to it and what was discounted in it."""
    sensors, bedroom = operations.sensors, set(walkways(home)[ASLEEP])
    signs = np.flatnonzero(steps["kind"] == SIGN)
    fired, edges = steps["sensor"][signs], np.append(np.searchsorted(signs, rows, "right"), len(signs)).tolist()
    ends, told = [*(change.time for change in changes[1:]), operations.now], []
    for span, (change, last) in enumerate(zip(changes, steps["last"][rows].tolist(), strict=True)):
        if change.label != STATES[ACTIVE]:
            reason = _quiet(ends[span] - change.time, last, sensors, home)
            within = {sensors[code] for code in fired[edges[span] : edges[span + 1] - (span + 1 < len(rows))].tolist()}
            within -= bedroom if change.label == STATES[ASLEEP] else set()
            if stray := sorted(set(map(home.describe, within))):
                reason += f"; stray signs at {', '.join(stray[:3])} discounted"
            change = change._replace(evidence=reason)
        told.append(change)
    return told
