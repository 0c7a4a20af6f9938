from doings.activities.guided import GuidedTracker
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.segments import Segmenter
from tests.activities.knowledge.answers import answered
from tests.invariants.suite import HOME, DeciderInvariants, Invariants

BELIEFS = Beliefs(HOME)


class TestWithNoLabels(DeciderInvariants):
    def decider(self):
        return GuidedTracker(BELIEFS)


class TestAfterAnswers(DeciderInvariants):
    def decider(self):
        return answered().recognizer.tracker()


class TestSegmenter(Invariants):
    def tracker(self):
        return Segmenter(BELIEFS)
