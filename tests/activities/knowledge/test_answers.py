import csv
import warnings
from collections import Counter

import numpy as np
import polars as pl
import pytest

import doings
from doings.activities.questions import choose_questions
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.io.archive import Part
from doings.pipeline.training import truth_of
from tests.activities.knowledge.answers import answered, answers, flat, merit, trained_on
from tests.support import at


def test_questions_are_few_short_and_answerable():
    home, past, *_ = flat()
    questions = doings.ask(past, home=home, per_day=2)
    table = questions.to_polars()
    assert table.columns == ["start", "end", "activity", "evidence", "guess_1", "guess_2", "guess_3", "entropy"]
    assert set(Counter(table["start"].dt.date()).values()) == {2}
    assert (questions.end - questions.start).max() < 20 * MINUTE
    assert (questions.start[1:] > questions.end[:-1]).all()
    assert table["activity"].is_null().all()
    assert table["evidence"].str.contains(" the ").all()
    assert all(len(set(guesses)) == 3 for guesses in table.select("^guess.*$").rows())


def test_what_was_answered_is_not_asked_again_and_counts_against_its_day():
    home, past, *_ = flat()
    assert len(doings.ask(past, answered(), per_day=3, answers=answers())) == 0
    more = doings.ask(past, answered(), per_day=4, answers=answers())
    assert len(more) == 10
    assert not any(len(answers().between(start, end)) for start, end in zip(more.start, more.end, strict=True))
    with pytest.raises(doings.InputError, match="at least one"):
        doings.ask(past, home=home, per_day=0)


def test_a_trained_model_can_ask_too(world, model):
    questions = doings.ask(world.events[:4000], model, per_day=1)
    assert len(questions)
    assert set(questions.frame["guess_1"]) <= set(model.activities)


def test_more_answers_lead_to_the_fully_trained_model():
    home, past, future, labels = flat()
    operations = answered().operations(past)
    truth = truth_of(labels.between(int(past.time[0]), operations.now + SECOND), operations)
    every = trained_on(truth.to_labels())
    none, few, many = (merit(model) for model in (doings.Model.from_knowledge(home), answered(), answered(10)))
    assert none + 0.02 < few < many < merit(every)
    trained = doings.train(past, labels, home=home)
    assert merit(every) == pytest.approx(merit(trained), abs=0.02)
    assert doings.Model.from_parts(every.to_parts()).recognize(future).frame.equals(every.recognize(future).frame)


@pytest.mark.parametrize("wrong", ["sleeping", "juggling"])
def test_one_wrong_answer_does_little_harm(wrong):
    frame = answers().frame
    spoiled = frame.with_columns(frame["activity"].clone().scatter(len(wrong), wrong))
    assert merit(trained_on(doings.Labels(spoiled, answers().zone))) > merit(answered()) - 0.03


@pytest.mark.parametrize(("hours", "name"), [(15, "cooking"), (24, "sleeping"), (9 * 24, "other")])
def test_one_huge_wrong_correction_does_little_harm(hours, name):
    start = at("2025-01-06 12:00", answers().zone)
    slip = doings.Labels.from_rows([(start, start + hours * HOUR, name)]).frame
    spoiled = doings.Labels(pl.concat([answers().frame[:, :3], slip]), answers().zone)
    with warnings.catch_warnings(action="ignore"):
        assert merit(trained_on(spoiled)) > merit(answered()) - 0.04


def test_someone_who_is_asked_now_is_asked_only_what_can_be_remembered():
    home, past, *_ = flat()
    operations = answered().operations(past)
    questions = choose_questions(operations, answered().recognizer, home, 100, since=operations.now - 12 * HOUR)
    assert len(questions) > 3
    assert (operations.now - questions.end <= 31 * (questions.end - questions.start)).all()


def visits(*daily, days=8):
    """A studio in which motion fires for some minutes at some hours of each day."""
    spans = [
        (at("00:00") + day * DAY + int(hour * HOUR), minutes, room, name)
        for day in range(days)
        for hour, minutes, room, name in daily
    ]
    rows = [
        (t + lag, room, value)
        for start, minutes, room, _ in spans
        for t in range(start, start + minutes * MINUTE, 20 * SECOND)
        for lag, value in ((0, "ON"), (3 * SECOND, "OFF"))
    ]
    told = [(start, start + minutes * MINUTE, name) for start, minutes, _, name in spans if name]
    return doings.Events.from_rows(rows), doings.Labels.from_rows(told)


