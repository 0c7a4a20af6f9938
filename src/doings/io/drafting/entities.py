"""The kind of a Home Assistant entity, from its domain, class, integration, device and name.

Most entities change with nobody home, so each is passed over unless a rule here finds a use for it.
"""

from doings.core.state_values import Word, meaning
from doings.home.catalogue import KIND_OF_DOMAIN, LEVEL_KINDS
from doings.home.settings.sensors import WATTS
from doings.io.drafting import plain, reasons, things
from doings.io.drafting.candidate import Candidate, Decision
from doings.io.drafting.things import passed_over

_PASSED_OVER = {
    "camera": reasons.CAMERA, "car": reasons.CAR, "pet": reasons.PET, "aggregate": reasons.GROUP,
    "gadget": reasons.GADGET, "mains": reasons.METER, "weather": reasons.OUTDOORS, "machine": reasons.MACHINE,
}  # fmt: skip
_BINARY_KINDS = {
    "motion": "motion", "occupancy": "presence", "presence": "presence", "door": "contact", "window": "contact",
    "opening": "contact", "garage_door": "contact", "vibration": "item", "moving": "item", "battery": "battery",
    "lock": "lock", "running": "appliance",
}  # fmt: skip
_ALARM_CLASSES = {
    "smoke": "smoke_alarm", "gas": "gas_alarm", "carbon_monoxide": "carbon_monoxide_alarm", "moisture": "leak_alarm",
}  # fmt: skip
_MAY_BE_ALARMS = ("", "safety", "problem", "heat", "button")
_MEASURED_KINDS = {
    "power": "power", "apparent_power": "power", "volume_flow_rate": "flow", "temperature": "temperature",
    "humidity": "humidity", "illuminance": "light", "battery": "battery",
}  # fmt: skip
_MACHINE_DOMAINS = frozenset({"vacuum", "lawn_mower", "media_player", "cover", "water_heater"})
"""A door or motion sensor on a device that has one of these is the machine's own."""
_WITH_SETTINGS = _MACHINE_DOMAINS | {"climate", "camera", "fan", "humidifier", "remote"}
"""The switches of such a device are its settings."""
_OTHER_SENSORS = frozenset(f"binary_sensor.{name}" for name in (*_ALARM_CLASSES, "door", "window", "opening"))
_WORKED_BY_HAND = ("cooker", "drink_maker", "blender", "iron", "hair_dryer")
"""Other sockets feed chargers, or whatever is plugged in by the desk or the sofa."""
_STARTED_AND_LEFT = ("unattended", "cooker", "drink_maker")


def decide(sensor: Candidate) -> Decision:
    entity = sensor.entity
    if entity.domain in ("person", "device_tracker"):
        return _tracker(sensor)
    if entity.is_group or entity.is_ours:
        return passed_over(reasons.GROUP)
    if sensor.integration in _PASSED_OVER and not _is_an_alarm_of_any_maker(sensor):
        return passed_over(_PASSED_OVER[sensor.integration], _BINARY_KINDS.get(entity.device_class))
    if sensor.integration == "phone":
        return _of_a_phone(sensor)
    if sensor.integration == "room_name":
        return _room_name(sensor)
    if entity.category == "config":
        return passed_over(reasons.SETTING)
    if entity.domain in KIND_OF_DOMAIN:
        return _machine(sensor, KIND_OF_DOMAIN[entity.domain])
    rule = _RULES.get(entity.domain)
    return rule(sensor) if rule else passed_over(reasons.NOTHING)


def _is_an_alarm_of_any_maker(sensor: Candidate) -> bool:
    """Whether it is a smoke or leak alarm from a camera or weather integration, whose other entities are ignored."""
    if sensor.entity.domain != "binary_sensor" or sensor.entity.device_class not in _ALARM_CLASSES:
        return False
    return sensor.integration == "camera" or (sensor.integration == "weather" and "leak_alarm" in sensor.cues)


