"""Which rooms are occupied, by multi-target tracking.

Each resident is a target with a probability for each room. A sign of life goes to the target that could most easily
have made it (nearest-neighbour association), and moves it as far as that outweighs a misfire. So a room is held while
someone sits still in it, and released once they are sensed elsewhere.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from doings.core.clock import MINUTE, NEVER
from doings.core.jit import kernel
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Change
from doings.core.tracker import Tracker
from doings.core.tracks import EMPTY, OCCUPIED, ROOM, track_of
from doings.home.home import Home
from doings.presence.learning import USUAL_ADJACENCY
from doings.presence.model import OccupancyModel
from doings.presence.offline import LABELS
from doings.presence.subjects import room_codes, room_names
from doings.presence.zones import ASLEEP, AWAY, BED, SOFA_BED, roles

LEAST_ADJACENCY = 0.05  # the sensor between two rooms may miss someone
CLUTTER = 0.01  # the likelihood of a misfire by a sound sensor, where that of a person already in its room is 1
PET_CLUTTER = 0.2
SETTLED = 0.5  # scales the likelihood of leaving a room, for someone who has been still for a minute
HELD = 0.2  # and again, where a seat, a bed or a radar is still on
PASSING = 2 * MINUTE  # nobody stays unseen for longer in a passage, or out of bed while the household sleeps
SHARED_STAY = 20 * MINUTE  # with several residents, one who is unseen this long while others move has joined them

_ROOM_LABELS = (EMPTY, OCCUPIED, UNKNOWN)
_EVIDENCE = ("nobody is sensed there", "someone was sensed there", "its sensors cannot tell")
_UNKNOWN_STATE = LABELS.index(UNKNOWN)
_SENSOR = np.dtype(
    [("room", "i8")]
    + [(name, "?") for name in ("proves_life", "names_room", "radar", "holds", "by_bed", "on", "lost")],
    align=True,
)
_ROOM = np.dtype([("label", "i8"), ("passage", "?"), ("slept_in", "?")], align=True)
_TARGET = np.dtype([("room", "i8"), ("seen", "i8"), ("expires", "i8")])
"""`room` is where it was last sensed, at the instant `seen`. At `expires` it is taken to have moved on."""
_HOUSEHOLD = np.dtype([("state", "i8"), ("bedroom", "i8")])
"""`bedroom` is the last room in which a sensor by a bed fired."""


class RoomTracker(Tracker):
    STATE = ("sensors", "rooms", "targets", "belief", "household", "waiting")

    def __init__(self, home: Home, model: OccupancyModel | None = None) -> None:
        self.home = home
        self.names = room_names(home)
        role = roles(home, list(home.sensors))
        self.sensors = np.zeros(len(role), _SENSOR)
        self.sensors["room"] = room_codes(home, list(home.sensors))
        self.sensors["proves_life"] = [sensor.proves_life for sensor in home.catalogue]
        self.sensors["names_room"] = [sensor.kind == "room_name" for sensor in home.catalogue]
        self.sensors["radar"] = role["presence"] & (not home.pets)
        self.sensors["holds"] = role["presence"] | role["pressure"]
        self.rooms = np.zeros(len(self.names), _ROOM)
        self.rooms["label"] = -1
        kinds = {sensor.room.name: sensor.room for sensor in home.catalogue}
        self.rooms["passage"] = [kinds[name].is_a("passage") for name in self.names]
        by_bed = np.isin(role["place"], (BED, SOFA_BED)) | np.array(
            [s.room.is_a("bedroom") for s in home.catalogue], bool
        )
        self.sensors["by_bed"] = by_bed & (self.sensors["room"] >= 0)
        self.rooms["slept_in"][self.sensors["room"][self.sensors["by_bed"]]] = True
        self.targets = np.array([(-1, -NEVER, NEVER)] * home.residents, _TARGET)
        self.belief = np.zeros((home.residents, len(self.names)))
        """[target, room]. What a row lacks of 1 is the probability of being out, or in a room with no sensor."""
        self.household = np.array([(_UNKNOWN_STATE, -1)], _HOUSEHOLD)
        self.waiting = np.zeros((0, 2), np.int64)
        """The instant and index in LABELS of changes of state that time has not yet passed."""
        named = [self.names.index(room.name) if room.name in self.names else -1 for room in home.catalogue.rooms]
        self._named = np.array([*named, -1])
        self.adopt(model)

    def adopt(self, model: OccupancyModel | None) -> None:
        """Use the adjacency and the misfires that `model` has learned."""
        count = len(self.names)
        learned = (
            model.adjacency if model and len(model.adjacency) == count else np.full((count, count), USUAL_ADJACENCY)
        )
        self._adjacency = np.maximum(learned, LEAST_ADJACENCY)
        self._clutter = np.full(len(self.sensors), CLUTTER)
        self._clutter += [PET_CLUTTER * (self.home.pets and sensor.senses_movement) for sensor in self.home.catalogue]
        if model:
            self._clutter += model.evidence(list(self.home.sensors))["misfiring"][:, 1]

    def update(self, operations: Operations, states: Sequence[Change]) -> dict[str, list[Change]]:
        """The changes of each room's track, given the household's changes of state over the same operations."""
        if not self.names:
            return {}
        if states:
            self.waiting = np.vstack([self.waiting, [(change.time, LABELS.index(change.label)) for change in states]])
        columns = (operations.time, operations.sensor, operations.op, operations.level, operations.is_sign)
        layout = (self._adjacency, self._clutter, self._named)
        state = (self.sensors, self.rooms, self.targets, self.belief, self.household)
        found, taken = _track(*columns, operations.now, self.waiting, *layout, *state)
        self.waiting = self.waiting[taken:]
        changes: list[list[Change]] = [[] for _ in self.names]
        for time, room, label, confidence in found:
            changes[room].append(Change(time, _ROOM_LABELS[label], confidence, _EVIDENCE[label]))
        return {track_of(ROOM, name): own for name, own in zip(self.names, changes, strict=True) if own}


@kernel
def _track(
    time: np.ndarray,
    code: np.ndarray,
    op: np.ndarray,
    level: np.ndarray,
    is_sign: np.ndarray,
    now: int,
    states: np.ndarray,
    adjacency: np.ndarray,
    clutter: np.ndarray,
    named: np.ndarray,
    sensors: np.ndarray,
    rooms: np.ndarray,
    targets: np.ndarray,
    belief: np.ndarray,
    households: np.ndarray,
) -> tuple[list[tuple[int, int, int, float]], int]:
    """Each change as (instant, room, index in _ROOM_LABELS, confidence), and how many of `states` were taken."""
    household = households[0]
    changes = [(0, 0, 0, 0.0)][:0]
    held = np.zeros(len(rooms), np.bool_)
    taken = 0
    for i in range(len(time) + 1):
        t = time[i] if i < len(time) else now
        while True:
            first = 0
            for target in range(len(targets)):
                if targets[target].expires < targets[first].expires:
                    first = target
            state_due = states[taken, 0] if taken < len(states) else NEVER
            due = min(state_due, targets[first].expires)
            if due >= t:
                break
            _find_held(sensors, held)
            if due == state_due:
                household.state = states[taken, 1]
                taken += 1
                _follow_state(due, household, rooms, targets, belief)
            else:
                _expire(due, targets[first], belief[first], household, held)
            _publish(due, household, sensors, rooms, belief, changes)
        if i == len(time) or not 0 <= code[i] < len(sensors):
            continue
        sensor = sensors[code[i]]
        room = sensor.room
        if sensor.names_room:  # a phone or watch moves only when it is carried
            room = named[int(level[i])] if op[i] == Op.AMBIENT.value and level[i] >= 0 else -1
        elif op[i] != Op.LEVEL.value and op[i] != Op.AMBIENT.value:
            sensor.on = op[i] == Op.ON.value or (op[i] == Op.STATE.value and level[i] == 1)
            sensor.lost = op[i] == Op.LOST.value
        if room < 0:
            continue
        if is_sign[i] or sensor.names_room:
            if sensor.by_bed:
                household.bedroom = room
            _find_held(sensors, held)
            _associate(t, room, clutter[code[i]], adjacency, held, household, rooms, targets, belief)
        _publish(t, household, sensors, rooms, belief, changes)
    return changes, taken


@kernel
def _find_held(sensors: np.ndarray, held: np.ndarray) -> None:
    for room in range(len(held)):
        held[room] = False
    for sensor in sensors:
        if sensor.on and sensor.holds and sensor.room >= 0:
            held[sensor.room] = True


@kernel
def _associate(
    t: int,
    room: int,
    clutter: float,
    adjacency: np.ndarray,
    held: np.ndarray,
    household: Any,
    rooms: np.ndarray,
    targets: np.ndarray,
    belief: np.ndarray,
) -> None:
    """Move the likeliest target towards the room of a sign."""
    best = 0
    best_likelihood = 0.0
    for target in range(len(targets)):
        likelihood = USUAL_ADJACENCY  # of a target that is in no known room
        mobility = 1.0 if t - targets[target].seen < MINUTE else SETTLED
        for source in range(len(rooms)):
            entering = 1.0 if source == room else adjacency[source, room] * mobility * (HELD if held[source] else 1.0)
            likelihood += belief[target, source] * (entering - USUAL_ADJACENCY)
        if likelihood > best_likelihood:
            best = target
            best_likelihood = likelihood
    weight = best_likelihood / (best_likelihood + clutter)
    for other in range(len(rooms)):
        belief[best, other] += weight * ((other == room) - belief[best, other])
    if belief[best, room] > 0.5:
        idle = household.state == AWAY or (household.state == ASLEEP and not rooms[room].slept_in)
        targets[best].room = room
        targets[best].seen = t
        targets[best].expires = t + PASSING if idle or rooms[room].passage else NEVER
    for index, target in enumerate(targets):
        if index != best and target.room >= 0 and not rooms[target.room].slept_in:
            target.expires = min(target.expires, max(target.seen + SHARED_STAY, t))


@kernel
def _follow_state(t: int, household: Any, rooms: np.ndarray, targets: np.ndarray, belief: np.ndarray) -> None:
    """Everyone has left, gone to bed, or turned out to be up. An outage changes nothing."""
    for index, target in enumerate(targets):
        in_bed = target.room >= 0 and rooms[target.room].slept_in
        if household.state == AWAY:
            _place(target, belief[index], -1)
        elif household.state == ASLEEP and not in_bed and household.bedroom >= 0:
            _place(target, belief[index], household.bedroom)
        elif household.state != _UNKNOWN_STATE and target.seen == t and not rooms[target.room].passage:
            target.expires = NEVER


@kernel
def _expire(t: int, target: Any, belief: np.ndarray, household: Any, held: np.ndarray) -> None:
    if household.state == ASLEEP:
        _place(target, belief, household.bedroom)
    elif held[target.room] and household.state != AWAY:
        target.expires = t + PASSING
    else:
        _place(target, belief, -1)


@kernel
def _place(target: Any, belief: np.ndarray, room: int) -> None:
    """Put a target where it was not sensed, so with some doubt. -1 is no room."""
    target.room = room
    target.expires = NEVER
    for other in range(len(belief)):
        belief[other] = 0.9 * (other == room)


@kernel
def _publish(
    t: int,
    household: Any,
    sensors: np.ndarray,
    rooms: np.ndarray,
    belief: np.ndarray,
    changes: list[tuple[int, int, int, float]],
) -> None:
    """Append a change for each room whose label is no longer right."""
    for index, room in enumerate(rooms):
        empty = 1.0
        for target in range(len(belief)):
            empty *= 1 - belief[target, index]
        watched = False
        for sensor in sensors:
            if sensor.room == index:
                watched |= sensor.proves_life and not sensor.lost
                empty *= 0.1 if sensor.radar and sensor.on else 1
        if household.state == AWAY:
            empty = 1
        label = 2 if household.state == _UNKNOWN_STATE or not watched else int(empty < 0.5)
        if label != room.label:
            room.label = label
            changes.append((t, index, label, 1.0 if label == 2 else max(empty, 1 - empty)))
