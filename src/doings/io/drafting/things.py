"""Rules that hold wherever a sensor comes from, once its kind is known: what is it on, and what does it prove?"""

from doings.home.catalogue import LEVEL_KINDS, is_set_off_by_a_body
from doings.home.vocabulary import Concept
from doings.io.drafting import reasons
from doings.io.drafting.candidate import Candidate, Decision

ALARMS = ("smoke_alarm", "carbon_monoxide_alarm", "leak_alarm", "fall_alarm", "help_button", "gas_alarm")
SEATS = ("bed", "easy_seat", "chair")
_NOT_PEOPLE = {"camera": reasons.CAMERA, "doorbell": reasons.CAMERA, "car": reasons.CAR, "pet": reasons.PET}
_MAY_LEAD_NOWHERE = ("patio_door", "garage_door")
"""Doors to a closed terrace or for a car. Taking one for a way out would let a fall pass for an outing."""


def decide(sensor: Candidate, kind: str | None) -> Decision:
    """The decision for a sensor of this kind."""
    if kind == "ignored":
        return passed_over(reasons.NOTHING)
    if kind == "alarm":
        return alarm(sensor, next((term for term in ALARMS if term in sensor.cues), None))
    if kind == "person":
        return Decision("context", reasons.PHONE, kind)
    if kind in LEVEL_KINDS:
        return _level(sensor, kind)
    if reason := _belongs_elsewhere(sensor, kind):
        return passed_over(reason, kind)
    if kind in ("motion", "presence"):
        return _movement(sensor, kind)
    if kind == "contact":
        return _contact(sensor)
    if sensor.is_outdoors:
        return passed_over(reasons.OUTDOORS, kind)
    if kind in ("power", "switch"):
        return _appliance(sensor, kind)
    if kind == "item" and sensor.object.is_a("unattended", "self_running"):
        return Decision("context", reasons.RUNS_ALONE, kind, sensor.object)
    reason = {"pressure": reasons.WEIGHT, None: reasons.UNKNOWN}.get(kind, reasons.BY_HAND)
    return Decision("sign", reason, kind, Concept() if kind == "button" else sensor.object)


def passed_over(reason: str, kind: str | None = None) -> Decision:
    """`kind` is what it would be if its owner wanted it after all."""
    return Decision("ignored", reason, kind)


def alarm(sensor: Candidate, term: str | None) -> Decision:
    return Decision("context", reasons.ALARM, "alarm", sensor.concept(term or ""))


def is_radar(sensor: Candidate) -> bool:
    return sensor.integration == "radar" or "radar" in sensor.cues | sensor.model.cues


def _belongs_elsewhere(sensor: Candidate, kind: str | None) -> str | None:
    """The reason to pass over what is part of a camera, a doorbell, a car or a pet's things."""
    cues = sensor.cues | {sensor.integration} | (sensor.model.cues & {"camera", "doorbell"})
    is_a_sensor = bool({"motion", "filler"} & sensor.model.cues) or kind not in ("motion", "presence", None)
    if "camera" in sensor.entity.siblings or (sensor.integration == "mostly_cameras" and not is_a_sensor):
        cues |= {"camera"}
    if "device_tracker" in sensor.entity.siblings and sensor.integration != "phone":
        cues |= {"car"}
    if "person" in sensor.own_name.words:  # what a camera has recognised
        cues |= {"camera"}
    if "car_part" in cues and not sensor.room:
        cues |= {"car"}
    if kind == "contact" and not {"camera", "doorbell"} & {sensor.integration, *sensor.cues}:
        cues -= {"camera", "doorbell"}  # a video lock or intercom may have a real contact on its door
    return next((reason for cue, reason in _NOT_PEOPLE.items() if cue in cues), None)


def _level(sensor: Candidate, kind: str) -> Decision:
    if kind == "humidity" and sensor.room.is_a("bathroom") and not sensor.is_outdoors:
        return Decision("context", reasons.SHOWER, kind, sensor.concept("shower"))
    return Decision("context", reasons.BATTERY if kind == "battery" else reasons.LEVEL, kind)


