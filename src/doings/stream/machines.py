"""Behaviour as evidence: the cleaner's compiled rules for telling what a machine did from what a person did."""

import numpy as np

from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.core.jit import in_place_kernel
from doings.stream.cleaning_state import Record

REMEMBERED_STARTS = 96  # a fortnight of a kettle
TIMER_DAYS = (1, 2, 3, 7, 14)  # a daily, a weekday or a weekly timer started on at least two of these days before
TIMER_TOLERANCE = MINUTE
CYCLE_TOLERANCE = 0.15  # the share by which a thermostat's period differs from the one before
LONGEST_CYCLE = 6 * HOUR
SHORTEST_REST = HOUR  # an oven, an iron or a coffee machine heats again by itself within this
SEEN_LATELY = 10 * MINUTE  # covers the blind time of a motion sensor and the delay of a meter
COMMAND_DELAY = 90 * SECOND  # from a plug's switching to its meter's next report
LONGEST_CLEANING = 4 * HOUR  # a robot that says so for longer has lost its connection
ROBOT_SETTLES = 2 * MINUTE


@in_place_kernel
def is_machines_doing(time: int, is_automated: bool, sensor: Record, sensors: np.ndarray, whole: Record) -> bool:
    """Whether a reading certainly needed no person: it follows a command, or is movement while a robot cleans."""
    if sensor.senses_movement and time <= whole.robot_until:
        return True
    if not sensor.commandable:
        return False
    thing = sensors[sensor.thing]
    if is_automated:
        thing.commanded_at = time
    return is_automated or (sensor.power and not sensor.on and time <= thing.commanded_at + COMMAND_DELAY)


@in_place_kernel
def note_robots(time: int, sensors: np.ndarray, whole: Record) -> None:
    """A robot has changed state, so work out until when movement may be a robot's."""
    whole.robot_until = min(whole.robot_until, time + ROBOT_SETTLES)
    for sensor in sensors:
        if sensor.robot and sensor.on:
            whole.robot_until = max(whole.robot_until, sensor.on_since + LONGEST_CLEANING)


@in_place_kernel
def is_started_by_hand(time: int, local_time: int, plug: Record, starts: np.ndarray, sensors: np.ndarray) -> bool:
    """Whether nothing suggests that a plug started by itself. Adds the start to `starts`, local times, newest first."""
    has_rested = not plug.power or time >= plug.off_since + SHORTEST_REST
    is_regular = _is_on_a_timer(local_time, starts) or _is_cycling(local_time, starts)
    for index in range(len(starts) - 1, 0, -1):
        starts[index] = starts[index - 1]
    starts[0] = local_time
    return has_rested and not is_regular and not _is_seen_to_be_empty(time, plug.room, sensors)


@in_place_kernel
def _is_on_a_timer(local_time: int, starts: np.ndarray) -> bool:
    matches = 0
    for days in TIMER_DAYS:
        for start in starts:
            if abs(local_time - days * DAY - start) <= TIMER_TOLERANCE:
                matches += 1
                break
    return matches >= 2


@in_place_kernel
def _is_cycling(local_time: int, starts: np.ndarray) -> bool:
    period = local_time - starts[0]
    return period < LONGEST_CYCLE and abs(period - (starts[0] - starts[1])) <= CYCLE_TOLERANCE * period


@in_place_kernel
def _is_seen_to_be_empty(time: int, room: int, sensors: np.ndarray) -> bool:
    """Whether the room has a working sensor of movement, and none of them has seen anyone lately."""
    is_watched = False
    for sensor in sensors:
        if room >= 0 and sensor.room == room and sensor.senses_movement and sensor.proves_life:
            is_held_on = sensor.on and sensor.has_been_off and not sensor.muted
            if is_held_on or time <= max(sensor.on_since, sensor.off_since) + SEEN_LATELY:
                return False
            is_watched |= sensor.seen and not sensor.lost
    return is_watched
