"""The home, its sensors and carers, and the resident's say over the record."""

from typing import Any, get_args

from fastapi import APIRouter, Response

from doings.core.errors import InputError
from doings.core.events import WHOLE_HOME
from doings.home.settings.sensors import Kind
from doings.home.vocabulary import Vocabulary
from doings.presence import blind_spots
from doings.server.web.api import exported
from doings.server.web.site import Manager, Moment, Number, Switch, Text

SETTINGS = {
    "name", "timezone", "residents", "pets", "unsensed_exits", "care",
    "carers.up_by", "carers.bathroom_minutes", "carers.still_hours", "carers.night", "carers.repeat_minutes",
    "carers.daily_message", "prompting.quiet_hours",
    "live.notify", "live.satellite", "live.speaker", "live.tts", "live.questions_per_day", "live.keep_days",
}  # fmt: skip
router = APIRouter()


@router.get("/setup")
async def setup(call: Manager) -> Response:
    home, latest = call.home, call.engine.latest
    aliases = {alias for sensor in home.sensors.values() for alias in sensor.aliases}
    heard = {
        name: max((latest[known][0] for known in (name, *home.sensor(name).aliases) if known in latest), default=None)
        for name in sorted((home.sensors.keys() | latest.keys()) - aliases - {WHOLE_HOME} | home.sensors.keys())
    }
    vocabulary = Vocabulary(home)
    rooms = {term for term in vocabulary.things if "room" in vocabulary.kinds(term)}
    return call.page(
        "setup",
        heard=heard,
        kinds=get_args(Kind),
        rooms=sorted(rooms - {"room"} | {sensor.room for sensor in home.sensors.values() if sensor.room}),
        objects=sorted(vocabulary.things.keys() - rooms - {"object"} | {"visitor"}),
        blind_spots=blind_spots(home),
        book=call.desk.book,
        logins=call.logins.all(),
    )


@router.post("/setup")
async def set_up(call: Manager, settings: dict[str, Any]) -> str:
    """A blank setting goes back to its default."""
    if unknown := sorted(settings.keys() - SETTINGS):
        raise InputError(f"{unknown[0]} cannot be set here")
    data = call.home.to_data()
    for path, value in settings.items():
        section, _, key = path.rpartition(".")
        table = data.setdefault(section, {}) if section else data
        table.pop(key, None)
        if str(value).strip():
            table[key] = value
    call.change_home(data)
    return "Saved."


@router.post("/sensors")
async def describe_sensor(call: Manager, sensor: Text, kind: Text, room: Text, object: Text) -> str:
    if sensor == WHOLE_HOME or not (sensor in call.home.sensors or sensor in call.engine.latest):
        raise InputError(f"there is no sensor '{sensor}'")
    data = call.home.to_data()
    told = {"kind": kind, "room": room, "object": object}
    data.setdefault("sensors", {}).setdefault(sensor, {}).update({k: text.strip() or None for k, text in told.items()})
    call.change_home(data)
    return f"Saved {sensor}."


@router.post("/carers")
async def add_carer(call: Manager, name: Text, address: Text) -> str:
    call.desk.book.add_carer(name, address)
    return "Carer added. Send a test, to be sure that it reaches them."


@router.post("/carers/{carer}/remove")
async def remove_carer(call: Manager, carer: Number) -> str:
    call.desk.book.remove_carer(carer)
    return "Carer removed."


@router.post("/carers/link")
async def link(call: Manager, address: Text) -> str:
    call.desk.book.page_address = address
    return "Saved."


@router.post("/pause")
async def pause(call: Manager, on: Switch) -> str:
    (call.service.pause if on else call.service.resume)()
    return "Recording is paused." if on else "Recording again."


@router.post("/forget")
async def forget(call: Manager, start: Moment, end: Moment) -> str:
    call.service.forget(call.instant(start), call.instant(end))
    return "Forgotten, with all that was learned from it."


@router.get("/export")
async def export(call: Manager) -> Response:
    return await exported(call.service)
