"""Set-up's sensors: what each was taken for and why, and putting that right."""

from typing import Any, NamedTuple

from fastapi import APIRouter

from doings.core.errors import InputError
from doings.core.events import WHOLE_HOME
from doings.core.language import N_, _, time_of_day
from doings.home.home import Home
from doings.home.settings.prompting import Reminder
from doings.home.settings.sensors import SensorSettings
from doings.prompting.schedule import explain, is_dose, reminder_for
from doings.server.sources import discovery
from doings.server.sources.discovery import SensorEntry
from doings.server.web.editing import edited, read_edits, save, undo_since, with_values
from doings.server.web.handling import PageRoute
from doings.server.web.site import Call, Manager, Reply, Text

PASSED_OVER_SHOWN = 30  # Home Assistant may hold thousands
FIELDS = {
    "kind": N_("Kind"),
    "room": N_("Room"),
    "object": N_("Object"),
    "resident": N_("Whose it is"),
    "sign_of_life": N_("Proves that someone is about"),
    "inverted": N_("It reads the wrong way round"),
}
KINDS = {
    "motion": N_("Motion sensor"),
    "presence": N_("Presence radar"),
    "contact": N_("Door or lid contact"),
    "item": N_("Tag on an object"),
    "pressure": N_("Bed or seat mat"),
    "switch": N_("Switch"),
    "power": N_("Power meter"),
    "flow": N_("Water flow"),
    "analog": N_("Other level"),
    "button": N_("Button"),
    "alarm": N_("Alarm"),
    "person": N_("Phone, at home or away"),
    "room_name": N_("Names someone's room"),
    "charging": N_("Phone charging"),
    "sleep_focus": N_("Phone's sleep mode"),
    "player": N_("Television or player"),
    "lock": N_("Lock"),
    "robot": N_("Robot"),
    "appliance": N_("Appliance's own state"),
    "humidity": N_("Humidity"),
    "temperature": N_("Temperature"),
    "light": N_("Light level"),
    "battery": N_("Battery"),
    "ignored": N_("Do not record it"),
}

router = APIRouter(route_class=PageRoute)


class SensorLists(NamedTuple):
    """What Set-up shows of the sensors."""

    groups: dict[str, list[SensorEntry]]
    passed_over: int
    """How many were passed over, of which `groups` may hold only some."""
    heard: dict[str, int]
    labels: dict[str, str]
    kinds: dict[str, str]
    rooms: list[str]
    objects: list[str]


def sensor_lists(call: Call, find: str) -> SensorLists:
    groups: dict[str, list[SensorEntry]] = {"proves_life": [], "context": [], "passed_over": []}
    for entry in _entries(call):
        groups[entry.group].append(entry)
    passed_over = groups["passed_over"]
    words = find.lower().split()
    found = [entry for entry in passed_over if all(word in entry.name.lower() for word in words)]
    vocabulary = call.home.catalogue.vocabulary
    rooms = {term for term in vocabulary.things if vocabulary.concept(term).is_a("room")}
    return SensorLists(
        groups | {"passed_over": found[:PASSED_OVER_SHOWN]},
        len(passed_over),
        call.engine.last_heard(),
        {name: _(label) for name, label in FIELDS.items()},
        {"": _("Not known")} | {kind: _(label) for kind, label in KINDS.items()},
        sorted(rooms - {"room"} | {sensor.room.name for sensor in call.home.catalogue if sensor.room}),
        sorted(vocabulary.things.keys() - rooms - {"object"} | {"visitor"}),
    )


@router.post("/sensors")
async def describe(call: Manager, form: dict[str, Any]) -> Reply:
    name = form.pop("sensor", "")
    if all(entry.name != name for entry in _entries(call)):
        raise InputError(_("There is no sensor “{name}”.").format(name=name))
    home = edited(call, read_edits(form, FIELDS, within=("sensors", name)))
    home = with_values(home, {("prompting", "reminders"): _tied_reminders(call.home)})
    if effects := _effects(call.home, home, name):
        call.confirm(_("Save this change to {sensor}?").format(sensor=name), _("Save"), effects)
    return call.done(_group_in_words(home, name), save(call.engine, home))


@router.post("/sensors/add")
async def add(call: Manager, sensor: Text) -> Reply:
    before = call.home
    discovery.add_passed_over(call.engine, sensor)
    return call.done(_group_in_words(call.home, sensor), undo_since(call.engine, before))


@router.post("/sensors/confirm")
async def confirm(call: Manager, sensor: Text) -> Reply:
    before = call.home
    discovery.confirm(call.engine, sensor)
    return call.done(_group_in_words(call.home, sensor), undo_since(call.engine, before))


def _entries(call: Call) -> list[SensorEntry]:
    """Those that the home or a source describes, and those that are recorded though the home leaves them out."""
    catalogue = call.home.catalogue
    entries = {entry.name: entry for entry in discovery.sensor_groups(call.engine)}
    for name in sorted(call.engine.last_heard()):
        if name not in catalogue and name != WHOLE_HOME:
            entry = SensorEntry(name, "context", _("Nobody has said yet what it is."), SensorSettings())
            entries[name] = entry._replace(group="proves_life") if catalogue[name].proves_life else entry
    return list(entries.values())


def _tied_reminders(home: Home) -> list[Reminder]:
    """Each with the sensors that show it now, and a dose marked as one, so that renaming an object changes neither."""
    tied = []
    for reminder in home.prompting.reminders:
        sensors = reminder_for(home, reminder).sensors or reminder.sensors
        tied.append(reminder.model_copy(update={"sensors": sensors, "dose": is_dose(home, reminder)}))
    return tied


def _effects(before: Home, after: Home, name: str) -> list[str]:
    """What else a change to a sensor would alter, that a carer relies on."""
    effects = [
        _("The reminder at {time} changes: {effect}").format(time=time_of_day(reminder.at), effect=effect)
        for old, reminder in zip(before.prompting.reminders, after.prompting.reminders, strict=True)
        if (effect := explain(after, reminder)) != explain(before, old)
    ]
    if after.care and after.catalogue[name].proves_life and not before.catalogue[name].proves_life:
        effects.append(_("Care will take it as a sign of life. If it can change by itself, it could hide a fall."))
    return effects


def _group_in_words(home: Home, name: str) -> str:
    sensor = home.catalogue[name]
    if sensor.is_ignored:
        return _("Saved. {sensor} is not recorded.").format(sensor=name)
    if sensor.proves_life:
        return _("Saved. {sensor} proves that someone is about.").format(sensor=name)
    return _("Saved. {sensor} is recorded, but is no sign of life.").format(sensor=name)
