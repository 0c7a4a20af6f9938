"""Home Assistant's states and registries, from parsed JSON: files, REST and websocket replies are alike."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from doings.core.errors import InputError
from doings.core.events import Events
from doings.io.assembly import coded, events_from
from doings.io.clues import Clue
from doings.io.files import LINE, File
from doings.io.times import with_times

Entries = Iterable[Mapping[str, Any]]

COMMANDED = ("switch", "light", "fan", "cover", "valve", "input_boolean")
"""The domains in which it matters whether an automation or a hand made a change."""
_STANDBY_KILOWATTS = 0.015
_NO_SENSORS = (
    "ai_task assist_satellite automation button calendar camera conversation counter date datetime group image "
    "input_button input_datetime input_number input_text notify number persistent_notification scene schedule script "
    "select stt sun tag text time timer todo tts update wake_word weather zone"
)
_RUN_BY_THEMSELVES = "alarm_control_panel climate humidifier lawn_mower remote siren vacuum valve water_heater"
_KINDS = {  # by device class, or by domain
    "motion": "motion",
    "presence": "occupancy presence",
    "contact": "door garage_door garage opening window lock",
    "item": "vibration moving",
    "switch": "running plug outlet switch media_player fan",
    "power": "power apparent_power",
    "flow": "volume_flow_rate",
    "temperature": "temperature humidity carbon_dioxide",
    "light": "illuminance",
    "battery": "battery",
    "person": "person device_tracker",
}
_KIND_OF = {sign: kind for kind, signs in _KINDS.items() for sign in signs.split()}


def senses(entity: str) -> bool:
    """Whether an entity can tell of what people do. The sun, scripts and the like cannot, nor can doings' own."""
    domain, _, name = entity.partition(".")
    return domain not in _NO_SENSORS.split() and not name.startswith("doings_")


def no_sensors(entities: Iterable[str], file: File) -> set[str]:
    """The entities to leave out of a file's events: those that sense nothing, unless the home lists them."""
    listed = file.home.sensors if file.home else {}
    others = {name for name in entities if name and not (name in listed or senses(name))}
    if others:
        file.note("ignored", None, f"entities that are no sensors: {', '.join(sorted(others))}")
    return others


def events_in(rows: pl.DataFrame, file: File) -> Events:
    timed, zone = with_times(rows.lazy().with_columns(coded("sensor", "value")), ("time",), file)
    return events_from(timed, zone or "UTC", file)


def rows_of(reply: Any) -> pl.DataFrame:
    """A row for each change of state; one that changed only attributes is left out."""
    rows: list[tuple] = []
    try:
        for entity, states in _histories(reply):
            for state in states:
                value = state.get("state", state.get("s"))
                if len(states) == 1 or state is states[0] or value != rows[-1][2]:
                    time = state.get("last_changed") or state.get("lc") or state.get("lu") or state["last_updated"]
                    rows.append((str(time), entity, value))
        columns = dict(zip(("time", "sensor", "value"), zip(*rows, strict=True) if rows else [()] * 3, strict=True))
        frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError("not a Home Assistant history: each state needs its entity, state and time") from error
    return frame.with_columns(pl.col("value").fill_null("unavailable")).with_row_index(LINE, 1)


def first_states(reply: Any) -> list[dict[str, Any]]:
    """One state for each entity of a history, with its attributes if it has any."""
    return [
        {"entity_id": entity, "attributes": next(filter(None, (s.get("attributes") or s.get("a") for s in states)), {})}
        for entity, states in _histories(reply)
    ]


def describe(
    states: Entries = (), entities: Entries = (), devices: Entries = (), areas: Entries = ()
) -> dict[str, Clue]:
    """What is known of each entity that senses something, from its state's attributes and the three registries."""
    attributes = {state["entity_id"]: state.get("attributes") or {} for state in states}
    registered = {entry["entity_id"]: entry for entry in entities if not entry.get("disabled_by")}
    by_id = {device["id"]: device for device in devices}
    rooms = {area.get("area_id") or area["id"]: area["name"] for area in areas}
    # A person stands for the phones that track them.
    trackers = {name for said in attributes.values() for name in said.get("device_trackers") or ()}
    clues = {}
    for entity in filter(senses, attributes | registered):
        entry, said = registered.get(entity, {}), attributes.get(entity, {})
        device = by_id.get(entry.get("device_id"), {})
        area = (
            entry.get("area_id")
            or device.get("area_id")
            or by_id.get(device.get("parent_device_id"), {}).get("area_id")
        )
        name = said.get("friendly_name") or entry.get("name") or entry.get("original_name")
        words = " ".join(filter(None, (device.get("name_by_user") or device.get("name"), name)))
        device_class = entry.get("device_class") or said.get("device_class") or entry.get("original_device_class")
        unit = said.get("unit_of_measurement") or entry.get("unit_of_measurement")
        kind = _kind(entity, device_class, unit)
        on_a_phone = entry.get("platform") == "mobile_app" and kind != "person"
        on_the_network = said.get("source_type") in ("router", "bluetooth", "bluetooth_le")  # printers too
        if on_a_phone or on_the_network or entity in trackers or (entry.get("entity_category") and kind != "person"):
            kind = "ignored"
        clues[entity] = Clue(
            words, kind, rooms.get(area), _STANDBY_KILOWATTS if (kind, unit) == ("power", "kW") else None
        )
    return clues


def _kind(entity: str, device_class: str | None, unit: str | None) -> str | None:
    domain = entity.partition(".")[0]
    if domain in _RUN_BY_THEMSELVES.split() or (domain == "cover" and device_class not in ("door", "garage")):
        return "ignored"
    if domain not in ("sensor", "binary_sensor", "cover"):
        return "switch" if domain == "light" else _KIND_OF.get(domain)
    if (domain, device_class) == ("binary_sensor", "power"):
        return "switch"
    if device_class:
        return _KIND_OF.get(device_class, "ignored")
    return "power" if unit in ("W", "kW") else "ignored" if unit else None


def _histories(reply: Any) -> Iterator[tuple[str, list]]:
    if isinstance(reply, Mapping):
        return iter(reply.get("result", reply).items())
    groups = (item if isinstance(item, list) else [item] for item in reply)
    return ((states[0]["entity_id"], states) for states in groups if states)
