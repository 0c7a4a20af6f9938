"""The watch on a hob, oven, iron or tap left on, and an outside door left open. It needs no learned task."""

from collections.abc import Iterator
from typing import TypedDict

from doings.care import kinds
from doings.care.situation import Situation
from doings.care.watch import PendingNotice, Watch
from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.language import _, spoken_term
from doings.core.operations import Op
from doings.core.tracks import STATE, WHEREABOUTS
from doings.home.catalogue import Sensor

LONGEST_USE = {"oven": 3 * HOUR, "stove": 2 * HOUR, "iron": 90 * MINUTE, "bathing_place": HOUR, "sink": 30 * MINUTE}
"""By the ontology's class: longer than a roast, a stew, a basket of shirts, a shower and the washing-up."""
LONGEST_OPEN = HOUR
UNATTENDED = 5 * MINUTE  # on top of the time that presence takes to say out or asleep
IN_THE_GARDEN = 30 * MINUTE  # for which a door may stand open behind someone
THERMOSTAT = 10 * MINUTE  # an appliance that draws again within this was never turned off
USES_KEPT = 30
FEWEST_USES = 10
TIMES_USUAL = 3  # of the third longest use, which leaves two mistakes out


class _Spell(TypedDict):
    on: int
    """When it was turned on, or NEVER."""
    off: int
    """When it went off since, or NEVER."""
    lengths: list[int]
    """Of its latest uses."""


def can_be_left(sensor: Sensor) -> bool:
    """Whether it shows something on, or open, that should not stay so."""
    if sensor.is_outside_door:
        return sensor.kind in ("contact", None)
    has_states = sensor.kind in ("power", "flow", "switch", "appliance") or (
        sensor.kind == "analog" and sensor.threshold is not None
    )
    return has_states and sensor.object.is_a("hazard", *LONGEST_USE)


class LeftOnWatch(Watch):
    KINDS = frozenset((kinds.LEFT_ON, kinds.DOOR_OPEN, kinds.DOOR_UNATTENDED))
    STATE = ("spells",)

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self.spells: dict[str, _Spell] = {}
        """Only of sensors that have said that they are off, since some never do."""

    def see(self, instant: int, sensor: Sensor, op: int, level: float) -> None:
        """What is found on stays as it was known to be: nobody was seen to turn it on, or off."""
        if op == Op.OFF or (op == Op.STATE and level == 0):
            spell = self.spells.setdefault(sensor.name, _Spell(on=NEVER, off=NEVER, lengths=[]))
            spell["off"] = min(spell["off"], instant)
        elif op == Op.ON and sensor.name in self.spells:
            spell = self.spells[sensor.name]
            if spell["on"] == NEVER or self._is_off(sensor, instant):
                if spell["on"] < NEVER:
                    spell["lengths"] = [*spell["lengths"], spell["off"] - spell["on"]][-USES_KEPT:]
                spell["on"] = instant
            spell["off"] = NEVER

    def pending(self, now: int) -> Iterator[PendingNotice]:
        for name, spell in self.spells.items():
            if spell["off"] == NEVER and not self.situation.is_blind and can_be_left(self.home.catalogue[name]):
                yield from self._notices(self.home.catalogue[name], spell, now)

    def ending(self, notice: PendingNotice, now: int) -> str | None:
        sensor = self.home.catalogue[notice.sensor]
        if not can_be_left(sensor):
            return _("It is no longer watched.")
        if self.spells[notice.sensor]["on"] == notice.since and not self._is_off(sensor, now):
            return None
        return _("It is shut again.") if sensor.is_outside_door else _("It is off again.")

    def limit(self, sensor: Sensor) -> int:
        """How long it may stay on: several times its usual longest use, kept near to the general limit."""
        known = (length for kind, length in LONGEST_USE.items() if sensor.object.is_a(kind))
        general = next(known, LONGEST_OPEN)
        lengths = sorted(self.spells[sensor.name]["lengths"]) if sensor.name in self.spells else []
        if len(lengths) < FEWEST_USES:
            return general
        return min(max(TIMES_USUAL * lengths[-3], general * 3 // 4), 2 * general)

    def _is_off(self, sensor: Sensor, now: int) -> bool:
        return now >= self.spells[sensor.name]["off"] + (THERMOSTAT if sensor.kind == "power" else 0)

    def _notices(self, sensor: Sensor, spell: _Spell, now: int) -> Iterator[PendingNotice]:
        situation = self.situation
        since = spell["on"]
        due = since + self.limit(sensor)
        is_asleep = situation.label(STATE) == "asleep"
        unattended = NEVER
        if situation.is_out or is_asleep:
            unattended = max(situation.since(WHEREABOUTS if situation.is_out else STATE), since) + UNATTENDED

        def notice(due: int, kind: str, text: str) -> PendingNotice:
            text = text.format(thing=spoken_term(sensor.object.name), time=situation.spoken(since, now))
            return PendingNotice(due, kind, since, text, _("Something at home needs a look."), sensor=sensor.name)

        if not sensor.is_outside_door:
            text = _("The {thing} has been on since {time}, which is far longer than usual.")
            if unattended < due and situation.is_out:
                text = _("The {thing} has been on since {time}, and nobody is at home.")
            elif unattended < due:
                text = _("The {thing} has been on since {time}, and the household is asleep.")
            yield notice(min(due, unattended), kinds.LEFT_ON, text)
        elif situation.is_out:
            text = _("The {thing} has been open since {time}, and nobody is at home.")
            yield notice(max(unattended + IN_THE_GARDEN, due), kinds.DOOR_UNATTENDED, text)
        elif is_asleep:
            text = _("The {thing} has been open since {time}, and the household is asleep.")
            yield notice(unattended, kinds.DOOR_UNATTENDED, text)
        else:
            yield notice(due, kinds.DOOR_OPEN, _("The {thing} has been open since {time}."))
