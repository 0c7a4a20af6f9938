import doings
from doings.core.spans import Timeline
from doings.core.tracks import STATE, subjects
from doings.pipeline.pipeline import Pipeline
from tests.presence.test_situations import LEAVING, NEXT, SENSORS, walk
from tests.support import at, log

PHONES = {f"phone_{name}": {"kind": "person", "resident": name} for name in "ab"}
BEDS = {f"bed_{name}": {"kind": "pressure", "room": "bedroom", "object": "bed", "resident": name} for name in "ab"}
AT_HOME = "08:00 phone_a home\n08:00 phone_b home\n"


def about(start, end):
    return "".join(
        walk(f"{hour:02}:{m}", "living_room", "kitchen") for hour in range(start, end) for m in range(10, 60, 5)
    )


def states(text, extra, time, residents=2):
    home = doings.Home.from_data({"sensors": SENSORS | extra, "residents": residents})
    changes = Pipeline(home).update(log(text), at(time)).changes
    tracks = subjects(STATE, changes).items()
    return {name: Timeline.from_changes(changes[track], at(time), None).label[-1] for name, track in tracks}


def test_one_goes_out_with_her_phone_and_the_other_stays():
    text = AT_HOME + LEAVING + "09:03 phone_a not_home\n" + about(9, 11)
    assert states(text, PHONES, "10:57") == {"a": "away", "b": "active"}


def test_a_phone_that_leaves_with_no_door_tells_nothing():
    text = AT_HOME + about(8, 9) + "09:03 phone_a not_home\n" + about(9, 11)
    assert states(text, PHONES, "10:57") == {"a": "unknown", "b": "active"}


def test_one_is_in_her_bed_and_nothing_is_guessed_of_the_other():
    text = "08:00 bed_a OFF\n" + about(21, 22) + "22:01 bed_a ON\n" + about(22, 23)
    assert states(text, BEDS, "22:57") == {"a": "asleep", "b": "unknown"}


def test_those_at_home_sleep_when_the_household_does():
    text = AT_HOME + about(21, 23) + walk("23:00", "hall", "bathroom") + walk("23:05", "hall", "bedroom")
    assert states(text, PHONES, f"{NEXT}03:00") == {"a": "asleep", "b": "asleep"}


def test_a_lone_resident_has_no_track_of_her_own():
    assert states(AT_HOME + about(9, 10), PHONES, "10:00", residents=1) == {}
