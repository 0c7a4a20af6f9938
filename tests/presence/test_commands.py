import io

import polars as pl
import pytest


@pytest.fixture(scope="module")
def folder(world, tmp_path_factory):
    world.save(path := tmp_path_factory.mktemp("home"))
    return path


@pytest.fixture
def table(cli, folder):
    def run(command, *options):
        done = cli(command, folder / "events.csv", "--home", folder / "home.toml", *options)
        assert (done.status, done.err) == (0, "")
        return pl.read_csv(io.StringIO(done.out))

    return run


@pytest.mark.parametrize("options", [(), ("--online", "--comfort", 0.8), ("--method", "walksense")])
def test_states_follow_one_another_each_with_a_confidence_and_a_reason(table, options):
    states = table("occupancy", *options)
    assert states.columns == ["start", "end", "state", "confidence", "evidence"]
    assert {"active", "asleep", "away"} <= set(states["state"]) <= {"active", "asleep", "away", "unknown"}
    assert states["start"][1:].equals(states["end"][:-1])
    assert states["confidence"].is_between(0, 1).all()
    assert states["evidence"].is_not_null().all()


@pytest.mark.parametrize("options", [(), ("--online",)])
def test_rooms_are_given_while_they_are_occupied(table, options):
    rooms = table("rooms", *options)
    assert rooms.columns == ["start", "end", "room", "confidence"]
    assert {"kitchen", "bedroom"} <= set(rooms["room"])
    assert rooms["confidence"].is_between(0.5, 1).all()


def test_expected_times_and_the_weekly_pattern(table):
    assert table("occupancy", "--expected")["expected_end"].drop_nulls()[0].endswith("+01:00")
    assert table("occupancy", "--weekly").filter(pl.col("hour") == 1)["asleep"].min() > 0.8


@pytest.mark.parametrize(("name", "column"), [("methods", "accuracy"), ("confusion", "actual"), ("training", "days")])
def test_evaluation_tables(table, folder, name, column):
    assert column in table("evaluate-occupancy", "--labels", folder / "occupancy.csv", "--table", name).columns


def test_with_no_home_file_the_user_is_told_what_would_help(cli, folder):
    done = cli("occupancy", folder / "events.csv", "--online")
    assert done.status == 0
    assert "leaving cannot be detected" in done.err
    assert "going to bed cannot be detected" in done.err


@pytest.mark.parametrize("options", [(), ("--online",), ("--expected",), ("--weekly",)])
def test_a_log_of_one_event_is_enough(cli, folder, tmp_path, options):
    (tmp_path / "log.csv").write_text("time,sensor,value\n2025-01-06 09:00:00,fridge,ON\n")
    done = cli("occupancy", tmp_path / "log.csv", "--home", folder / "home.toml", *options)
    assert (done.status, "active" in done.out) == (0, True)


@pytest.mark.parametrize(
    ("row", "cause"), [("fridge,OFF", "no sign of anyone"), ("elsewhere,ON", "shares no sensor with the home file")]
)
def test_a_log_that_shows_nothing_of_this_home_is_refused(cli, folder, tmp_path, row, cause):
    (tmp_path / "log.csv").write_text(f"time,sensor,value\n2025-01-06 09:00:00,{row}\n")
    done = cli("occupancy", tmp_path / "log.csv", "--home", folder / "home.toml")
    assert done.status == 2
    assert "log.csv" in done.err
    assert cause in done.err
