from functools import cache

from doings import presence
from doings.core.tracker import Decider
from doings.presence.residents import ResidentTracker
from doings.presence.rooms import RoomTracker
from doings.stream.cleaning import clean
from tests import support
from tests.invariants.suite import HOME, DeciderInvariants, Invariants, Masked


def altered(**sensors):
    """The same sensors under the same codes, in the home of a couple."""
    changed = {name: HOME.sensors[name].model_copy(update=settings) for name, settings in sensors.items()}
    return HOME.model_copy(update={"residents": 2, "sensors": HOME.sensors | changed})


COUPLE = altered(bed={"resident": "a"}, desk={"resident": "a"}, sofa={"kind": "person", "resident": "a"})


@cache
def fitted():
    return presence.fit(clean(support.world().events, HOME), HOME)


class OneTrack(Decider):
    STATE = ("household", "tracker")

    def __init__(self, tracker, track):
        self.household = Masked(presence.OccupancyTracker(HOME))
        self.tracker = tracker
        self.track = track

    def update(self, operations):
        return self.tracker.update(operations, self.household.update(operations)).get(self.track, [])


class Whereabouts(presence.SignTracker):
    def update(self, operations):
        return super().update(operations)[1]


class TestOccupancyTracker(DeciderInvariants):
    def decider(self):
        return presence.OccupancyTracker(HOME, fitted())


class TestOccupancyUnderCare(DeciderInvariants):
    def decider(self):
        return presence.OccupancyTracker(HOME.model_copy(update={"care": True}))


class TestWhereabouts(Invariants):
    def tracker(self):
        return Whereabouts(HOME.model_copy(update={"pets": True}))


class TestRooms(Invariants):
    def tracker(self):
        return OneTrack(RoomTracker(altered(), fitted()), "room:living_room")


class TestResidents(Invariants):
    def tracker(self):
        return OneTrack(ResidentTracker(COUPLE), "state:a")
