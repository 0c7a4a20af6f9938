"""Bounds on the model's limit, for a home that has shown its habits plainly, or has had no time to.

The model allows for homes whose sensors miss people or lose hours of readings. In one that never has, that is too slow.
"""

from datetime import time

from doings.care.history import CEILING, EVENING, WaitHistory
from doings.care.situation import BEDROOM, PASSAGE, WALK, WASHROOM, Sign
from doings.core.clock import DAY, HOUR, is_within

FIRST_DAYS = 2
FIRST_LIMIT = 4 * HOUR  # by day, while there is nothing to go on
DAYTIME = (time(6), time(17))
FEWEST_DAYS = 7
BRIEF_WAITS = {(WASHROOM, False): HOUR, (WASHROOM, True): HOUR, (PASSAGE, True): 2 * HOUR}
"""By zone and whether it is a stay: the limit where nobody has lingered for half as long."""
IN_BED = (EVENING, time(9))
OVERSLEEPING = 3 * HOUR  # past the latest morning so far


def bound(history: WaitHistory, start: Sign, is_stay: bool) -> int:
    """The longest that a wait which began with this sign may last."""
    zone = history.situation.zone
    days = history.days
    if days <= FIRST_DAYS and start.zone != BEDROOM and is_within(start.time, DAYTIME, zone):
        return FIRST_LIMIT
    if days < FEWEST_DAYS or history.misses_bedtime(start):
        return CEILING
    if start.zone == BEDROOM and is_within(start.time, IN_BED, zone):
        risings = history.risings(start)
        if len(risings) < FEWEST_DAYS:
            return CEILING
        latest = history.situation.next_time(EVENING, start.time - DAY) + int(risings.max())
        return min(max(latest - start.time, 0) + OVERSLEEPING, CEILING)
    is_stray = not is_stay and start.came_from == BEDROOM and start.entered == start.time and start.gap > WALK
    if (start.zone, is_stay) in BRIEF_WAITS and not is_stray:
        return min(max(BRIEF_WAITS[start.zone, is_stay], 2 * history.longest_in_place(start, is_stay)), CEILING)
    return CEILING
