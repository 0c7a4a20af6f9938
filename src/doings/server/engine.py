"""The pipeline over the store. An event and all that follows from it are one transaction, and only then are told.

A checkpoint holds the trackers as they were after some event. A restart runs the later events through them again,
silently, since what they said is stored already.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from doings.core.clock import DAY, MINUTE, NEVER
from doings.core.errors import InputError
from doings.core.events import MAX_SENSORS, WHOLE_HOME, Events
from doings.core.operations import Operations
from doings.core.spans import Change
from doings.core.state_values import Word, meaning
from doings.core.tracker import Data
from doings.core.tracks import ACTIVITY, STATE, VISIT
from doings.home.home import Home
from doings.io.archive import Part
from doings.pipeline.followers import Followers
from doings.pipeline.messages import Message, Outcome
from doings.pipeline.models import Models, packed, unpacked
from doings.pipeline.past import learnable
from doings.pipeline.pipeline import Decisions, Pipeline
from doings.pipeline.present import Present
from doings.presence import STATES
from doings.server.status import Status
from doings.server.store.database import Store, StoreError
from doings.server.store.history import History, Reading
from doings.server.store.messages import Messages

WARM_UP = 14 * DAY
CHECKPOINT_EVERY = 2_000  # events
MODELS_KEPT = 10
LONGEST_OVERRIDE = DAY
_CHECKPOINT = 2

log = logging.getLogger(__name__)


class Update(NamedTuple):
    """Told to listeners after anything was stored."""

    status: Status
    said: list[Message | Outcome]


class Engine:
    """Use it from one thread: in the service, the event loop's."""

    def __init__(self, store: Store, followers: Followers, first: Models | None = None) -> None:
        """`first` is for a store that has no models yet."""
        self.store, self.history, self.messages = store, History(store), Messages(store)
        self.followers = followers
        self.listeners: list[Callable[[Update], None]] = []
        self.fault: str | None = None
        self.late_events = 0
        self._said: list[Message | Outcome] = []
        if first and store.get("home") is None:
            with store.transaction():
                self._keep(first, -NEVER)
        self._recover()

    @property
    def now(self) -> int:
        return self.pipeline.now

    @property
    def home(self) -> Home:
        return self.models.home

    @property
    def paused(self) -> bool:
        return any(end == NEVER for _, end in self.gaps)

    @property
    def connected(self) -> bool:
        return meaning(self.latest.get(WHOLE_HOME, (0, ""))[1])[0] != Word.LOST

    def status(self) -> Status:
        present, occupancy = self.pipeline.present, self.pipeline.presence.occupancy.model
        state, activity = (Change(*present.current[track]) for track in (STATE, ACTIVITY))
        return Status(
            now=self.now,
            state=state,
            activity=activity,
            last_sign=(present.last_sign[0], present.last_sign[1]) if present.last_sign else None,
            expected=occupancy.expected_end(state.label, state.time, self.now) if occupancy else None,
            trouble=dict(present.trouble),
            override=self.pipeline.presence.override.label,
            visiting=present.current[VISIT][1] == VISIT,
            paused=self.paused,
            connected=self.connected,
            prompts_on=self.prompts_on,
            fault=self.fault,
        )

    def record(self, readings: Sequence[Reading], now: int = -NEVER) -> int:
        """Store readings, act on them, and move on to `now`; give how many were new. Those already stored, of an
        ignored sensor, or from a paused or forgotten time, are left out. Those from before the stream's time serve
        hindsight alone."""
        readings = sorted(filter(self._wanted, readings), key=itemgetter(0))
        try:
            return self._record(readings, now)
        except StoreError:
            raise
        except Exception:  # a tracker's fault must not lose the readings
            if not self.store.db.in_transaction:
                with self.store.transaction():
                    self.history.add(readings, NEVER)
            raise

    def _record(self, readings: Sequence[Reading], now: int) -> int:
        with self.changing(checkpoint=False):
            before, new = self.now, self.history.add(readings, self.now) if readings else []
            timely = [reading for reading in new if reading[0] >= before]
            if len(timely) < len(new):
                self.late_events += len(new) - len(timely)
                self.want_refit()
            self._remember(new)
            decided = self._write(self.pipeline.update(Events.from_rows(timely, self.home.timezone), now))
            if timely and self.now == timely[-1][0]:
                self._saved_now = self.now
            elif decided or self.now >= self._saved_now + MINUTE:
                self._save_now()
            self._unsaved += len(new)
            if self._unsaved >= CHECKPOINT_EVERY:
                self._checkpoint()
        return len(new)

    def adopt(self, models: Models, afresh: bool = False) -> None:
        """Put other models, and their home, into effect from now. `afresh`, nothing sensed before carries over."""
        with self.changing():
            self._keep(models, self.now)
            same_home = models.home == self.home and not afresh
            self.models, old = models, self.pipeline.snapshot()
            if afresh:
                old |= {"present": Present().snapshot(), "followers": {}}
            self._warm_up(old, same_home=same_home)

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
            self._warm_up(self.pipeline.snapshot())

    def jump_to(self, now: int) -> None:
        """Make `now` the stream's time, with the trackers as the stored readings up to then leave them."""
        with self.changing():
            self.history.rewind(now)
            self.latest: dict[str, tuple[int, str]] = self.history.latest(until=now + 1)
            self._warm_up(None, now)

    def override(self, state: str | None, until: int | None = None) -> None:
        """Set the state by hand, or with None hand it back. With no `until`, it holds until the sensors' own verdict
        changes, and for a day at the most."""
        if state is not None and state not in STATES:
            raise InputError(f"the state must be one of {', '.join(STATES)}")
        if self.now == -NEVER or (until is not None and until <= self.now):
            raise InputError("the state can only be set for a time to come, once something has been sensed")
        with self.changing():
            end = NEVER if state is None else until or self.now + LONGEST_OVERRIDE
            self._write(self.pipeline.set_state(state, end, yields=state is not None and until is None))

    def mark_visit(self, start: int, end: int) -> int:
        """Mark a visit, past, present or to come; give its id."""
        if end <= start:
            raise InputError("a visit must end after it starts")
        with self._changing_visits():
            return self.store.write("INSERT INTO visits (start, end) VALUES (?, ?)", start, end).lastrowid or 0

    def end_visit(self) -> None:
        with self._changing_visits():
            self.store.write("UPDATE visits SET end = ?1 WHERE start <= ?1 AND end > ?1", self.now)

    def unmark_visit(self, visit: int) -> None:
        with self._changing_visits():
            self.store.write("DELETE FROM visits WHERE id = ?", visit)

    def allow_prompts(self, on: bool) -> None:
        """Until they are turned on, prompts are only recorded."""
        with self.changing(checkpoint=False):
            self.store.set("prompts_on", on)
            self.prompts_on = on

    @contextmanager
    def changing(self, checkpoint: bool = True) -> Iterator[None]:
        """Change the store and the trackers together, then tell the listeners; on any error, neither changes."""
        if self.store.db.in_transaction:
            yield
            return
        written = self.store.db.total_changes
        try:
            with self.store.transaction():
                yield
                if checkpoint:
                    self._checkpoint()
        except Exception as error:
            self._said = []
            self._recover()
            if isinstance(error, StoreError):
                self.fault = str(error)
                self._tell()
            raise
        if self.store.db.total_changes != written:
            self.fault = None
            self._tell()

    @contextmanager
    def _changing_visits(self) -> Iterator[None]:
        with self.changing():
            yield
            self.want_refit()
            self.pipeline.presence.visits.marked = [visit[1:] for visit in self.history.marked_visits(self.now - DAY)]
            self.record([])

    def _wanted(self, reading: Reading) -> bool:
        time, sensor, _ = reading
        room = sensor in self.latest or len(self.latest) < MAX_SENSORS or sensor == WHOLE_HOME
        kept = time >= self.now - self.home.live.keep_days * DAY
        private = sensor in self.models.ignored or any(start <= time < end for start, end in self.gaps)
        return room and kept and not private

    def _remember(self, readings: Sequence[Reading]) -> None:
        for time, sensor, value in readings:
            if sensor not in self.latest or time >= self.latest[sensor][0]:
                self.latest[sensor] = time, value

    def _write(self, decisions: Decisions) -> bool:
        for track, changes in decisions.changes.items():
            if changes:
                self.history.note(track, changes)
        self._said += self.messages.add(decisions.said)
        return bool(decisions.said) or any(decisions.changes.values())

    def _tell(self) -> None:
        update, self._said = Update(self.status(), self._said), []
        for listener in tuple(self.listeners):
            try:
                listener(update)
            except Exception:
                log.exception("an output failed")

    def _keep(self, models: Models, time: int) -> None:
        kept = self.store.write("INSERT INTO models (time, archive) VALUES (?, ?)", time, packed(models.to_parts()))
        self.store.write("DELETE FROM models WHERE id <= ? - ?", kept.lastrowid, MODELS_KEPT)
        self.store.set("home", models.home.to_data())

    def _warm_up(self, old: Data | None, now: int | None = None, same_home: bool = False) -> None:
        """New trackers, run over the last days in which anyone was seen, and each sensor's last word before those."""
        now, last_sign = self.now if now is None else now, old and old["present"]["last_sign"]
        start = (last_sign[0] if last_sign else now) - WARM_UP
        older = [(time, sensor, value) for sensor, (time, value) in self.latest.items() if time < start]
        recent = chain([older], self.history.readings(start, now + 1))
        logs = (Events.from_rows(rows, self.home.timezone) for rows in recent)
        self.pipeline = self._new_pipeline([visit[1:] for visit in self.history.marked_visits(start)])
        self._write(self.pipeline.take_over(logs, now, old, same_home))

    def _new_pipeline(self, marked_visits: Sequence[Sequence[int]] = ()) -> Pipeline:
        followers = {name: make(self.models) for name, make in self.followers.items()}
        return Pipeline(self.home, self.models.activity_tracker(), followers, self._past, marked_visits)

    def _past(self, start: int, end: int) -> Operations:
        marked_visits = [visit[1:] for visit in self.history.marked_visits(start, end)]
        return learnable(self.history.events(start, end), self.home, end, marked_visits)

    def _save_now(self) -> None:
        self.store.set("now", self.now)
        self._saved_now = self.now

    def _checkpoint(self) -> None:
        data = {"by": version("doings"), "last_id": self.history.last_id, "latest": self.latest}
        blob = packed({"watch": Part(_CHECKPOINT, data | {"trackers": self.pipeline.snapshot()})})
        self.store.write("REPLACE INTO checkpoint VALUES (1, ?)", blob)
        self._save_now()
        self._unsaved = 0

    def _recover(self) -> None:
        """Bring what is in memory to where the store is."""
        store, now = self.store, self.history.now
        self.models = Models.from_parts(unpacked(self.history.models))
        self.gaps: list[tuple[int, int]] = store.rows("SELECT start, end FROM gaps")
        self.prompts_on = store.get("prompts_on", False)
        self.latest = {}
        self._saved_now, self._unsaved = now, 0
        try:
            self._resume(unpacked(store.value("SELECT archive FROM checkpoint"))["watch"], now)
        except Exception:  # missing, damaged or of another version: the events can make it again
            with store.transaction():
                self.latest = self.history.latest()
                self._warm_up(None, now)
                self._checkpoint()

    def _resume(self, checkpoint: Part, now: int) -> None:
        if (checkpoint.version, checkpoint.data["by"]) != (_CHECKPOINT, version("doings")):
            raise ValueError("the checkpoint is of another version")
        self.latest, self.pipeline = checkpoint.data["latest"], self._new_pipeline()
        self.pipeline.restore(checkpoint.data["trackers"])
        since = self.store.rows("SELECT time, sensor, value, late FROM events WHERE id > ?", checkpoint.data["last_id"])
        self._remember([row[:3] for row in since])
        self.pipeline.update(Events.from_rows((row[:3] for row in since if not row[3]), self.home.timezone), now)
        self._unsaved = len(since)
