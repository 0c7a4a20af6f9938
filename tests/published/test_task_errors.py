import polars as pl
import pytest

import doings
from doings import tasks
from doings.core.clock import SECOND
from doings.io.writing import write_home
from doings.pipeline.followers import Prompts
from doings.pipeline.models import Models, packed, unpacked
from doings.pipeline.tasks import new_attempt, recording_of
from doings.published.gaussian_errors import _scores
from doings.published.puck.classifier import BALANCES
from doings.published.puck.steps import END, PuckAttempt, StepCutter
from tests.support import at

ITEMS = ("cup", "kettle", "tea", "iron")
SENSORS = {name: {"kind": "item", "room": "kitchen", "object": name} for name in ITEMS}
HOME = doings.Home.from_data({"sensors": SENSORS | {"m": {"kind": "motion", "room": "kitchen"}}})


def run(pace=10, things=ITEMS[:3], hour=9, omitted=""):
    """Each thing is picked up and put down in turn, between movements."""
    script = [(thing, "OFF") for thing in ITEMS] + [("m", "")]
    script += [row for thing in things for row in ((thing, "ON"), (thing, "OFF"), ("m", ""))]
    times = [at(f"{hour:02}:00") + max(n - len(ITEMS), 0) * pace * SECOND for n in range(len(script))]
    return doings.Events.from_rows([(time, *row) for time, row in zip(times, script, strict=True) if row[0] != omitted])


RUNS = [run(pace) for pace in (8, 9, 10, 11, 12) * 2]


def test_steps_are_cut_at_each_objects_first_use():
    recording = recording_of(run(), HOME)
    cutter = StepCutter(["kitchen/cup", "kitchen/tea"], ["kitchen"], recording.start)
    _, cup = filter(None, map(cutter.update, recording.firings))
    assert cup | {"end": 0} == {
        "end": 0, "activity": "task", "step": "kitchen/cup", "previous_step": "start", "next_step": "kitchen/tea",
        "seconds": 50, "elapsed": 10, "gap": 10, "steps_visited": 1, "events": 6, "sensors": 3, "in_kitchen": 6,
    }  # fmt: skip
    assert cutter.attributes(END, recording.end)["steps_visited"] == 2


@pytest.mark.parametrize("balance", BALANCES)
def test_puck_notices_an_omitted_step_with_each_sampler(balance):
    model = tasks.learn(RUNS, HOME, method="puck", balance=balance)
    assert model.check([run(omitted="tea")]).select("kind", "message").rows() == [("omitted", "Did you want the tea?")]
    assert model.check([run()]).is_empty()


def test_the_gaussian_model_notices_delay_and_strangers_but_no_omission_at_the_end():
    model = tasks.learn(RUNS, HOME, method="gaussian")
    assert _scores(model.tasks[0].detector, "iron", 1, [5, 4])[0] == (1 - 0) + (1 - 1 / 4)
    drawn = model.check([run(), run(pace=30), run(things=("cup", "iron")), run(omitted="tea")])
    assert set(drawn["run"]) == {"2", "3"}


@pytest.mark.parametrize("method", ["puck", "gaussian"])
def test_a_restored_attempt_carries_on(method):
    limits = tasks.learn(RUNS, HOME, method=method).limits()
    recording = recording_of(run(pace=30, omitted="tea"), HOME)

    def slips(restoring):
        attempt = new_attempt(recording.start, limits)
        said = []
        for firing in recording.firings:
            said += attempt.take(firing)
            if restoring:
                snapshot = attempt.snapshot()
                attempt = new_attempt(0, limits)
                attempt.restore(snapshot)
        return said + attempt.finish(recording.end)

    assert slips(True) == slips(False) != []


def test_the_home_file_chooses_the_method_for_live_use():
    home = doings.Home.from_data(HOME.to_data() | {"prompting": {"method": "puck", "tasks": ["tea"]}})
    days = [run(8 + hour % 5, hour=hour) for hour in range(1, 12)] + [run(omitted="tea", hour=13)]
    events = doings.Events.merge([*days, doings.Events.from_rows([(at("15:00"), "m", "")])])
    labels = doings.Labels.from_rows([(int(day.time[0]), int(day.time[-1]), "tea") for day in days])
    model = tasks.learn_from_log(events, labels.between(end=at("12:00")), home)
    assert "Did you want the tea?" in tasks.replay(events, model, labels)["message"].to_list()
    stored = Models.from_parts(unpacked(packed(Models(home, None, model.tasks).to_parts())))
    follower = Prompts(stored).prompter.follower
    assert isinstance(follower.new_attempt(0, follower.limits["tea"]), PuckAttempt)


def test_the_commands_take_the_method(cli, tmp_path):
    for number, events in enumerate([*RUNS, run(omitted="tea")]):
        doings.write(events, tmp_path / ("runs" if number < len(RUNS) else ".") / f"{number}.csv")
    write_home(HOME, tmp_path / "home.toml")
    given = tmp_path / "runs", "--home", tmp_path / "home.toml", "--method", "puck", "--balance", "costs"
    assert cli("tasks", "learn", *given, "--out", tmp_path / "model").status == 0
    assert "omitted" in cli("tasks", "check", tmp_path / "10.csv", "--model", tmp_path / "model").out
    table = pl.read_csv(cli("tasks", "evaluate", *given).out.encode())
    assert table.filter(mistake="omit")["prompted"].item() > 0.5 > table.filter(mistake="none")["prompted"].item()
