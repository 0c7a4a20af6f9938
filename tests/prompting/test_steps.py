import polars as pl
import pytest

import doings
from doings import tasks
from doings.io.writing import write_home
from tests.support import at, log

HOME = doings.Home.from_data({"sensors": {"k": {"room": "kitchen"}, "h": {"room": "hall"}}})
EVENTS = log("12:00:00 k\n12:00:05 k\n12:00:10 h\n12:00:30 k\n12:00:50 k")


def steps(**more):
    times = {"start": [at("12:00:00"), at("12:00:30")], "end": [at("12:00:10"), at("12:00:50")]}
    return doings.Labels(pl.DataFrame(times | {"activity": "tea", "step": ["fill", "boil"]} | more))


def test_attributes_of_a_worked_example():
    first, second = (
        tasks.step_attributes(EVENTS, steps(prompt=["no", "Yes"]), HOME).drop("run", "start", "end").to_dicts()
    )
    assert (first["events"], first["sensors"], first["in_hall"], first["prompt"]) == (3, 2, 1, False)
    assert second == {
        "activity": "tea", "step": "boil", "previous_step": "fill", "seconds": 20, "elapsed": 30, "gap": 20,
        "steps_visited": 2, "events": 2, "sensors": 1, "in_hall": 0, "in_kitchen": 2, "prompt": True,
    }  # fmt: skip


@pytest.mark.parametrize("run", [["ann 1", "ann\xa01"], ["ann 1", ""], ["", ""]])
def test_marks_as_they_are_typed_give_the_same_attributes(run):
    typed = tasks.step_attributes(EVENTS, steps(activity=["Tea", "tea"], step=["Fill ", "boil"], run=run), HOME)
    assert typed.drop("run").equals(tasks.step_attributes(EVENTS, steps(), HOME).drop("run"))


def test_only_hindsight_knows_the_next_step():
    assert tasks.step_attributes(EVENTS, steps(), HOME, hindsight=True)["next_step"].to_list() == ["boil", ""]


@pytest.mark.parametrize(("prompt", "cause"), [(["no", "maybe"], "write yes or no"), (["no", "no"], "at least two")])
def test_bad_marks_are_refused(prompt, cause):
    with pytest.raises(doings.InputError, match=cause):
        tasks.train_steps(EVENTS, steps(prompt=prompt), HOME)


@pytest.mark.parametrize("balance", ["costs", "puck", "racog"])
def test_balancing_finds_rare_prompts_in_new_people(balance):
    home, events, marks = tasks.simulate_steps(seed=1)
    new = tasks.simulate_steps(seed=2)
    given = tasks.train_steps(events, marks, home, balance).classify(new.events, new.steps)["prompt"]
    needed = new.steps.frame["prompt"]
    assert given.filter(needed).mean() > 0.5
    assert given.filter(~needed).mean() < 0.1


def test_commands_train_and_classify(cli, tmp_path):
    home, events, marks = tasks.simulate_steps(people=30)
    plan, recorded, marked, saved = (tmp_path / name for name in ("home.toml", "log.csv", "steps.csv", "steps.model"))
    write_home(home, plan), doings.write(events, recorded), doings.write(marks, marked)
    assert cli("tasks", "steps", "train", recorded, "--steps", marked, "--home", plan, "--out", saved).status == 0
    table = pl.read_csv(cli("tasks", "steps", "classify", recorded, "--steps", marked, "--model", saved).out.encode())
    assert table["prompt"].equals(tasks.train_steps(events, marks, home).classify(events, marks)["prompt"])


def test_the_comparison_finds_nothing_in_random_marks():
    home, events, marks = tasks.simulate_steps(people=40)
    table = tasks.step_attributes(events, marks, home).with_columns(prompt=pl.int_range(pl.len()).shuffle(0) % 5 == 0)
    assert tasks.compare_step_classifiers(table, folds=2)["auc"].max() < 0.6
