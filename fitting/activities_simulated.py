"""Widely varied made-up homes, which teach the general recogniser what the few real ones do not show.

Each has its own rooms, habits and choice of sensors. Times are seconds from the first midnight. The numbers are
common sense about daily life, and each home draws its own around them.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

from doings import Events, Home, Labels
from doings.core import clock

MINUTE = 60.0
HOUR = 3600.0
DAY = 24 * HOUR


class Use(NamedTuple):
    """An object is used from somewhere between two shares of an activity's length."""

    thing: str
    chance: float
    earliest: float = 0.0
    latest: float = 1.0
    share: float = 0.0
    """How much of the activity it lasts; or with 0, a few seconds."""
    times: float = 1.0


class Script(NamedTuple):
    spot: str
    """The object at which it is done."""
    minutes: float
    stirs_every: float
    """The mean seconds between movements."""
    uses: tuple[Use, ...] = ()


_STORES = (Use("fridge", 0.9, 0, 0.9, times=2), Use("food_cupboard", 0.7, 0, 0.7, times=2))
_DISHES = (Use("dish_cupboard", 0.8, times=1.5), Use("cutlery_drawer", 0.7), Use("kitchen_sink", 0.6, times=2))
_HEAT = (Use("stove", 0.7, 0.1, 0.4, 0.55), Use("microwave", 0.4, 0.1, 0.8, 0.15), Use("pan_cupboard", 0.6, 0, 0.3))
_QUICK = (Use("kettle", 0.5, 0, 0.3, 0.4), Use("toaster", 0.3, 0.1, 0.5, 0.3), Use("microwave", 0.2, 0.1, 0.6, 0.2))
_WASH = (Use("kitchen_sink", 0.95, 0, 0.2, 0.6), Use("dishwasher", 0.5), Use("dish_cupboard", 0.4, 0.5, 1, times=2))
SCRIPTS = {
    "sleeping": Script("bed", 480, 1500),
    "sleeping:nap": Script("bed", 50, 1500),
    "toileting": Script("toilet", 1.7, 18, (Use("toilet", 0.9, 0.6, 0.9), Use("basin", 0.6, 0.85, 0.95))),
    "bathing": Script("shower", 11, 20, (Use("shower", 1, 0.05, 0.2, 0.6), Use("cabinet", 0.3, 0.7, 1))),
    "grooming": Script("basin", 3, 8, (Use("basin", 0.9, times=2.5), Use("cabinet", 0.7, times=1.5),
                                       Use("toothbrush", 0.6, 0.1, 0.4, 0.4))),
    "dressing": Script("wardrobe", 3.5, 8, (Use("wardrobe", 0.9, 0, 0.6, times=1.5), Use("dresser", 0.7, times=2))),
    "cooking": Script("stove", 22, 10, (*_STORES, *_DISHES, *_HEAT, Use("freezer", 0.3, 0, 0.3))),
    "cooking:light": Script("stove", 6, 8, (*_STORES, *_DISHES, *_QUICK)),
    "cooking:drink": Script("fridge", 1.5, 6, (Use("fridge", 0.8), Use("dish_cupboard", 0.6), _QUICK[0])),
    "eating": Script("dining_table", 17, 50),
    "washing_dishes": Script("kitchen_sink", 5, 8, (*_WASH, Use("pan_cupboard", 0.2, 0.5), Use("cutlery_drawer", 0.3))),
    "taking_medication": Script("pill_box", 2, 8, (Use("pill_box", 1, 0, 0.6), Use("kitchen_sink", 0.4, 0.3),
                                                   Use("dish_cupboard", 0.25), Use("fridge", 0.1))),
    "relaxing": Script("sofa", 50, 240, (Use("tv", 0.7, 0, 0.03, 0.96),)),
    "working": Script("desk", 45, 70, (Use("computer", 0.8, 0, 0.03, 0.96),)),
    "cleaning": Script("supply_closet", 20, 5, (Use("supply_closet", 0.9, 0, 0.02), Use("supply_closet", 0.9, 0.98),
                                                Use("vacuum_cleaner", 0.7, 0.05, 0.3, 0.5))),
    "laundry": Script("washing_machine", 4, 8, (Use("washing_machine", 1, times=2), Use("laundry_basket", 0.5))),
    "putting_away_groceries": Script("fridge", 4, 6, (Use("fridge", 1, times=3), Use("food_cupboard", 1, times=3),
                                                      Use("freezer", 0.5), Use("shopping_bag", 1, 0, 0.1))),
    "hobby": Script("hobby_thing", 20, 30, (Use("hobby_thing", 1, 0, 0.1, 0.85),)),
}  # fmt: skip