def _tracker(sensor: Candidate) -> Decision:
    """A person or a phone. Which of several stand for the same phone is settled once all are known."""
    entity = sensor.entity
    if entity.domain == "person":
        is_never_placed = sensor.values and all(meaning(value)[0] == Word.LOST for value in sensor.values)
        if entity.trackers == () or is_never_placed:
            return passed_over(reasons.NO_TRACKER, "person")
    else:
        cues = sensor.cues | sensor.model.cues
        is_located = sensor.integration == "phone" or (not entity.integration and entity.source_type in ("gps", ""))
        if not is_located or cues & {"car", "pet", "gadget"} or sensor.object.is_a("computer", "printer", "tv"):
            return passed_over(_PASSED_OVER.get(sensor.integration, reasons.GADGET), "person")
    for role in sensor.full_name.objects:
        if role.is_a("visitor", "carer"):
            return Decision("context", reasons.VISITOR, "person", role, ("object",))
    return Decision("context", reasons.PHONE, "person")


def _of_a_phone(sensor: Candidate) -> Decision:
    is_binary = sensor.entity.domain == "binary_sensor"
    head = sensor.own_name.head
    if "charging" in head and (is_binary or "battery" in sensor.own_name.words):
        return Decision("context", reasons.PHONE, "charging")
    if "focus" in head:
        return Decision("context", reasons.PHONE, "sleep_focus")
    return passed_over(reasons.GADGET)


def _room_name(sensor: Candidate) -> Decision:
    is_area = sensor.entity.integration != "bermuda" or sensor.own_name.words[-1:] == ("area",)
    if sensor.entity.domain != "sensor" or sensor.entity.unit or not is_area:
        return passed_over(reasons.GADGET)
    if sensor.cues & {"pet", "car", "gadget"}:
        return passed_over(reasons.GADGET, "room_name")
    return Decision("context", reasons.PHONE, "room_name")


def _machine(sensor: Candidate, kind: str) -> Decision:
    if kind == "lock" and "flag" in sensor.cues:
        return passed_over(reasons.SETTING, kind)
    if kind != "robot" and (sensor.is_outdoors or sensor.cues & {"car", "gadget"}):
        return passed_over(reasons.NOTHING, kind)
    decision = Decision("context", plain.MACHINE_REASONS[kind], kind)
    is_television = sensor.entity.device_class == "tv" or sensor.integration == "television"
    if kind == "player" and (is_television or sensor.object.is_a("tv") or sensor.model.object.is_a("tv")):
        decision.object = sensor.concept("tv")
    return decision


def _binary_sensor(sensor: Candidate) -> Decision:
    entity = sensor.entity
    is_of_use = entity.device_class in (*_BINARY_KINDS, *_ALARM_CLASSES, *_MAY_BE_ALARMS)
    if not is_of_use or ("flag" in sensor.own_name.cues and entity.device_class != "battery"):
        return passed_over(reasons.SETTING)
    if alarm := _alarm(sensor):
        return alarm
    kind = _BINARY_KINDS.get(entity.device_class) if entity.device_class else _kind_by_name(sensor)
    if kind == "battery":
        return things.decide(sensor, kind)
    if kind == "lock":
        return passed_over(reasons.COUNTED, kind) if "lock" in entity.siblings else _machine(sensor, kind)
    if kind == "appliance":
        return _appliance_state(sensor)
    # A diagnostic category hides a sensor from dashboards, and a lock's door contact often has it.
    if not kind or (entity.category and kind != "contact"):
        return passed_over(reasons.SETTING, kind)
    decision = things.decide(sensor, kind)
    if not entity.device_class:
        decision.guessed = ("kind", *decision.guessed)
    return _demoted_if_doubtful(sensor, decision) if decision.group == "sign" else decision


