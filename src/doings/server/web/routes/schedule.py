"""The Schedule tab: reminders and visits."""

from functools import partial
from typing import Any

from babel.dates import get_day_names
from fastapi import APIRouter, Response
from pydantic import ValidationError

from doings.core.clock import DAY, HOUR, MINUTE, NEVER
from doings.core.errors import InputError
from doings.core.language import _, current_language, time_of_day
from doings.home.settings.prompting import DAYS, Reminder
from doings.prompting.schedule import explain, reminder_for
from doings.server.outputs.reach import resident_reach
from doings.server.store.history import Visit
from doings.server.web.editing import save, with_values
from doings.server.web.handling import PageRoute
from doings.server.web.site import Call, Manager, Moment, Number, Reply, Switch, Text, Viewer
from doings.server.web.undo import Undo

USUAL_VISIT = 2 * HOUR
LONG_VISIT = 12 * HOUR  # longer is a stay, or a wrong date
LONGEST_VISIT = 31 * DAY
RECENT_VISITS = 14 * DAY

router = APIRouter(route_class=PageRoute)


@router.get("/schedule")
async def schedule(call: Viewer, visits: str = "") -> Response:
    home = call.home
    things = [sensor.object.name for sensor in home.catalogue if sensor.proves_life and not sensor.senses_movement]
    day_names = get_day_names("abbreviated", locale=current_language())
    reminders = sorted(home.prompting.reminders, key=lambda reminder: reminder.at)
    return call.page(
        "schedule",
        weekdays={day: day_names[number] for number, day in enumerate(DAYS)},
        reminders=[(reminder, explain(home, reminder)) for reminder in reminders],
        objects=sorted(set(filter(None, things))),
        reach=resident_reach(call.service),
        lists_all=visits == "all",
        visits=call.service.history.marked_visits(-NEVER if visits == "all" else call.now - RECENT_VISITS)[::-1],
    )


@router.post("/reminders")
async def add_reminder(call: Manager, form: dict[str, Any]) -> Reply:
    reminder = reminder_for(call.home, _read_reminder(form))
    reminders = call.home.prompting.reminders
    time = time_of_day(reminder.at)
    if reminder in reminders:
        raise InputError(_("This reminder at {time} is there already.").format(time=time))
    effects = [explain(call.home, reminder)]
    if not (reach := resident_reach(call.service)).can_reach:
        effects.append(reach.sentence)
    elif not call.engine.prompts_on:
        effects.append(_("Prompts are on trial, so the resident hears nothing yet."))
    call.confirm(_("Add this reminder at {time}?").format(time=time), _("Add reminder"), effects)
    undo = _set_reminders(call, [*reminders, reminder])
    return call.done(_("The reminder at {time} is added.").format(time=time), undo)


@router.post("/reminders/remove")
async def remove_reminder(call: Manager, which: Text) -> Reply:
    """`which` is the whole reminder, since its place may have changed under another's hands."""
    reminders = list(call.home.prompting.reminders)
    shown = [reminder.model_dump_json() for reminder in reminders]
    if which not in shown:
        raise InputError(_("This reminder has been removed or changed already."))
    removed = reminders.pop(shown.index(which))
    said = _("The reminder at {time} is removed.").format(time=time_of_day(removed.at))
    return call.done(said, _set_reminders(call, reminders))


@router.post("/prompts")
async def allow_prompts(call: Manager, on: Switch) -> Reply:
    call.engine.allow_prompts(on)
    said = _("Prompts are on.") if on else _("Prompts are on trial, so the resident hears nothing yet.")
    return call.done(said, partial(call.engine.allow_prompts, not on))


@router.post("/visits")
async def mark_visit(call: Manager, start: Moment, end: Moment) -> Reply:
    first, last = call.span(start, end)
    if last - first > LONGEST_VISIT:
        raise InputError(_("A visit can be at most a month long, since the resident cannot be told apart during one."))
    if last - first > LONG_VISIT:
        effect = _("During a visit, the resident's movements cannot be told from the visitor's.")
        call.confirm(_("Mark all of this time as a visit?"), _("Mark visit"), [call.times.span(first, last), effect])
    visit = call.engine.mark_visit(first, last)
    said = _("A visit is marked: {span}.").format(span=call.times.span(first, last))
    return call.done(said, partial(call.engine.unmark_visit, visit))


@router.post("/visits/now")
async def visit_now(call: Manager, on: Switch) -> Reply:
    engine = call.engine
    if on:
        end = call.now + USUAL_VISIT
        visit = engine.mark_visit(call.now - MINUTE, end)
        said = _("A visit is marked until {time}, unless you end it sooner.").format(time=call.times.when(end))
        return call.done(said, partial(engine.unmark_visit, visit))
    ongoing = call.service.history.marked_visits(engine.now, engine.now + 1)
    engine.end_visit()
    return call.done(_("The visit is over."), partial(_prolong, call, ongoing))


@router.post("/visits/{visit}/remove")
async def unmark_visit(call: Manager, visit: Number) -> Reply:
    if not (removed := call.engine.unmark_visit(visit)):
        raise InputError(_("This visit has been removed already."))
    said = _("This is no longer a visit: {span}.").format(span=call.times.span(removed.start, removed.end))
    return call.done(said, partial(call.engine.mark_visit, removed.start, removed.end))


def _read_reminder(form: dict[str, Any]) -> Reminder:
    if not form.get("days"):
        raise InputError(_("Choose at least one day."))
    if not (form.get("object") or str(form.get("message", "")).strip()):
        raise InputError(_("Say what the reminder is for: type its words, or choose what shows that it is done."))
    try:
        return Reminder.model_validate({key: value for key, value in form.items() if value})
    except ValidationError as error:
        raise InputError(_("Give the reminder a time of day, such as 08:30.")) from error


def _set_reminders(call: Call, reminders: list[Reminder]) -> Undo:
    return save(call.engine, with_values(call.home, {("prompting", "reminders"): reminders}))


def _prolong(call: Call, visits: list[Visit]) -> None:
    """Give visits that were cut short their ends again."""
    with call.engine.changing():
        for visit in visits:
            call.engine.unmark_visit(visit.id)
            call.engine.mark_visit(visit.start, visit.end)
