import numpy as np
import polars as pl
import pytest

import doings
from doings.core import clock
from tests.support import at

GAITS = {"sitting": (0, 0, 1.3), "standing": (0, 0, 0.1), "walking": (1.8, 0.3, 0.1), "running": (2.8, 0.9, 0.2)}
"""Steps a second, their force in g, and the thigh's angle."""


def made_up(seed, activities=tuple(GAITS), rate=50, seconds=20):
    """A phone in a pocket, as an iPhone logs it."""
    random, time = np.random.default_rng(seed), np.arange(len(activities) * seconds * rate) / rate
    activity = np.repeat(activities, seconds * rate)
    pace, force, angle = (np.array([GAITS[name] for name in activity]) * random.uniform(0.9, 1.1, 3)).T
    phase = 2 * np.pi * pace * time
    angle = angle + force * np.sin(phase / 2)
    gravity = np.array([0 * angle, np.cos(angle), np.sin(angle)])
    vectors = {
        "gravity": gravity,
        "user_acceleration": gravity * force * np.sin(phase) + random.normal(0, 0.02, gravity.shape),
        "rotation_rate": np.outer([1, 0, 0], force * np.pi * pace * np.cos(phase / 2))
        + random.normal(0, 0.02, gravity.shape),
    }
    columns = {f"{name}_{axis}": row for name, rows in vectors.items() for axis, row in zip("xyz", rows, strict=True)}
    stamps = clock.datetimes(at("09:00") + np.rint(time * clock.SECOND).astype(int), None)
    return pl.DataFrame({"time": stamps} | columns | {"activity": activity})


@pytest.fixture(scope="session")
def person():
    return made_up


@pytest.fixture(scope="session")
def motion_model():
    return doings.motion.train([made_up(seed) for seed in range(3)])
