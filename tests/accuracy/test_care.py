"""Care on a few of the TIHM homes, through the whole pipeline. The shipped model was fitted to them, so this guards
against faults, and is no measure of accuracy."""

import numpy as np
import pytest

import doings
from doings.core import clock
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from tests import support

HOMES = ("46286", "561af", "d44d2")


def urgent_times(events, home, until):
    told = doings.notices(events, home, until=clock.to_datetime(until, events.zone))
    return told.filter("urgent")["time"].to_physical().to_numpy()


@pytest.fixture(params=HOMES)
def recording(request):
    folder = support.SHARED / "care" / request.param
    support.require(folder.is_dir(), "the real recordings are not beside this checkout")
    home = doings.Home.load(folder / "home.toml")
    return doings.read_events(folder / "events.csv.gz", home), home


def test_ordinary_life_draws_few_notices(recording):
    events, home = recording
    assert len(urgent_times(events, home, events.time[-1])) <= 4


def test_a_collapse_and_a_night_exit_are_told(recording):
    events, home = recording
    for last in events.time[[len(events) // 2, -100]].tolist():
        told = urgent_times(events.between(end=last + 1), home, last + DAY)
        assert told[told >= last][0] <= last + 16 * HOUR
    left = int(clock.instants_of(np.array([events.time[-1] // DAY * DAY + 150 * MINUTE]), events.zone)[0])
    steps = [(left - 70 * SECOND, "bedroom", "ON"), (left - 30 * SECOND, "hallway", "ON"), (left, "front-door", "ON")]
    night = doings.Events.merge([events.between(end=left - HOUR), doings.Events.from_rows(steps, events.zone)])
    assert urgent_times(night, home, left + HOUR)[-1] == left + 10 * MINUTE
