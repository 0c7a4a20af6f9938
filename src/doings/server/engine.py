"""The pipeline over the store. An event and all that follows from it are one transaction, and only then are told.

A checkpoint holds the trackers as they were after some event. A restart runs the later events through them again,
silently, since what they said is stored already.
"""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from doings.core.clock import DAY, MINUTE, NEVER
from doings.core.errors import InputError
from doings.core.events import AVAILABLE, UNAVAILABLE, WHOLE_HOME, Events
from doings.core.language import _
from doings.core.operations import Op
from doings.core.spans import UNKNOWN, Change
from doings.core.state_values import Word, meaning
from doings.core.tracker import Data
from doings.core.tracks import ACTIVITY, STATE, VISIT
from doings.home.home import Home
from doings.io.archive import Part
from doings.pipeline.followers import Followers
from doings.pipeline.messages import Message, Outcome
from doings.pipeline.models import Models
from doings.pipeline.pipeline import Decisions, Pipeline
from doings.presence import STATES
from doings.server.intake import Intake
from doings.server.rebuilding import PipelineBuilder
from doings.server.status import Status
from doings.server.store.archives import Archives
from doings.server.store.database import Store, StoreError
from doings.server.store.history import History, Reading, Visit
from doings.server.store.messages import Messages
from doings.stream.cleaning import clean

CHECKPOINT_EVERY = 2_000  # events
LONGEST_OVERRIDE = DAY
_CHECKPOINT_VERSION = 3

log = logging.getLogger(__name__)


class EngineUpdate(NamedTuple):
    """Told to listeners after anything was stored, and when nothing can be."""

    status: Status
    said: list[Message | Outcome]


