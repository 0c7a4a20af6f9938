from datetime import date

import polars as pl
import pytest

import doings
from doings import insights
from doings.core.clock import DAY, HOUR
from doings.simulation.routine import Shift


def test_a_seed_gives_one_home():
    first, again, other = (doings.simulate(2, seed).events.to_polars() for seed in (3, 3, 4))
    assert first.equals(again)
    assert not first.equals(other)


def test_labels_and_occupancy_tell_one_story(world):
    middles = (world.labels.start + world.labels.end) // 2
    states = world.occupancy.label.gather(world.occupancy.rows_at(middles))
    expected = world.labels.label.replace_strict({"sleeping": "asleep", "away": "away"}, default="active")
    assert states.to_list() == expected.to_list()
    assert (world.occupancy.start[1:] == world.occupancy.end[:-1]).all()
    assert set(world.events.sensors) <= set(world.home.sensors)


def test_only_faults_stir_an_empty_home():
    def while_out(faults):
        world = doings.simulate(30, 2, faults=faults)
        out = world.occupancy.frame.filter(state="away").select(
            pl.col("start") + HOUR // 60, pl.col("end") - HOUR // 60
        )
        return sum(len(world.events.between(*span)) for span in out.iter_rows()), "unavailable" in world.events.values

    assert while_out(faults=False) == (0, False)
    misfires, outages = while_out(faults=True)
    assert misfires > 10
    assert outages


def test_a_shift_starts_the_night_after_its_day():
    plain, shifted = (insights.daily(doings.simulate(30, 5, shift=s).labels) for s in (None, Shift(14, 2, 1)))
    assert plain[:14].equals(shifted[:14])
    assert shifted["night_trips"][15:].min() >= 2
    assert plain["sleep_hours"][15:].mean() - shifted["sleep_hours"][15:].mean() == pytest.approx(1.1, abs=0.35)


def test_task_errors_show_in_the_log():
    world = doings.simulate(6, 1, faults=False, task_errors=0.5)
    omitted = world.errors.frame.filter(kind="omitted")
    assert set(world.errors.frame["kind"]) == {"omitted", "left_running"}
    for start, end, sensor in omitted.select("start", "end", "sensor").iter_rows():
        assert sensor not in world.events.between(start, end).to_polars()["sensor"]


def test_habits_keep_to_the_clock_when_it_changes():
    world = doings.simulate(4, 0, start=date(2025, 3, 28))
    assert world.occupancy.end[-1] - world.occupancy.start[0] == 4 * DAY - HOUR
    unmoved = doings.simulate(4, 0, start=date(2025, 3, 21))
    assert insights.daily(world.labels)["wake_time"].equals(insights.daily(unmoved.labels)["wake_time"])


def test_more_residents_and_sensors():
    world = doings.simulate(2, residents=2, extra_sensors=5)
    assert set(world.labels.frame["resident"]) == {"1", "2"}
    assert len(world.home.sensors) == 31


def test_the_command_writes_what_others_read(cli, tmp_path):
    assert cli("simulate", "--days", 2, "--seed", 3, "--out", tmp_path).status == 0
    events = doings.read_events(tmp_path / "events.csv", doings.Home.load(tmp_path / "home.toml"))
    assert events.to_polars().equals(doings.simulate(2, 3).events.to_polars())


@pytest.mark.parametrize("arguments", [("--days", 0), ("--days", 5, "--shift-day", 9), ("--more-night-trips", 2)])
def test_impossible_homes_are_refused(cli, tmp_path, arguments):
    refused = cli("simulate", *arguments, "--out", tmp_path)
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert not list(tmp_path.iterdir())


def test_a_couple_eats_together_and_takes_turns_in_the_bathroom():
    couple = doings.simulate(10, residents=2)
    spans = couple.labels.frame
    pairs = spans.filter(resident="1").join(spans.filter(resident="2"), how="cross")
    together = pairs.filter(pl.col("start") < pl.col("end_right"), pl.col("start_right") < pl.col("end"))
    in_bathroom = pl.col("activity", "activity_right").is_in(["toileting", "bathing", "grooming"])
    assert together.filter(pl.all_horizontal(in_bathroom)).is_empty()
    assert len(together.filter(activity="eating", activity_right="eating")) >= 10
    assert [sensor.resident for sensor in couple.home.catalogue if sensor.object.is_a("bed")] == ["1", "2"]


def test_machines_act_while_nobody_is_in():
    home, events, labels, *_ = doings.simulate(10, machines=True)
    away = doings.Labels(labels.frame.filter(activity="away")).to_timeline()
    heard = {sensor for _, sensor, _ in events[away.rows_at(events.time) >= 0].rows()}
    assert {"robot", "kitchen_motion", "garden_camera", "fridge_plug", "front_lock", "phone"} <= heard
    assert set(events.sensors) - {"*"} <= set(home.sensors)
