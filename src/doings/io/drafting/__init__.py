"""A first home.toml, from what sensors are called, what they report, and what their source says of them.

Only a body indoors is a sign of life. In doubt a sensor is context, since a missed sign costs a needless notice and a
false one can cost a life.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from doings.core.events import WHOLE_HOME, Events
from doings.home.catalogue import Group
from doings.home.home import Home
from doings.home.settings import as_term
from doings.home.settings.sensors import SensorSettings
from doings.home.vocabulary import Concept
from doings.io.clues import Clue, Entity
from doings.io.drafting import behaviour, entities, household, plain
from doings.io.drafting.candidate import Candidate, Decision
from doings.io.drafting.names import NameReader
from doings.io.homeassistant import is_entity_id
from doings.io.writing import home_text, write_text

_HAS_NO_ROOM = ("person", "room_name", "charging", "sleep_focus", "robot")
_NEEDS_AN_OBJECT = (None, "contact", "item", "pressure", "switch", "power", "flow", "analog")
_MAY_PROVE_LIFE = (*_NEEDS_AN_OBJECT, "motion", "presence", "button")


class DraftedSensor(NamedTuple):
    group: Group
    reason: str
    """A whole sentence, marked for translation."""
    settings: SensorSettings
    """Its entry in the home file. For one that was passed over, what to add if its owner wants it as context."""


@dataclass(frozen=True, repr=False)
class Draft:
    home: Home
    remarks: dict[str, str]
    """For each sensor that needs a look, what was guessed or could not be told."""
    _drafted: household.Drafted

    @cached_property
    def sensors(self) -> dict[str, DraftedSensor]:
        """What was made of each sensor, and why."""
        return {
            sensor.name: DraftedSensor(decision.group, decision.reason, SensorSettings(**_entry(sensor, decision)[0]))
            for sensor, decision in self._drafted
        }

    def __repr__(self) -> str:
        preface = "# A draft. Correct the lines marked 'check', and whatever else is wrong.\n"
        zone = "" if self.home.timezone else '# timezone = "Europe/Amsterdam"  # check: could not tell the time zone\n'
        reasons = {sensor.name: decision.reason for sensor, decision in self._drafted if decision.group != "sign"}
        return preface + zone + home_text(self.home, reasons | self.remarks)

    def save(self, path: str | Path) -> None:
        write_text(str(self), path)


def draft(
    clues: Mapping[str, Clue], events: Events | None = None, timezone: str | None = None, language: str | None = None
) -> Draft:
    """Describe the sensors of `events`, or with none all those of `clues`."""
    values = _values(events) if events is not None else {name: [] for name in clues}
    names = sorted(values.keys() - {WHOLE_HOME}, key=_natural_order)
    known = {name: clues.get(name) or _bare_clue(name) for name in names}
    texts = [text for name, clue in known.items() for text in (clue.device or _own_name(name, clue), clue.room or "")]
    reader = NameReader(texts, language)
    candidates = [Candidate(name, known[name], values[name], reader) for name in names]
    drafted = [
        (sensor, entities.decide(sensor) if sensor.clue.entity else plain.decide(sensor)) for sensor in candidates
    ]
    household.settle(drafted)
    residents = behaviour.revise_from_log(drafted, events) if events is not None else 0
    household.name_owners(drafted)

    catalogue = Home(language=language or "en").catalogue
    sensors: dict[str, dict[str, Any]] = {}
    remarks = {}
    for sensor, decision in drafted:
        if decision.group == "ignored":
            sensors[sensor.name] = {"kind": "ignored"}
            continue
        sensors[sensor.name], guessed = _entry(sensor, decision)
        if decision.group == "sign":
            by_default = catalogue.resolve(sensor.name, SensorSettings.model_construct(**sensors[sensor.name]))
            if not by_default.proves_life:  # its id resembles a machine's, as an Italian bedroom's does a camera's
                decision.settings["sign_of_life"] = True
                sensors[sensor.name]["sign_of_life"] = True
        if remark := _remark(sensor, sensors[sensor.name], guessed):
            remarks[sensor.name] = remark
    data = {"timezone": timezone, "language": language or "en", "residents": max(residents, 1), "sensors": sensors}
    return Draft(Home.from_data(data), remarks, drafted)


def _entry(sensor: Candidate, decision: Decision) -> tuple[dict[str, Any], tuple[str, ...]]:
    """A sensor's keys in the home file, and which of them are guesses."""
    kind = decision.kind
    thing = decision.object
    guessed = decision.guessed
    room = Concept() if kind in _HAS_NO_ROOM else _room(sensor, decision)
    term = "".join(room.kinds[:1])
    if not term and kind not in _HAS_NO_ROOM:
        term = sensor.reader.vocabulary.room_of(thing.kinds) or ""
        guessed += ("room",) * (bool(term) and not thing.is_a("outside_door"))
        term = term or as_term(sensor.clue.room or "")
    is_in_its_area = term and sensor.clue.entity and (room == sensor.area or term == as_term(sensor.clue.room))
    entry = {
        "kind": kind,
        "room": term or None,
        "object": "".join(thing.kinds[:1]) or None,
        "area": sensor.clue.room if is_in_its_area else None,
        "threshold": sensor.clue.threshold,
    }
    if kind in _MAY_PROVE_LIFE and decision.group != "sign":
        entry["sign_of_life"] = False
    return entry | decision.settings, guessed


def _room(sensor: Candidate, decision: Decision) -> Concept:
    """Its area or the room in its name. What proves life is indoors, even a door that is named after the garden."""
    rooms = [sensor.area, sensor.named_room, *sensor.full_name.rooms]
    if decision.object.is_a("toilet") and sensor.named_room.name == "toilet_room":  # a toilet may be in the bathroom
        rooms = [sensor.area]
    if decision.group == "sign":
        rooms = [room for room in rooms if not room.is_a("outdoors")]
    return next(filter(None, rooms), Concept())


def _remark(sensor: Candidate, entry: dict[str, Any], guessed: tuple[str, ...]) -> str:
    kind = entry["kind"]
    needed = ("kind", "room", "object") if kind in _NEEDS_AN_OBJECT else ("room",) if kind in _MAY_PROVE_LIFE else ()
    doubts = {"could not tell": [field for field in needed if not entry[field]], "guessed": guessed}
    remark = "; ".join(f"{what} {', '.join(fields)}" for what, fields in doubts.items() if fields)
    said = " ".join(f"{sensor.clue.device} {sensor.clue.words or sensor.entity.name}".split())
    return remark and f"check: {remark}" + f" ({said})" * bool(said)


def _own_name(name: str, clue: Clue) -> str:
    return (clue.entity and clue.entity.name) or name


def _bare_clue(name: str) -> Clue:
    return Clue(entity=Entity(name.partition(".")[0])) if is_entity_id(name) else Clue()


def _natural_order(name: str) -> str:
    """M2 comes before M10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), name)


def _values(events: Events) -> dict[str, list[str]]:
    """Some of the values that each sensor reports."""
    pairs = pl.DataFrame({"sensor": events.sensor, "value": events.value}).unique(maintain_order=True)
    firsts = pairs.group_by("sensor").agg(pl.col("value").head(20)).iter_rows()
    seen = {events.sensors[sensor]: [events.values[code] for code in codes] for sensor, codes in firsts}
    return {name: seen.get(name, []) for name in events.sensors}
