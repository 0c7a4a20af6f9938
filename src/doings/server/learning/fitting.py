"""Refitting: from a store to new models, and the last months as they look with hindsight."""

from typing import NamedTuple, Self

from doings import presence as occupancy
from doings.core.clock import DAY, HOUR
from doings.core.spans import Change, Labels, Timeline
from doings.core.tracks import ACTIVITY, STATE
from doings.io.archive import Part
from doings.pipeline.models import Models, packed, unpacked
from doings.pipeline.past import without_visits
from doings.server.learning.compiling import rehearse
from doings.server.learning.sharing import train_with_update
from doings.server.store.archives import Archives
from doings.server.store.database import Store
from doings.server.store.history import History
from doings.server.thinning import thinned_events
from doings.stream.cleaning import Cleaner
from doings.stream.health_review import health
from doings.stream.outages import with_outages
from doings.tasks import learn_tasks

LEARNS_FROM = 120 * DAY
LONGEST_ANSWER = 16 * HOUR  # longer than any night: such an answer shows on the page, but is too likely a slip to learn


class Learned(NamedTuple):
    models: Models
    hindsight: dict[str, list[Change]]
    until: int
    ill: dict[str, str]
    """The sensors that are `silent`, `stuck` or `flapping` at that time."""

    def pack(self) -> bytes:
        return packed(self.models.to_parts() | {"hindsight": Part(1, {"rest": self[1:]})})

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        parts = unpacked(blob)
        return cls(Models.from_parts(parts), *parts["hindsight"].data["rest"])


def learn(store: Store) -> Learned | None:
    """Models from recent events and answers, leaving visits out, and those days as they look with hindsight."""
    with store.transaction():
        history = History(store)
        now = history.now
        old = Archives(store).models()
        given = store.get("given_model")
        events = thinned_events(history, old.home.catalogue, now - LEARNS_FROM)
        visits = history.visits(now - LEARNS_FROM, now)
        answers = history.answers(now - LEARNS_FROM)
    home = old.home
    model = old.activity
    alone = without_visits(events, visits.frame.select("start", "end").rows())
    whole = Cleaner(home).update(events, now)
    operations = Cleaner(home).update(alone, now) if len(visits) else whole
    if not operations.used_sensors():
        return None
    usable = (visits.rows_at(answers.start) < 0) & (answers.end >= operations.time[0])
    usable &= answers.end - answers.start <= LONGEST_ANSWER
    if model and not given:
        model = train_with_update(alone, Labels(answers.frame.filter(usable), home.timezone), home, store)
    if model:
        timelines = model.timelines(whole)
    else:
        states = with_outages(whole, occupancy.hindsight(whole, home), STATE)
        timelines = {ACTIVITY: with_outages(whole, []), STATE: states}
    models = Models(home, model, learn_tasks(alone, operations, timelines[ACTIVITY], home))
    ill = health(whole, home).filter("ongoing").select("sensor", "problem")
    return Learned(models, {track: _changes(line) for track, line in timelines.items()}, now + 1, dict(ill.rows()))


def refit(store: Store) -> bytes:
    if not (learned := learn(store)):
        return b""
    rehearse(learned.models)
    return learned.pack()


def _changes(timeline: Timeline) -> list[Change]:
    return [Change(*row) for row in timeline.frame.drop("end").rows()]
