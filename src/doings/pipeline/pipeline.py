"""The one composition, for a file and for `serve` alike: no I/O, and no clock but the one it is given.

A year in one call and one event a call run the same code, and agree exactly.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from doings.activities.agreement import Agreement
from doings.activities.recognizer import ActivityTracker
from doings.core.clock import NEVER, SECOND
from doings.core.events import Events
from doings.core.language import speaking
from doings.core.operations import Operations
from doings.core.spans import UNKNOWN, Change, Timeline
from doings.core.tracker import Data, Tracker
from doings.core.tracks import ACTIVITY, STATE, subjects, track_of
from doings.home.home import Home
from doings.pipeline.messages import Message, Outcome
from doings.pipeline.past import RememberedEvents
from doings.pipeline.present import Present
from doings.pipeline.scene import Follower, Scene
from doings.presence.estimate import Past, Presence, PresenceEstimator, next_refit
from doings.stream.cleaning import Cleaner
from doings.stream.outages import OutageMask


class Decisions(NamedTuple):
    changes: dict[str, list[Change]]
    """By track."""
    said: list[Message | Outcome]


class Pipeline(Tracker):
    """Cleans events, estimates presence, decodes activities given it, and lets followers act on all three."""

    STATE = ("cleaner", "presence", "activity", "activity_mask", "agreement", "present", "now")
    RECOGNITION = ("activity", "activity_mask", "agreement")
    """The parts that depend on the model of activities."""

    def __init__(
        self,
        home: Home,
        activity: ActivityTracker | None = None,
        followers: dict[str, Follower] | None = None,
        past: Past | None = None,
        marked_visits: Sequence[Sequence[int]] = (),
    ) -> None:
        """With no `past` to learn from, it keeps the last weeks of events itself."""
        self.home = home
        self.cleaner = Cleaner(home)
        self._remembered = RememberedEvents(home)
        self.presence = PresenceEstimator(home, past or self._remembered, marked_visits)
        self.activity = activity
        self.activity_mask = OutageMask()
        self.agreement = activity.agreement() if activity else Agreement()
        self.present = Present()
        self.followers = followers or {}
        self.now = -NEVER
        self._nothing = Events.from_rows([], home.timezone)

    def update(self, events: Events, now: int | None = None) -> Decisions:
        if self.presence.past is self._remembered:
            self._remembered.add(events)
        decided = Decisions({}, [])
        for operations in self.presence.pieces(self.cleaner.update(events, now)):
            presence = self.presence.update(operations)
            changes = self._recognize(operations, presence.changes)
            decided.said.extend(self._follow(operations, changes, presence).said)
            for track, news in changes.items():
                decided.changes.setdefault(track, []).extend(news)
        return decided

    def replay(self, events: Events, track: str) -> Timeline:
        """One track, as it would have been told while a whole log came in."""
        return self.timeline(self.update(events).changes[track], track)

    def timeline(self, changes: list[Change], column: str) -> Timeline:
        """The spans up to now of all the changes that it gave for one track."""
        return Timeline.from_changes(changes, self.now + SECOND, self.cleaner.zone, column)

    def set_state(self, label: str | None, until: int, yields: bool) -> Decisions:
        """Overrule the sensed state, or with None hand it back."""
        states = self.presence.override.set(self.now, label, until, yields)
        return self._announce(self._recognize(self.cleaner.update(self._nothing), {STATE: states}))

    @property
    def in_outage(self) -> bool:
        return self.activity_mask.out

    def resume_refits(self, began: int, now: int) -> None:
        """Fit presence once, as a stream that began at `began` last would have, so that no warm-up refits it."""
        self.presence.began = began
        last_due = -NEVER
        while (due := next_refit(began, last_due)) <= now:
            last_due = due
        if last_due > -NEVER:
            self.presence.refit(last_due)

    def take_recognition_from(self, other: "Pipeline") -> Decisions:
        """From now on recognise activities as `other` does, which has the same home and has run up to now."""
        before = self.agreement
        for name in self.RECOGNITION:
            setattr(self, name, getattr(other, name))
        own_states = [track_of(STATE, name) for name in subjects(ACTIVITY, other.present.current)]
        news = self._ended(self) | other._as_of_now(lambda track: track.startswith(ACTIVITY) or track in own_states)
        news |= self._restated([Change(self.now, *before.sensed)])
        if self.agreement.state[0] == before.state[0]:
            del news[STATE]
        return self._announce(news)

    def take_over(self, old: "Pipeline | None") -> Decisions:
        """Having run silently up to now, announce how things stand. A state set by hand in `old` still holds."""
        if self.now == -NEVER:
            return Decisions({}, [])
        news = self._as_of_now(lambda track: old is not None or self.present.current[track][0] > -NEVER)
        if old:
            news = self._ended(old) | news
            override = self.presence.override
            override.restore(old.presence.override.snapshot())
            sensed = [Change(self.now, *self.agreement.sensed)]
            news |= self._restated([*override.update(self.now, sensed), override.showing(self.now)])
        return self._announce(news)

    def snapshot(self) -> Data:
        return super().snapshot() | {"followers": {name: each.snapshot() for name, each in self.followers.items()}}

    def restore(self, snapshot: Data) -> None:
        super().restore(snapshot)
        for name, follower in self.followers.items():
            follower.restore(snapshot["followers"][name])

    def _recognize(self, operations: Operations, sensed: dict[str, list[Change]]) -> dict[str, list[Change]]:
        """The changes to publish, by track, given those that presence sensed."""
        decoded = self.activity.tracks(operations, sensed[STATE]) if self.activity else {ACTIVITY: []}
        masked = self.activity_mask.update(operations, decoded[ACTIVITY])
        states, activities = self.agreement.update(sensed[STATE], masked)
        changes = sensed | decoded | {STATE: states, ACTIVITY: activities}
        return self.activity.settle(operations, changes) if self.activity else changes

    def _restated(self, states: list[Change]) -> dict[str, list[Change]]:
        """The state and the activity as they stand after these changes of the sensed state, changed or not."""
        changes = self._recognize(self.cleaner.update(self._nothing), {STATE: states})
        return {track: news for track, news in changes.items() if news} | {
            STATE: [Change(self.now, *self.agreement.state)],
            ACTIVITY: [Change(self.now, *self.agreement.activity)],
        }

    def _ended(self, old: "Pipeline") -> dict[str, list[Change]]:
        """`unknown` for each resident's activity that `old` told, in case the new model does not tell it."""
        tracks = subjects(ACTIVITY, old.present.current).values()
        return {track: [Change(self.now, UNKNOWN, 1.0, "nothing sensed yet")] for track in tracks}

    def _as_of_now(self, is_wanted: Callable[[str], bool]) -> dict[str, list[Change]]:
        """The present label of each wanted track, as a change at this instant."""
        current = self.present.current.items()
        return {track: [Change(self.now, *change[1:])] for track, change in current if is_wanted(track)}

    def _announce(self, news: dict[str, list[Change]]) -> Decisions:
        """Tell the followers of changes that no event brought."""
        operations = self.cleaner.update(self._nothing)
        changes: dict[str, list[Change]] = {track: [] for track in self.present.current} | news
        return self._follow(operations, changes, self.presence.update(operations))

    def _follow(self, operations: Operations, changes: dict[str, list[Change]], presence: Presence) -> Decisions:
        self.now = operations.now
        self.present.update(operations, changes, presence.origin)
        scene = Scene(operations, changes, presence)
        with speaking(self.home.language):
            said = [message for follower in self.followers.values() for message in follower.update(scene)]
        return Decisions(changes, said)
