"""`doings serve` against a real Home Assistant and a real Mosquitto."""

import itertools
import json
import time
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from doings.core.clock import SECOND
from doings.io.writing import write_home
from doings.server.clocks import Clock
from doings.server.opening import open_engine
from doings.server.store.database import Store
from doings.server.store.history import History
from tests.server import homes
from tests.server.servers import Doings, HomeAssistant, Mosquitto, eventually, own_network

SENSORS = ["binary_sensor.fridge", "binary_sensor.front_door", "binary_sensor.motion_one"]
HALL = "binary_sensor.doings_hall_occupancy"


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    with own_network(), Mosquitto(folder) as broker, HomeAssistant(folder) as hass:
        hass.use(broker)
        area = hass.call("config/area_registry/create", name="Hallway")["area_id"]
        hass.call("config/entity_registry/update", entity_id="binary_sensor.motion_one", area_id=area)
        add_device(hass, broker, "Hall", climate={"temperature_command_topic": "hall/set"})
        yield hass, broker


def add_device(hass, broker, name, area=None, **components):
    """A device of Home Assistant's MQTT integration, with an entity of each platform that is named after it."""
    key = name.lower().replace(" ", "_")
    config = {"device": {"identifiers": [key], "name": name}, "origin": {"name": "tests"}, "components": {}}
    config["device"] |= {"suggested_area": area} if area else {}
    for platform, settings in components.items():
        named = {"platform": platform, "name": None, "unique_id": key, "default_entity_id": f"{platform}.{key}"}
        config["components"][platform] = named | settings
    publish(broker, f"homeassistant/device/{key}/config", json.dumps(config))
    eventually(lambda: all(hass.state(f"{platform}.{key}") not in (None, "unavailable") for platform in components))


def publish(broker, topic, payload):
    with broker.client() as client:
        client.publish(topic, payload, qos=1, retain=True).wait_for_publish()


def serve(folder, hass, *options):
    return Doings(folder, "--home-assistant", hass.url, *options, DOINGS_HA_TOKEN=hass.token)


def recorded(hass):
    """Each change of state that Home Assistant's recorder holds."""
    start = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    history = hass.call("history/history_during_period", start_time=start, entity_ids=SENSORS, minimal_response=True)
    firsts = ((e, next(run)) for e, states in history.items() for _, run in itertools.groupby(states, lambda s: s["s"]))
    return sorted((round(state["lu"] * SECOND), entity, state["s"]) for entity, state in firsts)


