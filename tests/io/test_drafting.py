import json
import tomllib
import warnings

import pytest

import doings
from doings import Events
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.io.clues import Clue
from doings.io.drafting import draft, reasons
from doings.io.homeassistant import describe


class Registry:
    """Home Assistant's registries, an entity at a time."""

    def __init__(self):
        self.states = []
        self.entities = []
        self.devices = {}
        self.areas = {}

    def add(self, entity, device_class=None, name=None, device=None, model=None, area=None, **more):
        attributes = {key: more.pop(key) for key in ("device_trackers", "friendly_name", "members") if key in more}
        if "members" in attributes:
            attributes["entity_id"] = attributes.pop("members")
        self.states.append({"entity_id": entity, "attributes": attributes})
        entry = {"entity_id": entity, "original_device_class": device_class, "original_name": name, "platform": "mqtt"}
        self.areas[area] = {"id": area, "name": area, "floor_id": more.pop("floor", None)}
        self.entities.append(entry | {"device_id": device, "area_id": area} | more)
        self.devices.setdefault(device, {"id": device, "name": device, "model": model})
        return self

    def draft(self, events=None, language=None):
        devices, areas = ([entry for key, entry in table.items() if key] for table in (self.devices, self.areas))
        return draft(describe(self.states, self.entities, devices, areas), events, language=language)


def one(entity, *arguments, **more):
    return Registry().add(entity, *arguments, **more).draft().home.catalogue[entity]


MACHINES = [
    ("binary_sensor.a", "motion", {"area": "Hall", "platform": "reolink"}),
    ("binary_sensor.a", "motion", {"area": "Hall", "platform": "onvif_hd"}),
    ("binary_sensor.a", "motion", {"area": "Hall", "platform": "eufy_security", "device": "A", "model": "T8410"}),
    ("binary_sensor.a", "motion", {"device": "Hall", "model": "Indoor Cam 2K"}),
    ("binary_sensor.a", "motion", {"name": "Türklingel Bewegung"}),
    ("binary_sensor.a", "motion", {"area": "Achtertuin"}),
    ("binary_sensor.a", "motion", {"area": "North", "floor": "outside"}),
    ("binary_sensor.a", "motion", {"name": "Front door motion"}),
    ("binary_sensor.a", "motion", {"device": "Sensor 2", "model": "Hue outdoor motion sensor"}),
    ("binary_sensor.a", "motion", {"area": "Kitchen", "members": ["binary_sensor.b"]}),
    ("binary_sensor.a", "motion", {"name": "Kitchen tablet motion"}),
    ("binary_sensor.a", "occupancy", {"area": "Kitchen", "platform": "magic_areas"}),
    ("binary_sensor.a", "occupancy", {"name": "Litter box occupied", "area": "Bathroom"}),
    ("binary_sensor.a", "occupancy", {"name": "Anyone home"}),
    ("binary_sensor.a", "presence", {"device": "Leak sensor", "area": "Kitchen", "platform": "hubitat"}),
    ("binary_sensor.a", "door", {"name": "Front door", "platform": "tesla_custom"}),
    ("binary_sensor.a", "door", {"name": "Briefkasten"}),
    ("binary_sensor.a", "door", {"name": "Shed door"}),
    ("binary_sensor.a", "garage_door", {"name": "Tilt"}),
    ("binary_sensor.a", "window", {"device": "Bedroom", "model": "Thermostatic radiator valve"}),
    ("binary_sensor.a", "vibration", {"name": "Wasmachine trilling"}),
    ("binary_sensor.a", "lock", {"name": "Front door"}),
    ("binary_sensor.a", None, {"name": "Kitchen bulb update available"}),
    ("binary_sensor.a", None, {"name": "Kitchen window blind calibrating"}),
    ("binary_sensor.a", None, {"name": "Kitchen"}),
    ("binary_sensor.a", "door", {"name": "Door front left", "device": "Golf"}),
    ("binary_sensor.a", "door", {"name": "Shed back door"}),
    ("binary_sensor.a", "opening", {"name": "Gaszähler"}),
    ("sensor.a", "power", {"name": "Pellet stove"}),
    ("sensor.a", "power", {"name": "Fridge and microwave"}),
    ("sensor.a", "power", {"name": "Toothbrush"}),
    ("event.a", "doorbell", {"area": "Hall"}),
    ("event.a", "button", {"name": "Sonnette"}),
    ("switch.a", "outlet", {"name": "Coffee machine"}),
    ("switch.a", None, {"name": "Hall motion detection"}),
    ("light.a", None, {"area": "Hall"}),
    ("cover.a", "garage", {"name": "Garage door"}),
    ("lock.a", None, {"name": "Front door"}),
    ("sensor.a", "power", {"name": "Kühlschrank Leistung"}),
    ("sensor.a", "power", {"name": "Oven light power"}),
    ("sensor.a", "power", {"name": "Solar production"}),
    ("sensor.a", "power", {"name": "Kitchen TV power"}),
    ("sensor.a", "volume_flow_rate", {"name": "Water meter"}),
]


