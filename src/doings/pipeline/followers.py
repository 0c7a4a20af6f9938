"""Trackers that follow the pipeline's decisions and have something to say about them."""

from collections.abc import Callable

import numpy as np

from doings.care import CareTracker
from doings.care.tracker import ASK, END
from doings.core.clock import NEVER
from doings.core.spans import UNKNOWN
from doings.core.tracker import Data
from doings.core.tracks import ACTIVITY, STATE
from doings.insights.trips import BATHROOM_ACTIVITIES, is_night_trip
from doings.pipeline.messages import CARER, HOME, RESIDENT, Message, Outcome
from doings.pipeline.models import Models
from doings.pipeline.pipeline import Pipeline
from doings.pipeline.scene import Follower, Scene
from doings.pipeline.tasks import new_attempt
from doings.prompting import policy
from doings.prompting.prompter import Prompter

TRANSITIONS = {"left": "Left home", "came_home": "Came home", "night_trip": "Up in the night"}

Followers = dict[str, Callable[[Models], Follower]]


class Transitions(Follower):
    """Leaving, coming home, and a night trip. An outage between two states hides no transition."""

    STATE = ("state", "activity", "slept_until")

    def __init__(self, models: Models) -> None:
        self.zone = models.home.timezone
        self.state = UNKNOWN
        self.activity = UNKNOWN
        self.slept_until = -NEVER

    def update(self, scene: Scene) -> list[Message]:
        said = []
        changes = [(change.time, track, change.label) for track in (ACTIVITY, STATE) for change in scene.changes[track]]
        for time, track, label in sorted(changes, key=lambda change: change[0]):
            if label != UNKNOWN and (kind := (self._moved if track == STATE else self._did)(time, label)):
                said.append(Message(time, HOME, kind, kind, TRANSITIONS[kind]))
        return sorted(said)

    def _moved(self, time: int, state: str) -> str | None:
        before = self.state
        self.state = state
        if before in (UNKNOWN, state):
            return None
        return "left" if state == "away" else "came_home" if before == "away" else None

    def _did(self, time: int, activity: str) -> str | None:
        before = self.activity
        self.activity = activity
        if before == "sleeping" != activity:
            self.slept_until = time
        if activity not in BATHROOM_ACTIVITIES or self.slept_until == -NEVER:
            return None
        woke = self.slept_until
        self.slept_until = -NEVER
        return "night_trip" if is_night_trip(np.array([woke]), np.array([time]), self.zone)[0] else None


class Prompts(Follower):
    STATE = ("prompter",)
    REREADS_HISTORY = True  # a pill box whose kind is corrected may have been opened already

    def __init__(self, models: Models) -> None:
        self.prompter = Prompter(models.home, models.tasks, new_attempt)

    def update(self, scene: Scene) -> list[Message | Outcome]:
        operations, changes, presence = scene
        prompts = self.prompter.update(operations, changes[ACTIVITY], changes[STATE], presence.visits)
        return [
            Outcome(time, key, text)
            if action == policy.CLEAR
            else Message(time, RESIDENT if action == policy.CUE else CARER, kind, key, text, discreet)
            for time, action, key, kind, text, discreet in prompts
        ]

    def carry_on(self, snapshot: Data) -> None:
        self.prompter.carry_on(snapshot["prompter"])


class Care(Follower):
    STATE = ("tracker",)

    def __init__(self, models: Models) -> None:
        self.tracker = CareTracker(models.home)

    def update(self, scene: Scene) -> list[Message | Outcome]:
        presence = scene.presence
        decisions = self.tracker.update(scene.operations, presence.origin, presence.changes, presence.visits)
        return [
            Outcome(time, topic, text)
            if action == END
            else Message(time, RESIDENT if action == ASK else CARER, kind, topic, text, discreet, since=since)
            for time, action, kind, topic, text, discreet, since in decisions
        ]

    def carry_on(self, snapshot: Data) -> None:
        self.tracker.carry_on(snapshot["tracker"])


def care_of(pipeline: Pipeline) -> CareTracker | None:
    """The pipeline's care tracker, if it has one."""
    care = pipeline.followers.get("care")
    return care.tracker if isinstance(care, Care) else None


FOLLOWERS: Followers = {"transitions": Transitions, "prompts": Prompts, "care": Care}
