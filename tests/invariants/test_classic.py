from functools import cache

import doings
from tests import support
from tests.invariants.suite import DeciderInvariants


@cache
def recognizer(method):
    home, events, labels, *_ = support.world()
    return doings.train(events[: len(events) // 2], labels, home=home, method=method).recognizer


class Classic(DeciderInvariants):
    def decider(self):
        return recognizer(self.METHOD).tracker()


class TestWindows(Classic):
    METHOD = "forest(n_estimators=5, window=dynamic, weighting=decay)"


class TestTapia(Classic):
    METHOD = "tapia"


class TestHmm(Classic):
    METHOD = "hmm-raw"


class TestContext(Classic):
    METHOD = "forest-context(n_estimators=3)"


class TestSliceForest(Classic):
    METHOD = "forest-slices(n_estimators=3, seconds=120)"


class TestLstm(Classic):
    METHOD = "lstm(updates=20, units=8, rate=0.05, seconds=120)"


class TestNectar(Classic):
    METHOD = "nectar"