@pytest.mark.parametrize(("entity", "device_class", "more"), MACHINES)
def test_a_machine_proves_nothing(entity, device_class, more):
    assert not one(entity, device_class, **more).proves_life


@pytest.mark.parametrize(
    ("device_class", "name", "kind", "room", "thing"),
    [
        ("door", "Haustür", "contact", "entrance", "outside_door"),
        ("door", "voordeur", "contact", "entrance", "outside_door"),
        ("door", "Porte d'entrée", "contact", "entrance", "outside_door"),
        ("door", "Puerta Principal", "contact", "entrance", "outside_door"),
        ("door", "Porta ingresso", "contact", "entrance", "outside_door"),
        ("door", "Porta da frente", "contact", "entrance", "outside_door"),
        ("door", "Ytterdörren", "contact", "entrance", "outside_door"),
        ("door", "Drzwi wejściowe", "contact", "entrance", "outside_door"),
        ("door", "Entrance window", "contact", "entrance", "window"),
        ("door", "Entry closet door", "contact", "entrance", "wardrobe"),
        ("door", "Kitchen Door/Window Sensor", "contact", "kitchen", ""),
        ("door", "Balkontür", "contact", "", "door"),
        ("door", "Kuehlschranktuer", "contact", "kitchen", "fridge"),
        ("window", "Küchenfenster", "contact", "kitchen", "window"),
        ("window", "Sovrumsfönster", "contact", "bedroom", "window"),
        ("window", "Finestra WC", "contact", "toilet_room", "window"),
        ("door", "Porte du bureau", "contact", "office", "door"),
        ("motion", "Hall", "motion", "hall", ""),
        ("motion", "Guest bath", "motion", "bathroom", ""),
        ("motion", "Kat's standing desk", "motion", "office", "desk"),
        ("opening", "Pillendoos", "contact", "", "pill_box"),
        ("occupancy", "Bett", "pressure", "bedroom", "bed"),
        ("occupancy", "Ruch w łazience", "motion", "bathroom", ""),
        ("motion", "Master bedroom bathroom", "motion", "bathroom", ""),
        ("motion", "Movimento camera da letto", "motion", "bedroom", ""),
        (None, "Bewegungsmelder Wohnzimmer", "motion", "living_room", ""),
    ],
)
def test_names_are_read_in_nine_languages(device_class, name, kind, room, thing):
    sensor = one("binary_sensor.a", device_class, name, device="0x1")
    assert (sensor.kind, sensor.room.name, sensor.object.name, sensor.proves_life) == (kind, room, thing, True)


def test_a_camera_is_a_bedroom_only_in_an_italian_home():
    registry = Registry().add("binary_sensor.a", "motion", "Camera")
    assert not registry.draft().home.catalogue["binary_sensor.a"].proves_life
    assert registry.draft(language="it").home.language == "it"
    registry.add("binary_sensor.b", "motion", "Cucina").add("binary_sensor.c", "motion", "Bagno")
    bedroom = registry.add("binary_sensor.camera", "motion").draft().home.catalogue["binary_sensor.camera"]
    assert (bedroom.room.name, bedroom.proves_life) == ("bedroom", True)


