from functools import cache

from doings import tasks
from doings.core.tracker import Tracker
from doings.home.home import Home
from doings.prompting.follower import TaskFollower
from doings.prompting.prompter import Prompter
from tests import support
from tests.invariants.suite import HOME, Invariants, Masked

REMINDERS = [
    {"at": "08:30", "object": "pill_box"},
    {"at": "12:30", "object": "fridge"},
    {"at": "19:00", "message": "Hi"},
]
EAGER = Home.from_data(HOME.to_data() | {"prompting": {"false_alarms": 0.5, "reminders": REMINDERS}})


@cache
def learned():
    world = support.world()
    return tasks.learn_from_log(world.events, world.labels, HOME, ["cooking", "washing_dishes", "grooming"]).tasks


class Recognising(Tracker):
    """Feeds a tracker the activities, as the live service does."""

    STATE = ("activity", "tracker")

    def __init__(self, tracker):
        self.activity, self.tracker = Masked(support.model().recognizer.tracker()), tracker

    def update(self, operations):
        return self.tracker.update(operations, self.activity.update(operations))


class TestFollower(Invariants):
    def tracker(self):
        return Recognising(TaskFollower(EAGER, learned()))


class TestPrompter(Invariants):
    def tracker(self):
        return Recognising(Prompter(EAGER, learned()))