def _alarm(sensor: Candidate) -> Decision | None:
    device_class = sensor.entity.device_class
    if device_class == "moisture":
        if "weather" in sensor.cues | sensor.model.cues or sensor.object.is_a("plant"):
            return passed_over(reasons.OUTDOORS)
        seat = next((thing for thing in sensor.full_name.objects if thing.is_a(*things.SEATS)), None)
        if seat and sensor.cues & {"pressure", "presence"}:  # a mat wired to a leak sensor's terminals
            return Decision("sign", reasons.WEIGHT, "pressure", seat, ("kind",))
    if device_class in _ALARM_CLASSES and "vacuum" not in sensor.entity.siblings:
        return things.alarm(sensor, _ALARM_CLASSES[device_class])
    own = sensor.own_name
    if "fall_alarm" in own.head and device_class in ("occupancy", "motion", "presence"):  # a radar's
        return things.alarm(sensor, "fall_alarm")
    named = own.cues if own.head & {"programme", "button"} or device_class else own.head
    if device_class == "safety" or (device_class == "heat" and "smoke_alarm" in sensor.cues | sensor.model.cues):
        named = sensor.cues | sensor.model.cues
    terms = [term for term in things.ALARMS if term in named]
    if terms and device_class in _MAY_BE_ALARMS and not (sensor.entity.category or "battery" in own.cues):
        return things.alarm(sensor, terms[0])
    return None


def _kind_by_name(sensor: Candidate) -> str | None:
    """The kind of a sensor with no device class, if its name ends in one or is only a room and an object."""
    own = sensor.own_name
    if kind := next((kind for cue, kind in plain.KIND_BY_CUE.items() if cue in own.head), None):
        return kind if kind in ("motion", "presence", "pressure", "contact", "item", "battery", "flow") else None
    if "lock" in own.head:
        return "lock"
    if sensor.object.is_a(*_STARTED_AND_LEFT) and not own.object.is_a("door") and own.is_understood:
        return "appliance" if own.cues <= {"programme", "filler"} else None
    kind = plain.usual_kind(sensor)
    return kind if own.object and own.is_understood and not own.head and kind != "switch" else None


def _demoted_if_doubtful(sensor: Candidate, decision: Decision) -> Decision:
    """The decision, as context or ignored if the sensor may change without a person, as a machine's own does."""
    entity = sensor.entity
    named = (*sensor.model.objects, *sensor.full_name.objects)
    is_thermostat = "climate" in entity.siblings or any(thing.name == "thermostat" for thing in named)
    is_machines_own = entity.siblings & _MACHINE_DOMAINS and not things.is_radar(sensor)
    if is_machines_own or (is_thermostat and decision.kind == "contact"):
        return passed_over(reasons.MACHINE, decision.kind)
    if "aggregate" in sensor.cues and not entity.device_id:
        return passed_over(reasons.GROUP, decision.kind)
    if entity.device_class == "presence" and _is_connectivity(sensor):
        return passed_over(reasons.GADGET, decision.kind)
    thing = decision.object
    is_shaken = decision.kind == "item" and not thing.is_a(*things.SEATS, "cupboard", "medicine", "door")
    is_placed = sensor.room or sensor.clue.room or (thing and thing.name != "door")
    is_home_made = decision.kind == "contact" and entity.integration and not (entity.device_id or is_placed)
    opens_itself = entity.device_class == "garage_door" or (thing.is_a("dishwasher") and "switch" in entity.siblings)
    if is_shaken or is_home_made or opens_itself:
        decision.group = "context"
        decision.reason = reasons.DOUBTFUL
    return decision


def _is_connectivity(sensor: Candidate) -> bool:
    """Whether the device class `presence` here means that a device is on the network, and not that it is a radar."""
    if things.is_radar(sensor):
        return False
    is_of_something_else = sensor.integration == "hub" or bool(sensor.entity.siblings & _OTHER_SENSORS)
    return is_of_something_else or not (sensor.room or sensor.object or sensor.entity.device_id)


def _sensor(sensor: Candidate) -> Decision:
    entity = sensor.entity
    kind = (
        _MEASURED_KINDS.get(entity.device_class) if entity.device_class else "power" if entity.unit in WATTS else None
    )
    if not kind and entity.device_class in ("", "enum") and not entity.unit:
        return _text_sensor(sensor)
    if not kind or (entity.category and kind not in ("power", "battery")):
        return passed_over(reasons.NOTHING)
    return _measurement(sensor, kind)