def learned(lessons, tests, days=8):
    """What a model that was taught `lessons` makes of the studio's visits in `tests`."""
    rooms = {room: {"kind": "motion", "room": room} for room in ("studio", "kitchen", "shed")}
    activities = {"yoga": {"rooms": ["studio"]}, "dance": {"rooms": ["studio"]}}
    activities |= {"cooking": {"rooms": ["kitchen"]}, "potting": {"rooms": ["shed"]}}
    home = doings.Home.from_data({"sensors": rooms, "activities": activities, "knowledge": {"builtin": False}})
    events, told = visits(*lessons, days=days)
    events_then, asked = visits(*tests, days=1)
    timeline = doings.train(events, answers=doings.Labels(told.frame.head(12)), home=home).recognize(events_then)
    return timeline.label.gather(timeline.rows_at((asked.start + asked.end) // 2)).to_list()


def test_answers_teach_usual_hours():
    day = (7, 6, "studio", "yoga"), (19, 6, "studio", "dance")
    assert learned(day, [(8, 6, "studio", "?"), (18, 6, "studio", "?")]) == ["yoga", "dance"]


@pytest.mark.xfail(reason="usual lengths are learned only from episodes with labelled time on both sides")
def test_answers_teach_usual_lengths():
    short = (2, "studio", "yoga")
    long = (14, "studio", "dance")
    at_any_hour = [(8 + 9 * n, *(long if n % 2 else short)) for n in range(12)]
    tests = [(6.5, *short), (9.5, *long), (12.5, *short), (15.5, *long)]
    assert learned(at_any_hour, tests, days=1) == ["yoga", "dance"] * 2


def test_answers_teach_what_comes_before():
    def after(room, hour, name):
        return (hour, 5, room, ""), (hour + 0.1, 5, "studio", name)

    day = *after("kitchen", 8, "yoga"), *after("shed", 11, "dance"), *after("kitchen", 14, "yoga")
    day += after("shed", 17, "dance")
    assert learned(day, (*after("shed", 8, "?"), *after("kitchen", 11, "?"))) == ["dance", "yoga"]


@pytest.mark.parametrize("loom", [{"kind": "item", "room": "living_room", "object": "loom"}, {}])
def test_answers_name_a_new_activity_and_tie_it_to_its_sensor(loom):
    sensors = {"loom": loom, "living_room": {"kind": "motion", "room": "living_room"}}
    activities = {"relaxing": {"rooms": ["living_room"]}}
    home = doings.Home.from_data({"sensors": sensors, "activities": activities, "knowledge": {"builtin": False}})
    events, told = visits((15, 12, "loom", "weaving"), (20, 30, "living_room", "relaxing"), days=4)
    model = doings.train(events, answers=doings.Labels(told.frame.head(5)), home=home)
    timeline = model.recognize(events)
    assert timeline.label.gather(timeline.rows_at(told.start[-2:] + 5 * MINUTE)).to_list() == ["weaving", "relaxing"]


def test_the_round_trip_through_a_spreadsheet(cli, tmp_path):
    assert cli("simulate", "--days", 3, "--out", tmp_path).status == 0
    log, sheet = (tmp_path / "events.csv", "--home", tmp_path / "home.toml"), tmp_path / "questions.csv"
    assert cli("ask", *log, "--out", sheet).status == 0
    assert cli("ask", *log, "--out", sheet).status == 0  # nothing in it is lost yet
    assert cli("train", *log, "--answers", sheet, "--out", tmp_path / "blank").status == 0
    rows = list(csv.reader(sheet.read_text("utf-8-sig").splitlines()))
    for row, typed in zip(rows[1:], ["Washing Dishes ", "", "?", "Knitting", "knitting", "cookng"], strict=False):
        row[2] = typed
    with sheet.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    assert "may hold answers" in cli("ask", *log, "--out", sheet).err
    done = cli("train", *log, "--answers", sheet, "--out", tmp_path / "model")
    assert "did you mean cooking?" in done.err
    blank, model = doings.Model.load(tmp_path / "blank"), doings.Model.load(tmp_path / "model")
    assert set(model.activities) - set(blank.activities) == {"knitting", "cookng"}


def test_what_was_taught_outlasts_saving_new_rows_and_a_changed_home(tmp_path):
    (home, _, future, _), model = flat(), answered()
    model.save(tmp_path / "model")
    assert doings.Model.load(tmp_path / "model").recognize(future).frame.equals(model.recognize(future).frame)
    moved = home.model_copy(update={"sensors": dict(reversed(home.sensors.items()))})
    assert merit(model.with_home(moved)) == pytest.approx(merit(model), abs=0.005)
    updated = doings.Model(home, model.recognizer.with_rows({"use:kitchen:kettle": {"relaxing": 1.0}}))
    recognizer = doings.Model.from_parts(updated.to_parts()).recognizer
    beliefs = recognizer.beliefs
    assert recognizer.taught.naming == model.recognizer.taught.naming
    assert beliefs.activities[np.argmax(beliefs.correlations.share[beliefs.sensors["kettle"]])] == "relaxing"


def test_a_newer_part_is_refused():
    parts = answered().to_parts()
    parts["activities"] = Part(99, parts["activities"].data)
    with pytest.raises(doings.InputError, match="newer doings"):
        doings.Model.from_parts(parts)
