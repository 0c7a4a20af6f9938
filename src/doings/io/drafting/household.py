"""Rules that compare a home's sensors with each other: repeats, batteries, phones, and whose each thing is."""

from collections.abc import Iterator

from doings.home.words import words_of
from doings.io.drafting import reasons
from doings.io.drafting.candidate import Candidate, Decision

Drafted = list[tuple[Candidate, Decision]]

_OF_A_PHONE = ("charging", "sleep_focus")
_BEST_FOR_AN_APPLIANCE = ("power", "appliance", "switch")


def settle(drafted: Drafted) -> None:
    """Change the decisions in place."""
    _demote_templates(drafted)
    _keep_one_for_each_appliance(drafted)
    _count_phones_once(drafted)
    _link_batteries(drafted)


def name_owners(drafted: Drafted) -> None:
    """Give each phone, and each sensor that is named after someone, its resident. One who lives alone needs none."""
    phones = [(sensor, decision) for sensor, decision in _followed(drafted, "person") if not decision.object]
    people = {_first_name(sensor): sensor for sensor, _ in phones if sensor.entity.domain == "person"}
    devices = {sensor.name: sensor.entity.device_id for sensor, _ in drafted}
    owners = {devices.get(name): owner for owner, person in people.items() for name in person.entity.trackers or ()}
    phone_devices = {*owners, *(sensor.entity.device_id for sensor, _ in phones)} - {"", None}
    for sensor, decision in _followed(drafted):
        words = {*words_of(sensor.name), *sensor.full_name.words}
        named = [owner for owner in people if {word + end for word in words_of(owner) for end in ("", "s")} & words]
        owner = owners.get(sensor.entity.device_id or "none") or (named[0] if len(named) == 1 else None)
        is_carried = owner or sensor.entity.device_id in phone_devices
        is_room_of_a_phone = decision.kind == "room_name" and "carried" in sensor.cues
        if decision.kind in (*_OF_A_PHONE, "room_name") and not (is_carried or is_room_of_a_phone):
            _ignore(decision, reasons.GADGET)
        is_personal = decision.kind in (*_OF_A_PHONE, "room_name", "pressure") or decision.object.is_a("bed", "desk")
        if owner and len(people) > 1 and (is_personal or (sensor, decision) in phones):
            decision.settings["resident"] = owner


def _first_name(person: Candidate) -> str:
    name = person.entity.name or person.name.partition(".")[2].replace("_", " ").title()
    first, *rest = name.split() or [name]
    return name if len(rest) == 1 and len(rest[0]) <= 2 else first


def _demote_templates(drafted: Drafted) -> None:
    """Make each template sensor context, unless no real sensor senses the same thing: then it probably wraps one."""
    signs = [(sensor, decision) for sensor, decision in drafted if decision.group == "sign"]
    real = {senses for pair in signs if pair[0].integration != "template" for senses in _what_it_senses(*pair)}
    for sensor, decision in signs:
        if sensor.integration == "template":
            broadly, exactly = _what_it_senses(sensor, decision)
            # Occupancy is what people work out from doors, players and other rooms.
            senses = exactly if decision.kind == "motion" and sensor.room else broadly
            if senses in real or not senses:
                decision.group = "context"
                decision.reason = reasons.HELPER


def _what_it_senses(sensor: Candidate, decision: Decision) -> tuple[str, str]:
    """Movement or the object that it is on, and the same with its room."""
    what = "movement" if decision.kind in ("motion", "presence") else "".join(decision.object.kinds[:1])
    return what, f"{what} in {sensor.room.name}"


def _keep_one_for_each_appliance(drafted: Drafted) -> None:
    """Ignore all but the best entity of each appliance: its power, else its programme, else its switch."""
    seen = set()
    for kind in _BEST_FOR_AN_APPLIANCE:
        for sensor, decision in _followed(drafted, kind):
            key = sensor.entity.device_id, decision.object.kinds[:1]
            is_one_of_several = kind == "power" or decision.object.is_a("lamp")
            if key in seen and not is_one_of_several:
                _ignore(decision, reasons.COUNTED)
            if sensor.entity.device_id:
                seen.add(key)


def _count_phones_once(drafted: Drafted) -> None:
    """Ignore the device trackers where there are person entities, which already stand for their phones."""
    phones = list(_followed(drafted, "person"))
    if any(sensor.entity.domain == "person" for sensor, _ in phones):
        for sensor, decision in phones:
            if sensor.entity.domain == "device_tracker":
                _ignore(decision, reasons.COUNTED)


def _link_batteries(drafted: Drafted) -> None:
    """Keep one battery for each device that proves life or is an alarm, a level rather than a flag."""
    watched = [
        sensor for sensor, decision in _followed(drafted) if decision.group == "sign" or decision.kind == "alarm"
    ]
    by_device = {_device(sensor): sensor.name for sensor in reversed(watched)}
    batteries = list(_followed(drafted, "battery"))
    batteries.sort(key=lambda pair: (pair[0].entity.domain != "sensor", len(pair[0].name)))
    for battery, decision in batteries:
        if _device(battery):
            powered = by_device.pop(_device(battery), None)
        else:
            stem, found, _ = battery.name.rpartition(".")[2].rpartition("_batt")
            namesakes = (sensor.name for sensor in watched if sensor.name.rpartition(".")[2].startswith(stem))
            powered = next(namesakes, None) if found else None
        if powered:
            decision.settings["powers"] = powered
        elif _device(battery) or battery.clue.entity:
            _ignore(decision, reasons.SETTING)


def _device(sensor: Candidate) -> str:
    return sensor.entity.device_id if sensor.clue.entity else sensor.clue.device


def _followed(drafted: Drafted, kind: str | None = None) -> Iterator[tuple[Candidate, Decision]]:
    return ((s, decision) for s, decision in drafted if decision.group != "ignored" and kind in (None, decision.kind))


def _ignore(decision: Decision, reason: str) -> None:
    decision.group = "ignored"
    decision.reason = reason
