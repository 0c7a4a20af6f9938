from doings.care import CareTracker
from doings.core.clock import DAY, HOUR
from doings.core.tracker import Tracker
from doings.presence import OccupancyTracker
from doings.stream.outages import Masked
from tests.invariants.suite import HOME, ORDINARY, Invariants

# So impatient that ordinary days draw every kind of notice.
LIMITS = {"up_by": "06:30", "bathroom_minutes": 15, "still_hours": 1, "night": ["15:00", "09:00"]}
ANXIOUS = HOME.from_data(HOME.to_data() | {"care": True, "carers": LIMITS})
VISITS = [(start, start + HOUR) for start in range(ORDINARY[0][0], ORDINARY[-1][0], 2 * DAY + 7 * HOUR)]


class Caring(Tracker):
    STATE = ("state", "care")

    def __init__(self):
        self.state, self.care = Masked(OccupancyTracker(HOME)), CareTracker(ANXIOUS)

    def update(self, operations):
        return self.care.update(operations, self.state.update(operations), VISITS)


class TestCare(Invariants):
    def tracker(self):
        return Caring()
