"""What cannot have happened, whatever the network says. The chain gives these moves no weight."""

from typing import Any

import numpy as np

from doings.core.clock import MINUTE, NEVER
from doings.core.jit import in_place_kernel
from doings.presence import features as f
from doings.presence.signs import CONFIRMATION
from doings.presence.zones import ASLEEP, AWAY, DOORWAY, PASSAGE, WASHROOM

EXIT_WINDOW = 20 * MINUTE  # an outing begins this soon after its exit, or not at all
TOGETHER = 2 * MINUTE  # longer than a motion sensor holds by itself, or a walk from one room to the next takes
LONGEST_TRIP = 15 * MINUTE  # a washroom's sensor that holds on for longer may be stuck
STIRRING = 8 * MINUTE  # movements in bed with no longer pause than this are one spell
RESTLESS = 15 * MINUTE  # a spell this long is not sleep, at an hour when the chance of sleep is under DAYTIME
DAYTIME = 0.2
LONG_SILENCE = 60 * MINUTE  # someone who only answered the door is seldom unseen for longer


@in_place_kernel
def constrain(t: int, is_persons_sign: bool, stream: Any, sensors: np.ndarray, row: Any) -> None:
    """Fill in what a step allows, from the records that `StepTracker` keeps."""
    unseen_exit = stream.unsensed_exits or stream.cause < 0
    bed_is_held = False
    body_is_sensed = False
    lately = 0
    for sensor in sensors:
        unseen_exit |= sensor.role.door and sensor.lost
        lately += t - sensor.fired <= EXIT_WINDOW
        body_is_sensed |= sensor.on and (sensor.role.pressure or sensor.role.presence) and not stream.pets
        bed_is_held |= sensor.on and sensor.holder == f.ON_BED
    for state in range(3):
        row.may_enter[state] = True
        row.may_stay[state] = True
    # Nobody leaves without passing a way out. Under care, `StepTracker` lets an outing go on while it is proved.
    row.may_enter[AWAY] = unseen_exit or t - stream.exit <= EXIT_WINDOW
    row.may_stay[AWAY] = t - stream.exit <= CONFIRMATION if stream.care else unseen_exit or stream.exit > -NEVER
    # Nor does anyone come home without passing one, unless a second sensor shows that it missed them.
    phone_moved = t - stream.clocks[f.PHONE] <= EXIT_WINDOW
    row.may_return = row.may_enter[AWAY] or phone_moved or lately > 1 or stream.care or not row.may_stay[AWAY]
    if stream.last < 0:
        return
    last = sensors[stream.last]
    by_the_exit = last.role.door or (last.role.place in (DOORWAY, PASSAGE) and stream.before_door > 0)
    left = by_the_exit and abs(last.fired - stream.exit) <= TOGETHER and t - last.fired > LONG_SILENCE
    row.deserted = left and stream.residents == 1 and not body_is_sensed
    row.restless = t - stream.stirred <= STIRRING and stream.stirred - stream.stirring_since >= RESTLESS
    # A sleeper is not in the washroom, and does not set off one sensor after another.
    if last.role.watches_washroom and not stream.pets:
        row.may_stay[ASLEEP] = not (is_persons_sign or (last.on and t - last.fired < LONGEST_TRIP))
    if is_persons_sign and stream.clocks[f.TWO_SENSORS] == t and not stream.pets:
        row.may_stay[ASLEEP] = False
    if stream.care:  # no sign is discounted but a turn in bed, and nobody sleeps who was last seen far from one
        is_up = is_persons_sign and last.role.zone != ASLEEP
        by_the_bed = last.fired - stream.clocks[f.IN_BEDROOM] <= TOGETHER and last.role.place != WASHROOM
        row.may_enter[ASLEEP] = by_the_bed or bed_is_held
        row.may_stay[ASLEEP] &= not is_up
