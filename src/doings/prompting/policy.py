"""What is said, to whom and when: one cue at a time, from a hint to the plain step to telling the carer."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

from doings.core import clock
from doings.core.clock import MINUTE, NEVER
from doings.core.operations import Op, Operations
from doings.core.spans import Change
from doings.home.home import Home
from doings.home.settings.prompting import Reminder
from doings.home.words import names_medicine
from doings.prompting import wording
from doings.prompting.attempt import Slip
from doings.prompting.schedule import Visits, Witness, is_dose, sensors_of, times_of
from doings.prompting.wording import DOSE, LEFT, REMINDER, RESOLVED
from doings.stream.clocked import Clocked
from doings.stream.firings import Firing

CUE, CLEAR, CARER = "cue", "clear", "carer"
DONE, UNANSWERED, WITHDRAWN = "done", "unanswered", "withdrawn"


class Prompt(NamedTuple):
    time: int
    action: str
    """`cue` for the resident, `clear` to take that cue away, or `carer` for a notice."""
    key: str
    """The same from a matter's first cue to its last notice."""
    kind: str
    message: str
    """For `clear`, what came of the cue: `done`, `unanswered` or `withdrawn`."""
    discreet: str
    """The form for a locked screen."""


class _Matter(TypedDict):
    key: str
    kind: str
    topic: str
    cues: list[str]
    """Those still to give."""
    notice: str
    due: int
    sensors: list[str]
    since: int
    """With `sensors`, for a reminder: from when their use counts."""


