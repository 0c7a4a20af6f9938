"""Small homes and days for the live tests."""

from doings import Home
from doings.core.clock import MINUTE, SECOND
from doings.server.clocks import Clock
from doings.server.store.database import Store
from doings.server.store.history import History
from tests import support


class Dial(Clock):
    """A clock that is set by hand: `time` is the true time, and `error` how far ahead of it the wall clock is."""

    def __init__(self, time, error=0):
        self.time = time
        self.error = error
        super().__init__()

    def wall(self):
        return self.time + self.error

    def monotonic(self):
        return self.time


def home(**settings):
    """The simulated flat, with no quiet hours."""
    prompting = {"quiet_hours": ["00:00", "00:00"]} | settings.pop("prompting", {})
    return Home.from_data(support.world().home.to_data() | {"prompting": prompting} | settings)


def days(first, last):
    """The simulated flat's readings on these days, counted from 1."""
    start, end = (support.at(f"2025-01-{5 + day:02} 00:00", home().timezone) for day in (first, last + 1))
    return support.world().events.between(start, end).rows()


def a_meal_then_the_sofa(now):
    """Readings that end at `now`, with the resident at leisure and something to ask about."""
    uses = [(50, "fridge"), (48, "food_cupboard"), (46, "kitchen_tap"), (40, "dish_cupboard")]
    uses += [(minutes, "kitchen_motion") for minutes in range(51, 38, -1)]
    uses += [(minutes, "living_room_motion") for minutes in range(37, 0, -3)]
    readings = [(now - m * MINUTE + s * SECOND, name, v) for m, name in uses for s, v in ((0, "ON"), (5, "OFF"))]
    return sorted([*readings, (now - 37 * MINUTE, "sofa", "ON"), (now - 36 * MINUTE, "tv", "90"), (now, "tv", "91")])


def stored(folder):
    """The readings in a store, which may be in use."""
    with Store(folder, write=False) as store:
        return History(store).events().rows()
