import csv
import io
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from scipy import stats

import doings
from doings import tasks
from doings.core.clock import HOUR, MINUTE, SECOND
from doings.core.spans import Change
from doings.io.writing import write_home
from doings.prompting.bounds import upper, upper_skewed
from doings.prompting.follower import TaskFollower
from doings.stream.cleaning import Cleaner
from tests.support import at

HOME = doings.Home.from_data({"sensors": {
    "kitchen": {"kind": "motion", "room": "kitchen"},
    "hall": {"kind": "motion", "room": "hall"},
    "pot": {"kind": "item", "room": "kitchen", "object": "pot"},
    "oats": {"kind": "item", "room": "kitchen", "object": "oats"},
    "iron": {"kind": "item", "room": "kitchen", "object": "iron"},
    "stove": {"kind": "power", "room": "kitchen", "object": "stove"},
    "tap": {"kind": "flow", "room": "kitchen", "object": "sink"},
}})  # fmt: skip
TASKS = ["cooking", "washing_dishes", "grooming"]
NOON = at("12:00")
PORRIDGE = [
    (10, "pot", "ON"), (14, "pot", "OFF"), (20, "tap", 0.1), (25, "tap", 0.4), (40, "oats", "ON"), (44, "oats", "OFF"),
    (60, "stove", 1400), (200, "stove", 0.5), (215, "tap", 0.5), (220, "tap", 0.1),
]  # fmt: skip


def run(rows=PORRIDGE, without=(), pace=1.0, seconds=240):
    rows = [*rows, *((second, "kitchen", "") for second in range(0, seconds + 1, 8))]
    return doings.Events.from_rows((NOON + int(s * pace * SECOND), n, v) for s, n, v in rows if n not in without)


@cache
def lessons():
    return [run(pace=pace) for pace in np.linspace(0.8, 1.2, 12)]


@cache
def porridge():
    return tasks.learn(lessons(), HOME, "cooking")


def said(events):
    return tasks.check([events], porridge()).select("kind", "message").rows()