KINDS = {  # the sensors that an object may have
    **dict.fromkeys(["bed", "sofa", "armchair"], ("pressure", "pressure", "motion", "presence")),
    **dict.fromkeys(["dining_table", "desk"], ("motion", "motion", "pressure")),
    **dict.fromkeys(["toilet", "shower", "basin", "kitchen_sink"], ("flow", "flow", "motion")),
    **dict.fromkeys(["fridge", "freezer", "food_cupboard", "dish_cupboard", "cutlery_drawer"], ("contact",)),
    **dict.fromkeys(["pan_cupboard", "cabinet", "dresser", "supply_closet", "dishwasher", "pill_box"], ("contact",)),
    **dict.fromkeys(["kettle", "toaster", "tv", "computer", "vacuum_cleaner", "toothbrush"], ("switch",)),
    **dict.fromkeys(["laundry_basket", "washing_machine", "shopping_bag"], ("contact",)),
    "stove": ("switch", "switch", "motion"),
    "microwave": ("switch", "contact"),
    "wardrobe": ("contact", "contact", "motion"),
    "hobby_thing": ("switch", "item", "motion"),
}
_SEATS = ("bed", "sofa", "armchair", "dining_table", "desk")
_SELDOM_SENSED = ("shopping_bag", "laundry_basket", "vacuum_cleaner", "toothbrush", "supply_closet", "computer")
_MIXED_UP = {  # people call a bathroom the toilet, and a toilet the bathroom
    "bathroom": "toilet_room",
    "toilet_room": "bathroom",
    "bathroom_door": "toilet_door",
    "toilet_door": "bathroom_door",
}
_IN_ONTOLOGY = {"basin": "sink", "kitchen_sink": "sink"}


class Stay(NamedTuple):
    start: float
    end: float
    room: str
    spot: str
    stirs_every: float


