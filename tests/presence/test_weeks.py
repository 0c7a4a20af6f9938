"""Weeks in simulated homes: accuracy, learning, and what is added to the states."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest

import doings
from doings import presence as occupancy
from doings.core.clock import DAY, HOUR, MINUTE
from doings.evaluation.occupancy import confusion_minutes, penalties
from doings.io import archive
from doings.stream.cleaning import Cleaner, clean
from tests.presence.test_situations import walk
from tests.support import at, log

WALKWAYS_AND_ONE = ("front_door", "bedroom_motion", "living_room_motion")
MOTION = (*WALKWAYS_AND_ONE, "hall_motion", "kitchen_motion", "bathroom_motion", "entrance_motion")
both_ways = pytest.mark.parametrize("online", [False, True], ids=["hindsight", "online"])


@cache
def simulated(seed, residents=1):
    return doings.simulate(days=14, seed=seed, residents=residents)


def scores(world, sensors=None, **options):
    """With only these sensors in the home."""
    data = world.home.to_data()
    kept = sensors or data["sensors"]
    data["sensors"] = {
        name: sensor if name in kept else {"kind": "ignored"} for name, sensor in data["sensors"].items()
    }
    states = doings.occupancy(world.events, doings.Home.from_data(data), **options)
    return penalties(confusion_minutes(world.occupancy, states))


def mean_accuracy(sensors, online):
    worlds = simulated(21), simulated(22), simulated(23, residents=2)
    return np.mean([scores(world, sensors, online=online)["accuracy"] for world in worlds])


@both_ways
@pytest.mark.parametrize(("sensors", "least"), [(None, 0.97), (WALKWAYS_AND_ONE, 0.9)], ids=["all", "three"])
def test_simulated_homes_come_right_with_no_labels(online, sensors, least):
    assert mean_accuracy(sensors, online) > least


@both_ways
@pytest.mark.parametrize("base", [WALKWAYS_AND_ONE, MOTION], ids=["three", "motion"])
def test_a_further_working_sensor_does_not_lower_the_mean_accuracy(online, base):
    before = mean_accuracy(base, online)
    gains = [mean_accuracy((*base, extra), online) - before for extra in ("bed", "sofa", "tv", "fridge", "toilet")]
    assert np.mean(gains) > 0
    assert min(gains) > -0.005


@both_ways
def test_comfort_is_traded_for_energy(online):
    thrifty, middle, careful = (scores(simulated(23, 2), MOTION, online=online, comfort=c) for c in (0, 0.5, 1))
    assert thrifty["energy_minutes"] < middle["energy_minutes"] < careful["energy_minutes"]
    assert thrifty["comfort_minutes"] > middle["comfort_minutes"] > careful["comfort_minutes"]


def test_refits_never_rewrite_the_past(world):
    cut = int(world.events.time[len(world.events) // 2])
    whole, part = (doings.occupancy(e, world.home, online=True) for e in (world.events, world.events.between(end=cut)))
    end = int(part.end[-1]) - MINUTE
    assert whole.between(end=end).frame.equals(part.between(end=end).frame)


def test_refits_grow_rarer_with_age():
    due = [occupancy.next_refit(HOUR, HOUR + days * DAY) - HOUR for days in (0, 13, 14, 56)]
    assert due == [DAY, 14 * DAY, 21 * DAY, 70 * DAY]


def test_a_misfiring_sensor_is_learned(world):
    model = occupancy.fit(clean(world.events, world.home), world.home)
    assert model.sensors[model.misfiring[:, 1].argmax()] == "living_room_motion"


def test_a_night_workers_hours_are_learned(world):
    events = replace(world.events, time=world.events.time + 10 * HOUR)
    sleepy = occupancy.fit(clean(events, world.home), world.home).sleep_hours
    assert sleepy[13] > 0.5 > sleepy[3]


def test_hindsight_learns_a_long_log_month_by_month():
    assert scores(doings.simulate(days=90, seed=24, faults=False))["accuracy"] > 0.99


def test_a_saved_model_decides_alike_and_is_dropped_for_another_home(world):
    operations, file = clean(world.events, world.home), io.BytesIO()
    model = occupancy.fit(operations, world.home)
    archive.pack({model.PART: archive.Part(model.VERSION, model.to_data())}, file)
    loaded = occupancy.OccupancyModel.from_data(archive.unpack(file)[model.PART].data)
    first, second = (occupancy.OccupancyTracker(world.home, m).update(operations) for m in (model, loaded))
    assert first == second != occupancy.OccupancyTracker(world.home).update(operations)
    assert occupancy.OccupancyTracker(world.home.model_copy(update={"residents": 2}), loaded).model is None


def test_a_model_expects_the_usual_time_of_waking(world):
    model, zone = occupancy.fit(clean(world.events, world.home), world.home), world.home.timezone
    bedtime = at("2025-01-20 23:00", zone)
    early, usual = (model.expected_end("asleep", bedtime, bedtime, share) for share in (0.1, 0.5))
    assert at("2025-01-21 05:30", zone) < early <= usual < at("2025-01-21 08:30", zone)
    assert model.expected_end("active", bedtime, bedtime) is None


def test_expected_ends_use_only_the_past_and_come_close(world):
    states = doings.occupancy(world.events, world.home, expected=True).to_polars()
    nights = states.filter(pl.col("state") == "asleep", pl.col("end").dt.hour().is_between(6, 11))
    assert nights["expected_end"][0] is None
    assert states.filter(pl.col("state") == "active")["expected_end"].is_null().all()
    assert (nights["expected_end"] - nights["end"]).dt.total_minutes().abs().median() < 45


@pytest.mark.parametrize("rows", [[], [(0, "*", "unavailable")]], ids=["empty", "outage"])
def test_a_history_with_nothing_in_it_gives_no_states_and_a_usable_model(world, rows):
    operations = clean(doings.Events.from_rows(rows, world.home.timezone), world.home)
    assert occupancy.hindsight(operations, world.home) == []
    tracker = occupancy.OccupancyTracker(world.home, occupancy.fit(operations, world.home))
    assert {change.label for change in tracker.update(clean(world.events, world.home))} >= set(occupancy.STATES)


@pytest.mark.parametrize("stirs", [range(9, 24), [9]], ids=["hourly", "once"])
def test_under_care_no_length_of_stillness_after_a_stir_makes_the_home_empty(world, stirs):
    home = world.home.model_copy(update={"care": True})
    tracker = occupancy.OccupancyTracker(home, occupancy.fit(clean(world.events, home), home))
    text = walk("09:00", "hall_motion", "front_door") + "".join(walk(f"{h:02}:40", "kitchen_motion") for h in stirs)
    changes = tracker.update(Cleaner(home).update(log(text, home.timezone), at("2025-01-07 04:00", home.timezone)))
    assert [change.label for change in changes[1:]] == ["active", "away", "active"]