def followed(events, after=((245, "hall", ""),), activity=((0, "cooking"),)):
    later = doings.Events.from_rows((NOON + second * SECOND, *reading) for second, *reading in after)
    operations = Cleaner(HOME).update(doings.Events.merge([events, later]), NOON + 2 * HOUR)
    changes = [Change(NOON + second * SECOND, label, 1.0, "") for second, label in activity]
    return [
        ((s.time - NOON) // SECOND, s.kind, s.thing)
        for s in TaskFollower(HOME, porridge().tasks).update(operations, changes)
    ]


def test_a_faultless_run_draws_nothing():
    assert said(run(pace=1.3)) == followed(run()) == []


def test_a_step_left_out():
    assert ("omitted", "Did you want the oats?") in said(run(without=["oats"]))


def test_a_burner_left_on():
    assert said(run([row for row in PORRIDGE if row[2] != 0.5 or row[1] != "stove"])) == [
        ("left_running", "The stove is still on.")
    ]


def test_a_tap_that_never_says_off_is_judged_by_its_last_level():
    assert said(run([*PORRIDGE[:-1], (236, "tap", 0.45)])) == [("left_running", "The tap is still on.")]
    assert said(run([*PORRIDGE[:-1], (236, "tap", 0.1)])) == []


def test_a_flow_fades_in_silence_but_a_burners_level_holds():
    assert said(run([*PORRIDGE[:-2], (100, "tap", 0.5)])) == []
    home = doings.Home.from_data({"sensors": {"kitchen": {"kind": "motion"}, "hob": {"kind": "analog"}}})
    heating = [(10, "hob", 3.0), (30, "hob", 3.2), (50, "hob", 3.1)]
    known = tasks.learn([run([*heating, (100, "hob", 2.8 + n / 1000)]) for n in range(12)], home)
    assert known.check([run(heating)])["kind"].to_list() == ["left_running"]
    assert known.check([run([*heating, (100, "hob", 2.82)])]).is_empty()


def test_a_sensor_that_the_home_does_not_list_is_never_named():
    assert said(run(PORRIDGE + [(second, "new", "OFF" if second % 2 else "ON") for second in range(90, 120)])) == []


def test_a_stall_names_the_next_step():
    assert said(tasks.spoil(run(), "stall", HOME, things=["kitchen/oats"]).events)[0] == (
        "stalled",
        "When you are ready, go on to the oats.",
    )


def test_a_step_that_is_overdue_while_the_person_keeps_busy():
    assert said(run([(s + 400 * (s >= 40), n, v) for s, n, v in PORRIDGE], seconds=640))[0] == (
        "delayed",
        "You may want the oats next.",
    )


def test_a_step_done_over_and_over():
    repeating = tasks.spoil(run(), "repeat", HOME, things=["kitchen/oats"]).events
    assert said(repeating)[0] == ("repeated", "You have already used the oats.")


def test_a_thing_that_has_no_place_in_the_task():
    handling = [(second, "iron", "OFF" if second % 2 else "ON") for second in range(90, 96)]
    assert said(run(PORRIDGE + handling)) == [("unusual", "You may not need the iron just now.")]
    assert said(run(PORRIDGE + handling[:1])) == []


def test_live_the_cue_follows_leaving_and_is_resolved_by_switching_off():
    left_on = run([row for row in PORRIDGE if row[:2] != (200, "stove")])
    assert followed(left_on, [(245, "hall", ""), (400, "stove", 0.5)]) == [
        (275, "left_running", "kitchen/stove"),
        (400, "resolved", "kitchen/stove"),
    ]


def test_live_a_tap_that_never_says_off_is_resolved_by_silence_once_someone_is_back():
    after = [(245, "hall", ""), (270, "tap", 0.45), (290, "hall", ""), (300, "tap", 0.3), (320, "kitchen", "")]
    assert followed(run(PORRIDGE[:-1]), after) == [
        (275, "left_running", "kitchen/sink"),
        (320, "resolved", "kitchen/sink"),
    ]


def test_live_a_hob_that_rests_as_the_person_leaves_is_caught_when_it_draws_again():
    assert followed(run(), [(245, "hall", ""), (300, "stove", 1400)]) == [(300, "left_running", "kitchen/stove")]


def test_live_steps_from_before_the_recognition_count_as_done():
    assert followed(run(), activity=[(100, "cooking")]) == []


def test_live_a_passing_guess_of_the_recogniser_is_no_task():
    passing = run([], seconds=16)
    assert followed(passing, [(20, "hall", "")], [(0, "cooking"), (20, "other")]) == []


@pytest.mark.parametrize("blind", [[(5, "oats", "unavailable")], [(30, "*", "unavailable"), (50, "*", "available")]])
def test_live_a_step_that_could_not_be_seen_is_not_missed(blind):
    assert followed(run(without=["oats"]))
    assert followed(run(without=["oats"]), [*blind, (245, "hall", "")]) == []


def test_generated_mistakes_are_caught_soon():
    table = {kind: rest for kind, _, *rest in tasks.evaluate(lessons(), HOME).rows()}
    assert table["none"][0] == 0
    assert all(table[kind][0] >= 0.9 and table[kind][1] < 60 for kind in ("omit", "leave_running"))
    assert all(table[kind][0] >= 0.9 for kind in ("substitute", "stall"))


def test_a_bound_is_students_and_is_exceeded_about_as_often_as_asked():
    values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]
    assert upper(values, 0.05) == pytest.approx(stats.t.ppf(0.95, 6, 4, np.std(values, ddof=1) * (8 / 7) ** 0.5), 1e-3)
    draws = np.random.default_rng(0).lognormal(4, 0.6, (1000, 13))
    assert 0.02 < np.mean([row[0] > upper_skewed(row[1:], 0.05) for row in draws]) < 0.08


