"""What the occupancy network is told at each step. Every feature uses the past alone, in terms that homes share."""

from typing import Any

import numpy as np

from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.jit import in_place_kernel
from doings.presence.zones import BED, BEDROOM, PLACES, SOFA_BED, WASHROOM

CLOCKS = 10
SIGN, DOOR_USED, IN_BEDROOM, IN_WASHROOM, OUTSIDE_BEDROOM, HANDLED, TWO_SENSORS, BODY, IN_BED, PHONE = range(CLOCKS)
"""Kinds of event whose last time is kept. TWO_SENSORS: two outside the bedroom, mats aside, fired within two minutes,
as misfires seldom do. BODY: a sensor outside the bedroom held on until then. IN_BED: one in it did. PHONE: one came or
went."""

HOLDERS = 10
ON_BED, ON_SOFA_BED, ON_SEAT, BEDROOM_PRESENCE, PRESENCE = range(5)
BEDROOM_MOTION, MOTION, WASHROOM_IN_USE, PASTIME, DOOR_OPEN = range(5, HOLDERS)
"""Kinds of sensor whose being on says something in any home."""

SCALES = np.array([2, 15, 120]) * MINUTE
"""Elapsed times are given on each of these scales, and signs are counted over each."""

_SIZES = {
    "is_sign": (),
    "length": (2,),  # the time since the previous step, on the two shorter scales
    "recency": (CLOCKS, len(SCALES)),
    "last_place": (len(PLACES),),  # one-hot, of the last sign of life
    "last_kind": (3,),  # whether that was movement, weight, and a release
    "repeat": (2,),  # how recently its sensor had fired before, and how recently any other had
    "variety": (len(SCALES),),  # how many different sensors have fired lately
    "busy": (2, len(SCALES)),  # how many signs there have been lately, in the bedroom and outside it
    "around_door": (2,),  # how many sensors fired just before the door last opened, and how many have since
    "held": (HOLDERS, 2),  # whether one of that kind is on, and how recently it came on
    "phones": (3,),  # the share of residents' phones at home, the share away, and whether all are away
    "home": (7,),  # see `StepTracker`
    "misfiring": (2,),  # learned: how often the last sensor fires while the household is asleep, and away
    "holding": (2, 2),  # learned: log-likelihood ratios of what is off and what is on, for asleep and away
    "night": (3,),  # learned: the chance of sleep two hours ago, now, and in two hours
}
FEATURES = np.dtype([(name, "f4", size) for name, size in _SIZES.items()])
WIDTH = FEATURES.itemsize // 4


def as_matrix(features: np.ndarray) -> np.ndarray:
    """FEATURES records as [step, WIDTH]."""
    return features.view(np.float32).reshape(len(features), WIDTH)


@in_place_kernel
def recency(elapsed: int, scale: int) -> float:
    """1 at once, a half after `scale`, and 0 in the end."""
    return scale / (scale + float(elapsed))


@in_place_kernel
def holder(role: Any) -> int:
    """Which of the HOLDERS a sensor is, or -1."""
    in_bedroom = role.place == BED or role.place == BEDROOM
    if role.pressure or (role.presence and role.place == BED):
        return ON_BED if role.place == BED else ON_SOFA_BED if role.place == SOFA_BED else ON_SEAT
    if role.place == WASHROOM and (role.presence or role.motion):
        return WASHROOM_IN_USE
    if role.presence:
        return BEDROOM_PRESENCE if in_bedroom else PRESENCE
    if role.motion:
        return BEDROOM_MOTION if in_bedroom else MOTION
    return PASTIME if role.pastime else DOOR_OPEN if role.door else -1


@in_place_kernel
def describe(t: int, stream: Any, sensors: np.ndarray, evidence: np.ndarray, row: Any) -> None:
    """Fill in a zeroed FEATURES record, but for `night`, from the records that `StepTracker` keeps."""
    row.length[0] = 1 - recency(t - stream.previous, SCALES[0])
    row.length[1] = 1 - recency(t - stream.previous, SCALES[1])
    for scale in range(len(SCALES)):
        for clock in range(CLOCKS):
            row.recency[clock, scale] = recency(t - stream.clocks[clock], SCALES[scale])
        for zone in range(2):
            count = stream.busy[zone, scale]
            row.busy[zone, scale] = count / (count + SCALES[scale] / MINUTE / 4 + 1)
    for i in range(len(stream.home)):
        row.home[i] = stream.home[i]
    row.repeat[0] = stream.repeat[0]
    row.repeat[1] = stream.repeat[1]
    if stream.last >= 0:
        last = sensors[stream.last]
        row.last_place[last.role.place] = 1
        row.last_kind[0] = last.role.motion or last.role.presence
        row.last_kind[1] = last.role.pressure
        row.last_kind[2] = stream.released
        if stream.last < len(evidence):
            row.misfiring[0] = evidence[stream.last].misfiring[0]
            row.misfiring[1] = evidence[stream.last].misfiring[1]
    _describe_sensors(t, stream, sensors, evidence, row)


@in_place_kernel
def _describe_sensors(t: int, stream: Any, sensors: np.ndarray, evidence: np.ndarray, row: Any) -> None:
    since_door = 0
    for slot, sensor in enumerate(sensors):
        for scale in range(len(SCALES)):
            row.variety[scale] += t - sensor.fired < SCALES[scale]
        since_door += sensor.fired > stream.clocks[DOOR_USED] + MINUTE // 2
        # A mat that stayed on while the only resident walked about is stuck, or has a bag on it.
        stuck = sensor.role.pressure and sensor.on and stream.clocks[TWO_SENSORS] > sensor.changed + SCALES[0]
        if not sensor.known or (stuck and stream.residents == 1):
            continue
        if sensor.role.phone:
            row.phones[0 if sensor.on else 1] += 1 / stream.phones
        if sensor.on and sensor.holder >= 0:
            row.held[sensor.holder, 0] = 1
            row.held[sensor.holder, 1] = max(row.held[sensor.holder, 1], recency(t - sensor.changed, HOUR))
        if slot < len(evidence):
            for state in range(2):
                row.holding[int(sensor.on), state] += evidence[slot].holding[int(sensor.on), state]
    row.phones[2] = row.phones[1] > 0.99 and stream.phones >= stream.residents
    row.around_door[0] = 1 - recency(stream.before_door, 2)
    row.around_door[1] = 1 - recency(since_door, 2)
    for scale in range(len(SCALES)):
        row.variety[scale] = 1 - 2 / (2 + row.variety[scale])
    for on in range(2):
        for state in range(2):
            row.holding[on, state] /= 2 + abs(row.holding[on, state])


@in_place_kernel
def describe_hours(wall: np.ndarray, sleep_hours: np.ndarray, features: np.ndarray) -> None:
    """Fill in `night` from each step's wall time and the chance of sleep in each hour of the day."""
    for i in range(len(wall)):
        for column in range(3):
            time = (wall[i] + (column - 1) * 2 * HOUR - HOUR // 2) % DAY
            hour = time // HOUR
            part = time % HOUR / HOUR
            features[i].night[column] = (1 - part) * sleep_hours[hour] + part * sleep_hours[(hour + 1) % 24]
