import doings
from doings import presence
from doings.core.tracker import Tracker
from tests.activities.knowledge.answers import answered
from tests.invariants.suite import HOME, DeciderInvariants


class GivenPresence(Tracker):
    """The activities as the pipeline publishes them."""

    STATE = ("occupancy", "activity", "agreement")

    def __init__(self, model):
        self.occupancy = presence.OccupancyTracker(HOME)
        self.activity = model.recognizer.tracker()
        self.agreement = self.activity.agreement()

    def update(self, operations):
        states = self.occupancy.update(operations)
        return self.agreement.update(states, self.activity.update(operations, states))[1]


class TestWithNoLabels(DeciderInvariants):
    def decider(self):
        return GivenPresence(doings.Model.from_knowledge(HOME))


class TestAfterAnswers(DeciderInvariants):
    def decider(self):
        return GivenPresence(answered())