def _measurement(sensor: Candidate, kind: str) -> Decision:
    decision = things.decide(sensor, kind)
    if kind in LEVEL_KINDS or decision.group == "ignored":
        return decision
    is_used = decision.object.is_a("sink", "toilet", "bathing_place") and decision.object.name != "water"
    if kind == "power":
        is_used = bool(decision.object) and not decision.object.is_a("fixture", "door", "general_purpose", "bed")
    if not is_used or sensor.cues & {"mains", "flag"}:
        return passed_over(reasons.METER, kind)
    is_shared = any(thing.is_a("self_running", "unattended") for thing in sensor.full_name.objects)
    if kind == "power" and decision.group == "sign" and (is_shared or not decision.object.is_a(*_WORKED_BY_HAND)):
        decision.group = "context"
        decision.reason = reasons.DOUBTFUL
    if kind == "power" and sensor.entity.unit in WATTS and sensor.entity.unit != "W":
        decision.settings["unit"] = sensor.entity.unit
    return decision


def _text_sensor(sensor: Candidate) -> Decision:
    """A sensor with no class or unit: an appliance's programme, or one from a log that has lost its attributes."""
    own = sensor.own_name
    if sensor.entity.category or "flag" in own.cues:
        return passed_over(reasons.SETTING)
    if "programme" in own.head and not own.object.is_a("door") and "door" not in own.words:
        return _appliance_state(sensor)
    words = {meaning(value)[0] for value in sensor.values} - {Word.LOST}
    kind = next((kind for cue, kind in plain.KIND_BY_CUE.items() if cue in own.head), None)
    if kind in ("power", *LEVEL_KINDS) and words <= {Word.NUMBER}:
        return _measurement(sensor, kind)
    if words and words <= {Word.ON, Word.OFF} and _kind_by_name(sensor):
        return _binary_sensor(sensor)
    return passed_over(reasons.NOTHING)


def _appliance_state(sensor: Candidate) -> Decision:
    thing = sensor.object if sensor.object.is_a(*_STARTED_AND_LEFT) else sensor.model.object
    if not thing.is_a(*_STARTED_AND_LEFT):
        return passed_over(reasons.SETTING)
    return Decision("context", reasons.RUNS_ALONE, "appliance", thing)


def _event(sensor: Candidate) -> Decision:
    entity = sensor.entity
    if entity.device_class == "doorbell":
        return passed_over(reasons.CAMERA, "button")
    if "help_button" in sensor.cues:
        return things.alarm(sensor, "help_button")
    is_button = entity.device_class == "button" or (not entity.device_class and "button" in sensor.cues)
    kind = "motion" if entity.device_class == "motion" else "button" if is_button else None
    if not kind or entity.category:
        return passed_over(reasons.NOTHING)
    return things.decide(sensor, kind)


def _switch(sensor: Candidate) -> Decision:
    """A switch or light: context at best, since hubs and timers can work it without Home Assistant's knowing."""
    if sensor.entity.category or "flag" in sensor.own_name.cues or sensor.entity.siblings & _WITH_SETTINGS:
        return passed_over(reasons.SETTING, "switch")
    decision = things.decide(sensor, "switch")
    if sensor.entity.domain == "light":
        decision.object = sensor.concept("lamp")
    if decision.group == "ignored":
        return decision
    if not decision.object or decision.object.is_a("self_running", "door", "window", "general_purpose"):
        return passed_over(reasons.NOTHING, "switch")
    if decision.object.is_a("lamp") and not (sensor.room or sensor.clue.room):
        return passed_over(reasons.NOTHING, "switch")
    return Decision("context", reasons.SWITCHED, "switch", decision.object)


def _cover(sensor: Candidate) -> Decision:
    if sensor.entity.device_class in ("door", "garage") and "car" not in sensor.cues:
        return Decision("context", reasons.SWITCHED, "contact", sensor.concept("door"))
    return passed_over(reasons.MACHINE, "contact")


_RULES = {
    "binary_sensor": _binary_sensor, "sensor": _sensor, "event": _event, "switch": _switch, "light": _switch,
    "cover": _cover,
}  # fmt: skip
