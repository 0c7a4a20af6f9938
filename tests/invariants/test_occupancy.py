from functools import cache

from doings.core.cleaning import clean
from doings.methods import occupancy
from tests import support
from tests.invariants.suite import HOME, DeciderInvariants


@cache
def fitted():
    return occupancy.fit(clean(support.world().events, HOME), HOME)


class TestOccupancyTracker(DeciderInvariants):
    def decider(self):
        return occupancy.OccupancyTracker(HOME, fitted())
