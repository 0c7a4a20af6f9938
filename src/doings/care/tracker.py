"""Feeds the watches, raises each notice when it falls due, and says when it is over."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from doings.care import kinds
from doings.care.alarms import AlarmWatch
from doings.care.ledger import Ledger, RaisedNotice
from doings.care.left_on import LeftOnWatch, can_be_left
from doings.care.limits import limits_in_words
from doings.care.outings import OutingWatch
from doings.care.sight import SightWatch
from doings.care.situation import DOOR, LONG_OUTAGE, VISITOR, Place, Situation, place_of, senses_lying
from doings.care.waits import ASKING, Silence, WaitWatch
from doings.care.watch import PendingNotice, Watch
from doings.core.clock import DAY, MINUTE, NEVER
from doings.core.language import _
from doings.core.operations import Op, Operations
from doings.core.spans import Change
from doings.core.tracker import Data, Tracker
from doings.core.tracks import STATE, WHEREABOUTS
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.presence import VISIT_MARGIN, Origin
from doings.stream.health import SensorHealth

RAISE = "raise"
END = "end"
ASK = "ask"
WHILE_OPEN = 5 * MINUTE  # how often to see whether an alarm or an appliance has stayed off

_PET = Origin.PET.value
_OUTAGE = Op.OUTAGE.value
# What an entry of the queue is, in the order in which those of one instant are taken.
_TRACK = 0
_TROUBLE = 1
_VISIT = 2
_FINE = 3
_NEEDS_HELP = 4
_CLOSE = 5
_AGAIN = 6


class CareDecision(NamedTuple):
    time: int
    action: str
    """`raise` a notice, `ask` the resident, or `end` either."""
    kind: str
    topic: str
    text: str
    """What is said, or how it ended."""
    discreet: str = ""
    since: int | None = None
    """The earliest instant that the text describes."""


class CareTracker(Tracker):
    """It always learns the home's waits and tells of sensors in trouble, but raises the rest only under `care`."""

    STATE = (
        "situation", "waits", "outings", "left_on", "alarms", "sight", "ledger", "health",
        "queue", "visits", "asked", "look", "now",
    )  # fmt: skip

    def __init__(self, home: Home) -> None:
        self.home = home
        self.situation = Situation(home)
        self.waits = WaitWatch(self.situation)
        self.outings = OutingWatch(self.situation, self.waits.history)
        self.left_on = LeftOnWatch(self.situation)
        self.alarms = AlarmWatch(self.situation)
        self.sight = SightWatch(self.situation)
        self.ledger = Ledger()
        self.health = SensorHealth(home)
        self.queue: list[Sequence] = []
        """What others decided or said, as (time, what, details...). It is taken up after that instant's operations."""
        self.visits: list[int] = []
        """The starts of those that have been queued."""
        self.asked = NEVER
        """When the open check-in was put."""
        self.look = NEVER
        """When the watches are next consulted."""
        self.now = -NEVER
        self._sensors: list[tuple[Place, Sensor | None]] = []
        """By code: its place, and the sensor if a watch follows its states."""

    def update(
        self,
        operations: Operations,
        origin: np.ndarray,
        changes: Mapping[str, Sequence[Change]],
        visits: Sequence[Sequence[int]] = (),
    ) -> list[CareDecision]:
        """`origin`, `changes` and `visits` are presence's."""
        self.situation.zone = operations.zone
        self._known_visits = visits
        self._enqueue(operations, changes, visits)
        self._sensors += map(self._describe, operations.sensors[len(self._sensors) :])
        if self.look == NEVER and len(operations):
            self.look = int(operations.time[0])
            self.situation.begin(self.look)
        decisions = self._play(operations, origin) if self.look < NEVER else []
        self.now = operations.now
        return decisions

    def carry_on(self, snapshot: Data) -> None:
        """Take over from the tracker of the same home as it was before an edit."""
        self.health.carry_on(snapshot["health"])
        self.restore(snapshot | {"health": self.health.snapshot()})
        self.queue += [
            [self.now, _TROUBLE, name, ""] for name in self.sight.troubles if name not in self.health.troubles()
        ]
        if self.look < NEVER:
            self.look = self.now

    def answer(self, is_fine: bool) -> None:
        """Take the resident's answer to a check-in."""
        self.queue.append([self.now, _FINE if is_fine else _NEEDS_HELP])

    def close(self, topic: str) -> None:
        """End a notice on a carer's word."""
        self.queue.append([self.now, _CLOSE, topic, False])

    def raise_again(self, topic: str) -> None:
        """Tell an open notice anew, as when the stored one has been forgotten."""
        if [self.now, _AGAIN, topic] not in self.queue:
            self.queue.append([self.now, _AGAIN, topic])

    def open_topics(self) -> set[str]:
        return {notice.topic for notice in self.ledger.open()}

    @property
    def normal(self) -> list[Data]:
        return self.ledger.normal

    def normal_wait(self, topic: str, time: int) -> Data | None:
        """What `set_normal` needs to know of the notice raised at this instant. None if it cannot be learned from."""
        return self.ledger.normal_wait(topic, time, self.now)

    def set_normal(self, waits: Sequence[Data]) -> None:
        """Replace the waits that carers have called normal. A notice ends with its mark, and returns without it."""
        before = [self.ledger.is_normal(entry.notice) for entry in self.ledger.raised]
        self.ledger.normal = list(waits)
        for (notice, ended, is_closed), was_normal in zip(list(self.ledger.raised), before, strict=True):
            is_normal = self.ledger.is_normal(notice)
            if is_normal == was_normal:
                continue
            self.waits.set_normal(notice.since, is_normal)
            if is_normal and ended == NEVER:
                self.queue.append([self.now, _CLOSE, notice.topic, True])
            elif not is_normal and ended == NEVER:
                self.queue = [entry for entry in self.queue if list(entry[1:]) != [_CLOSE, notice.topic, True]]
            elif not is_normal and is_closed:
                self.ledger.forget(notice)
                self.look = min(self.look, self.now)

    def silence(self) -> Silence:
        """Until when the present silence is an ordinary one."""
        pending = self.waits.pending(self.now) if self.look < NEVER else ()
        return self.waits.silence(self.now, min(map(self.ledger.due, pending), default=NEVER))

    def patience(self) -> int:
        """How long a silence after the last sign of life may last."""
        last = self.situation.last
        return min(self.waits.limit(last), self.waits.ceiling(last) - last.time)

    def got_up(self) -> int | None:
        """When the resident got up today."""
        got_up = self.situation.got_up
        return got_up if self.situation.is_today(got_up, self.now) else None

    def limits_in_words(self) -> list[str]:
        """Sentences on when a carer would be told, as things have been learned so far."""
        return list(dict.fromkeys(limits_in_words(self.waits, self.left_on, max(self.now, DAY))))

    def _describe(self, name: str) -> tuple[Place, Sensor | None]:
        sensor = self.home.catalogue[name]
        is_followed = sensor.is_alarm or sensor.is_residents_phone or can_be_left(sensor) or senses_lying(sensor)
        return place_of(sensor), sensor if is_followed or self.outings.may_be_a_door(sensor) else None

    def _enqueue(
        self,
        operations: Operations,
        changes: Mapping[str, Sequence[Change]],
        visits: Sequence[Sequence[int]],
    ) -> None:
        for track, news in changes.items():
            if news and (track == WHEREABOUTS or track.startswith(STATE)):
                self.queue += [[change.time, _TRACK, track, change.label] for change in news]
        for time, sensor, problem, is_over in self.health.update(operations):
            self.queue.append([time, _TROUBLE, sensor, "" if is_over else problem])
        if visits or self.visits:
            begun = [start for start, _end in visits if start <= operations.now]
            self.queue += [[max(start, self.now), _VISIT] for start in begun if start not in self.visits]
            self.visits = begun

    def _play(self, operations: Operations, origin: np.ndarray) -> list[CareDecision]:
        """Take operations and timers in time order. Most signs of life wake no watch, which keeps this quick."""
        decisions: list[CareDecision] = []
        queue = deque(sorted(self.queue, key=itemgetter(0, 1)))
        is_alert = self._is_alert()
        due = min(self.look, queue[0][0]) if queue else self.look
        columns = (operations.time, operations.sensor, operations.op, operations.level, origin)
        for time, code, op, level, whose in zip(*(column.tolist() for column in columns), strict=True):
            if due < time:
                due = self._advance(time, queue, decisions)
                is_alert = self._is_alert()
            if op >= _OUTAGE:
                self._see_outage(time, op)
            else:
                place, followed = self._sensors[code]
                is_sign = whose == VISITOR or whose > _PET
                if is_sign:
                    if place.zone == DOOR or self.outings.opened < NEVER:
                        self.outings.see(time, place, whose)
                    self.waits.see(time, place, whose)
                if followed:
                    self._see_state(time, followed, op, level)
                elif not (is_sign and (is_alert or place.zone == DOOR)):
                    continue
            due = time
            self.look = time
        self._advance(operations.now, queue, decisions)
        self.queue = list(queue)
        return decisions

    def _is_alert(self) -> bool:
        """Whether the next sign of life may end something."""
        return self.asked < NEVER or any(notice.kind in kinds.URGENT for notice in self.ledger.open())

    def _see_outage(self, time: int, op: int) -> None:
        situation = self.situation
        if op == _OUTAGE:
            situation.outage = [time, NEVER]
            return
        situation.outage = [situation.outage[0], time]
        if time - situation.outage[0] > LONG_OUTAGE:  # lost hours are not stillness
            situation.begin(time)

    def _see_state(self, time: int, sensor: Sensor, op: int, level: float) -> None:
        if sensor.is_alarm:
            self.alarms.see(time, sensor, op, level)
        elif not sensor.is_listed:
            if op in (Op.ON, Op.PULSE) and self.outings.may_be_a_door(sensor):
                self.outings.see_unlisted_door(time)
        elif senses_lying(sensor):
            is_on = op == Op.ON or (op == Op.STATE and level == 1)
            beds = self.situation.beds
            beds[sensor.name] = NEVER if is_on else min(beds.get(sensor.name, -NEVER), time)
        elif not sensor.is_residents_phone:
            self.left_on.see(time, sensor, op, level)
        elif op in (Op.ON, Op.OFF):
            self.situation.phone_left = time if op == Op.OFF else NEVER

    def _advance(self, until: int, queue: deque[Sequence], decisions: list[CareDecision]) -> int:
        """Fire the timers before an instant, and give the time of the next."""
        while (now := min(self.look, queue[0][0]) if queue else self.look) < until:
            while queue and queue[0][0] <= now:
                decisions += self._take(now, *queue.popleft()[1:])
            self._discount_visits(now)
            decisions += self._review(now)
            decisions += self._raise(now)
        return now

    def _take(self, now: int, what: int, *details: Any) -> Iterator[CareDecision]:
        """Act on one entry of the queue. A visit's start needs nothing but the look that follows."""
        if what == _TRACK:
            self.situation.follow(now, *details)
        elif what == _TROUBLE:
            self.sight.see(now, *details)
        elif what == _FINE:
            self.waits.hear_from_resident(now)
        elif what == _NEEDS_HELP:
            self.alarms.called = now
            yield from self._stop_asking(now, "done")
        elif what == _CLOSE:
            yield from self._close(now, *details)
        elif what == _AGAIN:
            for notice in [notice for notice in self.ledger.open() if notice.topic == details[0]][-1:]:
                self.ledger.forget(notice)
                yield self._tell(notice, now)

    def _close(self, now: int, topic: str, is_normal: bool) -> Iterator[CareDecision]:
        self.ledger.end(topic, now, is_closed=True)
        text = _("A carer says that this is normal.") if is_normal else _("A carer has dealt with it.")
        yield CareDecision(now, END, topic.partition(":")[0], topic, text)

    def _discount_visits(self, now: int) -> None:
        for start, end in self._known_visits:
            if start <= now and end > now - DAY:
                self.situation.discount(start, min(end, now))
                self.waits.history.forget(start - VISIT_MARGIN, min(end, now) + VISIT_MARGIN)

    def _watch_of(self, kind: str) -> Watch:
        return next(watch for watch in self._watches() if kind in watch.KINDS)

    def _watches(self) -> tuple[Watch, ...]:
        return self.alarms, self.outings, self.waits, self.left_on, self.sight

    def _is_wanted(self, kind: str) -> bool:
        return self.home.care or kind == kinds.SENSOR

    def _review(self, now: int) -> Iterator[CareDecision]:
        """End the notices that are over, and reopen those that turn out to have been ended by a visitor."""
        for topic, notice in {notice.topic: notice for notice in self.ledger.open()}.items():
            ending = self._watch_of(notice.kind).ending(notice, now)
            if ending or not self._is_wanted(notice.kind):
                self.ledger.end(topic, now, is_closed=not ending)
                yield CareDecision(now, END, notice.kind, topic, ending or _("It is no longer watched."))
        if self.situation.visit[1] > now - DAY and self.home.care:
            for entry in list(self.ledger.raised):
                if self._was_ended_by_a_visitor(entry, now):
                    self.ledger.forget(entry.notice)
                    doubt = _("The movement since then may have been a visitor's.")
                    yield self._tell(entry.notice._replace(text=f"{entry.notice.text} {doubt}"), now)

    def _was_ended_by_a_visitor(self, entry: RaisedNotice, now: int) -> bool:
        notice, ended, is_closed = entry
        is_ended_by_moving = notice.kind in kinds.WAITS or notice.kind == kinds.OUT_AT_NIGHT
        if not (is_ended_by_moving and now - DAY < ended < NEVER) or is_closed or notice.topic in self.open_topics():
            return False
        in_visit = any(start - VISIT_MARGIN <= ended <= end + VISIT_MARGIN for start, end in self._known_visits)
        return in_visit and not self._watch_of(notice.kind).ending(notice, now)

    def _raise(self, now: int) -> Iterator[CareDecision]:
        """Raise what is due, ask the resident about what is nearly due, and set the next look."""
        first_look = self.waits.first_look
        ends_with_time = any(notice.kind in (kinds.ALARM, kinds.LEFT_ON) for notice in self.ledger.open())
        self.look = now + (WHILE_OPEN if ends_with_time else first_look)
        for start in (self.situation.last.time, self.situation.stay.time):
            if start + first_look > now:
                self.look = min(self.look, start + first_look)
        is_worrying = False
        for watch in self._watches() if self.home.care else (self.sight,):
            for notice in watch.pending(now):
                if not self._is_wanted(notice.kind) or self.ledger.was_told(notice):
                    continue
                due = self.ledger.due(notice)
                if self._can_ask(notice):
                    if now < due - ASKING:
                        self.look = min(self.look, due - ASKING)
                        continue
                    yield from self._ask(now)
                    due = max(due, self.asked + ASKING)
                    is_worrying = due > now
                if due > now:
                    self.look = min(self.look, due)
                else:
                    yield from self._stop_asking(now, "unanswered") if self._can_ask(notice) else ()
                    yield self._tell(notice, now)
        if not is_worrying:
            yield from self._stop_asking(now, "done" if self.situation.last.time >= self.asked else "withdrawn")

    def _can_ask(self, notice: PendingNotice) -> bool:
        live = self.home.live
        has_channel = bool(live.notify or live.satellite or live.speaker)
        has_called = self.alarms.called >= notice.since
        return has_channel and not has_called and notice.kind in kinds.WAITS and notice.kind != kinds.LONG_OUT

    def _ask(self, now: int) -> Iterator[CareDecision]:
        if self.asked == NEVER:
            self.asked = now
            question = _("Hello. It has been quiet for a while. Are you all right?")
            yield CareDecision(now, ASK, kinds.CHECK_IN, kinds.CHECK_IN, question, question)

    def _stop_asking(self, now: int, outcome: str) -> Iterator[CareDecision]:
        if self.asked < NEVER:
            self.asked = NEVER
            yield CareDecision(now, END, kinds.CHECK_IN, kinds.CHECK_IN, outcome)

    def _tell(self, notice: PendingNotice, now: int) -> CareDecision:
        self.ledger.add(notice._replace(due=now))
        if notice.kind in kinds.WAITS or notice.kind == kinds.OUT_AT_NIGHT:
            self.waits.note_notice(notice.since)
        return CareDecision(now, RAISE, notice.kind, notice.topic, notice.text, notice.discreet, notice.since)
