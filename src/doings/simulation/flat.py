"""The simulated flat: its sensors, and what each activity does to them."""

from collections.abc import Mapping
from typing import NamedTuple

from doings.home.home import Home

ROOMS = ("entrance", "hall", "kitchen", "living_room", "bedroom", "bathroom")

FITTINGS = {  # sensor: kind, room, object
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


class Use(NamedTuple):
    """A sensor is on between two shares of the activity's length, or for some seconds from the first."""

    sensor: str
    begins: float
    ends: float | None = None
    seconds: float = 6
    chance: float = 1.0


class Script(NamedTuple):
    room: str
    minutes: float
    stirs_every: float
    """The mean seconds between movements that the room's sensor notices."""
    uses: tuple[Use, ...] = ()


SCRIPTS = {
    "sleeping": Script("bedroom", 480, 2400, (Use("bed", 0, 1),)),
    "toileting": Script("bathroom", 3, 40, (Use("toilet", 0.7), Use("basin", 0.85, chance=0.8))),
    "bathing": Script("bathroom", 12, 25, (Use("shower", 0.1, 0.8),)),
    "grooming": Script("bathroom", 5, 15, (Use("basin", 0.1, seconds=25), Use("basin", 0.7, seconds=15))),
    "dressing": Script("bedroom", 5, 15, (Use("wardrobe", 0.1, 0.5),)),
    "cooking": Script(
        "kitchen", 18, 15,
        (
            Use("fridge", 0.02), Use("food_cupboard", 0.08), Use("kitchen_tap", 0.15), Use("stove", 0.25, 0.8),
            Use("kettle", 0.4, seconds=150, chance=0.5), Use("fridge", 0.6, chance=0.6), Use("dish_cupboard", 0.9),
        ),
    ),
    "eating": Script("living_room", 20, 90, (Use("dining_table", 0, 1),)),
    "washing_dishes": Script("kitchen", 7, 15, (Use("kitchen_tap", 0.05, 0.7), Use("dish_cupboard", 0.8, seconds=30))),
    "taking_medication": Script("kitchen", 2, 15, (Use("pill_box", 0.1, seconds=20), Use("kitchen_tap", 0.6))),
    "relaxing": Script("living_room", 80, 600, (Use("sofa", 0, 1), Use("tv", 0, 0.97, chance=0.7))),
    "working": Script("living_room", 70, 240, (Use("desk", 0, 1),)),
    "cleaning": Script("living_room", 25, 10, (Use("supply_closet", 0), Use("supply_closet", 0.97))),
    "laundry": Script("kitchen", 4, 15, (Use("washing_machine", 0.1, 0.8),)),
    "away": Script("entrance", 150, 0),
    "other": Script("hall", 4, 40),
}  # fmt: skip


def own(sensor: str, resident: int) -> str:
    """The name of a resident's own phone or side of the bed."""
    return sensor if resident == 1 else f"{sensor}_{resident}"


def furnish(timezone: str, residents: int, extra_sensors: int, machines: Mapping[str, dict] | None = None) -> Home:
    """Every room has a motion sensor; extra ones are shared out among the rooms. With machines come phones."""
    sensors = {f"{room}_motion": {"kind": "motion", "room": room} for room in ROOMS}
    sensors |= {name: dict(zip(("kind", "room", "object"), row, strict=True)) for name, row in FITTINGS.items()}
    sensors |= {f"motion_{n + 1}": {"kind": "motion", "room": ROOMS[n % len(ROOMS)]} for n in range(extra_sensors)}
    for resident in range(1, residents + 1):
        whose = {"resident": str(resident)} if residents > 1 else {}
        sensors[own("bed", resident)] = sensors["bed"] | whose
        if machines:
            sensors[own("phone", resident)] = {"kind": "person"} | whose
    sensors |= machines or {}
    return Home.from_data({"name": "Simulated flat", "timezone": timezone, "residents": residents, "sensors": sensors})
