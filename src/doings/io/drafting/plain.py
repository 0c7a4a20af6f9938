"""The kind of a sensor that has only a name, a description and values, as in a research log or over MQTT."""

import re

from doings.core.state_values import Word, meaning
from doings.io.drafting import reasons, things
from doings.io.drafting.candidate import Candidate, Decision

KIND_BY_CUE = {  # the first that fits
    "battery": "battery", "measure": "ignored", "temperature": "temperature", "humidity": "humidity", "light": "light",
    "motion": "motion", "presence": "presence", "radar": "presence", "power": "power", "pressure": "pressure",
    "contact": "contact", "flow": "flow", "vibration": "item", "button": "button", "switch": "switch",
}  # fmt: skip
_KIND_BY_VALUE = {
    "open": "contact", "close": "contact", "absent": "item", "no present": "item", "movement": "motion",
    "motion": "motion", "pressure": "pressure", "not_home": "person", "playing": "player", "unlocked": "lock",
    "docked": "robot",
}  # fmt: skip
_KIND_BY_CODE = {  # the letters before the number, as CASAS uses them
    "M": "motion", "MA": "motion", "D": "contact", "I": "item", "T": "temperature", "LS": "light", "L": "switch",
    "LL": "switch", "AD": "analog", "P": "analog",
}  # fmt: skip
_KIND_BY_OBJECT = {
    "pressure": things.SEATS,
    "flow": ("sink", "toilet", "bathing_place"),
    "contact": (
        "door", "window", "cupboard", "food_store", "clothes_store", "medicine", "tableware", "pan_cupboard",
        "supply_closet",
    ),
    "item": ("food", "utensil"),
    "motion": ("dining_table", "desk"),
    "switch": ("object",),
}  # fmt: skip
MACHINE_REASONS = {"player": reasons.PLAYER, "lock": reasons.LOCK, "robot": reasons.ROBOT}


def decide(sensor: Candidate) -> Decision:
    if not sensor.clue.kind and "flag" in sensor.cues and not sensor.full_name.head & KIND_BY_CUE.keys():
        return things.passed_over(reasons.SETTING)
    stated = sensor.clue.kind or _stated_kind(sensor)
    if stated in MACHINE_REASONS:
        thing = sensor.object if stated == "player" else sensor.concept("")
        return Decision("context", MACHINE_REASONS[stated], stated, thing)
    kind = stated or _likely_kind(sensor)
    decision = things.decide(sensor, kind)
    if kind and not stated:
        decision.guessed = ("kind", *decision.guessed)
    return decision


def usual_kind(sensor: Candidate) -> str | None:
    """The kind of sensor that is usual on its object."""
    return next((kind for kind, objects in _KIND_BY_OBJECT.items() if sensor.object.is_a(*objects)), None)


def _stated_kind(sensor: Candidate) -> str | None:
    name = sensor.full_name
    said = [_KIND_BY_VALUE[value] for value in map(str.lower, sensor.values) if value in _KIND_BY_VALUE]
    if name.head & set(things.ALARMS) and not sensor.object.is_a("stove"):
        said.append("alarm")
    if "lock" in name.head:
        said.append("lock")
    said += [kind for cue, kind in KIND_BY_CUE.items() if cue in name.cues]
    if {"door", "window"} & set(name.words):
        said.append("contact")
    if {"person", "tracker"} & set(name.words):
        said.append("person")
    if code := re.fullmatch(r"([A-Z]+)\d+(-[A-Z])?", sensor.name):
        said.append(_KIND_BY_CODE.get(code[1], ""))
    return next(filter(None, said), None)


def _likely_kind(sensor: Candidate) -> str | None:
    """The kind that is usual on such an object, or in a room with no object named."""
    usual = usual_kind(sensor) or ("motion" if sensor.room or sensor.clue.room else None)
    numbers = sum(meaning(value)[0] == Word.NUMBER and value not in ("0", "1") for value in sensor.values)
    return usual if numbers <= len(sensor.values) / 3 else "power" if usual == "switch" else "analog"