def test_a_household_learned_from_its_recognised_log_hears_of_the_stove(world, model):
    known = tasks.learn_from_log(world.events, model.recognize(world.events), world.home, TASKS)
    erring = doings.simulate(days=14, seed=1, task_errors=0.3)
    said = tasks.replay(erring.events, known, model.recognize(erring.events, online=True), erring.occupancy)
    cues = said.filter(message="The stove is still on.")["time"].to_physical().to_numpy()
    left_on = erring.errors.frame.filter(kind="left_running")
    assert len(left_on) >= 3
    assert np.mean([((cues > start) & (cues < end + 5 * MINUTE)).any() for start, end, *_ in left_on.rows()]) >= 0.8
    assert len(tasks.replay(world.events, known, model.recognize(world.events, online=True)).filter(action="cue")) <= 7


def test_a_task_is_found_however_its_activity_is_spelled(world):
    shouted = replace(world.labels, frame=world.labels.frame.with_columns(pl.col("activity").str.to_uppercase()))
    with pytest.warns(doings.DoingsWarning, match="runs of juggling"):
        known = tasks.learn_from_log(world.events, shouted, world.home, ["Cooking", "juggling"])
    assert known.tasks == tasks.learn_from_log(world.events, world.labels, world.home, ["cooking"]).tasks
    assert known.limits("Cooking").name == "cooking"
    assert followed(run(without=["oats"]), activity=[(0, "Cooking")])


@pytest.fixture
def folder(tmp_path):
    write_home(HOME, tmp_path / "home.toml")
    for number, lesson in enumerate(lessons()):
        doings.write(lesson, tmp_path / "runs" / f"{number}.csv")
    porridge().save(tmp_path / "cooking.model")
    return tmp_path


def test_commands_learn_spoil_and_check(cli, folder):
    home, saved, bad = ("--home", folder / "home.toml"), folder / "new.model", folder / "bad.csv"
    assert "pot, sink, oats, stove" in cli("tasks", "learn", folder / "runs", *home, "--out", saved).err
    assert cli("tasks", "spoil", folder / "runs/3.csv", "--mistake", "omit", *home, "--out", bad).status == 0
    rows = list(csv.DictReader(io.StringIO(cli("tasks", "check", bad, folder / "runs/3.csv", "--model", saved).out)))
    assert list(rows[0]) == ["run", "time", "kind", "message"]
    assert {row["run"] for row in rows} == {"bad.csv"}
    assert cli("tasks", "check", folder / "runs", "--model", saved).out == "run,time,kind,message\n"


def test_commands_cut_runs_from_a_log(cli, world, tmp_path):
    log, labels, home, saved = (tmp_path / name for name in ("log.csv", "labels.csv", "home.toml", "tasks.model"))
    doings.write(world.events, log), doings.write(world.labels, labels), write_home(world.home, home)
    assert "learned cooking" in cli("tasks", "learn", log, "--labels", labels, "--home", home, "--out", saved).err
    assert "name the task" in cli("tasks", "check", log, "--labels", labels, "--model", saved).err
    assert cli("tasks", "check", log, "--labels", labels, "--model", saved, "--task", "cooking").status == 0
    assert cli("tasks", "replay", log, "--labels", labels, "--model", saved).out.startswith("time,action,kind,message")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("learn runs/1.csv --out new.model", "at least 3"),
        ("check runs --model runs/1.csv", "not a doings model"),
        ("check runs --model cooking.model --false-alarms 0", "false-alarm rate"),
        ("evaluate runs --home home.toml --false-alarms 2", "false-alarm rate"),
        ("check other.csv --model cooking.model", "shares no sensor"),
    ],
)
def test_bad_input_gets_one_line(cli, folder, monkeypatch, arguments, cause):
    monkeypatch.chdir(folder)
    (folder / "other.csv").write_text("time,sensor,value\n2025-01-06T12:00:00,garage,ON\n")
    result = cli("tasks", *arguments.split())
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert cause in result.err


def test_real_runs_without_water_are_all_caught(shared):
    home = doings.Home.load(shared / "tasks/home.toml")
    known = tasks.learn(tasks.read_runs(shared / "tasks/normal/clean", home), home)
    erroneous = tasks.read_runs(shared / "tasks/error/clean", home)
    assert known.check(erroneous).filter(kind="omitted")["run"].n_unique() >= 0.9 * len(erroneous)
