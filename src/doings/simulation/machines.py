"""What acts by itself in a present-day home. Times here are instants."""

import numpy as np

from doings.core.clock import HOUR, MINUTE, SECOND
from doings.simulation.sensing import Recorder

MACHINES: dict[str, dict[str, object]] = {
    "tv_player": {"kind": "player", "room": "living_room", "object": "tv"},
    "front_lock": {"kind": "lock", "room": "entrance"},
    "robot": {"kind": "robot", "room": "living_room", "object": "robot_vacuum"},
    "doorbell": {"kind": "motion", "room": "entrance", "object": "doorbell", "sign_of_life": False},
    "garden_camera": {"kind": "motion", "room": "outdoors"},
    "coffee_timer": {"kind": "switch", "room": "kitchen", "object": "coffee_machine"},
    "fridge_plug": {"kind": "power", "room": "kitchen", "object": "fridge"},
    "smoke_alarm": {"kind": "alarm", "room": "kitchen", "object": "smoke"},
}
_ROBOT_ROUND = ("living_room", "hall", "kitchen", "hall", "bedroom", "living_room")
_ROBOT_RUN = 48 * MINUTE


def run_machines(recorder: Recorder, midnights: np.ndarray) -> None:
    """Add the machines' readings to a recorder that already has the residents'."""
    random = recorder.random
    start = midnights[0]
    end = midnights[-1]
    days = midnights[:-1]
    for on, off in recorder.spans_on("tv").T:  # it plays on to the end of the programme
        recorder.hold("tv_player", np.array([on]), off - on + random.uniform(0, 40) * MINUTE)
    recorder.hold("front_lock", recorder.spans_on("front_door")[0] - 2 * SECOND, 5 * MINUTE)  # it locks itself again
    recorder.hold("doorbell", random.uniform(start, end, len(days)), 20 * SECOND)
    recorder.hold("garden_camera", random.uniform(start, end, 12 * len(days)), 30 * SECOND)
    recorder.hold("coffee_timer", days + 6.75 * HOUR, 30 * MINUTE)
    cycles = np.arange(start, end, 55 * MINUTE)
    recorder.hold("fridge_plug", cycles + random.uniform(0, 8, len(cycles)) * MINUTE, 16 * MINUTE)
    recorder.hold("smoke_alarm", np.array([start - HOUR]), MINUTE)
    runs = days[::2] + 15 * HOUR
    recorder.hold("robot", runs, _ROBOT_RUN)
    for step, room in enumerate(np.repeat(_ROBOT_ROUND, 4)):
        recorder.movement(room, runs + (step + 0.5) * _ROBOT_RUN / (4 * len(_ROBOT_ROUND)))
