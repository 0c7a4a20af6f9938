import pytest

import doings
from doings.core.errors import InputError
from doings.presence.zones import ASLEEP, AWAY, blind_spots, walkways

SENSORS = {
    "door": {"kind": "contact", "room": "hall", "object": "front_door", "aliases": ["old_door"]},
    "porch": {"kind": "motion", "room": "porch"},
    "coat_cupboard": {"kind": "contact", "room": "entrance", "object": "cupboard"},
    "phone": {"kind": "person"},
    "mat": {"kind": "pressure", "room": "studio", "object": "bed"},
    "pir": {"kind": "motion", "room": "Master Bedroom"},
    "landing": {"kind": "motion", "room": "hall", "object": "bedroom_door"},
    "desk": {"kind": "motion", "room": "bedroom_2", "object": "desk"},
    "thermometer": {"kind": "temperature", "room": "bedroom"},
    "broken": {"kind": "ignored", "room": "bedroom"},
    "stairs": {"kind": "motion", "room": "stairs"},
}


def home(*names, **zones):
    return doings.Home.from_data({"sensors": {name: SENSORS[name] for name in names or SENSORS}, "occupancy": zones})


def test_walkways_come_from_rooms_and_objects():
    assert walkways(home()) == {AWAY: ("door", "porch", "phone"), ASLEEP: ("mat", "pir", "landing")}
    assert blind_spots(home()) == []


def test_the_home_file_overrides_a_walkway_and_takes_its_sensors_from_the_other():
    assert walkways(home(sleep_walkway=["stairs", "porch"])) == {AWAY: ("door", "phone"), ASLEEP: ("stairs", "porch")}
    assert walkways(home(outside_walkway=["old_door"]))[AWAY] == ("door",)


def test_a_walkway_of_unknown_sensors_is_refused():
    with pytest.raises(InputError, match="'stares', which is not under"):
        walkways(home(sleep_walkway=["stares"]))


@pytest.mark.parametrize(
    ("sensors", "lost", "help"),
    [(("pir", "stairs"), "leaving", "front door"), (("door", "broken", "thermometer"), "going to bed", "bedroom")],
)
def test_a_missing_walkway_is_named_with_the_sensor_that_would_help(sensors, lost, help):
    (note,) = blind_spots(home(*sensors))
    assert f"{lost} cannot be detected" in note
    assert help in note