class Policy(Clocked[Prompt]):
    STATE = ("now", "state", "waiting", "matters", "showing", "raised", "day", "cues_today", "witness")

    def __init__(self, home: Home) -> None:
        self.home, self.settings, self.witness = home, home.prompting, Witness(home)
        self.now, self.state = NEVER, "active"
        self.waiting: Sequence[Sequence[Sequence]] = (), ()
        self.matters: list[_Matter] = []
        self.showing = ""
        self.raised: dict[str, int] = {}
        self.day, self.cues_today = 0, 0
        self._next_reminders: tuple[int, list[Reminder]] | None = None

    def update(
        self, operations: Operations, slips: Sequence[Slip] = (), state: Sequence[Change] = (), visits: Visits = ()
    ) -> list[Prompt]:
        """`state` has the changes of occupancy; `visits` has every known visit of the last day, as two instants."""
        self._slips, self._states = deque([*self.waiting[0], *slips]), deque([*self.waiting[1], *state])
        self._zone, self._visits, self._next_reminders = operations.zone, visits, None
        prompts = self._play(operations)
        self.waiting = list(self._slips), list(self._states)
        if self.now < NEVER:
            self.now = max(self.now, operations.now - 1)
        return prompts

    def _see(self, firing: Firing) -> Iterator[Prompt]:
        self.now = firing.time - 1
        self.witness.see(firing)
        for matter in list(self.matters):
            if self.witness.saw_use(matter["sensors"], matter["since"]):
                yield from self._close(matter, firing.time, DONE)
        if self.matters and (firing.op in (Op.OUTAGE, Op.LOST) or not self.showing):
            yield from self._review(firing.time)

    def _is_resting(self) -> bool:
        return not self.matters

    def _due(self) -> int:
        times = [queue[0][0] for queue in (self._slips, self._states) if queue]
        if self.matters:
            times += [matter["due"] for matter in self.matters]
            times += [start for start, _ in self._visits if start > self.now]
        return min([*times, self._reminders()[0]])

    def _wake(self, now: int) -> Iterator[Prompt]:
        while self._states and self._states[0][0] <= now:
            self.state = self._states.popleft()[1]
        while self._slips and self._slips[0][0] <= now:
            yield from self._consider(Slip(now, *self._slips.popleft()[1:]))
        due, reminders = self._reminders()
        self.now = now
        if due <= now:
            self._next_reminders = None
            for reminder in reminders:
                self._remind(reminder, now)
        yield from self._review(now)

    def _reminders(self) -> tuple[int, list[Reminder]]:
        """The next time at which any fall due, and which."""
        if self.now == NEVER or not self.settings.reminders:
            return NEVER, []
        if self._next_reminders is None:
            times = [(t, r) for r in self.settings.reminders for t in times_of(r, self.now, self._zone) if t > self.now]
            first = min(time for time, _ in times)
            self._next_reminders = first, [reminder for time, reminder in times if time == first]
        return self._next_reminders

    def _remind(self, reminder: Reminder, now: int) -> None:
        sensors, since = (
            [sensor.name for sensor in sensors_of(self.home, reminder)],
            self.witness.window(reminder, now, self._zone),
        )
        kind = DOSE if is_dose(self.home, reminder) else REMINDER
        key = f"{now} {kind} {self.settings.reminders.index(reminder)}"
        if not (self.witness.saw_use(sensors, since) or any(matter["key"] == key for matter in self.matters)):
            cue, notice = wording.reminding(reminder, self.home.sensor(sensors[0]) if sensors else None)
            self.matters.append(_Matter(
                key=key, kind=kind, topic="", cues=[cue], notice=notice if reminder.object or kind == DOSE else "",
                due=now + int(self.settings.reminder_minutes * MINUTE), sensors=sensors, since=since,
            ))  # fmt: skip

    def _consider(self, slip: Slip) -> Iterator[Prompt]:
        now, alike = slip.time, [matter for matter in self.matters if matter["topic"] == slip.thing]
        if slip.kind == RESOLVED:
            for matter in alike:
                yield from self._close(matter, now, DONE)
            return
        # A task draws one cue in a cool-down, but that never keeps quiet about something left on.
        cooling = self._is_cooling(slip.thing if slip.kind in LEFT else slip.task, now)
        if any(matter["kind"] == slip.kind for matter in alike) or (cooling and slip.kind not in LEFT):
            return
        hint, step, notice = wording.sentences(slip.kind, slip.thing, slip.task)
        # Something that keeps coming back on, as a hob with a thermostat does, still climbs to the carer.
        again = cooling and self._is_cooling(f"again {slip.thing}", now)
        cues = [] if again else [step] if cooling else [hint, step]
        if names_medicine(f"{slip.thing} {slip.task}"):  # only a carer's schedule may cue a dose
            cues = []
        self.matters.append(_Matter(
            key=f"{now} {slip.kind} {slip.thing}", kind=slip.kind, topic=slip.thing, cues=list(filter(None, cues)),
            notice=notice, due=now if again else now + self._patience(), sensors=[], since=now,
        ))  # fmt: skip

    def _is_cooling(self, subject: str, now: int) -> bool:
        """Whether the subject was raised lately. If not, it is now."""
        self.raised = {name: t for name, t in self.raised.items() if now < t + self.settings.cooldown_minutes * MINUTE}
        cooling = subject in self.raised
        self.raised.setdefault(subject, now)
        return cooling

    def _review(self, now: int) -> Iterator[Prompt]:
        """Settle what is overdue or cannot be cued, then let the most pressing matter speak."""
        if (day := clock.to_datetime(now, self._zone).toordinal()) != self.day:
            self.day, self.cues_today = day, 0
        for matter in list(self.matters):
            yield from self._settle(matter, now)
        ready = [m for m in self.matters if m["key"] == self.showing or (m["cues"] and not self._hindrance(m, now))]
        if ready:
            first = min(ready, key=lambda matter: (matter["kind"] not in LEFT, matter["key"] != self.showing))
            if first["key"] != self.showing:
                for matter in [matter for matter in ready if matter["key"] == self.showing]:
                    yield self._clear(matter, now, WITHDRAWN)
                self.cues_today += first["kind"] not in (DOSE, REMINDER)
                yield self._cue(first, now)

    def _settle(self, matter: _Matter, now: int) -> Iterator[Prompt]:
        kind, showing, overdue = matter["kind"], matter["key"] == self.showing, matter["due"] <= now
        doubt = self.witness.doubt(matter["sensors"], matter["since"], now, self._visits) if kind == DOSE else ""
        hindrance = self._hindrance(matter, now)
        if doubt:
            yield from self._close(matter, now, WITHDRAWN, f"{matter['notice']} Please check: {doubt}.")
        elif hindrance and kind not in (DOSE, REMINDER):
            yield from self._close(matter, now, WITHDRAWN, f"{matter['notice']} {hindrance}" * (kind in LEFT))
        elif overdue and showing and matter["cues"]:
            yield self._cue(matter, now)
        elif overdue:
            waited_in_vain = matter["cues"] and kind not in (DOSE, REMINDER, *LEFT)
            yield from self._close(matter, now, UNANSWERED, "" if waited_in_vain else matter["notice"])
        elif hindrance and showing:
            yield self._clear(matter, now, WITHDRAWN)

    def _hindrance(self, matter: _Matter, now: int) -> str:
        """Why no cue can be given. A time that a carer entered outranks quiet hours and the cap."""
        if self.witness.out or self.state != "active":
            return f"The household is {'out of sight' if self.witness.out or self.state == 'unknown' else self.state}."
        if any(start <= now <= end for start, end in self._visits):
            return "There is a visit."
        if matter["kind"] in (DOSE, REMINDER):
            return ""
        if clock.is_within(now, self.settings.quiet_hours, self._zone):
            return "No cue is given in quiet hours."
        capped = self.cues_today >= self.settings.daily_cap and matter["key"] != self.showing
        return "Today's cues are used up." if capped else ""

    def _cue(self, matter: _Matter, now: int) -> Prompt:
        self.showing = matter["key"]
        if matter["kind"] not in (DOSE, REMINDER):
            matter["due"] = now + self._patience()
        return Prompt(now, CUE, matter["key"], matter["kind"], matter["cues"].pop(0), wording.DISCREET_CUE)

    def _clear(self, matter: _Matter, now: int, outcome: str) -> Prompt:
        self.showing = ""
        return Prompt(now, CLEAR, matter["key"], matter["kind"], outcome, "")

    def _close(self, matter: _Matter, now: int, outcome: str, notice: str = "") -> Iterator[Prompt]:
        self.matters.remove(matter)
        if matter["key"] == self.showing:
            yield self._clear(matter, now, outcome)
        if notice and not (matter["kind"] in LEFT and self._is_cooling(f"told of {matter['topic']}", now)):
            yield Prompt(now, CARER, matter["key"], matter["kind"], notice, wording.DISCREET_NOTICE)

    def _patience(self) -> int:
        return int(self.settings.escalate_minutes * MINUTE)
