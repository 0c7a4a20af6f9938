"""A first home.toml, from what sensors are called, what they report, and what their format says of them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doings.core.events import WHOLE_HOME, Events
from doings.core.home import Home
from doings.core.settings import as_term
from doings.core.settings.sensors import AMBIENT_KINDS
from doings.core.words import Word, meaning
from doings.formats.clues import Clue
from doings.formats.homeassistant import IGNORED
from doings.formats.writing import home_text, write_text
from doings.methods.knowledge.vocabulary import Vocabulary

_BY_WORD = {  # the first that fits
    "battery": "battery|batt?[pv]?",
    IGNORED + " ": "radio|zb|linkquality|rssi|voltage|energy|uptime",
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
    "contact": "open",
    "item": "absent|no present",
    "motion": "movement|motion",
    "pressure": "pressure",
    "person": "not_home",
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
        sensors[name], guessed = _describe(name, clue, values[name], vocabulary)
        needed = ("kind",) if sensors[name]["kind"] in (*AMBIENT_KINDS, IGNORED, "person") else ("kind", "room")
        needed += ("object",) * (len(needed) > 1 and sensors[name]["kind"] not in ("motion", "presence"))
        unknown = [field for field in needed if not sensors[name][field]]
        doubts = [
            f"{what} {', '.join(fields)}"
            for what, fields in (("could not tell", unknown), ("guessed", guessed))
            if fields
        ]
        if doubts:
            remarks[name] = f"check: {'; '.join(doubts)}" + (
                f" ({' '.join(clue.words.split())})" if clue.words.strip() else ""
            )
    return Draft(Home.from_data({"timezone": timezone, "sensors": sensors}), remarks)


def _describe(
    name: str, clue: Clue, values: list[str], vocabulary: Vocabulary
) -> tuple[dict[str, str | None], list[str]]:
    """A sensor's kind, room and object, and which of them are guesses."""
    words = _words(re.sub(r"^(binary_sensor|sensor|switch|input_\w+)\.", "", name) + " " + clue.words)
    thing = _term(words, "object", vocabulary)
    kinds = vocabulary.kinds(thing)
    room = _room(words, thing, vocabulary) if not clue.room else _term(_words(clue.room), "room", vocabulary)
    room = room or as_term(clue.room)
    numeric = sum(meaning(value)[0] == Word.NUMBER and value not in ("0", "1") for value in values) > len(values) / 3
    kind, guessed = clue.kind or _stated_kind(name, words, values), []
    if not kind:
        usual = next(
            (kind for kind, things in _BY_THING.items() if set(things) & set(kinds)), "motion" if room else None
        )
        kind = ("power" if usual == "switch" else "analog") if numeric else usual
        guessed += ["kind"] * bool(kind)
    if kind == "presence" and {"bed", "easy_seat", "chair"} & set(kinds):
        kind = "pressure"
    if kind in ("motion", "presence") and not room:
        room = _term(words, "room", vocabulary)
    if thing == "door" and room in ("entrance", "outdoors"):
        thing, room, guessed = "outside_door", "entrance", [*guessed, "object"]
    if (
        not room
        and kind not in (*AMBIENT_KINDS, IGNORED)
        and (room := vocabulary.room_of(kinds))
        and thing != "outside_door"
    ):
        guessed.append("room")
    if kind in (*AMBIENT_KINDS, IGNORED, "person") or (
        kind in ("motion", "presence") and {"door", "fixture"} & set(kinds)
    ):
        thing = None  # a door's battery is not the door
    return {"kind": kind, "room": None if kind == "person" else room, "object": thing}, guessed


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
    said = [kind for kind, signs in _BY_VALUE.items() if any(re.fullmatch(signs, value.lower()) for value in values)]
    said += [kind.strip() for kind, signs in _BY_WORD.items() if re.search(f"(^|_)({signs})(_|$)", words)]
    code = re.fullmatch(r"([A-Z]+)\d+(-[A-Z])?", name)
    return said[0] if said else _BY_CODE.get(code[1]) if code else None


def _words(text: str) -> str:
    """FrontDoor2 is front_door."""
    return "_".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def _term(words: str, root: str, vocabulary: Vocabulary) -> str | None:
    kinds = [kind for kind in vocabulary.kinds(words, root) if kind in vocabulary.things]
    return kinds[0] if root in kinds[1:] else None


def _values(events: Events) -> dict[str, list[str]]:
    """Some of the values that each sensor reports."""
    values: dict[str, list[str]] = {name: [] for name in events.sensors}
    for pair in np.unique(events.sensor.astype(np.int64) * len(events.values) + events.value).tolist():
        sensor, value = divmod(pair, len(events.values))
        if len(seen := values[events.sensors[sensor]]) < 50:
            seen.append(events.values[value])
    return values
