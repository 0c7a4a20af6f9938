from doings.core.clock import DAY, HOUR
from doings.core.tracker import Tracker
from doings.pipeline.followers import Transitions
from doings.pipeline.models import Models
from doings.pipeline.present import Present
from doings.pipeline.scene import Scene
from doings.presence import OccupancyTracker, Origin
from doings.presence.estimate import Presence
from doings.presence.override import Override
from doings.presence.visits import Visits
from tests import support
from tests.invariants.suite import HOME, ORDINARY, DeciderInvariants, Invariants, Masked

FIRST = ORDINARY[0][0]


class Overridden(Tracker):
    STATE = ("sensed", "override")

    def __init__(self, *setting):
        self.sensed, self.override = Masked(OccupancyTracker(HOME)), Override()
        self.override.set(FIRST, *setting)

    def update(self, operations):
        return self.override.update(operations.now, self.sensed.update(operations))


class Following(Tracker):
    STATE = ("activity", "state", "transitions", "present")

    def __init__(self):
        self.activity, self.state = Masked(support.model().recognizer.tracker()), Masked(OccupancyTracker(HOME))
        self.transitions, self.present = Transitions(Models(HOME, None)), Present()

    def update(self, operations):
        changes = {"activity": self.activity.update(operations), "state": self.state.update(operations), "visit": []}
        self.present.update(operations, changes, operations.is_sign * Origin.RESIDENT)
        return self.transitions.update(Scene(operations, changes, Presence(changes, [], None)))


class TestOverrideThatYields(Invariants):
    def tracker(self):
        return Overridden("away", FIRST + 20 * DAY, True)


class TestTransitions(Invariants):
    def tracker(self):
        return Following()


class TestVisits(DeciderInvariants):
    def decider(self):
        phone = HOME.sensors["sofa"].model_copy(update={"kind": "person", "object": "visitor"})
        marked = [(start, start + HOUR) for start in range(FIRST, FIRST + 14 * DAY, 5 * HOUR)]
        return Visits(HOME.model_copy(update={"sensors": HOME.sensors | {"sofa": phone}}), marked)
