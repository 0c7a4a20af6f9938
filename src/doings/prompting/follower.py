"""Following tasks live. One starts when its activity is recognised, and ends on leaving its rooms or long idleness."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import TypedDict

from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.operations import Op, Operations
from doings.core.spans import Change
from doings.core.tracker import Data
from doings.home.home import Home
from doings.home.settings import as_term
from doings.prompting.attempt import Attempt, NewAttempt, Slip
from doings.prompting.limits import Limits
from doings.prompting.run import Running, switch
from doings.prompting.task import Task
from doings.prompting.wording import LEFT, RESOLVED, UNUSUAL
from doings.stream.clocked import Clocked
from doings.stream.firings import Firing

LEAD_IN = 10 * MINUTE  # recognition lags, and a task may be taken up again: steps this far back count as done
LEAST_IDLE = 5 * MINUTE
RESOLVABLE_FOR = HOUR  # how long after its end a task's slips can still be resolved


class _Recognition(TypedDict):
    lasted: int
    until: int
    """When another activity took over, if one has."""


class TaskFollower(Clocked[Slip]):
    STATE = ("activity", "since", "waiting", "recognition", "used", "lost", "out", "blind_until", "running")

    def __init__(
        self, home: Home, tasks: Sequence[Task], false_alarms: float | None = None, new_attempt: NewAttempt = Attempt
    ) -> None:
        self.home = home
        self.new_attempt = new_attempt
        rate = home.prompting.false_alarms if false_alarms is None else false_alarms
        self.limits = {task.name: Limits(task, rate) for task in tasks}
        self.attempts: dict[str, Attempt] = {}
        self.recognition: dict[str, _Recognition] = {}
        self.activity = ""
        self.since = -NEVER
        self.waiting: Sequence[Sequence] = ()
        self.used: dict[str, int] = {}
        self.lost: dict[str, str] = {}
        self.out = False
        self.blind_until = -NEVER
        self.running: dict[str, Running] = {}

    def update(self, operations: Operations, activity: Sequence[Change] = ()) -> list[Slip]:
        self._queue = deque([*self.waiting, *(change[:2] for change in activity)])
        slips = self._play(operations)
        self.waiting = list(self._queue)
        return slips

    def snapshot(self) -> Data:
        return super().snapshot() | {"attempts": {name: attempt.snapshot() for name, attempt in self.attempts.items()}}

    def restore(self, snapshot: Data) -> None:
        """The tasks may have been learned anew since the snapshot."""
        super().restore(snapshot)
        self.attempts = {
            name: self.new_attempt(0, self.limits[name]) for name in snapshot["attempts"] if name in self.limits
        }
        for name, attempt in self.attempts.items():
            attempt.restore(snapshot["attempts"][name])

    def _see(self, firing: Firing) -> Iterator[Slip]:
        if firing.op in (Op.OUTAGE, Op.RECOVERED):
            self.out = firing.op == Op.OUTAGE
            self.blind_until = firing.time + LEAD_IN
            self.attempts.clear()
            self.running.clear()
        elif firing.thing:
            self._remember(firing)
        for name, attempt in self.attempts.items():
            yield from (slip for slip in attempt.take(firing) if self._credible(slip, name))

    def _remember(self, firing: Firing) -> None:
        self.lost.pop(firing.sensor, None)
        if firing.op == Op.LOST:
            self.lost[firing.sensor] = firing.thing
        if firing.is_use or firing.op == Op.STATE:
            self.used[firing.thing] = firing.time
        if firing.can_be_left:
            switch(self.running, firing)

    def _is_resting(self) -> bool:
        return all(attempt.ended < NEVER and not attempt.unresolved for attempt in self.attempts.values())

    def _due(self) -> int:
        due = self._queue[0][0] if self._queue else NEVER
        for name, attempt in self.attempts.items():
            due = min(due, attempt.due(), self._end(name))
        return due

    def _wake(self, now: int) -> Iterator[Slip]:
        while self._queue and self._queue[0][0] <= now:
            self._recognise(as_term(self._queue.popleft()[1]), now)
        for name, attempt in list(self.attempts.items()):
            if self._end(name) <= now and attempt.ended < NEVER:
                del self.attempts[name]
                continue
            if self._end(name) <= now:
                yield from attempt.finish(now, self._is_under_way(name, now))
            yield from (slip for slip in attempt.wake(now) if self._credible(slip, name))

    def _recognise(self, activity: str, now: int) -> None:
        if self.activity in self.attempts and self.recognition[self.activity]["until"] == NEVER:
            lasted = self._recognised_for(self.activity, now)
            self.recognition[self.activity] = _Recognition(lasted=lasted, until=now)
        self.activity = activity
        self.since = now
        before = self.attempts.get(activity)
        if before and before.ended == NEVER:
            self.recognition[activity]["until"] = NEVER
        elif activity in self.limits and not self.out:
            attempt = self.new_attempt(now, self.limits[activity])
            self.attempts[activity] = attempt
            self.recognition[activity] = _Recognition(lasted=0, until=NEVER)
            recently = now - max(LEAD_IN, min(attempt.limits.longest, HOUR))
            unseen = attempt.limits.steps if now < self.blind_until else self.lost.values()
            attempt.excused = sorted({*(thing for thing, time in self.used.items() if time >= recently), *unseen})
            attempt.running = {sensor: on.copy() for sensor, on in self.running.items() if on["since"] >= recently}
            if before:
                attempt.take_over(before)

    def _end(self, name: str) -> int:
        attempt = self.attempts[name]
        limits = attempt.limits
        if attempt.ended < NEVER:
            return attempt.ended + RESOLVABLE_FOR
        idle = attempt.stirred + max(2 * limits.pause, LEAST_IDLE)
        return min(attempt.left + limits.absence, idle, self.recognition[name]["until"] + max(limits.longest, LEAD_IN))

    def _recognised_for(self, name: str, now: int) -> int:
        recognition = self.recognition[name]
        return recognition["lasted"] + (now - self.since if recognition["until"] == NEVER else 0)

    def _is_under_way(self, name: str, now: int) -> bool:
        """Whether the task has been recognised for half its shortest time, with about half of its steps done."""
        attempt = self.attempts[name]
        held = self._recognised_for(name, max(min(now, attempt.left), self.since)) >= attempt.limits.shortest / 2
        return held and 2 * len(attempt.outstanding()) <= len(attempt.limits.steps) + 1

    def _credible(self, slip: Slip, name: str) -> bool:
        if slip.kind in (RESOLVED, *LEFT):
            return True
        return self.activity == name and (slip.kind != UNUSUAL or self._is_under_way(name, slip.time))
