import pytest

import doings
from doings.core.clock import HOUR
from doings.core.errors import InputError
from doings.pipeline.pipeline import Pipeline
from tests.presence.test_situations import LEAVING, NEXT, RETURNING, SENSORS, both_ways, walk
from tests.support import at, log


def home(extra=None, **settings):
    return doings.Home.from_data({"sensors": SENSORS | (extra or {})} | settings)


def occupied(text, online, *times, **settings):
    spans = doings.rooms(log(text), home(**settings), online=online)
    return [set(spans.between(at(time), at(time) + 1).label) for time in times]


@both_ways
def test_a_room_is_held_while_someone_sits_still_and_released_when_they_are_seen_elsewhere(online):
    text = walk("14:00", "kitchen", "hall", "living_room") + walk("15:30", "hall", "bathroom") + walk("15:40", "hall")
    assert occupied(text, online, "15:29", "15:30:01", "15:35") == [{"living_room"}, {"hall"}, {"bathroom"}]


@both_ways
def test_no_room_is_occupied_in_an_empty_home_though_a_sensor_misfires(online):
    text = LEAVING + walk("12:00", "kitchen") + RETURNING + walk("17:30", "kitchen")
    assert occupied(text, online, "09:10", "12:00:05", "17:20") == [set(), set(), {"kitchen"}]


@both_ways
def test_a_sleeper_is_back_in_the_bedroom_though_nothing_saw_her_return(online):
    text = walk("22:38", "living_room", "hall", "bathroom") + walk("22:40", "bedroom")
    text += walk(f"{NEXT}03:10", "bathroom") + walk(f"{NEXT}07:00", "kitchen", "fridge")
    assert occupied(text, online, f"{NEXT}02:00", f"{NEXT}05:00") == [{"bedroom"}, {"bedroom"}]


@both_ways
def test_two_residents_occupy_two_rooms_until_one_has_long_been_unseen(online):
    text = "".join(walk(f"14:{m:02}", "living_room") + walk(f"14:{m + 2:02}", "kitchen") for m in range(0, 20, 4))
    text += "".join(walk(f"14:{m}", "kitchen") for m in range(22, 60, 2))
    assert occupied(text, online, "14:21", "14:50", residents=2) == [{"living_room", "kitchen"}, {"kitchen"}]


def test_a_radar_holds_its_room_while_someone_else_moves_and_a_beacon_names_its_own():
    extra = {"radar": {"kind": "presence", "room": "office"}, "beacon": {"kind": "room_name"}}
    text = "13:00 radar OFF\n14:00 radar ON\n" + walk("14:10", "kitchen", "fridge") + "14:20 radar OFF\n"
    text += "14:30 beacon Bedroom\n" + walk("14:40", "hall")
    found = occupied(text, True, "14:15", "14:25", "14:35", extra=extra)
    assert found == [{"office", "kitchen"}, {"kitchen"}, {"bedroom"}]


def test_a_room_whose_sensors_are_lost_is_unknown():
    changes = Pipeline(home()).update(log(walk("14:00", "bathroom", "hall") + "14:01 bathroom unavailable\n")).changes
    assert changes["room:bathroom"][-1].label == "unknown"


def test_which_rooms_adjoin_is_learned():
    rooms = ["kitchen", "hall", "bedroom", "hall"] * 50
    times = [at("08:00") + step // 2 * HOUR // 10 + step % 2 for step in range(len(rooms))]
    events = doings.Events.from_rows((time, room, "") for time, room in zip(times, rooms, strict=True))
    adjacency = {frozenset(pair): value for *pair, value in doings.adjoining_rooms(events, home()).rows()}
    assert adjacency[frozenset(("kitchen", "hall"))] > 0.9
    assert adjacency[frozenset(("kitchen", "bedroom"))] < 0.1


def test_a_home_with_no_rooms_is_told_so():
    with pytest.raises(InputError, match="has a room"):
        doings.rooms(log(walk("14:00", "m1")), doings.Home.from_data({"sensors": {"m1": {"kind": "motion"}}}))
