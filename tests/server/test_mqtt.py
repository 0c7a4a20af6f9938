"""`doings serve` with nothing but a real Mosquitto."""

import io
import json
import zipfile

import pytest

from doings.core.clock import SECOND
from doings.io.writing import write_home
from doings.server.clocks import Clock
from tests.server import homes
from tests.server.servers import Doings, Mosquitto, eventually, own_network

CONTACT = {"type": "binary", "name": "contact", "property": "contact", "value_on": False, "value_off": True}
OCCUPANCY = {"type": "binary", "name": "occupancy", "property": "occupancy", "value_on": True, "value_off": False}
RADAR = {"type": "enum", "name": "state", "property": "state", "access": 1, "values": ["none", "presence", "move"]}
BATTERY = {"type": "numeric", "name": "battery", "property": "battery"}


@pytest.fixture
def broker(tmp_path):
    with own_network(), Mosquitto(tmp_path) as broker:
        yield broker


def devices(fridge):
    return json.dumps([
        {"ieee_address": "0x0", "friendly_name": "Coordinator", "definition": None},
        {"ieee_address": "0x1", "friendly_name": fridge, "definition": {"exposes": [CONTACT, BATTERY]}},
        {"ieee_address": "0x2", "friendly_name": "Hall", "definition": {"exposes": [OCCUPANCY, BATTERY]}},
        {"ieee_address": "0x3", "friendly_name": "Study", "definition": {"exposes": [RADAR]}},
    ])  # fmt: skip


def values(doings, sensor):
    return [value for _, name, value in homes.stored(doings.data) if name == sensor]


def test_zigbee2mqtt(broker, tmp_path):
    with broker.client("doings/#") as client:
        client.publish("zigbee2mqtt/bridge/devices", devices("kitchen/fridge"), retain=True)
        with Doings(tmp_path, "--mqtt", broker.url) as doings:
            sensors = eventually(lambda: doings.get("home").get("sensors"))
            assert [sensors["kitchen/fridge contact"]["object"], sensors["Hall occupancy"]["room"]] == [
                "fridge",
                "hall",
            ]
            for topic, payload in [
                ("kitchen/fridge", '{"contact": true, "battery": 90}'),
                ("kitchen/fridge", '{"contact": false, "battery": 90}'),
                ("kitchen/fridge", '{"contact": false, "battery": 89}'),
                ("kitchen/fridge/set", '{"contact": true}'),
                ("kitchen/fridge", b"\xff{"),
                ("bridge/devices", "[1]"),
                ("bridge/devices", devices("Cooler")),
                ("Cooler", '{"contact": true}'),
                ("Cooler/availability", '{"state": "offline"}'),
                ("Cooler", '{"contact": false}'),  # its cache, as when Zigbee2MQTT restarts
                *(("Study", json.dumps({"state": state})) for state in ("none", "move", "presence", "none")),
                ("Hall", '{"occupancy": true, "battery": 80}'),  # which may be a battery report
            ]:
                client.publish(f"zigbee2mqtt/{topic}", payload)
            eventually(lambda: values(doings, "zigbee:0x2:occupancy"))
            assert values(doings, "zigbee:0x1:contact") == ["unavailable", "off", "on", "off", "unavailable"]
            assert values(doings, "zigbee:0x3:state") == ["unavailable", "off", "on", "off"]
            assert doings.get("status")["last_sign"]["sensor"] == "Study state"
            assert doings.get("home")["sensors"] == sensors
            eventually(lambda: "kitchen/fridge contact" in dict(client.heard)["doings/sensor_health"])
            client.publish("zigbee2mqtt/Cooler/availability", '{"state": "online"}')
            eventually(lambda: values(doings, "zigbee:0x1:contact")[-1] == "on")
            assert doings.get("status")["last_sign"]["sensor"] == "Study state"
    assert "Traceback" not in doings.log.read_text()


def test_plain_messages_outlive_a_kill_and_a_restart_of_the_broker(broker, tmp_path):
    sensors = homes.home().to_data()["sensors"]
    sensors["bed"]["aliases"] = ["bedroom/mat"]
    write_home(homes.home(sensors=sensors), tmp_path / "home.toml")
    sent = []

    def send(count):
        with broker.client() as client:
            for number in range(count):
                sent.append((Clock.wall(), "fridge", ("on", "off")[number % 2]))
                event = {"time": sent[-1][0] / SECOND, "sensor": "fridge", "value": sent[-1][2]}
                client.publish("doings/events", "not JSON" if number % 100 == 1 else "[]")
                for _ in range(1 + (number % 100 == 2)):  # a sender that was unsure sends again
                    last = client.publish("doings/events", json.dumps(event), qos=1)
            last.wait_for_publish()

    with broker.client("doings/status") as client:
        client.publish("bedroom/mat", "ON", retain=True)
        with Doings(tmp_path, "--mqtt", broker.url, "--home", tmp_path / "home.toml") as doings:
            eventually(lambda: values(doings, "bedroom/mat"))
            assert doings.get("status")["last_sign"] is None  # a retained state is nobody's doing
            send(1000)
            doings.stop(kill=True)
            eventually(lambda: client.heard[-1] == ("doings/status", "offline"))
            send(200)
            doings.start()
            broker.stop()
            broker.start()
            send(200)
            eventually(lambda: len(values(doings, "fridge")) >= len(sent))
            assert [reading for reading in homes.stored(doings.data) if reading[1] == "fridge"] == sent
            assert values(doings, "bedroom/mat") == ["unavailable", "ON"]


def test_two_services_on_one_broker_each_get_every_event(broker, tmp_path):
    folders = [tmp_path / "one", tmp_path / "other"]
    for folder in folders:
        folder.mkdir()
    one, other = (Doings(folder, "--mqtt", broker.url) for folder in folders)
    with broker.client("doings/service") as client, one, other:
        eventually(lambda: len(set(client.heard)) == 2)
        for number in range(20):
            client.publish("doings/events", json.dumps({"sensor": "counter", "value": f"n{number}"}))
        eventually(lambda: len(values(one, "counter")) == len(values(other, "counter")) == 20)
        assert "another doings publishes" in one.log.read_text()


def test_a_full_disk_is_told_and_what_comes_meanwhile_is_stored_afterwards(broker, tmp_path):
    doings = Doings(tmp_path, "--mqtt", broker.url)
    doings.use_a_small_disk()
    events = [{"sensor": "counter", "value": f"n{number}"} for number in range(5000)]
    with broker.client("doings/#") as client, doings:
        eventually(lambda: ("doings/sensing", "online") in client.heard)
        doings.post("events", {"sensor": "counter", "value": "first"})
        filler = doings.fill_the_disk()
        refusal = doings.api.post("events", json=events)
        assert (refusal.status_code, "disk is full" in refusal.json()["detail"]) == (503, True)
        client.publish("doings/events", json.dumps(events), qos=1)
        eventually(lambda: "disk is full" in doings.log.read_text() and ("doings/sensing", "offline") in client.heard)
        filler.unlink()
        eventually(lambda: dict(client.heard)["doings/sensing"] == "online")
        eventually(lambda: exported(doings) == ["first", *(event["value"] for event in events)])
    assert "Traceback" not in doings.log.read_text()


def exported(doings):
    with zipfile.ZipFile(io.BytesIO(doings.api.get("export").content)) as export:
        return [
            line.rpartition(",")[2] for line in export.read("events.csv").decode().splitlines() if "counter" in line
        ]