def test_from_a_url_and_a_token_to_entities_that_outlive_every_restart(servers, tmp_path):
    hass, broker = servers

    def sensed():
        return [reading for reading in homes.stored(doings.data) if reading[1] in SENSORS]

    def flip_and_compare():
        hass.flip("hall_motion", "fridge", "fridge", "hall_motion")
        count = len(sensed())
        eventually(lambda: len(theirs := recorded(hass)) >= max(count, 7) and sorted(sensed()) == theirs)

    def set_by_hand(option):
        eventually(lambda: hass.state("select.doings_override") not in (None, "unavailable", "unknown"))
        choice = {"entity_id": "select.doings_override", "option": option}
        eventually(lambda: hass.api.post("/api/services/select/select_option", json=choice) and state() == option)

    def state():
        return hass.state("sensor.doings_occupancy")

    hass.flip("front_door", "front_door")  # before doings exists, so it must come from the history
    with serve(tmp_path, hass, "--mqtt", broker.url) as doings:
        home = eventually(lambda: (home := doings.get("home")).get("sensors") and home)
        assert (home["timezone"], home["sensors"].keys() >= set(SENSORS)) == ("Europe/Berlin", True)
        assert home["sensors"]["binary_sensor.motion_one"]["room"] in ("hall", "hallway")
        assert home["sensors"]["binary_sensor.fridge"]["object"] == "fridge"
        flip_and_compare()
        eventually(lambda: state() == "active" and hass.state("sensor.doings_activity") not in (None, "unknown"))
        assert hass.entity("sensor.doings_occupancy")["attributes"]["reason"]
        assert hass.state("binary_sensor.doings_sensor_health") == "off"

        [room] = [e for e in hass.call("config/entity_registry/list") if e["entity_id"].endswith("_hall_occupancy")]
        devices = {device["id"]: device for device in hass.call("config/device_registry/list")}
        assert (room["entity_id"], devices[room["device_id"]]["area_id"]) == (HALL, "hallway")
        eventually(lambda: hass.state(HALL) in ("on", "off"))

        eventually(lambda: hass.attribute("climate.hall", "temperature") == 20)
        set_by_hand("away")
        eventually(lambda: hass.entity("event.doings_transition")["attributes"]["event_type"] == "left")
        eventually(lambda: hass.attribute("climate.hall", "temperature") == 15)

        warnings = len(hass.performed("notify.watchdog"))
        doings.stop(kill=True)
        eventually(lambda: state() == "unavailable" and hass.attribute("climate.hall", "temperature") == 20)
        assert "has stopped" in eventually(lambda: hass.performed("notify.watchdog")[warnings:])[0]["message"]
        hass.flip("front_door", "hall_motion", "front_door")
        doings.start()
        flip_and_compare()
        eventually(lambda: hass.performed("notify.watchdog")[-1]["message"] == "doings is running again.")
        set_by_hand("asleep")

        broker.stop()
        hass.flip("fridge")
        broker.start()
        flip_and_compare()
        set_by_hand("away")

        for word, shown in (("unavailable", True), ("available", False)):  # as a source does when it dies and returns
            doings.post("events", {"sensor": "*", "value": word})
            eventually(lambda shown=shown: (state() == "unavailable") == shown)

        hass.stop()
        hass.start()
        flip_and_compare()
        set_by_hand("asleep")

        (tmp_path / "export.zip").write_bytes(doings.api.get("export").content)
        assert doings.stop() == 0
        eventually(lambda: state() == "unavailable")
    with zipfile.ZipFile(tmp_path / "export.zip") as export:
        kept = [export.read(name) for name in export.namelist()]
    kept += [file.read_bytes() for file in (doings.log, *doings.data.iterdir())]
    assert not any(hass.token.encode() in content for content in kept)
    assert "Traceback" not in doings.log.read_text()


def prepare(folder, **settings):
    """A store with an hour in it, and the options that use it."""
    home = homes.home(**settings)
    engine = open_engine(folder / "store", home)
    with engine.store:
        engine.record(homes.a_meal_then_the_sofa(Clock.wall()))
    write_home(home, folder / "home.toml")
    return "--home", folder / "home.toml"


def test_with_no_broker_a_question_goes_to_the_phone_and_its_answer_trains_the_model(servers, tmp_path):
    hass, _ = servers
    with serve(tmp_path, hass, *prepare(tmp_path, live={"notify": "notify.phone", "topic": "flat"})) as doings:
        eventually(lambda: hass.state("sensor.flat_activity") == "relaxing")
        asked = eventually(lambda: hass.performed("notify.phone"))[0]
        assert asked["message"].startswith("What were you doing")
        reply = {"action": asked["data"]["actions"][-1]["action"], "reply_text": "Baking bread"}
        hass.post("events/mobile_app_notification_action", reply)
        eventually(lambda: hass.performed("notify.phone")[-1]["message"] == "clear_notification")
        assert doings.get("questions") == []
        doings.post("refit")

        hass.post("events/flat_set", {"override": "away"})
        eventually(lambda: hass.state("sensor.flat_occupancy") == "away")
        assert hass.attribute("sensor.flat_occupancy", "expires_after") == 300
        doings.stop()
        assert hass.state("binary_sensor.flat_sensor_health") == "unavailable"
        assert hass.state("sensor.flat_occupancy") == "unavailable"
    engine = open_engine(doings.data)
    with engine.store:
        assert "baking_bread" in engine.models.activity.activities


