"""Floors a little under the measured accuracy of active, asleep or away, with hindsight and online."""

import pytest

import doings
from tests.accuracy.recordings import recording

FLOORS = {
    "aras_a": (0.85, 0.83),
    "casas_al": (0.97, 0.96),
    "home2": (0.96, 0.955),
    "kasteren_a": (0.97, 0.955),
    "kasteren_b": (0.985, 0.92),
    "ordonez_a": (0.99, 0.985),
}


@pytest.mark.parametrize("name", FLOORS)
def test_occupancy(name):
    real = recording(name, "occupancy")
    scores = doings.evaluate_occupancy(real.events, real.labels, real.home).methods.filter(method="doings")
    for accuracy, floor in zip(scores["accuracy"], FLOORS[name], strict=True):
        assert accuracy >= floor
