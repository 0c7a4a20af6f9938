from functools import cache

from doings import presence as occupancy
from doings.stream.cleaning import clean
from tests import support
from tests.invariants.suite import HOME, DeciderInvariants


@cache
def fitted():
    return occupancy.fit(clean(support.world().events, HOME), HOME)


class TestOccupancyTracker(DeciderInvariants):
    def decider(self):
        return occupancy.OccupancyTracker(HOME, fitted())
