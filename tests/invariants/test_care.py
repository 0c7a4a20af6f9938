from doings.care import CareTracker
from doings.core.clock import DAY, HOUR
from doings.core.tracker import Tracker
from doings.core.tracks import STATE, WHEREABOUTS
from doings.presence import OccupancyTracker, SignTracker
from tests.invariants.suite import HOME, ORDINARY, Invariants, Masked

# So impatient that ordinary days draw every kind of notice.
LIMITS = {"up_by": "06:30", "bathroom_minutes": 15, "still_hours": 1, "night": ["15:00", "09:00"]}
ANXIOUS = HOME.from_data(HOME.to_data() | {"care": True, "carers": LIMITS, "live": {"notify": "notify.phone"}})
VISITS = [(start, start + HOUR) for start in range(ORDINARY[0][0], ORDINARY[-1][0], 2 * DAY + 7 * HOUR)]


class Caring(Tracker):
    STATE = ("state", "signs", "care")

    def __init__(self):
        self.state = Masked(OccupancyTracker(HOME))
        self.signs = SignTracker(HOME)
        self.care = CareTracker(ANXIOUS)

    def update(self, operations):
        origin, whereabouts = self.signs.update(operations, VISITS)
        changes = {STATE: self.state.update(operations), WHEREABOUTS: whereabouts}
        return self.care.update(operations, origin, changes, VISITS)


class TestCare(Invariants):
    def tracker(self):
        return Caring()
