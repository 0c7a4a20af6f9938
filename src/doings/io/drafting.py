"""A first home.toml, from what sensors are called, what they report, and what their format says of them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import polars as pl

from doings.core.events import WHOLE_HOME, Events
from doings.core.state_values import Word, meaning
from doings.home.catalogue import LEVEL_KINDS
from doings.home.home import Home
from doings.home.settings import as_term
from doings.home.vocabulary import Vocabulary
from doings.io.clues import Clue
from doings.io.writing import home_text, write_text

_NO_OBJECT = (*LEVEL_KINDS, "ignored", "person")
_ENTITY = re.compile(r"^(binary_sensor|sensor|switch|cover|event|input_[a-z]+)\.")
_BY_WORD = {  # the first that fits
    "battery": "battery|batt?[pv]?",
    "ignored": "radio|zb|lqi|signal|linkquality|rssi|voltage|energy|uptime",
    "temperature": "temperature|temp|humidity",
    "light": "illuminance|lux|light_sensor|light_level",
    "motion": "motion|pir|movement",
    "presence": "presence|occupancy|occupied|mmwave|radar|sonar|distance",
    "power": "power|watts?",
    "pressure": "pressure|force|mat",
    "contact": "contact|magnetic|reed|door|window|photocell",
    "flow": "flow|flush|tap|faucet",
    "switch": "switch|electric|plug",
    "person": "person|device_tracker",
}
_BY_VALUE = {
    "contact": {"open", "close"},
    "item": {"absent", "no present"},
    "motion": {"movement", "motion"},
    "pressure": {"pressure"},
    "person": {"not_home"},
}
_BY_CODE = {  # the letters before the number, as CASAS uses them
    "M": "motion", "MA": "motion", "D": "contact", "I": "item", "T": "temperature", "LS": "light", "L": "switch",
    "LL": "switch", "AD": "analog", "P": "analog",
}  # fmt: skip
_BY_THING = {
    "pressure": ("bed", "easy_seat", "chair"),
    "flow": ("sink", "toilet", "bathing_place"),
    "contact": (
        "door",
        "cupboard",
        "food_store",
        "clothes_store",
        "medicine",
        "tableware",
        "pan_cupboard",
        "supply_closet",
    ),
    "item": ("food", "utensil"),
    "motion": ("dining_table", "desk"),
    "switch": ("object",),
}


class Draft(NamedTuple):
    home: Home
    remarks: dict[str, str]
    """For each sensor that needs a look, what was guessed or could not be told."""

    def __str__(self) -> str:
        preface = "# A draft. Correct the lines marked 'check', and whatever else is wrong.\n"
        zone = "" if self.home.timezone else '# timezone = "Europe/Amsterdam"  # check: could not tell the time zone\n'
        return preface + zone + home_text(self.home, self.remarks)

    def save(self, path: str | Path) -> None:
        write_text(str(self), path)


def draft(clues: Mapping[str, Clue], events: Events | None = None, timezone: str | None = None) -> Draft:
    """Describe the sensors of `events`, or with none all those of `clues`."""
    vocabulary, sensors, remarks = Vocabulary(Home()), {}, {}
    values = _values(events) if events is not None else {name: [] for name in clues}
    for name in sorted(values.keys() - {WHOLE_HOME}, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name)):
        clue = clues.get(name, Clue())
        entry, guessed = _describe(name, clue, values[name], vocabulary)
        doubts = {"could not tell": [field for field in _needed(entry["kind"]) if not entry[field]], "guessed": guessed}
        if not entry["kind"] and _ENTITY.match(name):  # most of Home Assistant's entities change with nobody home
            entry["kind"], doubts = "ignored", {"could not tell": ["kind"]}
        if remark := "; ".join(f"{what} {', '.join(fields)}" for what, fields in doubts.items() if fields):
            said = " ".join(clue.words.split())
            remarks[name] = f"check: {remark}" + f" ({said})" * bool(said)
        sensors[name] = entry | {"threshold": clue.threshold}
    return Draft(Home.from_data({"timezone": timezone, "sensors": sensors}), remarks)


def _needed(kind: str | None) -> tuple[str, ...]:
    if kind in _NO_OBJECT:
        return ()
    return ("room",) if kind in ("motion", "presence") else ("kind", "room", "object")


def _describe(
    name: str, clue: Clue, values: list[str], vocabulary: Vocabulary
) -> tuple[dict[str, str | None], list[str]]:
    """A sensor's kind, room and object, and which of them are guesses."""
    words = _words(f"{_ENTITY.sub('', name)} {clue.words}")
    thing = _term(words, "object", vocabulary)
    kinds = vocabulary.kinds(thing)
    room = _room(words, thing, vocabulary) if not clue.room else _term(_words(clue.room), "room", vocabulary)
    room = room or as_term(clue.room)
    kind, guessed = clue.kind or _stated_kind(name, words, values), []
    if not kind and (kind := _likely_kind(name, kinds, room, values)):
        guessed.append("kind")
    if kind in _NO_OBJECT:  # a door's battery is not the door
        return {"kind": kind, "room": room if kind in LEVEL_KINDS else None, "object": None}, guessed
    if kind == "presence" and set(_BY_THING["pressure"]) & set(kinds):
        kind = "pressure"
    sees_a_room = kind in ("motion", "presence")
    if sees_a_room and not room:
        room = _term(words, "room", vocabulary)
    if thing == "door" and (room in ("entrance", "outdoors") or "house_door" in words):
        thing, room, guessed = "outside_door", "entrance", [*guessed, "object"]
    if not room and (room := vocabulary.room_of(kinds)) and thing != "outside_door":
        guessed.append("room")
    if sees_a_room and {"door", "fixture"} & set(kinds):
        thing = None
    return {"kind": kind, "room": room, "object": thing}, guessed