def test_a_satellite_asks_aloud(servers, tmp_path):
    def answered():
        with Store(doings.data, write=False) as store:
            return History(store).answers().frame["activity"].to_list()

    hass, _ = servers
    options = prepare(tmp_path, live={"satellite": "assist_satellite.kitchen", "topic": "aloud"})
    with serve(tmp_path, hass, *options) as doings:
        eventually(lambda: answered() == ["cooking"])
    assert hass.performed("assist_satellite.ask_question")[0]["entity_id"] == "assist_satellite.kitchen"


def test_a_wrong_token_is_named_and_not_shown(servers, tmp_path):
    hass, _ = servers
    with Doings(tmp_path, "--home-assistant", f"{hass.url}/lovelace/0", DOINGS_HA_TOKEN="mistyped") as doings:
        eventually(lambda: "the token was refused" in doings.log.read_text())
    assert "mistyped" not in doings.log.read_text()


def test_a_notice_sounds_on_a_carers_phone_and_the_page_shows_its_confirmation(servers, tmp_path):
    hass, _ = servers
    with serve(tmp_path, hass) as doings:
        page = f"http://127.0.0.1:{doings.port}"
        own = {"X-Doings": "page"}
        doings.api.post(f"{page}/carers", json={"name": "son", "address": "notify.carer"}, headers=own)
        eventually(lambda: "following" in doings.log.read_text())
        assert doings.api.post(f"{page}/notices/test", headers=own).is_success
        [data] = [call["data"] for call in hass.performed("notify.carer") if "This is a test" in call["message"]]
        assert (data["visibility"], data["channel"], data["confirmation"]) == ("private", "alarm_stream", True)
        hass.post("events/mobile_app_notification_received", {"tag": data["tag"]})
        eventually(lambda: "Their phone confirmed it" in doings.api.get(f"{page}/notices").text)


def test_on_a_full_disk_carers_can_still_be_reached_through_home_assistant(servers, tmp_path):
    hass, _ = servers
    (tmp_path / "home.toml").write_text('[live]\nnotify = "notify.phone"')
    doings = serve(tmp_path, hass, "--home", tmp_path / "home.toml")
    doings.use_a_small_disk()
    with doings:
        eventually(lambda: "following" in doings.log.read_text())
        doings.fill_the_disk()
        eventually(lambda: hass.flip("fridge") or "disk is full" in doings.log.read_text())
        eventually(lambda: hass.state("sensor.doings_occupancy") == "unavailable")
        for _ in range(10):
            assert "reached by phone only" in doings.api.get(f"http://127.0.0.1:{doings.port}/setup").text
            time.sleep(0.2)


def test_heating_sets_a_range_and_distrusts_a_state_that_has_expired(servers):
    hass, broker = servers
    ends = {"temperature_low_command_topic": "range/low", "temperature_high_command_topic": "range/high"}
    add_device(hass, broker, "Range", climate=ends | {"initial": 21})

    def is_set_to(*wanted):
        return tuple(hass.attribute("climate.range", f"target_temp_{end}") for end in ("low", "high")) == wanted

    def let_time_pass(seconds):
        time.sleep(seconds)
        hass.set("sensor.doings_test_expected", "unknown", at=time.time())  # spares the wait for the next minute

    hass.set("sensor.doings_test_occupancy", "away", expires_after=3)
    eventually(lambda: is_set_to(15, 21))
    for _ in range(8):  # as doings does while it lives
        hass.set("sensor.doings_test_occupancy", "away", expires_after=3)
        let_time_pass(0.5)
    assert is_set_to(15, 21)
    let_time_pass(3)
    eventually(lambda: is_set_to(20, 22), 20)


def test_lights_follow_a_room_and_let_a_sleeper_sleep(servers):
    hass, broker = servers
    add_device(hass, broker, "Ceiling", light={"command_topic": "ceiling/set"})
    room = "binary_sensor.doings_test_room"
    household = "sensor.doings_test_occupancy"
    hass.set(household, "active")
    hass.set(room, "off")
    steps = [(room, "on", "on"), (room, "off", "off"), (room, "on", "on"), (room, "unavailable", "on")]
    steps += [(household, "asleep", "off"), (room, "off", "off"), (room, "on", "off")]
    for entity, state, light in steps:
        hass.set(entity, state)
        time.sleep(0.2)
        eventually(lambda light=light: hass.state("light.ceiling") == light, 20)