@pytest.mark.parametrize(
    ("entity", "device_class", "more", "alarm"),
    [
        ("binary_sensor.a", "smoke", {"platform": "nest"}, "smoke_alarm"),
        ("binary_sensor.a", "moisture", {"name": "Washing machine"}, "leak_alarm"),
        ("binary_sensor.a", "gas", {}, "gas_alarm"),
        ("binary_sensor.a", "safety", {"name": "Sturz erkannt"}, "fall_alarm"),
        ("binary_sensor.a", None, {"name": "Rookmelder keuken"}, "smoke_alarm"),
        ("binary_sensor.a", "occupancy", {"name": "Fall detected", "device": "Radar"}, "fall_alarm"),
        ("event.a", "button", {"name": "SOS"}, "help_button"),
        ("binary_sensor.a", "moisture", {"name": "Rain"}, None),
        ("binary_sensor.a", "safety", {"name": "Flood warning", "platform": "meteoalarm"}, None),
        ("binary_sensor.a", None, {"name": "Test", "device": "Smoke alarm"}, None),
        ("binary_sensor.a", None, {"name": "Gas heater"}, None),
    ],
)
def test_alarms_are_told_from_what_resembles_them(entity, device_class, more, alarm):
    sensor = one(entity, device_class, **more)
    assert (sensor.object.name if sensor.is_alarm else None) == alarm


def test_a_diagnostic_category_hides_neither_a_fridge_nor_a_locks_door():
    registry = Registry().add("lock.nuki", device="Nuki", area="Hall")
    registry.add("binary_sensor.door", "door", "Door sensor", "Nuki", entity_category="diagnostic")
    registry.add("sensor.battery", "battery", "Battery", "Nuki", entity_category="diagnostic")
    registry.add("sensor.power", "power", "Power", "Fridge plug", entity_category="diagnostic")
    registry.add("switch.relay", device="Fridge plug").add("sensor.spare", "battery", "Battery", "Remote")
    sensors = registry.draft().home.catalogue
    assert sensors["binary_sensor.door"].is_outside_door and not sensors["lock.nuki"].is_outside_door
    assert sensors["sensor.battery"].powers == "binary_sensor.door"
    assert (sensors["sensor.power"].object.name, sensors["sensor.power"].group) == ("fridge", "context")
    assert sensors["switch.relay"].is_ignored and sensors["sensor.spare"].is_ignored


def test_a_template_is_trusted_only_where_no_real_sensor_tells_the_same():
    registry = Registry().add("binary_sensor.a", "occupancy", area="Kitchen", platform="template")
    assert registry.draft().sensors["binary_sensor.a"].group == "sign"
    registry.add("binary_sensor.b", "motion", area="Kitchen")
    assert registry.draft().sensors["binary_sensor.a"][:2] == ("context", reasons.HELPER)


def test_one_phone_counts_once_and_names_tell_whose_things_are():
    registry = Registry().add("person.ann", friendly_name="Ann Lee", device_trackers=["device_tracker.p"])
    registry.add("person.bo", friendly_name="Bo", device_trackers=["device_tracker.q"])
    registry.add("person.admin", device_trackers=[]).add("device_tracker.p", device="P", platform="mobile_app")
    registry.add("binary_sensor.charging", "plug", "Is charging", "P", platform="mobile_app")
    registry.add("binary_sensor.other", "plug", "Is charging", "Wall tablet", platform="mobile_app")
    registry.add("binary_sensor.mat", "occupancy", "Bo's bed")
    followed = {
        each.name: (each.kind, each.resident) for each in registry.draft().home.catalogue if not each.is_ignored
    }
    assert followed == {
        "person.ann": ("person", "Ann"),
        "person.bo": ("person", "Bo"),
        "binary_sensor.charging": ("charging", "Ann"),
        "binary_sensor.mat": ("pressure", "Bo"),
    }


