"""Home Assistant's states and registries, from parsed JSON: files, REST and websocket replies are alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from doings.core.errors import InputError
from doings.core.events import Events
from doings.io.assembly import coded, events_from
from doings.io.clues import Clue, Entity
from doings.io.files import LINE, File
from doings.io.times import with_times

Entries = Iterable[Mapping[str, Any]]

COMMANDED = ("switch", "light", "fan", "cover", "valve", "input_boolean")
"""The domains in which it matters whether an automation or a hand made a change."""
_NO_SENSORS = frozenset({
    "ai_task", "assist_satellite", "automation", "button", "calendar", "camera", "conversation", "counter", "date",
    "datetime", "group", "image", "input_button", "input_datetime", "input_number", "input_text", "notify", "number",
    "persistent_notification", "scene", "schedule", "script", "select", "stt", "sun", "tag", "text", "time", "timer",
    "todo", "tts", "update", "wake_word", "weather", "zone",
})  # fmt: skip
_OTHER_DOMAINS = frozenset({
    *COMMANDED, "alarm_control_panel", "binary_sensor", "climate", "device_tracker", "event", "humidifier",
    "input_select", "lawn_mower", "lock", "media_player", "person", "remote", "sensor", "siren", "vacuum",
    "water_heater",
})  # fmt: skip


def is_entity_id(name: str) -> bool:
    """Whether a name is one of Home Assistant's. A log of one's own may have dots too, as in kitchen.motion."""
    domain, dot, _ = name.partition(".")
    return bool(dot) and (domain in _NO_SENSORS or domain in _OTHER_DOMAINS)


def senses(entity: str) -> bool:
    """Whether an entity can tell of what people do. The sun, scripts and the like cannot, nor can doings' own."""
    domain, _, name = entity.partition(".")
    return domain not in _NO_SENSORS and not name.startswith("doings_")


def no_sensors(entities: Iterable[str], file: File) -> set[str]:
    """The entities to leave out of a file's events: those that sense nothing, unless the home lists them."""
    listed = file.home.sensors if file.home else {}
    others = {name for name in entities if name and not (name in listed or senses(name))}
    if others:
        file.note("ignored", None, f"entities that are no sensors: {', '.join(sorted(others))}")
    return others


def events_in(rows: pl.DataFrame, file: File) -> Events:
    """Events from rows whose times may still be text. Home Assistant's are in UTC."""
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
    states: Entries = (), entities: Entries = (), devices: Entries = (), areas: Entries = (), floors: Entries = ()
) -> dict[str, Clue]:
    """What is known of each entity that senses something, from its state's attributes and the registries."""
    attributes = {state["entity_id"]: state.get("attributes") or {} for state in states}
    registered = {entry["entity_id"]: entry for entry in entities}
    devices_by_id = {device["id"]: device for device in devices}
    areas_by_id = {area.get("area_id") or area["id"]: area for area in areas}
    floor_names = {floor["floor_id"]: floor["name"] for floor in floors}
    domains: dict[tuple, set[str]] = defaultdict(set)
    device_areas = {}
    for entity, entry in registered.items():
        if device_id := entry.get("device_id"):
            domain = entity.partition(".")[0]
            device_class = _device_class(entry, attributes.get(entity, {}))
            domains[device_id, entry.get("platform")] |= {domain, f"{domain}.{device_class}"}
            if entity.startswith("lock.") and entry.get("area_id"):  # a lock's door contact is where the lock is
                device_areas[device_id] = entry["area_id"]
    siblings = {key: frozenset(found) for key, found in domains.items()}
    enabled = {entity: entry for entity, entry in registered.items() if not entry.get("disabled_by")}
    clues = {}
    for entity in filter(senses, attributes | enabled):
        entry = registered.get(entity, {})
        said = attributes.get(entity, {})
        device_id = entry.get("device_id") or ""
        device = devices_by_id.get(device_id, {})
        parent = devices_by_id.get(device.get("parent_device_id"), {})
        area_id = entry.get("area_id") or device.get("area_id") or parent.get("area_id") or device_areas.get(device_id)
        area = areas_by_id.get(area_id, {})
        facts = Entity(
            domain=entity.partition(".")[0],
            name=_text(entry.get("name"), entry.get("original_name"), said.get("friendly_name")),
            device_class=_device_class(entry, said),
            unit=_text(said.get("unit_of_measurement"), entry.get("unit_of_measurement")),
            integration=_text(entry.get("platform")),
            category=_text(entry.get("entity_category")),
            device_id=device_id,
            siblings=siblings.get((device_id, entry.get("platform")), frozenset()),
            floor=_text(floor_names.get(area.get("floor_id")), area.get("floor_id")),
            is_group=isinstance(said.get("entity_id"), list) or "group_entities" in said,
            is_ours="doings" in (device.get("manufacturer"), said.get("attribution")),
            source_type=_text(said.get("source_type")),
            trackers=_trackers(said),
        )
        clues[entity] = Clue(
            room=_text(area.get("name")) or None,
            model=f"{_text(device.get('manufacturer'))} {_text(device.get('model'))}".strip(),
            device=_text(device.get("name_by_user"), device.get("name")),
            entity=facts,
        )
    return clues


def _text(*choices: object) -> str:
    """The first of these that is given."""
    for choice in choices:
        if choice:
            return str(choice)
    return ""


def _device_class(entry: Mapping[str, Any], attributes: Mapping[str, Any]) -> str:
    return _text(entry.get("device_class"), attributes.get("device_class"), entry.get("original_device_class"))


def _trackers(attributes: Mapping[str, Any]) -> tuple[str, ...] | None:
    """A person's trackers. The recorder keeps only the one that last placed them."""
    if isinstance(trackers := attributes.get("device_trackers"), list):
        return tuple(map(str, trackers))
    return (str(attributes["source"]),) if "source" in attributes else None


def _histories(reply: Any) -> Iterator[tuple[str, list]]:
    if isinstance(reply, Mapping):
        return iter(reply.get("result", reply).items())
    groups = (item if isinstance(item, list) else [item] for item in reply)
    return ((states[0]["entity_id"], states) for states in groups if states)
