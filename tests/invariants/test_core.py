from doings.core.tracker import Tracker
from tests import support
from tests.invariants.suite import DeciderInvariants, Invariants


class Listing(Tracker):
    """Shows the cleaner's own output."""

    def update(self, operations):
        return [(time, *row[1:]) for time, row in zip(operations.time, operations.to_polars().rows(), strict=True)]


class TestCleaner(Invariants):
    def tracker(self):
        return Listing()


class TestTrainedRecognizer(DeciderInvariants):
    def decider(self):
        return support.model().recognizer.tracker()
