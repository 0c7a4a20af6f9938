import numpy as np
import pytest

import doings
from doings.activities import default
from doings.core.clock import SECOND
from doings.stream.cleaning import clean
from tests import support
from tests.activities.knowledge.answers import f1
from tests.support import at, log

HOME = support.world().home
both_ways = pytest.mark.parametrize("online", [False, True])


def doing(timeline, time, zone=HOME.timezone):
    return timeline.frame.row(int(timeline.rows_at(np.array([at(time, zone)]))[0]), named=True)


def motion(sensor, first, last, every=20):
    """Lines in which a motion sensor fires from one minute past 10:00 to another."""
    stamp = "10:{:02}:{:02}".format
    times = range(int(first * 60), int(last * 60), every)
    return "".join(f"{stamp(*divmod(t, 60))} {sensor} ON\n{stamp(*divmod(t + 3, 60))} {sensor} OFF\n" for t in times)


@both_ways
def test_two_still_hours_before_the_television_are_relaxing(online):
    events = log(
        """18:59:50 hall_motion ON
        18:59:55 hall_motion OFF
        19:00 living_room_motion ON
        19:00:10 tv 90
        19:00:30 living_room_motion OFF
        21:00 living_room_motion ON
        21:00:05 tv 0""",
        HOME.timezone,
    )
    timeline = doings.recognize(events, home=HOME, online=online)
    assert {doing(timeline, time)["activity"] for time in ("19:05", "19:45", "20:30", "20:59")} == {"relaxing"}
    assert online or "the tv" in doing(timeline, "20:00")["evidence"]


@both_ways
def test_what_fits_nothing_is_other(online):
    timeline = doings.recognize(log(motion("hall_motion", 0, 6), HOME.timezone), home=HOME, online=online)
    assert {doing(timeline, f"10:0{minute}")["activity"] for minute in range(1, 6)} == {"other"}


@pytest.mark.parametrize(("online", "least"), [(False, 0.8), (True, 0.75)])
def test_a_fortnight_is_recognised_with_no_labels(world, online, least):
    timeline = doings.recognize(world.events, home=HOME, online=online)
    assert f1(timeline, world.labels) > least


@pytest.mark.parametrize(("state", "activity"), [("asleep", "sleeping"), ("away", "away")])
def test_the_occupancy_gives_sleeping_and_away(world, state, activity):
    starts = doings.occupancy(world.events, HOME).frame.filter(state=state)["start"].to_numpy()
    assert set(doings.recognize(world.events, home=HOME).codes_at(starts, [activity])) == {0}


def test_surer_spans_are_more_often_right(world):
    timeline, truth = doings.recognize(world.events, home=HOME), world.labels.to_timeline()
    names = sorted(set(truth.label) | {"other"})
    middle, sure = (timeline.start + timeline.end) // 2, timeline.frame["confidence"].to_numpy()
    right = truth.codes_at(middle, names, names.index("other")) == timeline.codes_at(middle, names)
    assert np.mean(~right[sure > np.median(sure)]) < np.mean(~right[sure <= np.median(sure)]) / 2
    assert right.mean() > sure.mean() - 0.05


@both_ways
def test_scores_are_probabilities_that_agree_with_the_timeline(world, online):
    model, events = doings.Model.from_knowledge(HOME), world.events[:3000]
    time, names, probability = model.recognizer.scores(clean(events, HOME), online)
    assert np.allclose(probability.sum(1), 1, atol=1e-4)
    assert np.mean(model.recognize(events, online).codes_at(time, names) == probability.argmax(1)) > 0.9


def test_an_interrupted_activity_is_resumed_without_its_objects():
    sensors = {
        "desk": {"kind": "motion", "room": "study"},
        "paints": {"kind": "item", "room": "study", "object": "paints"},
        "brush": {"kind": "item", "room": "study", "object": "brush"},
        "phone": {"kind": "switch", "room": "hall", "object": "phone"},
    }
    activities = {"painting": {"uses": ["paints", "brush"], "rooms": ["study"]}, "phoning": {"uses": ["phone"]}}
    home = doings.Home.from_data({"sensors": sensors, "activities": activities, "knowledge": {"builtin": False}})
    lines = "10:00 paints ABSENT\n10:00:05 brush ABSENT\n10:00:10 paints PRESENT\n10:00:15 brush PRESENT\n"
    lines += motion("desk", 0.5, 4) + "10:04:10 phone ON\n10:09 phone OFF\n" + motion("desk", 9.5, 15)
    events = log(lines + "10:15:10 phone ON\n10:18 phone OFF")
    timeline = doings.recognize(events, home=home)
    assert [doing(timeline, t, None)["activity"] for t in ("10:02", "10:06", "10:11")] == [
        "painting",
        "phoning",
        "painting",
    ]


def test_decoding_in_pieces_changes_almost_nothing(world, monkeypatch):
    whole = doings.recognize(world.events, home=HOME)
    monkeypatch.setattr(default, "PIECE", 3000)
    cut = doings.recognize(world.events, home=HOME)
    assert len(world.events) > 3 * default.PIECE
    instants, names = np.arange(cut.start[0], cut.end[-1], 10 * SECOND), sorted(set(whole.label))
    assert np.mean(cut.codes_at(instants, names) == whole.codes_at(instants, names)) > 0.999


@both_ways
@pytest.mark.parametrize("lines", ["10:00 fridge ON", "10:00 fridge unavailable", "10:00 fridge ON\n10:00 toilet ON"])
def test_the_least_of_logs(lines, online):
    events = log(lines, HOME.timezone)
    assert len(doings.recognize(events, home=HOME, online=online)) == 1
    assert len(doings.ask(events, home=HOME)) == 0
