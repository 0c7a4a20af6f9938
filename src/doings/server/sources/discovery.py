"""Sensors that a source describes join the home by themselves, unless its owner keeps a file of them.

What was drafted is kept with its reasons, so that Set-up can show it and add what was passed over.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from doings.core.errors import InputError
from doings.core.events import WHOLE_HOME, Events
from doings.core.language import _
from doings.home.catalogue import Sensor
from doings.home.settings.sensors import SensorSettings
from doings.io.drafting import Draft, DraftedSensor, draft
from doings.server.engine import Engine

_GROUPS: dict[str, Literal["proves_life", "context", "passed_over"]] = {
    "sign": "proves_life",
    "context": "context",
    "ignored": "passed_over",
}


class SensorEntry(NamedTuple):
    """A sensor of the home, or an entity that could become one."""

    name: str
    group: Literal["proves_life", "context", "passed_over"]
    reason: str
    """Why it was drafted so. Empty where the owner has decided otherwise."""
    settings: SensorSettings
    unconfirmed: bool = False
    """It would prove life, if someone confirmed it."""


class _Drafted(NamedTuple):
    """What the store keeps of one drafted sensor."""

    group: str
    reason: str
    settings: dict


def adopt_draft(engine: Engine, drafted: Draft, source: str, addresses: Mapping[str, str] | None = None) -> None:
    """Add a source's new sensors to the home. Each is offered once, so one that was taken out stays out.

    `addresses` has the name that each one's readings carry, where that is not its own.
    """
    candidates = {
        name: sensor.settings.model_copy(update={"aliases": (addresses[name],)}) if addresses else sensor.settings
        for name, sensor in drafted.sensors.items()
    }
    store = engine.store
    home = engine.home
    offered = set(store.get("offered", []))
    unconfirmed = set(store.get("unconfirmed", []))
    known = _drafts(engine)
    sensors = dict(home.sensors)
    is_latecomer = home.care and bool(home.sensors)
    for name, settings in () if _keeps_own_list(engine) else candidates.items():
        names = {name, *settings.aliases}
        if name in offered and name in sensors and name not in known:
            sensors[name] = _redrafted(sensors[name], drafted.sensors[name])
        elif _is_of_no_use(drafted.home.catalogue[name]) or any(
            each in offered or each in home.catalogue for each in names
        ):
            continue
        elif not (is_latecomer and settings.kind == "person"):  # a stranger's phone must not explain a silence
            offered |= names
            sensors[name] = settings
            if is_latecomer and drafted.sensors[name].group == "sign":
                unconfirmed.add(name)
                sensors[name] = settings.model_copy(update={"sign_of_life": False})
    records = {
        name: [sensor.group, sensor.reason, candidates[name].model_dump(mode="json", exclude_defaults=True)]
        for name, sensor in drafted.sensors.items()
    }
    by_source = store.get("drafted", {})
    update = {"sensors": sensors, "timezone": home.timezone or drafted.home.timezone}
    is_changed = sensors != home.sensors or update["timezone"] != home.timezone
    if is_changed or records != by_source.get(source):
        with engine.changing(checkpoint=is_changed):
            store.set("drafted", by_source | {source: records})
            store.set("offered", sorted(offered))
            store.set("unconfirmed", sorted(unconfirmed))
            if is_changed:
                engine.set_home(home.model_copy(update=update))


def adopt_language(engine: Engine, language: str) -> None:
    """Speak Home Assistant's language, unless the home file names one or someone has chosen another since."""
    given = engine.store.get("given_home") or {}
    if "language" not in given and engine.store.get("language_taken") != [language, given]:
        with engine.changing():
            engine.store.set("language_taken", [language, given])
            if language != engine.home.language:
                engine.set_home(engine.home.model_copy(update={"language": language}))


def sensor_groups(engine: Engine) -> list[SensorEntry]:
    """The home's sensors, and then every other that a source has described."""
    home = engine.home
    drafts = _drafts(engine)
    unconfirmed = engine.store.get("unconfirmed", [])
    entries = []
    for sensor in home.catalogue:
        drafted = drafts.get(sensor.name)
        reason = _(drafted.reason) if drafted and drafted.group == sensor.group else ""
        if is_unconfirmed := sensor.name in unconfirmed and sensor.group == "context":
            reason = _("It appeared while care was on, so it proves nothing until someone confirms it.")
        entries.append(
            SensorEntry(sensor.name, _GROUPS[sensor.group], reason, home.sensors[sensor.name], is_unconfirmed)
        )
    for name, drafted in drafts.items():
        settings = SensorSettings(**drafted.settings)
        if not any(each in home.catalogue for each in (name, *settings.aliases)):
            reason = _(drafted.reason) if drafted.group == "ignored" else ""
            entries.append(SensorEntry(name, "passed_over", reason, settings))
    return entries


def add_passed_over(engine: Engine, name: str) -> None:
    """Follow an entity that was passed over."""
    drafted = _drafts(engine).get(name)
    listed = engine.home.sensors.get(name)
    if listed and listed.is_ignored:
        settings = drafted.settings if drafted else listed.model_dump(exclude={"kind"})
        _set_sensor(engine, name, SensorSettings(**settings | {"aliases": listed.aliases, "sign_of_life": False}))
    elif drafted and name not in engine.home.catalogue:
        _set_sensor(engine, name, SensorSettings(**drafted.settings))
    else:
        raise InputError(_("{name} is not among the entities that were passed over").format(name=name))


def confirm(engine: Engine, name: str) -> None:
    """Trust a sensor that appeared under care."""
    if name not in engine.home.sensors or name not in engine.store.get("unconfirmed", []):
        raise InputError(_("{name} is not waiting to be confirmed").format(name=name))
    _set_sensor(engine, name, engine.home.sensors[name].model_copy(update={"sign_of_life": True}))


class SensorDiscovery:
    """Drafts the sensors that merely send events, from their names and values."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._met = {WHOLE_HOME}

    def poll(self) -> None:
        engine = self.engine
        new = engine.latest.keys() - self._met
        if unlisted := new - engine.models.listed:
            wanted = unlisted | engine.store.get("drafted", {}).get("events", {}).keys()
            rows = [(time, name, value) for name, (time, value) in engine.latest.items() if name in wanted]
            adopt_draft(engine, draft({}, Events.from_rows(rows), language=engine.home.language), "events")
        self._met |= new


def _is_of_no_use(sensor: Sensor) -> bool:
    """Passed over, or a level that no method reads, such as a temperature."""
    return sensor.is_ambient and sensor.kind not in ("battery", "room_name")


def _keeps_own_list(engine: Engine) -> bool:
    return bool((engine.store.get("given_home") or {}).get("sensors"))


def _drafts(engine: Engine) -> dict[str, _Drafted]:
    by_source = engine.store.get("drafted", {})
    return {name: _Drafted(*record) for records in by_source.values() for name, record in records.items()}


def _redrafted(old: SensorSettings, new: DraftedSensor) -> SensorSettings:
    """A sensor that a release with simpler drafting took, such as a camera's motion, loses the trust that nobody gave
    it, and gains its area."""
    is_as_drafted = old.sign_of_life is None and old.object in (None, new.settings.object)
    trust = False if is_as_drafted and new.group != "sign" else old.sign_of_life
    area = old.area or (new.settings.area if new.settings.room == old.room else None)
    return old.model_copy(update={"sign_of_life": trust, "area": area})


def _set_sensor(engine: Engine, name: str, settings: SensorSettings) -> None:
    engine.set_home(engine.home.model_copy(update={"sensors": engine.home.sensors | {name: settings}}))
