"""Reads what Home Assistant knows of its entities, drafts the home from that, and follows entities that are renamed."""

import asyncio
from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

from doings.core.clock import NEVER, to_instant
from doings.io.drafting import draft
from doings.io.homeassistant import COMMANDED, describe
from doings.server.connections.home_assistant import HomeAssistant
from doings.server.engine import Engine
from doings.server.outputs.entities import MAKER
from doings.server.sources.discovery import adopt_draft, adopt_language

Entries = list[dict[str, Any]]

REGISTRIES = ("entity", "device", "area", "floor")


class Survey(NamedTuple):
    started: int
    """When Home Assistant started, going by its oldest state."""
    meters: dict[str, list[str]]
    """For each plug's switch, the home's power sensors on the same device."""


async def survey(engine: Engine, client: HomeAssistant) -> Survey:
    """Bring the home up to date with the registries."""
    states = await client.call("get_states")
    config = await client.call("get_config")
    entities, devices, areas, floors = [await client.call(f"config/{name}_registry/list") for name in REGISTRIES]
    client.states = {state["entity_id"]: state["state"] for state in states}
    ours = _our_entities(states, entities, devices, engine.home.live.topic)
    their_states = [state for state in states if state["entity_id"] not in ours]
    entities = [entry for entry in entities if entry["entity_id"] not in ours]
    drafted = await asyncio.to_thread(
        lambda: draft(
            describe(their_states, entities, devices, areas, floors), None, config["time_zone"], config["language"]
        )
    )
    _follow_renames(engine, entities)
    adopt_language(engine, config["language"])
    adopt_draft(engine, drafted, "home_assistant")
    _follow_renames(engine, entities)  # which notes the sensors that have just joined
    changes = [to_instant(datetime.fromisoformat(state["last_changed"]), "UTC") for state in states]
    return Survey(min(changes, default=-NEVER), _meters(engine, entities))


def _our_entities(states: Entries, entities: Entries, devices: Entries, topic: str) -> set[str]:
    """What any doings publishes. Following a room's occupancy would make our own guess a sign of life."""
    our_devices = {device["id"] for device in devices if device.get("manufacturer") == MAKER}
    ours = {entry["entity_id"] for entry in entities if entry.get("device_id") in our_devices}
    ours |= {state["entity_id"] for state in states if state["attributes"].get("attribution") == MAKER}
    return ours | {entry["entity_id"] for entry in (*states, *entities) if f".{topic}_" in entry["entity_id"]}


def _follow_renames(engine: Engine, entities: Entries) -> None:
    """Make a renamed entity's new id an alias, so that its history and all that was learned of it still hold."""
    home = engine.home
    stored = engine.store.get("entity_ids", {})  # every id that each has had, by its entry in the registry
    ids = {}
    sensors = dict(home.sensors)
    for entry in entities:
        current = entry["entity_id"]
        names = list(dict.fromkeys([*stored.get(entry["id"], ()), current]))
        if listed := [home.catalogue[name].name for name in names if name in home.catalogue]:
            ids[entry["id"]] = names
            if current not in home.catalogue:
                settings = sensors[listed[-1]]
                sensors[listed[-1]] = settings.model_copy(update={"aliases": (*settings.aliases, current)})
    if ids != stored or sensors != home.sensors:
        with engine.changing():
            engine.store.set("entity_ids", ids)
            if sensors != home.sensors:
                engine.set_home(home.model_copy(update={"sensors": sensors}))


def _meters(engine: Engine, entities: Entries) -> dict[str, list[str]]:
    catalogue = engine.home.catalogue
    by_device = defaultdict(list)
    for entry in entities:
        name = entry["entity_id"]
        if entry.get("device_id") and name in catalogue and catalogue[name].kind == "power":
            by_device[entry["device_id"]].append(name)
    switches = (entry for entry in entities if entry["entity_id"].partition(".")[0] in COMMANDED)
    return {
        entry["entity_id"]: by_device[entry["device_id"]]
        for entry in switches
        if entry.get("device_id") in by_device and not entry.get("entity_category")
    }
