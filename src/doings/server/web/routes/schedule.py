"""Reminders and visits."""

from typing import Any

from fastapi import APIRouter, Response

from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.errors import InputError
from doings.home.settings.prompting import DAYS, Reminder
from doings.server.web.site import Call, Manager, Moment, Number, Switch, Text, Viewer

USUAL_VISIT, LONGEST_VISIT = 2 * HOUR, 31 * DAY
router = APIRouter()


@router.get("/schedule")
async def schedule(call: Viewer) -> Response:
    used = {
        sensor.object for sensor in call.home.sensors.values() if sensor.kind not in ("motion", "presence", "person")
    }
    return call.page(
        "schedule",
        weekdays=DAYS,
        reminders=sorted(call.home.prompting.reminders, key=lambda reminder: reminder.at),
        objects=sorted(filter(None, used)),
        visits=call.service.history.marked_visits(call.now - 14 * DAY)[::-1],
    )


@router.post("/reminders")
async def add_reminder(call: Manager, reminder: dict[str, Any]) -> str:
    if not reminder.get("days"):
        raise InputError("choose at least one day")
    _set_reminders(call, [*call.home.prompting.reminders, {key: value for key, value in reminder.items() if value}])
    return "Reminder added."


@router.post("/reminders/remove")
async def remove_reminder(call: Manager, which: Text) -> str:
    """`which` is the whole reminder, since its place may have changed under another's hands."""
    _set_reminders(
        call, [reminder for reminder in call.home.prompting.reminders if reminder.model_dump_json() != which]
    )
    return "Reminder removed."


@router.post("/prompts")
async def allow_prompts(call: Manager, on: Switch) -> str:
    call.engine.allow_prompts(on)
    return "Prompts are on." if on else "Prompts are only recorded."


@router.post("/visits")
async def mark_visit(call: Manager, start: Moment, end: Moment) -> str:
    if call.instant(end) - call.instant(start) > LONGEST_VISIT:
        raise InputError("a visit can be at most a month long, since the resident cannot be told apart during one")
    call.engine.mark_visit(call.instant(start), call.instant(end))
    return "Visit marked."


@router.post("/visits/now")
async def visit_now(call: Manager, on: Switch) -> str:
    if not on:
        call.engine.end_visit()
        return "The visit is over."
    call.engine.mark_visit(call.now - MINUTE, call.now + USUAL_VISIT)
    return f"Visit marked until {call.when(call.now + USUAL_VISIT)}, unless you end it sooner."


@router.post("/visits/{visit}/remove")
async def unmark_visit(call: Manager, visit: Number) -> str:
    call.engine.unmark_visit(visit)
    return "Visit removed."


def _set_reminders(call: Call, reminders: list[Reminder | dict[str, Any]]) -> None:
    data = call.home.to_data()
    call.change_home(data | {"prompting": data.get("prompting", {}) | {"reminders": reminders}})