def _likely_kind(name: str, kinds: tuple[str, ...], room: str | None, values: list[str]) -> str | None:
    """The kind that is usual on such an object, or in a room with no object named."""
    usual = next((kind for kind, things in _BY_THING.items() if set(things) & set(kinds)), "motion" if room else None)
    if name.startswith("sensor."):  # a level or a text with no unit: a programme, a count, a channel
        return None
    numbers = sum(meaning(value)[0] == Word.NUMBER and value not in ("0", "1") for value in values)
    return usual if numbers <= len(values) / 3 else "power" if usual == "switch" else "analog"


def _room(words: str, thing: str | None, vocabulary: Vocabulary) -> str | None:
    """The first room that the words name, other than in naming the object."""
    parts = words.split("_")
    for start in ("_".join(parts[:count]) for count in range(1, len(parts) + 1)):
        if room := _term(start, "room", vocabulary):
            names_thing = thing and (
                _term(start, "object", vocabulary) == thing or (room, thing) == ("outdoors", "outside_door")
            )
            return None if names_thing else room
    return None


def _stated_kind(name: str, words: str, values: list[str]) -> str | None:
    said = [kind for kind, signs in _BY_VALUE.items() if signs.intersection(map(str.lower, values))]
    said += [kind for kind, signs in _BY_WORD.items() if re.search(f"(^|_)({signs})(_|$)", words)]
    code = re.fullmatch(r"([A-Z]+)\d+(-[A-Z])?", name)
    return said[0] if said else _BY_CODE.get(code[1]) if code else None


def _words(text: str) -> str:
    """FrontDoor2 is front_door, and KitchenAStove is kitchen_a_stove."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text).lower()
    return "_".join(re.findall(r"[^\W\d_]+", spaced.replace("water closet", "toilet")))


def _term(words: str, root: str, vocabulary: Vocabulary) -> str | None:
    kinds = [kind for kind in vocabulary.kinds(words, root) if kind in vocabulary.things]
    return kinds[0] if root in kinds[1:] else None


def _values(events: Events) -> dict[str, list[str]]:
    """Some of the values that each sensor reports."""
    pairs = pl.DataFrame({"sensor": events.sensor, "value": events.value}).unique(maintain_order=True)
    firsts = pairs.group_by("sensor").agg(pl.col("value").head(20)).iter_rows()
    seen = {events.sensors[sensor]: [events.values[code] for code in codes] for sensor, codes in firsts}
    return {name: seen.get(name, []) for name in events.sensors}
