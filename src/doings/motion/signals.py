"""A device's channels, converted to standard signals in standard units."""

import re

import numpy as np

from doings.core.clock import SECOND
from doings.motion.recording import MotionRecording, Signal, vector_channels

TOTAL_ACCELERATION = "acceleration with gravity"  # in g
LINEAR_ACCELERATION = "acceleration without gravity"
ROTATION = "rotation rate"

G = 9.80665
EARTH_RADIUS = 6_371_000  # metres
# These tell where a recording was made or which way it faced, and would be learned in place of the activity.
_PLACE = re.compile(
    "latitude|longitude|accuracy|satellites|yaw|azimuth|course|heading|bearing|direction|compass|quaternion|magnet"
    "|^mag_?[xyz]?$|(^|_)q_?[wxyz]$"
)
# So do levels and running totals, but their changes tell of movement.
_LEVEL = re.compile("altitude|height|elevation|pressure|barometer|pedometer_steps|distance")
_TILT = re.compile("(^|_)(roll|pitch)$")


def signals_of(recording: MotionRecording) -> dict[str, Signal]:
    vectors = vector_channels(recording.channels)
    singles = [name for name in recording.channels if not any(name in axes for axes in vectors.values())]
    found = {name: recording.readings(*axes) for name, axes in vectors.items()}
    found |= {name: recording.readings(name) for name in singles}
    found = {name: signal for name, signal in found.items() if len(signal[0])}
    if gyroscope := _vector_named(found, "gyr|rotation_rate|angular_(vel|rate)"):
        found[ROTATION] = found.pop(gyroscope)
    if acceleration := _pop_total_acceleration(found):
        found = {name: signal for name, signal in found.items() if not _TILT.search(name)} | {
            TOTAL_ACCELERATION: acceleration
        }
    elif linear := _vector_named(found, "acc"):
        found[LINEAR_ACCELERATION] = found.pop(linear)
    if place := position(recording):
        time, degrees = place
        found["ground speed"] = _per_second(time, distances(degrees)[None])
    for name in filter(_LEVEL.search, list(found)):
        time, values = found.pop(name)
        found[f"change of {name}"] = _per_second(time, np.diff(values))
    return {name: found[name] for name in sorted(found) if not _PLACE.search(name)}


def position(recording: MotionRecording) -> Signal | None:
    names = [[name for name in recording.channels if name.endswith(word)][:1] for word in ("latitude", "longitude")]
    return place if all(names) and len((place := recording.readings(*names[0], *names[1]))[0]) else None


def distances(degrees: np.ndarray) -> np.ndarray:
    """The metres from each place to the next, by the haversine formula."""
    north, east = np.radians(degrees)
    haversine = (
        np.sin(np.diff(north) / 2) ** 2
        + np.cos(north[..., 1:]) * np.cos(north[..., :-1]) * np.sin(np.diff(east) / 2) ** 2
    )
    return 2 * EARTH_RADIUS * np.arcsin(np.sqrt(haversine.clip(0, 1)))


def _per_second(time: np.ndarray, changes: np.ndarray) -> Signal:
    return time, np.pad(changes / np.diff(time) * SECOND, ((0, 0), (1, 0)))


def _vector_named(found: dict[str, Signal], pattern: str) -> str | None:
    """The shortest vector name that matches: 'gyroscope' before 'gyroscope_uncalibrated'."""
    names = [name for name, (_, values) in found.items() if len(values) == 3 and re.search(pattern, name)]
    return min(names, key=lambda name: (len(name), name), default=None)


def _pop_total_acceleration(found: dict[str, Signal]) -> Signal | None:
    """Acceleration with gravity, in g, taken out of `found`. The unit is inferred from the median magnitude."""
    gravity = _vector_named(found, "^(?!.*acc).*grav|^grav")
    accelerometers = {name: signal for name, signal in found.items() if name != gravity}
    if not (name := _vector_named(accelerometers, "total.*acc") or _vector_named(accelerometers, "acc")):
        return None
    time, values = found[name]
    if gravity and not _includes_gravity(values):
        values = values + [np.interp(time, found[gravity][0], axis) for axis in found[gravity][1]]
    if not _includes_gravity(values):
        return None
    del found[name]
    found.pop(gravity or "", None)
    usual = np.median(np.linalg.norm(values, axis=0))
    return time, values / next((unit for unit in (1, G, 1000) if 0.5 < usual / unit < 2), usual)


def _includes_gravity(values: np.ndarray) -> bool:
    """Whether an accelerometer includes gravity: its moving average then keeps most of its magnitude."""
    parts = np.array_split(values, max(values.shape[1] // 200, 1), axis=1)
    steady = np.median([np.linalg.norm(part.mean(1)) for part in parts[:: len(parts) // 200 + 1]])
    return bool(steady > max(0.5, 0.5 * np.median(np.linalg.norm(values, axis=0))))
