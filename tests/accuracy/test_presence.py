"""Floors a little under the measured accuracy of active, asleep or away, with hindsight and online."""

import pytest

import doings
from tests.accuracy.recordings import recording

FLOORS = {
    "aras_a": (0.965, 0.95),
    "casas_al": (0.975, 0.975),
    "home2": (0.965, 0.955),
    "kasteren_a": (0.978, 0.965),
    "kasteren_b": (0.99, 0.98),
    "ordonez_a": (0.995, 0.99),
}


@pytest.mark.parametrize("name", FLOORS)
def test_occupancy(name):
    real = recording(name, "occupancy")
    scores = doings.evaluate_occupancy(real.events, real.labels, real.home).methods.filter(method="doings")
    for accuracy, floor in zip(scores["accuracy"], FLOORS[name], strict=True):
        assert accuracy >= floor
