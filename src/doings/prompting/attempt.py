"""Checking one run of a task against the task's limits."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from doings.core.clock import NEVER
from doings.prompting import wording
from doings.prompting.limits import Limits
from doings.prompting.run import Run, Running
from doings.prompting.task import RecordedRun
from doings.prompting.wording import DELAYED, LEFT, OMITTED, REPEATED, RESOLVED, STALLED, UNUSUAL
from doings.stream.firings import Firing

_FEWEST_FIRINGS = 10  # below this, a thing's share of the firings is too noisy to judge


class Slip(NamedTuple):
    """A mistake, or with the kind `resolved` the end of the mistakes about `thing`."""

    time: int
    task: str
    kind: str
    thing: str

    @property
    def message(self) -> str:
        return wording.sentences(self.kind, self.thing, self.task).hint


class Attempt(Run):
    STATE = (*Run.STATE, "said", "unresolved", "ended")

    def __init__(self, start: int, limits: Limits) -> None:
        super().__init__(start, limits.rooms)
        self.limits = limits
        self.said: list[str] = []
        self.unresolved: dict[str, str] = {}
        self.ended = NEVER

    def take(self, firing: Firing) -> list[Slip]:
        self.see(firing)
        resolved = [thing for thing, kind in self.unresolved.items() if self._resolves(firing, thing, kind)]
        for thing in resolved:
            if (kind := self.unresolved.pop(thing)) in LEFT:  # it can be left on a second time
                self.said.remove(_key(kind, thing))
        slips = [Slip(firing.time, self.limits.name, RESOLVED, thing) for thing in resolved]
        return slips + self._new_slips(firing.time, self._mistakes_at(firing)) if firing.time <= self.ended else slips

    def due(self) -> int:
        return min((time for time, *mistake in self._timers() if _key(*mistake) not in self.said), default=NEVER)

    def wake(self, now: int) -> list[Slip]:
        return self._new_slips(now, ((kind, thing) for time, kind, thing in self._timers() if time <= now))

    def finish(self, now: int, whole: bool = True) -> list[Slip]:
        """End the task, and return the mistakes that this shows. Omitted steps count only if it was a `whole` run."""
        self.ended = now
        return self._new_slips(now, self._unfinished(now, whole))

    def _unfinished(self, now: int, whole: bool) -> Iterator[tuple[str, str]]:
        """The kind and the thing of each mistake that shows when the task ends."""
        levels = self.levels(min(now, self.left))
        unswitched = {on["thing"] for sensor, on in self.running.items() if sensor not in self.limits.switched}
        left = [(wording.LEFT_RUNNING, thing) for thing in sorted(unswitched) if self._is_high(thing, levels)]
        return iter(left + [(OMITTED, step) for step in self.outstanding() if whole])

    def take_over(self, before: "Attempt") -> None:
        """Inherit what an earlier attempt left on or unresolved, so that it is not reported twice."""
        self.running = self.running | before.running
        self.unresolved = before.unresolved
        self.said = [_key(kind, thing) for thing, kind in self.unresolved.items()]

    def outstanding(self) -> list[str]:
        return [step for step in self.limits.steps if step not in self.uses and step not in self.excused]

    def _timers(self) -> Iterator[tuple[int, str, str]]:
        for sensor, on in self.on().items():
            if sensor in self.limits.longest_on and on["since"] <= self.ended:
                overdue = min(on["since"] + self.limits.longest_on[sensor], self.ended)
                yield max(overdue, on["heard"]), _left(on), on["thing"]
        if self.ended == self.left == NEVER and (steps := self.outstanding()):
            yield self.stirred + self.limits.pause, STALLED, steps[0]

    def _mistakes_at(self, firing: Firing) -> Iterator[tuple[str, str]]:
        limits = self.limits
        thing = firing.thing
        if firing.is_use and firing.is_sign_of_life and self.left == NEVER:
            if self.count(thing) > limits.most_uses.get(thing, NEVER):
                yield REPEATED, thing
            stray = thing not in limits.familiar and self.uses[thing]["firings"] > 1  # one firing may be noise
            if stray and self.firings > _FEWEST_FIRINGS and self.membership(thing) > limits.stray_membership:
                yield UNUSUAL, thing
        for step, nth, elapsed, firings in limits.occurrences:
            overdue = self.firings > firings and firing.time - self.start > elapsed
            if overdue and self.count(step) < nth and step not in self.excused:
                yield DELAYED, step
                break

    def _resolves(self, firing: Firing, thing: str, kind: str) -> bool:
        if kind in LEFT:
            # A tap that never says off shows it by falling silent, which is believed once someone is back at it.
            if firing.thing != thing and not (firing.is_sign_of_life and firing.room in self.rooms):
                return False
            on = [sensor for sensor, on in self.on().items() if on["thing"] == thing]
            return not any(s in self.limits.switched or self._is_high(thing, self.levels(firing.time)) for s in on)
        return firing.is_sign_of_life if kind == STALLED else firing.is_use and firing.thing == thing

    def _is_high(self, thing: str, levels: dict[str, float]) -> bool:
        return levels.get(thing, 0) > self.limits.end_level.get(thing, float("inf"))

    def _new_slips(self, now: int, mistakes: Iterator[tuple[str, str]]) -> list[Slip]:
        slips = []
        for kind, thing in mistakes:
            if _key(kind, thing) not in self.said:
                self.said.append(_key(kind, thing))
                if kind not in (REPEATED, UNUSUAL) and self.unresolved.get(thing) not in LEFT:
                    self.unresolved[thing] = kind
                slips.append(Slip(now, self.limits.name, kind, thing))
        return slips


NewAttempt = Callable[[int, Limits], Attempt]
"""Makes the `Attempt` for a run that starts at an instant."""


def check(recording: RecordedRun, limits: Limits, new_attempt: NewAttempt = Attempt) -> list[Slip]:
    """The mistakes in a run whose beginning and end are known."""
    attempt = new_attempt(recording.start, limits)
    slips: list[Slip] = []

    def advance(now: int) -> None:
        while (due := attempt.due()) < now:
            slips.extend(attempt.wake(due))

    for firing in recording.firings:
        advance(firing.time)
        slips += attempt.take(firing)
    advance(recording.end)
    attempt.left = NEVER  # the end is known, so it is not dated back to leaving
    slips += attempt.finish(recording.end) + attempt.wake(recording.end)
    return [slip for slip in slips if slip.kind != RESOLVED]


def _left(on: Running) -> str:
    return wording.LEFT_OPEN if on["kind"] == "contact" else wording.LEFT_RUNNING


def _key(kind: str, thing: str) -> str:
    return f"{kind} {thing}"
