"""Home Assistant's states and registries, from parsed JSON: files, REST and websocket replies are alike."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.home import Home
from doings.formats.assembly import coded, events_from
from doings.formats.clues import Clue
from doings.formats.files import LINE, File
from doings.formats.times import with_times

Entries = Iterable[Mapping[str, Any]]

IGNORED = "battery"
_NO_SENSORS = (
    "ai_task assist_satellite automation button calendar camera conversation counter date datetime group image "
    "input_button input_datetime input_number input_text notify number persistent_notification scene schedule script "
    "select stt sun tag text time timer todo tts update wake_word weather zone"
)
_KINDS = {  # by device class, or by domain
    "motion": "motion",
    "presence": "occupancy presence",
    "contact": "door garage_door opening window lock",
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


def only_sensors(rows: pl.DataFrame, file: File) -> pl.DataFrame:
    """The rows of the entities that sense something, or that the home lists."""
    listed = file.home.sensors if file.home else {}
    others = [name for name in rows["sensor"].drop_nulls().unique() if not (name in listed or senses(name))]
    if others:
        file.note("ignored", None, f"entities that are no sensors: {', '.join(sorted(others))}")
    return rows.remove(pl.col("sensor").is_in(others)) if others else rows


def events_from_states(reply: Any, zone: str | None = None) -> Events:
    """The events in a history, from REST or the websocket, or in a list of states. Every entity is kept."""
    file = File(None, {}, Home(timezone=zone))
    return events_in(rows_of(reply), file)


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
        kind = _kind(entity, device_class, said.get("unit_of_measurement"), entry.get("entity_category"))
        clues[entity] = Clue(words, kind, rooms.get(area))
    return clues


def _kind(entity: str, device_class: str | None, unit: str | None, category: str | None) -> str | None:
    domain = entity.partition(".")[0]
    if category or domain in ("climate", "humidifier", "water_heater", "cover", "vacuum"):
        return IGNORED  # settings, diagnostics, and what runs by itself
    if domain not in ("sensor", "binary_sensor"):
        return "switch" if domain == "light" else _KIND_OF.get(domain)
    if device_class:
        return "switch" if (domain, device_class) == ("binary_sensor", "power") else _KIND_OF.get(device_class, IGNORED)
    return "power" if unit == "W" else IGNORED if unit else None


def _histories(reply: Any) -> Iterator[tuple[str, list]]:
    if isinstance(reply, Mapping):
        return iter(reply.items())
    groups = (item if isinstance(item, list) else [item] for item in reply)
    return ((states[0]["entity_id"], states) for states in groups if states)
