"""What is said, to whom and when: one cue at a time, from a hint to the plain step to telling the carer."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

from doings.core import clock
from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.language import _, time_of_day
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Change
from doings.core.tracker import Data
from doings.home.home import Home
from doings.home.settings.prompting import Reminder
from doings.home.words import names_medicine
from doings.prompting import wording
from doings.prompting.attempt import Slip
from doings.prompting.schedule import UseRecord, Visits, is_dose, sensors_of, times_of, window_of
from doings.prompting.wording import DOSE, LEFT, REMINDER, RESOLVED, SCHEDULED
from doings.stream.clocked import Clocked
from doings.stream.firings import Firing

CUE = "cue"
CLEAR = "clear"
CARER = "carer"
DONE = "done"
UNANSWERED = "unanswered"
WITHDRAWN = "withdrawn"
SURELY_THIS_DOSE = 6 * HOUR  # an earlier use may have been for another, so only a carer is told
ALERT_HOLDS = 4 * HOUR  # a later use may belong to the next reminder


class Prompt(NamedTuple):
    time: int
    action: str
    """`cue` for the resident, `carer` for a notice, or `clear` to take either away."""
    key: str
    """The same from a matter's first cue to its last notice."""
    kind: str
    message: str
    """For `clear`, what came of a cue (`done`, `unanswered` or `withdrawn`), or a sentence on how a notice ended."""
    discreet: str = ""
    """The form for a locked screen."""


class _PendingPrompt(TypedDict):
    """A slip or a reminder that has not been settled."""

    key: str
    kind: str
    topic: str
    """A slip's thing, or a reminder as JSON."""
    cues: list[str]
    """Those still to give."""
    notice: str
    due: int
    sensors: list[str]
    since: int
    """With `sensors`, for a reminder: from when their use counts."""