class Engine:
    """Keeps the store and the pipeline in step. Use it from one thread: in the service, the event loop's."""

    def __init__(self, store: Store, followers: Followers, first: Models | None = None) -> None:
        """`first` is for a store that has no models yet."""
        self.store = store
        self.history = History(store)
        self.messages = Messages(store)
        self.archives = Archives(store)
        self.intake = Intake(self.history)
        self.followers = followers
        self.listeners: list[Callable[[EngineUpdate], None]] = []
        self.redate: Callable[[Sequence[Reading]], Sequence[Reading]] = lambda readings: readings
        """Puts right the times of readings that a clock stamped while it had jumped."""
        self.fault: str | None = None
        self.fault_since: int | None = None
        self.late_events = 0
        self.pipeline: Pipeline
        self._unsaved = 0  # readings since the checkpoint
        self._said: list[Message | Outcome] = []
        self._lost_from = NEVER  # the time of the first reading that could not be stored
        self._at_stake_from = NEVER  # the same, should the open transaction fail
        if first and self.archives.models_id is None:
            with store.transaction():
                self.archives.add_models(first, -NEVER)
        self._recover()

    @property
    def now(self) -> int:
        return self.pipeline.now

    @property
    def home(self) -> Home:
        return self.models.home

    @property
    def latest(self) -> dict[str, tuple[int, str]]:
        """Each sensor's last stored time and value, under the name that it used."""
        return self.intake.latest

    @property
    def paused(self) -> bool:
        return any(gap.end == NEVER for gap in self.intake.gaps)

    @property
    def connected(self) -> bool:
        """False after a source said that it is lost. The mark `unknown`, which forgetting leaves, is no such word."""
        mark = self.latest.get(WHOLE_HOME, (0, AVAILABLE))[1]
        return mark == UNKNOWN or meaning(mark)[0] != Word.LOST

    def status(self) -> Status:
        present = self.pipeline.present
        model = self.pipeline.presence.occupancy.model
        tracks = {track: Change(*change) for track, change in present.current.items()}
        state = tracks[STATE]
        return Status(
            now=self.now,
            state=state,
            activity=tracks[ACTIVITY],
            last_sign=(present.last_sign[0], present.last_sign[1]) if present.last_sign else None,
            expected=model.expected_end(state.label, state.time, self.now) if model else None,
            trouble=dict(present.trouble),
            override=self.pipeline.presence.override.label,
            visiting=tracks[VISIT].label == VISIT,
            paused=self.paused,
            connected=self.connected,
            prompts_on=self.prompts_on,
            fault=self.store.damage or self.fault,
            fault_since=self.fault_since,
            tracks=tracks,
            refused_sensors=self.intake.refused,
        )

    def last_heard(self) -> dict[str, int]:
        """When each sensor last gave a stored reading, under any of its names."""
        in_order = sorted((time, name) for name, (time, _value) in self.latest.items() if name != WHOLE_HOME)
        return {self.home.catalogue[name].name: time for time, name in in_order}

    def uses(self, sensors: Collection[str], start: int, end: int) -> np.ndarray:
        """The instants at which any of these sensors was opened, picked up or switched on."""
        catalogue = self.home.catalogue
        names = {name for sensor in sensors for name in (catalogue[sensor].name, *catalogue[sensor].aliases)}
        # The day before tells whether a first `on` is an opening or a repeat.
        operations = clean(self.history.events(start - DAY, end, names), self.home).between(start)
        return operations.time[(operations.op == Op.ON) | (operations.op == Op.PULSE)]

    def record(self, readings: Sequence[Reading], now: int = -NEVER) -> int:
        """Store the readings that are wanted, act on them, and move on to `now`; give how many were new.

        Those from before the stream's time serve hindsight alone.
        """
        wanted = self.intake.wanted(self.redate(readings), self.models, self.now)
        try:
            with self.changing(checkpoint=False):
                self._mark_what_was_lost(wanted[0][0] if wanted else NEVER, now)
                return self._record(wanted, now)
        except StoreError:
            raise
        except Exception:  # a tracker's fault must not lose the readings
            if not self.store.in_transaction:
                with self.store.transaction():
                    self.history.add(wanted, NEVER)
            raise

    def mark_outage(self, start: int, end: int) -> None:
        """Nothing can tell what happened from `start` to `end`. An outage that has already begun just goes on."""
        if not self.pipeline.in_outage:
            with self.changing(checkpoint=False):
                self._record([(start, WHOLE_HOME, UNAVAILABLE), (end, WHOLE_HOME, AVAILABLE)], end)

    def adopt(self, models: Models) -> None:
        """Put other models, and their home, into effect from now."""
        with self.changing():
            is_same_home = models.home == self.home
            self._set_models(models)
            build = self._builder().with_new_models if is_same_home else self._builder().with_new_home
            self.pipeline, decisions = build(self.pipeline, self.latest)
            self._write(decisions)

    def rebuild(self, models: Models, now: int, trackers: Data | None = None) -> None:
        """After the record was changed: go on from the instant `now`, as if only what it holds had ever happened.

        `trackers` is a snapshot of such a pipeline a little earlier, which spares working it out here.
        """
        with self.changing():
            self._set_models(models)
            self.intake.gaps = self.history.gaps()
            if trackers:
                pipeline = self._builder().empty()
                pipeline.restore(trackers)
                pipeline.update(self.history.events(pipeline.now + 1, now + 1), now)
                decisions = pipeline.take_over(self.pipeline)
            else:
                pipeline, decisions = self._builder().afresh(self.pipeline, now, self.latest)
            self.pipeline = pipeline
            self._write(decisions)
            self.want_refit()

    def want_refit(self) -> None:
        self.store.set("refits_wanted", self.store.get("refits_wanted", 0) + 1)

    def set_home(self, home: Home) -> None:
        """Replace the home from now on, keeping what was learned."""
        home = home.model_copy(update={"timezone": home.timezone or self.home.timezone})
        with self.changing():
            self.adopt(self.models.with_home(home))
            self.want_refit()

    def reconsider(self) -> None:
        """Let late events bear on the state from now on."""
        with self.changing():
            self.pipeline, decisions = self._builder().with_new_home(self.pipeline, self.latest)
            self._write(decisions)

    def override(self, state: str | None, until: int | None = None) -> None:
        """Set the state by hand, or with None hand it back.

        With no `until`, it holds until the sensors' own verdict changes, and for a day at the most.
        """
        if state is not None and state not in STATES:
            raise InputError(f"the state must be one of {', '.join(STATES)}")
        if self.now == -NEVER or (until is not None and until <= self.now):
            raise InputError(_("the state can only be set for a time to come, once something has been sensed"))
        with self.changing():
            end = NEVER if state is None else until or self.now + LONGEST_OVERRIDE
            self._write(self.pipeline.set_state(state, end, yields=state is not None and until is None))

    def mark_visit(self, start: int, end: int) -> int:
        """Mark a visit, past, present or to come; give its id."""
        if end <= start:
            raise InputError(_("a visit must end after it starts"))
        with self._changing_visits():
            return self.history.add_visit(start, end)

    def end_visit(self) -> None:
        with self._changing_visits():
            self.history.end_visits(self.now)

    def unmark_visit(self, visit: int) -> Visit | None:
        """Give the visit that was removed, if it was still there."""
        with self._changing_visits():
            return self.history.remove_visit(visit)

    def allow_prompts(self, on: bool) -> None:
        """Until they are turned on, prompts are only recorded."""
        with self.changing(checkpoint=False):
            self.store.set("prompts_on", on)
            self.prompts_on = on

    @contextmanager
    def changing(self, checkpoint: bool = True) -> Iterator[None]:
        """Change the store and the trackers together, then tell the listeners; on any error, neither changes."""
        if self.store.in_transaction:
            yield
            return
        written = self.store.rows_written
        self._at_stake_from = NEVER
        try:
            with self.store.transaction():
                yield
                if checkpoint:
                    self._checkpoint()
        except StoreError as error:
            self._lost_from = min(self._lost_from, self._at_stake_from)
            with suppress(StoreError):
                self._recover()
            self.fault = str(error)
            self.tell_of_fault()
            raise
        except Exception:
            self._recover()
            raise
        if self.store.rows_written != written:
            self.fault = None
            self.fault_since = self.fault_since if self.store.damage else None
            self._tell()

    def tell_of_fault(self) -> None:
        """Let the listeners know that the store is full or damaged. It writes nothing."""
        self.fault_since = self.fault_since or self.now
        self._tell()

    @contextmanager
    def _changing_visits(self) -> Iterator[None]:
        with self.changing():
            yield
            self.want_refit()
            self.pipeline.presence.visits.marked = [visit[1:] for visit in self.history.marked_visits(self.now - DAY)]
            self.record([])

    def _mark_what_was_lost(self, first_reading: int, now: int) -> None:
        """After readings could not be stored, the time up to the next that can is an outage, not stillness."""
        self._at_stake_from = min(self._at_stake_from, self._lost_from, first_reading)
        start = max(self._lost_from, self.now + 1)
        end = first_reading if first_reading < NEVER else now
        if start < end:
            self.mark_outage(start, end)
        if start < end or first_reading < NEVER:
            self._lost_from = NEVER

    def _record(self, readings: Sequence[Reading], now: int) -> int:
        new = self.history.add(readings, self.now) if readings else []
        timely = [reading for reading in new if reading[0] >= self.now]
        if len(timely) < len(new):
            self.late_events += len(new) - len(timely)
            self.want_refit()
        self.intake.remember(new)
        has_decided = self._write(self.pipeline.update(Events.from_rows(timely, self.home.timezone), now))
        if timely and self.now == timely[-1][0]:
            self._saved_now = self.now
        elif has_decided or self.now >= self._saved_now + MINUTE:
            self._save_now()
        self._unsaved += len(new)
        if self._unsaved >= CHECKPOINT_EVERY:
            self._checkpoint()
        return len(new)

    def _write(self, decisions: Decisions) -> bool:
        """Store decisions, and say whether there were any."""
        for track, changes in decisions.changes.items():
            if changes:
                self.history.note(track, changes)
        self._said += self.messages.add(decisions.said)
        return bool(decisions.said) or any(decisions.changes.values())

    def _tell(self) -> None:
        update = EngineUpdate(self.status(), self._said)
        self._said = []
        for listener in tuple(self.listeners):
            try:
                listener(update)
            except Exception:
                log.exception("an output failed")

    def _builder(self) -> PipelineBuilder:
        return PipelineBuilder(self.history, self.followers, self.models)

    def _set_models(self, models: Models) -> None:
        self.archives.add_models(models, self.now)
        self.models = models

    def _save_now(self) -> None:
        self.store.set("now", self.now)
        self._saved_now = self.now

    def _checkpoint(self) -> None:
        data = {"by": version("doings"), "last_id": self.history.last_id, "latest": self.latest}
        self.archives.set_checkpoint(Part(_CHECKPOINT_VERSION, data | {"trackers": self.pipeline.snapshot()}))
        self._save_now()
        self._unsaved = 0

    def _recover(self) -> None:
        """Bring what is in memory to where the store is."""
        self._said = []
        now = self.history.now
        self.models = self.archives.models()
        self.intake.gaps = self.history.gaps()
        self.prompts_on = self.store.get("prompts_on", False)
        self._saved_now = now
        try:
            self._resume(self.archives.checkpoint(), now)
        except Exception:  # missing, damaged or of another version: the events can make it again
            with self.store.transaction():
                self.intake.latest = self.history.latest()
                self.pipeline, decisions = self._builder().afresh(None, now, self.latest)
                self._write(decisions)
                self._checkpoint()

    def _resume(self, checkpoint: Part, now: int) -> None:
        if (checkpoint.version, checkpoint.data["by"]) != (_CHECKPOINT_VERSION, version("doings")):
            raise ValueError("the checkpoint is of another version")
        pipeline = self._builder().empty()
        pipeline.restore(checkpoint.data["trackers"])
        since = self.history.after(checkpoint.data["last_id"])
        pipeline.update(Events.from_rows((row[:3] for row in since if not row[3]), self.home.timezone), now)
        self.pipeline = pipeline
        self.intake.latest = checkpoint.data["latest"]
        self.intake.remember([row[:3] for row in since])
        self._unsaved = len(since)
