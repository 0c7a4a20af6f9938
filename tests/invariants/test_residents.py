from doings import presence
from doings.core.tracker import Tracker
from doings.core.tracks import ACTIVITY, STATE
from tests import couple
from tests.invariants.suite import HOME, DeciderInvariants


class OneTrack(Tracker):
    """One track of a couple's model, as the pipeline publishes it."""

    STATE = ("occupancy", "activity", "agreement")

    def __init__(self, track):
        self.track = track
        self.occupancy = presence.OccupancyTracker(HOME)
        self.activity = couple.model().with_home(HOME).recognizer.tracker()
        self.agreement = self.activity.agreement()

    def update(self, operations):
        sensed = self.occupancy.update(operations)
        decoded = self.activity.tracks(operations, sensed)
        states, activities = self.agreement.update(sensed, decoded[ACTIVITY])
        return self.activity.settle(operations, decoded | {STATE: states, ACTIVITY: activities})[self.track]


class TestAResident(DeciderInvariants):
    def decider(self):
        return OneTrack("activity:Bo")


class TestTheirHousehold(DeciderInvariants):
    def decider(self):
        return OneTrack(ACTIVITY)
