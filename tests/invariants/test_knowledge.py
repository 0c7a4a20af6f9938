from doings.methods.activities.guided import GuidedTracker
from doings.methods.knowledge.beliefs import Beliefs
from doings.methods.knowledge.segments import Segmenter
from tests.invariants.suite import HOME, DeciderInvariants, Invariants
from tests.knowledge.answers import answered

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
