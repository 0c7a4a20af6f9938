"""Active, asleep or away for each named resident, as far as her own sensors and the household's state tell."""

from collections.abc import Sequence

import numpy as np

from doings.core.clock import MINUTE, NEVER
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Change
from doings.core.tracker import Data, Tracker
from doings.core.tracks import STATE, track_of
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.presence.signs import PHONE_LAG
from doings.presence.subjects import resident_names
from doings.presence.zones import ACTIVE, ASLEEP, AWAY, STATES

FALLING_ASLEEP = 10 * MINUTE  # in her own bed
STILL_ABOUT = 30 * MINUTE  # after her own sensor fired


class ResidentTracker(Tracker):
    """A resident of whom nothing tells is `unknown`."""

    STATE = ("people", "household", "last_door", "now")

    def __init__(self, home: Home) -> None:
        self.home = home
        self.people: dict[str, Data] = {
            name: {"at_home": False, "out": False, "held": {}, "last_sign": -NEVER, "label": ""}
            for name in resident_names(home)
        }
        """`at_home` and `out` are by her phone. `held` gives since when each of her beds, seats and radars is on."""
        self.household = UNKNOWN
        self.last_door = -NEVER
        self.now = -NEVER
        self._sensors = list(home.catalogue)
        self._followed = [
            code for code, s in enumerate(self._sensors) if s.resident in self.people or s.is_outside_door
        ]
        self._senses_exits = not home.unsensed_exits and any(sensor.is_outside_door for sensor in self._sensors)

    def update(self, operations: Operations, states: Sequence[Change]) -> dict[str, list[Change]]:
        """The changes of each resident's track, given the household's changes of state over the same operations."""
        if not self.people:
            return {}
        changes: dict[str, list[Change]] = {}
        rows = np.flatnonzero(np.isin(operations.sensor, self._followed)).tolist()
        steps = [(int(operations.time[row]), row, "") for row in rows] + [(c.time, -1, c.label) for c in states]
        for time, row, state in sorted(steps, key=lambda step: step[0]):
            self._pass_time(time, changes)
            if state:
                self.household = state
            else:
                self._read(operations, row)
            self._decide(time, changes)
        self._pass_time(operations.now, changes)
        return changes

    def _read(self, operations: Operations, row: int) -> None:
        time = int(operations.time[row])
        op = operations.op[row]
        sensor = self._sensors[operations.sensor[row]]
        on = bool(op == Op.ON or (op == Op.STATE and operations.level[row] == 1))
        if sensor.is_outside_door and operations.is_sign[row]:
            self.last_door = time
        if sensor.resident not in self.people or sensor.is_visitors_phone:
            return
        person = self.people[sensor.resident]
        if sensor.is_residents_phone:
            # A phone that leaves with no door, or while she lies in bed, has only drifted.
            could_leave = time - self.last_door <= PHONE_LAG if self._senses_exits else not person["held"]
            found_out = op == Op.STATE and not (on or person["held"])
            person["at_home"] = on
            person["out"] = bool(found_out or (op == Op.OFF and could_leave))
        elif operations.is_sign[row] or (sensor.kind == "room_name" and operations.level[row] >= 0):
            person["last_sign"] = time
        if sensor.kind in ("pressure", "presence") and sensor.proves_life:
            if on:
                person["held"].setdefault(sensor.name, time)
            else:
                person["held"].pop(sensor.name, None)

    def _pass_time(self, now: int, changes: dict[str, list[Change]]) -> None:
        """Decide again wherever a wait has ended before `now`."""
        ends = {person["last_sign"] + STILL_ABOUT for person in self.people.values()}
        ends |= {since + FALLING_ASLEEP for person in self.people.values() for since in person["held"].values()}
        for end in sorted(end for end in ends if self.now <= end < now and end > -NEVER + STILL_ABOUT):
            self._decide(end, changes)
        self.now = now

    def _decide(self, time: int, changes: dict[str, list[Change]]) -> None:
        for name, person in self.people.items():
            change = Change(time, *self._state(time, person))
            if change.label != person["label"]:
                person["label"] = change.label
                changes.setdefault(track_of(STATE, name), []).append(change)

    def _state(self, time: int, person: Data) -> tuple[str, float, str]:
        """A label, its confidence and the evidence."""
        if self.household == UNKNOWN:
            return UNKNOWN, 1.0, "the household's state is unknown"
        if self.household == STATES[AWAY]:
            return STATES[AWAY], 0.9, "nobody is at home"
        if person["out"]:
            return STATES[AWAY], 0.9, "their phone is away"
        held = person["held"]
        if any(_is_bed(self.home.catalogue[name]) and time >= since + FALLING_ASLEEP for name, since in held.items()):
            return STATES[ASLEEP], 0.8, "their bed is in use"
        sensed = bool(held) or time < person["last_sign"] + STILL_ABOUT
        alone = sum(other["out"] for other in self.people.values()) == self.home.residents - 1
        if not (sensed or alone or person["at_home"]):
            return UNKNOWN, 1.0, "none of their own sensors tells"
        if self.household == STATES[ASLEEP]:
            return STATES[ASLEEP], 0.8, "at home, and the household is asleep"
        if sensed or alone:
            return STATES[ACTIVE], 0.9, "sensed by a sensor of their own" if sensed else "the only one at home"
        return STATES[ACTIVE], 0.6, "their phone is at home, and someone is up"


def _is_bed(sensor: Sensor) -> bool:
    return sensor.object.is_a("bed") or (
        sensor.kind == "pressure" and sensor.room.is_a("bedroom") and not sensor.object
    )