class Resident:
    """Lives some days in a home of their own, and notes where they stay and what they use."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.room_of = self._furnish()
        self.rises = random.normal(7.4, 1.2) * HOUR
        self.retires = self.rises + random.normal(15.7, 0.8) * HOUR
        self.has_job = random.random() < 0.35
        self.regularity = random.uniform(0.2, 1.0) * HOUR
        self.pace = {name: random.lognormal(0, 0.25 if name == "bathing" else 0.45) for name in SCRIPTS}
        self.restless = {name: random.lognormal(0, 0.6) for name in SCRIPTS}
        self.keenness: dict[str, float] = defaultdict(lambda: random.lognormal(0, 0.6))
        self.spots = {
            "eating": (("dining_table", "sofa", "desk"), random.dirichlet([1.2, 0.3, 0.15])),
            "relaxing": (("sofa", "armchair", "bed"), random.dirichlet([1.2, 0.6, 0.05])),
            "sleeping:nap": (("bed", "sofa"), random.dirichlet([0.8, 0.4])),
            "working": (("desk", "dining_table"), random.dirichlet([1.5, 0.1])),
        }
        self.has_hobby = random.random() < 0.3
        self.labels_early = random.random() < 0.5
        self.now = 0.0
        self.room = "bedroom"
        self.stays: list[Stay] = []
        self.uses: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.labels: list[tuple[float, float, str]] = []

    def live(self, days: int) -> None:
        for day in range(days):
            self._night(day * DAY + self.random.normal(self.rises, self.regularity))
            self._day(day * DAY)

    def _furnish(self) -> dict[str, str]:
        def one_of(*rooms: str) -> str:
            return str(self.random.choice(rooms))

        rooms = dict.fromkeys(KINDS, "kitchen")
        rooms |= dict.fromkeys(["bed", "wardrobe", "dresser"], "bedroom")
        rooms |= dict.fromkeys(["sofa", "armchair", "tv", "vacuum_cleaner"], "living_room")
        rooms |= dict.fromkeys(["shower", "basin", "cabinet", "toothbrush"], "bathroom")
        rooms |= dict.fromkeys(["desk", "computer"], one_of("office", "office", "office", "living_room", "bedroom"))
        rooms |= dict.fromkeys(["washing_machine", "laundry_basket"], one_of("laundry_room", "kitchen", "bathroom"))
        return rooms | {
            "toilet": one_of("bathroom", "bathroom", "toilet_room"),
            "dining_table": one_of("dining_room", "living_room", "kitchen"),
            "pill_box": one_of("kitchen", "kitchen", "bathroom", "bedroom"),
            "supply_closet": one_of("hall", "kitchen"),
            "hobby_thing": one_of("living_room", "office", "kitchen", "bedroom", "storage"),
        }

    def _night(self, until: float) -> None:
        trips = self.random.poisson(0.7 * self.keenness["night trips"])
        for trip in np.sort(self.random.uniform(self.now, max(until, self.now), trips)):
            self._do("sleeping", until=trip)
            self._do("toileting")
        self._do("sleeping", until=until)

    def _day(self, midnight: float) -> None:
        self._some(toileting=0.95)
        washes_first = self.random.random() < 0.5
        for washing in (washes_first, not washes_first):
            if washing:
                self._some(bathing=0.5, grooming=0.8, dressing=0.9)
            else:
                self._meal("cooking:light", 0.8)
                self._some(taking_medication=0.6)
        if self.has_job and self.random.random() < 0.7:
            self._go_out(self.random.normal(9, 1.2) * HOUR)
        else:
            self._pass_time(midnight + self.rises + self.random.normal(5.2 * HOUR, self.regularity))
            self._meal("cooking:light" if self.random.random() < 0.6 else "cooking", 0.75)
            self._some(**{"sleeping:nap": 0.12})
        self._pass_time(midnight + self.rises + self.random.normal(11 * HOUR, self.regularity))
        self._meal("cooking", 0.8)
        self._some(taking_medication=0.3)
        self._pass_time(midnight + self.random.normal(self.retires, self.regularity), evening=True)
        self._some(taking_medication=0.3, toileting=0.85, bathing=0.12, grooming=0.85, dressing=0.5)

    def _meal(self, cooking: str, chance: float) -> None:
        if self.random.random() < chance:
            self._do(cooking)
            if cooking == "cooking" and self.random.random() < 0.4:  # it simmers
                self._do("relaxing", until=self.now + self.random.uniform(3, 20) * MINUTE)
                self._do("cooking:light")
            self._do("eating")
            self._some(washing_dishes=0.55)

    def _pass_time(self, until: float, evening: bool = False) -> None:
        by_day = 0.2 if evening else 1.0
        while self.now < until - 10 * MINUTE:
            if self._happens("outing", 0.2 * by_day):
                self._go_out(self.random.lognormal(np.log(70 * MINUTE), 0.9))
            else:
                pastime = "working" if self._happens("working", 0.25 * by_day) else "relaxing"
                self._do(pastime, until=min(until, self.now + self._seconds(pastime)))
            self._some(toileting=0.4, grooming=0.06, cleaning=0.03 * by_day, laundry=0.05 * by_day, dressing=0.02)
            self._some(**{"cooking:drink": 0.25, "hobby": 0.15 * self.has_hobby, "washing_dishes": 0.03})
            if self._happens("pottering", 0.5):
                self._potter(self.random.lognormal(np.log(2 * MINUTE), 1.0))

    def _happens(self, what: str, chance: float) -> bool:
        odds = self.keenness[what] * chance / (1 - chance)
        return self.random.random() < odds / (1 + odds)

    def _some(self, **chances: float) -> None:
        for activity, chance in chances.items():
            if self._happens(activity, chance):
                self._do(activity)

    def _seconds(self, name: str) -> float:
        return SCRIPTS[name].minutes * MINUTE * self.pace[name] * self.random.lognormal(0, 0.45)

    def _do(self, name: str, until: float | None = None) -> None:
        random = self.random
        script = SCRIPTS[name]
        spot = str(random.choice(self.spots[name][0], p=self.spots[name][1])) if name in self.spots else script.spot
        room = self.room_of[spot]
        stirs_every = script.stirs_every * self.restless[name]
        set_off = self.now
        self._walk_to(room)
        start = self.now
        end = start + self._seconds(name) if until is None else max(until, start + MINUTE)
        if name == "cleaning":
            self._potter(end - start)
        while self.now < end:
            self._stay(
                room, spot, min(end - self.now + 0.1, random.exponential(40 * max(stirs_every, 20))), stirs_every
            )
            if self.now < end - MINUTE and name not in ("sleeping", "sleeping:nap", "toileting", "bathing"):
                self._potter(random.uniform(5, 40))  # fetching something
                self._walk_to(room)
        length = self.now - start
        for use in script.uses:
            if use.chance == 1 or self._happens(use.thing, use.chance):
                for _ in range(1 + random.poisson(use.times - 1)):
                    on = start + length * random.uniform(use.earliest, use.latest)
                    self._use(use.thing, on, min(use.share * length, self.now - on))
        if name == "eating" and spot == "sofa" and self._happens("tv", 0.6):
            self._use("tv", start, length)
        self.labels.append((set_off if self.labels_early else start, self.now, name.partition(":")[0]))
        if random.random() < 0.25:
            self._potter(random.lognormal(np.log(40), 0.9))

    def _use(self, thing: str, on: float, seconds: float = 0) -> None:
        self.uses[thing].append((on, on + (seconds or self.random.lognormal(np.log(7), 0.8))))

    def _go_out(self, seconds: float) -> None:
        self._walk_to("entrance")
        self._stay("entrance", "", self.random.uniform(5, 60), 5)
        start = self.now
        self._use("outside_door", start - 4, 6)
        self.now += max(seconds, 3 * MINUTE)
        self._use("outside_door", self.now - 2, 6)
        self.labels.append((start, self.now, "away"))
        self._stay("entrance", "", self.random.uniform(5, 40), 5)
        self._some(putting_away_groceries=0.12, toileting=0.45)

    def _potter(self, seconds: float) -> None:
        """Move about with no purpose that has a name, and touch a thing now and then."""
        end = self.now + seconds
        while self.now < end:
            thing = str(self.random.choice(list(KINDS)))
            room = self.room_of[thing] if self.random.random() < 0.6 else str(self.random.choice(["hall", "bedroom"]))
            self._walk_to(room)
            if KINDS[thing][0] == "contact" and room == self.room_of[thing] and self.random.random() < 0.15:
                self._use(thing, self.now)
            self._stay(room, "", self.random.uniform(5, 10 + min(seconds / 2, 60 if room == "kitchen" else 200)), 12)

    def _walk_to(self, room: str) -> None:
        if room != self.room:
            self._stay(self.room, "", self.random.uniform(1, 4), 3)
            self._stay("hall" if self.random.random() < 0.75 else "living_room", "", self.random.uniform(2, 7), 3)
            self._stay(room, "", self.random.uniform(1, 4), 3)

    def _stay(self, room: str, spot: str, seconds: float, stirs_every: float) -> None:
        self.stays.append(Stay(self.now, self.now + seconds, room, spot, stirs_every))
        self.now += seconds
        self.room = room


class Installation:
    """A random choice of sensors, and what they make of a resident's days."""

    def __init__(self, resident: Resident) -> None:
        self.resident = resident
        self.random = random = resident.random
        self.sensors: dict[str, dict[str, object]] = {}
        self.readings: list[pl.DataFrame] = []
        self.called = _MIXED_UP if random.random() < 0.15 else {}
        self.hold = random.choice([1.5, 2, 5, 30, 60, 120])
        self.stays = np.rec.fromrecords(resident.stays, names=Stay._fields)
        in_rooms = random.choice([0, 0, 0.5, 1, 1, 1])
        on_objects = random.choice([0.03, 0.12, 0.3, 0.6, 0.9] if in_rooms == 1 else [0.3, 0.6, 0.9])
        on_water = on_objects * random.choice([0, 1, 1.5])  # taps are harder to sense than cupboards
        on_doors = random.choice([0, 0, 0.8] if in_rooms == 1 else [0, 0.9, 0.9])
        on_lights = random.choice([0, 0, 0, 0.6])
        for room in sorted(set(self.stays.room)):
            inside = self.stays.room == room
            if random.random() < in_rooms * (
                0.97 if room in ("kitchen", "bathroom", "bedroom", "living_room") else 0.8
            ):
                for _ in range(random.choice([1, 1, 1, 2])):
                    self._watch(inside, "presence" if random.random() < 0.08 else "motion", room)
            if room in ("bathroom", "toilet_room", "bedroom") and random.random() < on_doors:
                self._door(room, *self._visits(inside))
            if random.random() < on_lights:
                start, end = self._visits(inside & (self.stays.spot != "bed"))
                lit = (end - start > 15) & (random.random(len(start)) < random.uniform(0.3, 1))
                self._add("switch", room, "lamp", start[lit], end[lit])
        for thing, kinds in KINDS.items():
            chance = (on_water if thing in ("shower", "basin", "kitchen_sink") else on_objects) * (
                0.25 if thing in _SELDOM_SENSED else 1
            )
            if resident.has_hobby if thing == "hobby_thing" else random.random() < chance:
                self._fit(thing, str(random.choice(kinds)))
        if resident.uses["outside_door"] and random.random() < 0.95:
            self._add("contact", "entrance", "outside_door", *np.transpose(resident.uses["outside_door"]))

    def _fit(self, thing: str, kind: str) -> None:
        random = self.random
        room = self.resident.room_of[thing]
        at_it = self.stays.spot == thing
        if kind in ("motion", "presence"):
            passing = (self.stays.room == room) & (random.random(len(at_it)) < random.uniform(0, 0.6))
            in_view = [other for other in KINDS if self.resident.room_of[other] == room and random.random() < 0.25]
            beside = np.isin(self.stays.spot, in_view) & (room in ("bathroom", "kitchen"))
            self._watch(at_it | beside | (passing & (self.stays.stirs_every < 30)), kind, room, thing)
        elif thing in _SEATS:
            start, end = self._visits(at_it)
            if random.random() < 0.4:  # a mat that lets go whenever the weight shifts
                shifts = self._stirrings(at_it, random.uniform(0.2, 2))
                start = np.sort(np.append(start, shifts + 2))
                end = np.sort(np.append(end, shifts))
            self._add(kind, room, thing, start, end)
        else:
            start, end = np.array(self.resident.uses[thing]).reshape(-1, 2).T
            if kind == "contact":
                end = np.minimum(end, start + 20) + (random.random(len(end)) < 0.04) * random.exponential(
                    HOUR, len(end)
                )
            if kind == "contact" and random.random() < 0.06:  # it rattles whenever someone is in the room
                rattles = self._stirrings(self.stays.room == room, random.uniform(0.02, 0.3))
                start = np.append(start, rattles)
                end = np.append(end, rattles + 1)
            if thing == "shower" and random.random() < 0.25:  # a hygrometer rises late and falls slowly
                start = start + random.uniform(1, 4) * MINUTE
                end = np.maximum(end, start) + random.uniform(0, 10) * MINUTE
                kind = "context"
            if thing in ("dishwasher", "washing_machine") and random.random() < 0.4:
                end = start + random.uniform(1, 2.5) * HOUR
                kind = "context"
            if thing == "tv" and random.random() < 0.5:  # a player
                kind = "context"
            if thing == "toilet" and random.random() < 0.3:  # it is pressed, or its cistern fills
                end = start + random.uniform(1, 60)
            is_vague = thing.endswith(("cupboard", "drawer", "dresser")) and random.random() < 0.25
            self._add(kind, room, "cupboard" if is_vague else thing, start, end)

    def _watch(self, seen: np.ndarray, kind: str, room: str, thing: str = "") -> None:
        if kind == "presence":
            start, end = self._visits(seen)
            self._add(kind, room, thing, start, end + self.random.uniform(2, 30))
            return
        if not thing and self.random.random() < 0.3:  # it cannot see into the shower, or the bed
            seen = seen & ~np.isin(self.stays.spot, ["shower", "bed"])
        stirs = np.append(self._stirrings(seen, self.random.lognormal(0, 0.5)), self.stays.start[seen])
        stray = self.random.uniform(0, self.resident.now, self.random.poisson(self.random.choice([0, 0, 2, 15])))
        stirs = np.append(stirs, stray)
        self._add(kind, room, thing, stirs, stirs + self.hold * self.random.uniform(0.8, 1.3, len(stirs)))

    def _door(self, room: str, start: np.ndarray, end: np.ndarray) -> None:
        """It is swung at each passing, or shut during a stay, or open during one."""
        used = self.random.random(len(start)) < np.where(end - start > 30, self.random.uniform(0.6, 1), 0.3)
        edges = np.column_stack([start, end])[used].ravel()
        style = self.random.integers(3)
        on, off = ((edges, edges + 3), (edges[1:-1:2], edges[2::2]), (edges[::2], edges[1::2]))[style]
        swings = self._stirrings(self.stays.room == room, self.random.choice([0, 0.03, 0.1]))
        on = np.append(on, swings)
        off = np.append(off, swings + 2)
        self._add("contact", room, f"{room.removesuffix('_room')}_door", on, off)

    def _visits(self, stays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _merged(self.stays.start[stays], self.stays.end[stays] + 0.01)

    def _stirrings(self, stays: np.ndarray, sensitivity: float) -> np.ndarray:
        start = self.stays.start[stays]
        end = self.stays.end[stays]
        counts = self.random.poisson(sensitivity * (end - start) / self.stays.stirs_every[stays])
        return self.random.uniform(start.repeat(counts), end.repeat(counts))

    def _add(self, kind: str, room: str, thing: str, on: np.ndarray, off: np.ndarray) -> None:
        name = f"sensor_{len(self.sensors)}"
        room = self.called.get(room, room)
        thing = self.called.get(thing, thing)
        self.sensors[name] = {"kind": kind, "room": room} | (
            {"object": _IN_ONTOLOGY.get(thing, thing)} if thing else {}
        )
        if kind == "context":
            self.sensors[name] |= {"kind": "switch", "sign_of_life": False}
        time = np.column_stack(_merged(on, np.maximum(off, on + 0.5))).ravel()
        value = pl.Series(["ON", "OFF"]).gather(np.arange(len(time)) % 2)
        self.readings.append(pl.DataFrame({"time": time, "value": value}).with_columns(sensor=pl.lit(name)))


def _merged(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Spans in time order, with those that overlap as one."""
    order = np.argsort(start)
    start = start[order]
    end = np.maximum.accumulate(end[order])
    opens = np.append(True, start[1:] > end[:-1])[: len(start)]
    return start[opens], end[np.roll(opens, -1)]


def simulated(seed: int, days: int) -> tuple[Home, Events, Labels]:
    resident = Resident(np.random.default_rng(seed))
    resident.live(days)
    installation = Installation(resident)
    hobby = {"hobby": {"uses": ["hobby_thing"], "rooms": [resident.room_of["hobby_thing"]]}}
    home = Home.from_data({"sensors": installation.sensors, "activities": hobby if resident.has_hobby else {}})
    log = pl.concat(installation.readings)
    time = (log["time"].to_numpy() * clock.SECOND).astype(np.int64)
    rows = [(int(start * clock.SECOND), int(end * clock.SECOND), name) for start, end, name in resident.labels]
    return home, Events.from_columns(time, log["sensor"], log["value"], None), Labels.from_rows(rows)
