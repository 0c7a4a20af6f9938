"""The one definition of a night trip, for the live event and for the nightly count."""

import numpy as np

from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE

BATHROOM_ACTIVITIES = ("toileting", "bathing", "grooming")
FROM_BED_WITHIN = 30 * MINUTE  # some sit on the edge of the bed for a while first
NIGHT_BEGINS = 22 * HOUR
NIGHT_ENDS = 6 * HOUR


def is_night_trip(woke: np.ndarray, reached: np.ndarray, zone: str | None) -> np.ndarray:
    """Whether the bathroom was reached straight from sleep, at night, for each pair of instants."""
    time_of_day = clock.wall_times(reached, zone) % DAY
    return (reached <= woke + FROM_BED_WITHIN) & ((time_of_day >= NIGHT_BEGINS) | (time_of_day < NIGHT_ENDS))