def _movement(sensor: Candidate, kind: str) -> Decision:
    is_by_the_walls = sensor.object.is_a("outside_door") or "facade" in sensor.cues
    is_for_outdoors = is_by_the_walls or any(room.is_a("outdoors") for room in sensor.model.rooms)
    is_placed_indoors = sensor.area or (sensor.named_room and not sensor.object.is_a("outside_door"))
    if sensor.is_outdoors or (is_for_outdoors and not is_placed_indoors):
        return passed_over(reasons.OUTDOORS, kind)
    if sensor.cues & {"gadget", "carried"}:
        return passed_over(reasons.GADGET, kind)
    thing = sensor.concept("bed") if sensor.integration == "bed" else sensor.object
    says_motion = "motion" in sensor.cues | sensor.model.cues
    if is_radar(sensor):
        kind = "motion" if "motion" in sensor.own_name.head else "presence"
    elif kind == "presence" and says_motion:  # Zigbee2MQTT classes every PIR as occupancy
        kind = "motion"
    elif kind == "presence" and thing.is_a(*SEATS):
        return Decision("sign", reasons.WEIGHT, "pressure", thing)
    only_names_the_room = thing.is_a("toilet", "bathtub") and sensor.named_room.is_a("washroom")
    if only_names_the_room or thing.is_a("door", "fixture"):
        thing = Concept()
    return Decision("sign", reasons.MOVEMENT, kind, thing)


def _contact(sensor: Candidate) -> Decision:
    named = sensor.full_name.objects
    thing = next((each for each in named if each.is_a("window")), sensor.object)
    if thing.is_a("toilet", "bathtub") and any(each.name == "door" for each in named):
        thing = sensor.concept("toilet_door" if thing.is_a("toilet") else "bathroom_door")
    if sensor.cues & {"meter", "weather"} and not thing.is_a("window"):
        return passed_over(reasons.METER, "contact")
    if thing.is_a(*SEATS) and "door" in sensor.reader.read(sensor.clue.device or sensor.entity.name).words:
        thing = sensor.concept("door")  # of the main bed, which is a room
    is_made_for_doors = sensor.entity.device_class or sensor.clue.kind
    if thing.is_a(*SEATS) and is_made_for_doors and not any(each.is_a("cupboard") for each in named):
        # A mat closes its contact under weight, and a closed contact is off.
        return Decision("sign", reasons.WEIGHT, "pressure", thing, ("inverted",), {"inverted": True})
    if sensor.is_outdoors and not _may_open_from_indoors(sensor):
        return passed_over(reasons.OUTDOORS, "contact")
    if thing.name in _MAY_LEAD_NOWHERE or (thing.is_a("outside_door") and sensor.named_room.name == "garage"):
        return Decision("sign", reasons.BY_HAND, "contact", sensor.concept("door"), ("object",))
    if not thing.is_a("window") and _seems_a_way_out(sensor):
        return Decision("sign", reasons.BY_HAND, "contact", sensor.concept("outside_door"), ("object",))
    is_in_doubt = thing.name == "door" and (sensor.is_outdoors or not sensor.room or sensor.room.is_a("hall"))
    return Decision("sign", reasons.BY_HAND, "contact", thing, ("object",) * is_in_doubt)


def _may_open_from_indoors(sensor: Candidate) -> bool:
    """A terrace door or a porch window does, and a mailbox, a gate or a shed does not."""
    words = {*sensor.full_name.words, *sensor.id.words}
    is_apart = "outdoor" in sensor.cues and "porch" not in words
    return not is_apart and (sensor.object.is_a("door", "window") or sensor.named_room.name in ("terrace", "balcony"))


def _seems_a_way_out(sensor: Candidate) -> bool:
    """Whether a door with no telling name is an outside door: it is at the entrance, or has a lock."""
    is_a_door = sensor.object.name == "door" or (not sensor.object and sensor.entity.device_class == "door")
    if not is_a_door:
        return False
    if sensor.named_room:
        return sensor.named_room.name in ("entrance", "outdoors", "street")
    has_lock = "lock" in sensor.entity.siblings
    is_plain = sensor.full_name.is_understood or has_lock
    return (has_lock and (not sensor.area or sensor.area.is_a("passage"))) or (
        is_plain and sensor.area.name == "entrance"
    )


def _appliance(sensor: Candidate, kind: str) -> Decision:
    lamps = (thing for thing in sensor.full_name.objects if thing.is_a("lamp"))
    thing = next(lamps, sensor.object)  # the oven's light is not the oven
    if thing.is_a("stove", "oven") and sensor.room and not sensor.room.is_a("kitchen", "dining_room", "living_room"):
        thing = sensor.concept("heater")
    if is_set_off_by_a_body("power", Concept(), thing):
        return Decision("sign", reasons.BY_HAND, kind, thing)
    reason = reasons.PLAYER if thing.is_a("entertainment") else reasons.RUNS_ALONE if thing else reasons.DOUBTFUL
    return Decision("context", reason, kind, thing)
