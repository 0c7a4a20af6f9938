"""Which drafted sensors join a home, and what is kept for Set-up."""

import pytest

from doings import Home
from doings.core.errors import InputError
from doings.io.drafting import draft
from doings.io.homeassistant import describe
from doings.server.sources.commands import CommandTracker
from doings.server.sources.discovery import add_passed_over, adopt_draft, adopt_language, confirm, sensor_groups

CLASSES = {
    "binary_sensor.hall_motion": "motion",
    "binary_sensor.kitchen_smoke": "smoke",
    "media_player.living_room_tv": "tv",
    "sensor.grid_voltage": "voltage",
}


def offer(engine, classes):
    states = [{"entity_id": name, "attributes": {"device_class": kind}} for name, kind in classes.items()]
    adopt_draft(engine, draft(describe(states)), "home_assistant")


def groups(engine):
    return {entry.name: entry.group for entry in sensor_groups(engine)}


def test_context_is_followed_and_what_was_passed_over_can_be_added_after_a_restart(start):
    offer(start(Home()).engine, CLASSES)
    engine = start(Home()).engine
    assert [groups(engine)[name] for name in CLASSES] == ["proves_life", "context", "context", "passed_over"]
    assert all(entry.reason for entry in sensor_groups(engine))
    add_passed_over(engine, "sensor.grid_voltage")
    assert groups(engine)["sensor.grid_voltage"] == "context"
    with pytest.raises(InputError, match="not among"):
        add_passed_over(engine, "binary_sensor.hall_motion")


def test_under_care_a_later_sensor_proves_nothing_until_it_is_confirmed(start):
    engine = start(Home(care=True)).engine
    later = "binary_sensor.bedroom_motion"
    offer(engine, CLASSES)
    offer(engine, CLASSES | {later: "motion", "binary_sensor.bathroom_leak": "moisture"})
    assert [sensor.name for sensor in engine.home.catalogue if sensor.proves_life] == ["binary_sensor.hall_motion"]
    assert engine.home.catalogue["binary_sensor.bathroom_leak"].is_alarm
    assert [entry.name for entry in sensor_groups(engine) if entry.unconfirmed] == [later]
    confirm(engine, later)
    assert engine.home.catalogue[later].proves_life
    assert not any(entry.unconfirmed for entry in sensor_groups(engine))


def test_a_sensor_that_was_taken_out_stays_out(start):
    engine = start(Home()).engine
    offer(engine, CLASSES)
    engine.set_home(Home())
    offer(engine, CLASSES)
    assert set(groups(engine).values()) == {"passed_over"}


def test_the_language_is_home_assistants_unless_someone_has_chosen(start):
    engine = start(Home()).engine
    adopt_language(engine, "de")
    assert engine.home.language == "de"
    engine.set_home(engine.home.model_copy(update={"language": "en"}))
    adopt_language(engine, "de")
    assert engine.home.language == "en"
    for language in ("nl", "en"):
        engine = start(Home(language=language), name=language).engine
        adopt_language(engine, "de")
        assert engine.home.language == language


def test_a_camera_that_an_earlier_release_trusted_is_trusted_no_longer(start):
    name = "binary_sensor.hall_motion"
    engine = start(Home()).engine
    engine.set_home(Home.from_data({"sensors": {name: {"kind": "motion", "room": "hall"}}}))
    engine.store.set("offered", [name])
    entities = [{"entity_id": entity, "device_id": "one", "platform": "any"} for entity in (name, "camera.hall")]
    states = [{"entity_id": name, "attributes": {"device_class": "motion"}}]
    adopt_draft(engine, draft(describe(states, entities, [{"id": "one"}])), "home_assistant")
    assert not engine.home.catalogue[name].proves_life


def test_a_switch_that_was_once_commanded_proves_nobody_in_the_history(start):
    commands = CommandTracker(start().store)
    commands.on_context("switch.kettle", "by hand", is_whole=False)
    assert (commands.mark(0, "switch.kettle", "on"), commands.mark_past("switch.kettle", "on")) == ("on", "on")
    commands.on_context("switch.kettle", {"id": "run", "parent_id": "trigger"}, is_whole=False)
    assert commands.mark(1, "switch.kettle", "off") == "off [automated]"
    commands.on_context("switch.kettle", {"id": "by hand again", "parent_id": None}, is_whole=False)
    assert commands.mark(2, "switch.kettle", "on") == "on"
    assert CommandTracker(start().store).mark_past("switch.kettle", "on") == "on [automated]"
