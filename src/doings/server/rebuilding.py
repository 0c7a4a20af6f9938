"""Making a pipeline from the stored readings, for new models, a new home, or a record that has changed."""

from collections.abc import Mapping

from doings.core.clock import DAY
from doings.core.events import Events
from doings.core.operations import Operations
from doings.pipeline.followers import Followers
from doings.pipeline.models import Models
from doings.pipeline.past import learnable
from doings.pipeline.pipeline import Decisions, Pipeline
from doings.pipeline.scene import Follower
from doings.server.store.history import History
from doings.server.thinning import thinned_events

WARM_UP_DAYS = 14  # longer than any state that presence or activities carry
FOLLOWERS_LEARN_FROM_DAYS = 56  # care learns what is usual from eight weeks

Latest = Mapping[str, tuple[int, str]]
"""Each sensor's last time and value."""


class PipelineBuilder:
    def __init__(self, history: History, followers: Followers, models: Models) -> None:
        self.history = history
        self.followers = followers
        self.models = models

    def empty(self) -> Pipeline:
        """One that has seen nothing."""
        followers = self._new_followers()
        return Pipeline(self.models.home, self.models.activity_tracker(), followers, self._past)

    def with_new_models(self, old: Pipeline, latest: Latest) -> tuple[Pipeline, Decisions]:
        """Only the recognition of activities is worked out afresh. Presence goes on untouched."""
        warm = self._without_followers()
        for name in old.cleaner.names:  # both must give a sensor the same code
            warm.cleaner.code_of(name)
        self._warm_up(warm, self._start(WARM_UP_DAYS, old), old.now, latest)
        old.followers = self._carried_on(self._new_followers(), old)
        return old, old.take_recognition_from(warm)

    def with_new_home(self, old: Pipeline, latest: Latest) -> tuple[Pipeline, Decisions]:
        """Presence is worked out afresh too. Followers keep what they learned and said, so nothing is said twice."""
        pipeline = self.empty()
        followers = pipeline.followers
        pipeline.followers = {name: follower for name, follower in followers.items() if follower.REREADS_HISTORY}
        self._warm_up(pipeline, self._start(WARM_UP_DAYS, old), old.now, latest)
        pipeline.followers = self._carried_on(followers, old)
        decisions = pipeline.take_over(old)
        for track, change in pipeline.present.current.items():
            before = old.present.current.get(track)
            pipeline.present.current[track] = before if before and before[1] == change[1] else change
        return pipeline, decisions

    def afresh(self, old: Pipeline | None, now: int, latest: Latest) -> tuple[Pipeline, Decisions]:
        """Everything is worked out from the stored readings alone, and what followers say meanwhile is dropped."""
        pipeline = self.empty()
        self._warm_up(pipeline, self.history.start_of_last_days(FOLLOWERS_LEARN_FROM_DAYS, now), now, latest)
        return pipeline, pipeline.take_over(old)

    def _without_followers(self) -> Pipeline:
        return Pipeline(self.models.home, self.models.activity_tracker(), past=self._past)

    def _new_followers(self) -> dict[str, Follower]:
        return {name: make(self.models) for name, make in self.followers.items()}

    def _carried_on(self, followers: dict[str, Follower], old: Pipeline) -> dict[str, Follower]:
        for name, follower in followers.items():
            follower.carry_on(old.followers[name].snapshot())
        return followers

    def _start(self, days: int, old: Pipeline) -> int:
        """The start of the last days in which the resident was seen."""
        last_sign = old.present.last_sign
        return (last_sign[0] if last_sign else old.now) - days * DAY

    def _warm_up(self, pipeline: Pipeline, start: int, now: int, latest: Latest) -> None:
        """Run silently over the readings from `start` on, after the last word of each sensor not heard since."""
        zone = self.models.home.timezone
        pipeline.presence.visits.marked = [visit[1:] for visit in self.history.marked_visits(start)]
        pipeline.resume_refits(self.history.began(), now)
        older = [(time, sensor, value) for sensor, (time, value) in latest.items() if time < start]
        pipeline.update(Events.from_rows(older, zone))
        for readings in self.history.readings(start, now + 1):
            pipeline.update(Events.from_rows(readings, zone))
        pipeline.update(Events.from_rows([], zone), now)

    def _past(self, start: int, end: int) -> Operations:
        marked_visits = [visit[1:] for visit in self.history.marked_visits(start, end)]
        home = self.models.home
        return learnable(thinned_events(self.history, home.catalogue, start, end), home, end, marked_visits)
