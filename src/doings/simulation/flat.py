"""The simulated flat: its sensors, and what each activity does to them."""

from collections.abc import Mapping
from typing import NamedTuple

from doings.home.home import Home

ROOMS = ("entrance", "hall", "kitchen", "living_room", "bedroom", "bathroom")

OBJECT_SENSORS = {  # sensor: kind, room, object
    "front_door": ("contact", "entrance", "outside_door"),
    "fridge": ("contact", "kitchen", "fridge"),
    "food_cupboard": ("contact", "kitchen", "food_cupboard"),
    "dish_cupboard": ("contact", "kitchen", "dish_cupboard"),
    "pill_box": ("contact", "kitchen", "pill_box"),
    "kettle": ("power", "kitchen", "kettle"),
    "stove": ("power", "kitchen", "stove"),
    "kitchen_tap": ("flow", "kitchen", "sink"),
    "washing_machine": ("contact", "kitchen", "washing_machine"),
    "dining_table": ("motion", "living_room", "dining_table"),
    "desk": ("motion", "living_room", "desk"),
    "sofa": ("pressure", "living_room", "sofa"),
    "tv": ("power", "living_room", "tv"),
    "bed": ("pressure", "bedroom", "bed"),
    "wardrobe": ("contact", "bedroom", "wardrobe"),
    "toilet": ("flow", "bathroom", "toilet"),
    "shower": ("flow", "bathroom", "shower"),
    "basin": ("flow", "bathroom", "sink"),
    "supply_closet": ("contact", "hall", "supply_closet"),
}
STATE_WORDS = {  # what a sensor reports when on and when off, where that is not ON and OFF
    "kettle": ("1900", "0.5"),
    "stove": ("1400", "0.5"),
    "tv": ("90", "0.5"),
    "fridge_plug": ("72", "0.5"),
    "tv_player": ("playing", "off"),
    "front_lock": ("unlocked", "locked"),
    "robot": ("cleaning", "docked"),
    "phone": ("home", "not_home"),
}


class Trigger(NamedTuple):
    """A sensor is on between two shares of the activity's length, or for some seconds from the first."""

    sensor: str
    begins: float
    ends: float | None = None
    seconds: float = 6
    chance: float = 1.0


class Script(NamedTuple):
    room: str
    minutes: float
    movement_interval: float
    """The mean seconds between movements that the room's sensor notices."""
    triggers: tuple[Trigger, ...] = ()


SCRIPTS = {
    "sleeping": Script("bedroom", 480, 2400, (Trigger("bed", 0, 1),)),
    "toileting": Script("bathroom", 3, 40, (Trigger("toilet", 0.7), Trigger("basin", 0.85, chance=0.8))),
    "bathing": Script("bathroom", 12, 25, (Trigger("shower", 0.1, 0.8),)),
    "grooming": Script("bathroom", 5, 15, (Trigger("basin", 0.1, seconds=25), Trigger("basin", 0.7, seconds=15))),
    "dressing": Script("bedroom", 5, 15, (Trigger("wardrobe", 0.1, 0.5),)),
    "cooking": Script(
        "kitchen", 18, 15,
        (
            Trigger("fridge", 0.02), Trigger("food_cupboard", 0.08), Trigger("kitchen_tap", 0.15),
            Trigger("stove", 0.25, 0.8), Trigger("kettle", 0.4, seconds=150, chance=0.5),
            Trigger("fridge", 0.6, chance=0.6), Trigger("dish_cupboard", 0.9),
        ),
    ),
    "eating": Script("living_room", 20, 90, (Trigger("dining_table", 0, 1),)),
    "washing_dishes": Script(
        "kitchen", 7, 15, (Trigger("kitchen_tap", 0.05, 0.7), Trigger("dish_cupboard", 0.8, seconds=30)),
    ),
    "taking_medication": Script("kitchen", 2, 15, (Trigger("pill_box", 0.1, seconds=20), Trigger("kitchen_tap", 0.6))),
    "relaxing": Script("living_room", 80, 600, (Trigger("sofa", 0, 1), Trigger("tv", 0, 0.97, chance=0.7))),
    "working": Script("living_room", 70, 240, (Trigger("desk", 0, 1),)),
    "cleaning": Script("living_room", 25, 10, (Trigger("supply_closet", 0), Trigger("supply_closet", 0.97))),
    "laundry": Script("kitchen", 4, 15, (Trigger("washing_machine", 0.1, 0.8),)),
    "away": Script("entrance", 150, 0),
    "other": Script("hall", 4, 40),
}  # fmt: skip


def personal_sensor(sensor: str, resident: int) -> str:
    """The name of a resident's own phone or side of the bed."""
    return sensor if resident == 1 else f"{sensor}_{resident}"


def flat_home(timezone: str, residents: int, extra_sensors: int, machines: Mapping[str, dict] | None = None) -> Home:
    """The flat, with a motion sensor in each room and `extra_sensors` more. `machines` also adds phones."""
    sensors = {f"{room}_motion": {"kind": "motion", "room": room} for room in ROOMS}
    sensors |= {name: dict(zip(("kind", "room", "object"), row, strict=True)) for name, row in OBJECT_SENSORS.items()}
    sensors |= {f"motion_{n + 1}": {"kind": "motion", "room": ROOMS[n % len(ROOMS)]} for n in range(extra_sensors)}
    for resident in range(1, residents + 1):
        whose = {"resident": str(resident)} if residents > 1 else {}
        sensors[personal_sensor("bed", resident)] = sensors["bed"] | whose
        if machines:
            sensors[personal_sensor("phone", resident)] = {"kind": "person"} | whose
    sensors |= machines or {}
    return Home.from_data({"name": "Simulated flat", "timezone": timezone, "residents": residents, "sensors": sensors})