class PromptPolicy(Clocked[Prompt]):
    STATE = ("now", "state", "waiting", "matters", "alerts", "showing", "raised", "day", "cues_today", "uses")

    def __init__(self, home: Home) -> None:
        self.home = home
        self.settings = home.prompting
        self.uses = UseRecord()
        self.now = NEVER
        self.state = "active"
        self.waiting: Sequence[Sequence[Sequence]] = (), ()
        """The slips and the changes of state that are not yet due."""
        self.matters: list[_PendingPrompt] = []
        self.alerts: list[_PendingPrompt] = []
        """The reminders that a carer was lately told of."""
        self.showing = ""
        """The key of the cue that the resident has."""
        self.raised: dict[str, int] = {}
        """When each subject that is cooling down was raised."""
        self.day = 0
        self.cues_today = 0
        self._next_reminders: tuple[int, list[Reminder]] | None = None
        self._is_checked = False
        """Whether what is open has been held against this home's reminders."""

    def update(
        self, operations: Operations, slips: Sequence[Slip] = (), state: Sequence[Change] = (), visits: Visits = ()
    ) -> list[Prompt]:
        """`state` has the changes of occupancy; `visits` has every known visit of the last day, as two instants."""
        self._slips = deque([*self.waiting[0], *slips])
        self._states = deque([*self.waiting[1], *state])
        self._zone = operations.zone
        self._visits = visits
        self._next_reminders = None
        prompts = [] if self._is_checked else list(self._follow_edits(self.now + 1))
        prompts += self._play(operations)
        self.waiting = list(self._slips), list(self._states)
        if self.now < NEVER:
            self.now = max(self.now, operations.now - 1)
        return prompts

    def carry_on(self, snapshot: Data) -> None:
        """Take over after an edit of the home. If it has read the history under the new home, that is what holds."""
        self.restore(snapshot | {"uses": self.uses.snapshot()} if self.now < NEVER else snapshot)
        self._is_checked = False

    def _follow_edits(self, now: int) -> Iterator[Prompt]:
        """Withdraw what was about a removed reminder, and settle what a corrected sensor shows to be done."""
        self._is_checked = True
        reminders = {reminder.model_dump_json(): reminder for reminder in self.settings.reminders}
        for matter in [matter for matter in self.matters + self.alerts if matter["kind"] in SCHEDULED]:
            if matter["topic"] in reminders:
                matter["sensors"] = [sensor.name for sensor in sensors_of(self.home, reminders[matter["topic"]])]
            elif matter in self.alerts:
                yield self._end_alert(matter, now, _("The reminder was removed."))
            else:
                yield from self._close(matter, now, WITHDRAWN)
        yield from self._settle_uses(now)

    def _see(self, firing: Firing) -> Iterator[Prompt]:
        self.now = firing.time - 1
        self.uses.see(firing)
        if firing.thing:
            yield from self._settle_uses(firing.time)
        if self.matters and (firing.op in (Op.OUTAGE, Op.LOST) or not self.showing):
            yield from self._review(firing.time)

    def _settle_uses(self, now: int) -> Iterator[Prompt]:
        for matter in list(self.matters):
            if self.uses.saw_use(matter["sensors"], matter["since"]):
                yield from self._close(matter, now, DONE)
        for alert in list(self.alerts):
            if now < alert["due"] + ALERT_HOLDS and self.uses.saw_use(alert["sensors"], alert["since"]):
                yield self._end_alert(alert, now, _("Its sensor now shows that it was used."))

    def _is_resting(self) -> bool:
        return not self.matters

    def _due(self) -> int:
        times = [queue[0][0] for queue in (self._slips, self._states) if queue]
        if self.matters:
            times += [matter["due"] for matter in self.matters]
            times += [start for start, _end in self._visits if start > self.now]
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
            times = [
                (time, reminder)
                for reminder in self.settings.reminders
                for time in times_of(reminder, self.now, self._zone)
                if time > self.now
            ]
            first = min(time for time, _reminder in times)
            self._next_reminders = first, [reminder for time, reminder in times if time == first]
        return self._next_reminders

    def _remind(self, reminder: Reminder, now: int) -> None:
        """Equal reminders share a key, so they give one cue, which lasts while either is kept."""
        sensors = sensors_of(self.home, reminder)
        names = [sensor.name for sensor in sensors]
        since = window_of(self.home, reminder, now, self._zone)
        kind = DOSE if is_dose(self.home, reminder) else REMINDER
        key = f"{now} {kind} {self.settings.reminders.index(reminder)}"
        lately = max(since, now - SURELY_THIS_DOSE)
        if self.uses.saw_use(names, lately) or any(matter["key"] == key for matter in self.matters):
            return
        cue, notice = wording.reminding(reminder, sensors, kind == DOSE)
        cues = [cue]
        if self.uses.saw_use(names, since):
            cues = []
            since = lately
            early = _("It was used many hours before, so the resident was not reminded. Please check.")
            notice = f"{notice} {early}"
        due = now + int(self.settings.reminder_minutes * MINUTE)
        topic = reminder.model_dump_json()
        self.matters.append(
            _PendingPrompt(
                key=key, kind=kind, topic=topic, cues=cues, notice=notice, due=due, sensors=names, since=since
            )
        )

    def _consider(self, slip: Slip) -> Iterator[Prompt]:
        now = slip.time
        alike = [matter for matter in self.matters if matter["topic"] == slip.thing]
        if slip.kind == RESOLVED:
            for matter in alike:
                yield from self._close(matter, now, DONE)
            return
        # A task draws one cue in a cool-down, but that never keeps quiet about something left on.
        cooling = self._in_cooldown(slip.thing if slip.kind in LEFT else slip.task, now)
        if any(matter["kind"] == slip.kind for matter in alike) or (cooling and slip.kind not in LEFT):
            return
        hint, step, notice = wording.sentences(slip.kind, slip.thing, slip.task)
        # Something that keeps coming back on, as a hob with a thermostat does, still climbs to the carer.
        again = cooling and self._in_cooldown(f"again {slip.thing}", now)
        cues = [cue for cue in ([step] if cooling else [hint, step]) if cue]
        if again or names_medicine(f"{slip.thing} {slip.task}"):  # only a carer's schedule may cue a dose
            cues = []
        key = f"{now} {slip.kind} {slip.thing}"
        due = now if again else now + self._escalation_delay()
        self.matters.append(
            _PendingPrompt(
                key=key, kind=slip.kind, topic=slip.thing, cues=cues, notice=notice, due=due, sensors=[], since=now
            )
        )

    def _in_cooldown(self, subject: str, now: int) -> bool:
        """Whether the subject was raised within the cooldown. If not, its cooldown starts now."""
        self.raised = {name: t for name, t in self.raised.items() if now < t + self.settings.cooldown_minutes * MINUTE}
        cooling = subject in self.raised
        self.raised.setdefault(subject, now)
        return cooling

    def _review(self, now: int) -> Iterator[Prompt]:
        """Close what is overdue or cannot be cued, then give the most urgent cue."""
        if (day := clock.to_datetime(now, self._zone).toordinal()) != self.day:
            self.day = day
            self.cues_today = 0
        for matter in list(self.matters):
            yield from self._settle(matter, now)
        shown = [matter for matter in self.matters if matter["key"] == self.showing]
        ready = shown + [
            matter for matter in self.matters if matter["cues"] and not self._reason_not_to_cue(matter, now)
        ]
        first = min(ready, key=lambda matter: matter["kind"] not in LEFT, default=None)
        if first and first not in shown:
            for matter in shown:
                yield self._clear(matter, now, WITHDRAWN)
            self.cues_today += first["kind"] not in SCHEDULED
            yield self._cue(first, now)

    def _settle(self, matter: _PendingPrompt, now: int) -> Iterator[Prompt]:
        kind = matter["kind"]
        showing = matter["key"] == self.showing
        overdue = matter["due"] <= now
        obstacle = self._reason_not_to_cue(matter, now)
        if kind == DOSE and (doubt := self._doubt(matter, now)):
            yield from self._close(matter, now, WITHDRAWN, doubt)
        elif obstacle and kind not in SCHEDULED:
            yield from self._close(matter, now, WITHDRAWN, f"{matter['notice']} {obstacle}" if kind in LEFT else "")
        elif overdue and showing and matter["cues"]:
            yield self._cue(matter, now)
        elif overdue:
            yield from self._close(matter, now, UNANSWERED, matter["notice"] if _is_worth_telling(matter) else "")
        elif obstacle and showing:
            yield self._clear(matter, now, WITHDRAWN)

    def _doubt(self, matter: _PendingPrompt, now: int) -> str:
        """What a carer is told of a dose that may have been taken unseen. Empty if it cannot have been."""
        reminder = Reminder.model_validate_json(matter["topic"])
        if reminder.object and not matter["sensors"]:
            reason = _("Please check: no sensor shows it.")
        else:
            reason = self.uses.doubt(matter["sensors"], matter["since"], now, self._visits)
        unknown = _("It is not known whether the {time} dose is still due.").format(time=time_of_day(reminder.at))
        return reason and f"{unknown} {reason}"

    def _reason_not_to_cue(self, matter: _PendingPrompt, now: int) -> str:
        """Why no cue can be given. A time that a carer entered outranks quiet hours and the cap."""
        if self.uses.in_outage or self.state == UNKNOWN:
            return _("The home is out of sight.")
        if self.state != "active":
            return _("The household is asleep.") if self.state == "asleep" else _("The household is away.")
        if any(start <= now <= end for start, end in self._visits):
            return _("There is a visit.")
        if matter["kind"] in SCHEDULED:
            return ""
        if clock.is_within(now, self.settings.quiet_hours, self._zone):
            return _("No cue is given in quiet hours.")
        capped = self.cues_today >= self.settings.daily_cap and matter["key"] != self.showing
        return _("Today's cues are used up.") if capped else ""

    def _cue(self, matter: _PendingPrompt, now: int) -> Prompt:
        self.showing = matter["key"]
        if matter["kind"] not in SCHEDULED:
            matter["due"] = now + self._escalation_delay()
        return Prompt(now, CUE, matter["key"], matter["kind"], matter["cues"].pop(0), _(wording.DISCREET_CUE))

    def _clear(self, matter: _PendingPrompt, now: int, outcome: str) -> Prompt:
        self.showing = ""
        return Prompt(now, CLEAR, matter["key"], matter["kind"], outcome)

    def _close(self, matter: _PendingPrompt, now: int, outcome: str, notice: str = "") -> Iterator[Prompt]:
        self.matters.remove(matter)
        if matter["key"] == self.showing:
            yield self._clear(matter, now, outcome)
        if notice and not (matter["kind"] in LEFT and self._in_cooldown(f"told of {matter['topic']}", now)):
            if matter["kind"] in SCHEDULED:
                self.alerts = [alert for alert in self.alerts if now < alert["due"] + ALERT_HOLDS] + [matter]
            yield Prompt(now, CARER, matter["key"], matter["kind"], notice, _(wording.DISCREET_NOTICE))

    def _end_alert(self, alert: _PendingPrompt, now: int, ending: str) -> Prompt:
        self.alerts.remove(alert)
        return Prompt(now, CLEAR, alert["key"], alert["kind"], ending)

    def _escalation_delay(self) -> int:
        return int(self.settings.escalate_minutes * MINUTE)


def _is_worth_telling(matter: _PendingPrompt) -> bool:
    """Whether a carer should hear of a matter whose time is up."""
    if matter["kind"] in SCHEDULED:
        return bool(matter["sensors"] or matter["cues"])
    return matter["kind"] in LEFT or not matter["cues"]  # a slip that only waited for its turn has gone stale