def test_machines_prove_nobody_and_a_renamed_sensor_is_followed(servers, tmp_path):
    hass, broker = servers
    television = "media_player.living_room_tv"
    hass.set(television, "off", device_class="tv")
    add_device(hass, broker, "Front door lock", "Hallway", lock={"command_topic": "lock/set"})
    add_device(hass, broker, "Robot", vacuum={"state_topic": "robot"})
    meter = {"state_topic": "coffee/power", "device_class": "power", "unit_of_measurement": "W"}
    add_device(hass, broker, "Coffee machine", "Kitchen", switch={"command_topic": "coffee/set"}, sensor=meter)
    motion = {"state_topic": "study", "device_class": "motion"}
    add_device(hass, broker, "Study motion", "Study", binary_sensor=motion)
    for topic, payload in (("robot", '{"state": "docked"}'), ("coffee/power", "0"), ("study", "OFF")):
        publish(broker, topic, payload)

    def stored(entity, value):
        eventually(lambda: [v for _, name, v in homes.stored(doings.data) if name == entity][-1:] == [value], 30)

    def move(entity="binary_sensor.study_motion"):
        for state in ("on", "off"):
            publish(broker, "study", state.upper())
            stored(entity, state)

    with serve(tmp_path, hass) as doings:
        eventually(lambda: "following" in doings.log.read_text())
        move()
        sign = doings.get("status")["last_sign"]
        assert sign["sensor"] == "binary_sensor.study_motion"

        hass.set(television, "playing", device_class="tv")
        stored(television, "playing")
        for action, state in (("unlock", "unlocked"), ("lock", "locked")):
            hass.post(f"services/lock/{action}", {"entity_id": "lock.front_door_lock"})
            stored("lock.front_door_lock", state)
        hass.set("sensor.doings_test_timer", "due")
        eventually(lambda: hass.state("switch.coffee_machine") == "on")
        hass.set("sensor.doings_test_timer", "done")
        publish(broker, "coffee/power", "1200")
        stored("sensor.coffee_machine", "1200 [automated]")
        publish(broker, "robot", '{"state": "cleaning"}')
        stored("vacuum.robot", "cleaning")
        move()
        assert doings.get("status")["last_sign"] == sign

        renamed = "binary_sensor.pir_7"
        sensors = doings.get("home")["sensors"].keys()
        hass.call("config/entity_registry/update", entity_id="binary_sensor.study_motion", new_entity_id=renamed)
        stored(renamed, "off")
        move(renamed)
        home = doings.get("home")
        assert (home["sensors"].keys(), home["sensors"]["binary_sensor.study_motion"]["aliases"]) == (
            sensors,
            [renamed],
        )
        assert not {renamed, "binary_sensor.study_motion"} & doings.get("status")["trouble"].keys()
        assert not [name for name in sensors if name.endswith("_occupancy")]  # those of earlier tests' services
        readings = [(at, value) for at, name, value in homes.stored(doings.data) if "study" in name or name == renamed]
        assert len({at for at, value in readings if value == "on"}) == sum(value == "on" for _, value in readings) == 3
    assert "Traceback" not in doings.log.read_text()


def test_a_german_home_assistant_with_no_history_is_followed_in_german(servers, tmp_path):
    """This leaves Home Assistant changed, so it comes last."""
    hass, _ = servers
    hass.stop()
    configuration = hass.log.parent / "config" / "configuration.yaml"
    configuration.write_text(configuration.read_text().replace("history:\n", "").replace("DE }", "DE, language: de }"))
    hass.start()
    with serve(tmp_path, hass) as doings:
        eventually(lambda: "following" in doings.log.read_text())
        hass.flip("fridge", "fridge")
        eventually(lambda: {v for _, name, v in homes.stored(doings.data) if name == SENSORS[0]} >= {"on", "off"})
        assert doings.get("home")["language"] == "de"
    assert "history integration is off" in doings.log.read_text()
