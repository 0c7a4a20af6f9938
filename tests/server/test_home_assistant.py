"""`doings serve` against a real Home Assistant and a real Mosquitto."""

import itertools
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from doings.core.clock import SECOND
from doings.io.writing import write_home
from doings.server.clocks import Clock
from doings.server.opening import open_engine
from tests.server import homes
from tests.server.servers import Doings, HomeAssistant, Mosquitto, eventually, own_network

SENSORS = ["binary_sensor.fridge", "binary_sensor.front_door", "binary_sensor.motion_one"]


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    with own_network(), Mosquitto(folder) as broker, HomeAssistant(folder) as hass:
        hass.use(broker)
        area = hass.call("config/area_registry/create", name="Hallway")["area_id"]
        hass.call("config/entity_registry/update", entity_id="binary_sensor.motion_one", area_id=area)
        yield hass, broker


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
        assert (home["timezone"], sorted(home["sensors"])) == ("Europe/Berlin", SENSORS)
        assert home["sensors"]["binary_sensor.motion_one"]["room"] in ("hall", "hallway")
        assert home["sensors"]["binary_sensor.fridge"]["object"] == "fridge"
        flip_and_compare()
        eventually(lambda: state() == "active" and hass.state("sensor.doings_activity") not in (None, "unknown"))
        assert hass.entity("sensor.doings_occupancy")["attributes"]["reason"]
        assert hass.state("binary_sensor.doings_sensor_health") == "off"

        set_by_hand("away")
        eventually(lambda: hass.entity("event.doings_transition")["attributes"]["event_type"] == "left")
        eventually(lambda: [c["temperature"] for c in hass.performed("climate.set_temperature")][-2:] == [20, 15])

        doings.stop(kill=True)
        eventually(lambda: state() == "unavailable")
        hass.flip("front_door", "hall_motion", "front_door")
        doings.start()
        flip_and_compare()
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
        doings.stop()
        assert hass.state("sensor.flat_occupancy") == "unavailable"
    engine = open_engine(doings.data)
    with engine.store:
        assert "baking_bread" in engine.models.activity.activities


def test_a_satellite_asks_aloud(servers, tmp_path):
    hass, _ = servers
    options = prepare(tmp_path, live={"satellite": "assist_satellite.kitchen", "topic": "aloud"})
    with serve(tmp_path, hass, *options) as doings:
        eventually(lambda: ("cooking", "answered") in [(s["activity"], s["evidence"]) for s in doings.get("timeline")])
    assert hass.performed("assist_satellite.ask_question")[0]["entity_id"] == "assist_satellite.kitchen"


def test_a_wrong_token_is_named_and_not_shown(servers, tmp_path):
    hass, _ = servers
    with Doings(tmp_path, "--home-assistant", f"{hass.url}/lovelace/0", DOINGS_HA_TOKEN="mistyped") as doings:
        eventually(lambda: "the token was refused" in doings.log.read_text())
    assert "mistyped" not in doings.log.read_text()


def test_a_notice_reaches_a_carers_phone(servers, tmp_path):
    hass, _ = servers
    with serve(tmp_path, hass) as doings:
        page, own = f"http://127.0.0.1:{doings.port}", {"X-Doings": "page"}
        doings.api.post(f"{page}/carers", json={"name": "son", "address": "notify.phone"}, headers=own)
        eventually(lambda: doings.api.post(f"{page}/notices/test", headers=own).is_success)
    tests = [call for call in hass.performed("notify.phone") if call["message"].startswith("This is a test")]
    assert [call["data"]["visibility"] for call in tests] == ["private"]