def test_behaviour_tells_a_pir_a_radar_a_group_and_a_visitor():
    registry = Registry()
    for name in ("pir", "radar", "both"):
        registry.add(f"binary_sensor.x_{name[0]}", "occupancy", area="Kitchen")
    registry.add("person.ann").add("person.bo")
    rows = [(0, "person.ann", "home"), (0, "person.bo", "not_home")]
    rows += [(DAY, "person.bo", "home"), (DAY + 2 * HOUR, "person.bo", "not_home")]
    for start in range(SECOND, 4 * DAY, 3 * HOUR):
        for name, begins, lasts in (("p", start, 2 * MINUTE), ("r", start + HOUR, HOUR)):
            for entity in (f"binary_sensor.x_{name}", "binary_sensor.x_b"):
                rows += [(begins, entity, "on"), (begins + lasts, entity, "off")]
    sensors = registry.draft(Events.from_rows(rows)).home.catalogue
    assert [sensors[f"binary_sensor.x_{name}"].kind for name in "prb"] == ["motion", "presence", "ignored"]
    assert sensors["person.ann"].is_residents_phone and sensors["person.bo"].is_visitors_phone


def test_two_bedrooms_stay_two_rooms():
    registry = (
        Registry().add("binary_sensor.a", "motion", area="Bedroom").add("binary_sensor.b", "motion", area="Guest room")
    )
    catalogue = registry.draft().home.catalogue
    assert [(room.name, room.kinds[0]) for room in catalogue.rooms] == [
        ("bedroom", "bedroom"),
        ("guest_room", "bedroom"),
    ]
    assert catalogue.area_of("guest_room") == "Guest room"


def test_what_was_passed_over_can_be_added_as_context():
    drafted = Registry().add("binary_sensor.a", "motion", area="Hall", platform="frigate").draft()
    group, reason, settings = drafted.sensors["binary_sensor.a"]
    assert (group, reason) == ("ignored", reasons.CAMERA)
    assert (settings.kind, settings.room, settings.sign_of_life) == ("motion", "hall", False)


def test_any_name_survives_the_home_file():
    name = 'a "b" \\ \x7f é #'
    drafted = draft({name: Clue('x\ny = "z"', "contact", 'Room "1"')})
    assert doings.Home.from_data(tomllib.loads(str(drafted))) == drafted.home


@pytest.mark.parametrize("command", ["recognize", "occupancy", "notices", "report", "ask"])
def test_a_log_of_machines_alone_is_refused_plainly(saved, cli, tmp_path, command):
    names = ("media_player.tv", "sensor.dashboard_page")
    history = {
        name: [{"s": state, "lu": 1.7e9 + 900 * n} for n, state in enumerate(["off", "playing"] * 9)] for name in names
    }
    log = saved(json.dumps(history))
    assert "nothing in this log can show daily life" in cli("init", log, "--out", tmp_path / "home.toml").err
    done = cli(command, log, "--home", tmp_path / "home.toml", "--out", tmp_path / "out.html")
    assert done.status == 2 and "nothing in this log can show daily life" in done.err


def test_an_ignored_sensor_draws_no_warning_and_is_not_listed(saved):
    lines = [f"2025-01-06 09:0{n},mode,{word}" for n, word in enumerate(["eco", "boost", "#REF!", "OFFF"])]
    log = saved("\n".join(["time,sensor,value", "2025-01-06 08:00,hall,on", *lines]))
    home = doings.Home(sensors={"hall": {"kind": "motion"}, "mode": {"kind": "ignored"}})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        doings.read_events(log, home=home)
    assert doings.inspect(log, home).sensors["sensor"].to_list() == ["hall"]


def test_a_battery_with_no_device_is_linked_by_its_name():
    registry = Registry().add("binary_sensor.hall_motion", "motion").add("sensor.hall_motion_battery", "battery")
    sensors = registry.add("sensor.remote_battery", "battery").draft().home.catalogue
    assert sensors["sensor.hall_motion_battery"].powers == "binary_sensor.hall_motion"
    assert sensors["sensor.remote_battery"].is_ignored


def test_a_room_that_doings_itself_publishes_is_passed_over():
    attributes = {"device_class": "occupancy", "attribution": "doings"}
    clues = describe([{"entity_id": "binary_sensor.kitchen", "attributes": attributes}])
    assert draft(clues).sensors["binary_sensor.kitchen"].group == "ignored"
