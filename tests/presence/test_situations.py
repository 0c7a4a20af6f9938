"""Single days in a home that has no history, so each must come right on what homes are generally like."""

import pytest

import doings
from doings.core.clock import MINUTE
from doings.stream.cleaning import clean
from doings.stream.health_review import health
from tests.support import at, log

ROOMS = ("hall", "living_room", "kitchen", "bedroom", "bathroom")
SENSORS = {room: {"kind": "motion", "room": room} for room in ROOMS} | {
    "door": {"kind": "contact", "room": "entrance", "object": "outside_door"},
    "fridge": {"kind": "contact", "room": "kitchen", "object": "fridge"},
    "tv": {"kind": "power", "room": "living_room", "object": "tv"},
}
LOST_AND_BACK = (("12:00", "unavailable"), ("12:20", "on"))
PHONE = {"phone": {"kind": "person"}}
BED = {"bed": {"kind": "pressure", "room": "bedroom", "object": "bed"}}
NEXT = "2025-01-07T"
both_ways = pytest.mark.parametrize("online", [False, True], ids=["hindsight", "online"])


def walk(minute, *sensors):
    """Each sensor on for four seconds, one after another."""
    return "".join(f"{minute}:{8 * n:02} {s} ON\n{minute}:{8 * n + 4:02} {s} OFF\n" for n, s in enumerate(sensors))


def blips(*minutes, sensor="living_room"):
    return "".join(walk(f"{minute // 60:02}:{minute % 60:02}", sensor) for minute in minutes)


def day(text, online, extra=None, **settings):
    home = doings.Home.from_data({"sensors": SENSORS | (extra or {})} | settings)
    return doings.occupancy(log(text), home, online=online)


def during(timeline, start, end):
    return timeline.between(at(start), at(end)).label.to_list()


LEAVING = walk("08:55", "kitchen", "fridge", "living_room") + walk("09:00", "hall", "door")
RETURNING = walk("17:00", "door", "hall", "kitchen", "fridge")


@both_ways
@pytest.mark.parametrize("pets", [False, True])
def test_blips_in_an_empty_home_are_discounted(online, pets):
    states = day(LEAVING + blips(*range(580, 1020, 40)) + RETURNING, online, pets=pets)
    assert during(states, "09:15", "17:00") == ["away"]
    assert during(states, "17:00", "17:01") == ["active"]
    assert online or "the living room discounted" in states.frame["evidence"][1]


@both_ways
@pytest.mark.parametrize("every", [10, 40, 90])
@pytest.mark.parametrize("room", ["living_room", "hall", "bathroom", "bedroom", "porch"])
def test_under_care_faint_motion_after_the_door_is_someone_at_home(online, every, room):
    faint, porch = blips(*range(540 + every, 1020, every), sensor=room), {"kind": "motion", "room": "entrance"}
    states = day(LEAVING + faint + RETURNING, online, {"porch": porch}, care=True)
    said = set(states.between(at("09:01") + every * MINUTE, at("17:00")).label)
    assert said <= ({"active", "asleep"} if room == "bedroom" else {"active"})


@both_ways
def test_under_care_a_silent_home_after_the_door_is_still_away(online):
    assert during(day(LEAVING + RETURNING, online, care=True), "09:15", "17:00") == ["away"]


@both_ways
@pytest.mark.parametrize("passing", ["hall", "bedroom"])
def test_sitting_still_at_the_television_is_active(online, passing):
    evening = walk("19:00", passing, "hall", "living_room") + "19:00:40 tv 90\n" + walk("21:00", "living_room", "hall")
    assert during(day(evening, online), "19:00", "21:01") == ["active"]


@both_ways
def test_a_night_with_one_interruption(online):
    night = walk("22:38", "living_room", "hall", "bathroom") + walk("22:40", "bedroom")
    night += f"{NEXT}03:10 bathroom ON\n{NEXT}03:15 bathroom OFF\n" + walk(f"{NEXT}07:00", "kitchen", "fridge")
    states = day(night, online)
    assert states.label.to_list() == ["active", "asleep", "active", "asleep", "active"]
    assert during(states, "23:15", f"{NEXT}03:10") == during(states, f"{NEXT}03:45", f"{NEXT}07:00") == ["asleep"]
    assert during(states, f"{NEXT}03:14", f"{NEXT}03:15") == ["active"]


@both_ways
def test_sensors_that_return_on_after_an_outage_are_no_sign_of_life(online):
    names = [*ROOMS, "fridge"]
    outage = "".join(f"{time} {name} {value}\n" for time, value in LOST_AND_BACK for name in names)
    states = day(walk("08:50", "bedroom", "bathroom") + LEAVING + outage + RETURNING, online)
    assert during(states, "09:15", "17:00") == ["away", "unknown", "away"]
    assert during(states, "12:00", "12:20") == ["unknown"]


@both_ways
def test_a_flapping_sensor_is_no_sign_of_life(online):
    flapping = "".join(f"12:{s // 60:02}:{s % 60:02} kitchen {'OFF' if s % 10 else 'ON'}\n" for s in range(0, 600, 5))
    assert during(day(LEAVING + flapping + RETURNING, online), "09:15", "17:00") == ["away"]


@both_ways
def test_a_stuck_motion_sensor_is_discounted_and_a_presence_sensor_is_not(online):
    text = walk("17:59", "hall") + "18:00 hall ON\n"
    text += "".join(walk(f"{h}:{m}", "kitchen", "fridge", "living_room") for h in range(18, 23) for m in (10, 25, 40))
    text += walk("22:44", "bathroom", "bedroom") + f"22:45 radar ON\n{NEXT}07:45 radar OFF\n"
    text += walk(f"{NEXT}07:46", "bathroom", "kitchen") + f"{NEXT}08:00 hall OFF"
    home = doings.Home.from_data({"sensors": SENSORS | {"radar": {"kind": "presence", "room": "bedroom"}}})
    assert health(clean(log(text), home), home).select("sensor", "problem").rows() == [("hall", "stuck")]
    states = doings.occupancy(log(text), home, online=online)
    assert during(states, "23:00", f"{NEXT}07:45") == ["asleep"]
    assert during(states, "18:00", "22:44") == ["active"]


@both_ways
def test_a_phone_that_leaves_by_an_unsensed_door_is_away(online):
    text = "08:00 phone home\n" + walk("08:55", "kitchen", "fridge", "living_room") + "09:00 phone not_home\n"
    states = day(text + "16:59 phone home\n" + walk("17:00", "living_room"), online, PHONE, unsensed_exits=True)
    assert during(states, "09:10", "16:59") == ["away"]


@both_ways
def test_a_phone_left_at_home_does_not_stop_an_exit(online):
    states = day("08:00 phone home\n" + LEAVING + RETURNING, online, PHONE, unsensed_exits=True)
    assert during(states, "09:30", "17:00") == ["away"]


@both_ways
def test_motion_that_is_held_after_the_door_shuts_changes_nothing(online):
    held = LEAVING.replace("09:00:04 hall OFF\n", "") + "09:01:30 hall OFF\n"
    assert day(held + RETURNING, online).frame[:, :3].equals(day(LEAVING + RETURNING, online).frame[:, :3])


@both_ways
def test_one_resident_leaving_is_not_everyone(online):
    other = "".join(walk(f"{h:02}:{m}", "living_room", "kitchen") for h in range(9, 17) for m in (10, 25, 40, 55))
    assert during(day(LEAVING + other + RETURNING, online, residents=2), "09:11", "17:00") == ["active"]


@both_ways
def test_one_resident_in_bed_is_not_everyone(online):
    text = walk("22:00", "bathroom", "bedroom") + "22:01 bed ON\n"
    text += "".join(walk(f"{h}:{m}", "living_room", "kitchen") for h in (22, 23) for m in (10, 25, 40, 55))
    text += walk("23:58", "bathroom", "bedroom") + walk(f"{NEXT}07:00", "bedroom", "bathroom")
    states = day(text, online, BED, residents=2)
    assert during(states, "22:25" if online else "22:10", "23:58") == ["active"]  # once may have been a trip from bed
    assert during(states, f"{NEXT}00:20", f"{NEXT}07:00") == ["asleep"]


@both_ways
def test_one_resident_going_out_leaves_the_other_asleep(online):
    text = walk("23:00", "bathroom", "bedroom") + "23:01 bed ON\n" + walk(f"{NEXT}05:30", "bedroom", "hall", "door")
    text += f"{NEXT}08:00 bed OFF\n" + walk(f"{NEXT}08:01", "bedroom", "bathroom")
    states = day(text, online, BED, residents=2)
    assert during(states, f"{NEXT}06:00", f"{NEXT}08:00") == ["asleep"]


@pytest.mark.parametrize(("online", "sensor"), [(False, "kitchen"), (True, "kitchen"), (False, "bedroom")])
def test_hours_of_flapping_do_not_undo_an_exit(online, sensor):
    flapping = blips(*range(720, 840), sensor=sensor)
    assert during(day(LEAVING + flapping + RETURNING, online), "09:15", "17:00") == ["away"]


@both_ways
def test_a_stuck_seat_does_not_outweigh_an_exit_though_blips_follow(online):
    text = "08:00 sofa ON\n" + LEAVING + blips(*range(720, 1020, 40), sensor="kitchen") + RETURNING
    states = day(text, online, {"sofa": {"kind": "pressure", "room": "living_room", "object": "sofa"}})
    assert during(states, "13:00", "17:00") == ["away"]


@both_ways
def test_a_late_night_on_the_sofa_is_not_sleep(online):
    text = walk("22:00", "kitchen", "living_room") + f"22:00:20 sofa ON\n{NEXT}00:30 sofa OFF\n"
    sofa = {"sofa": {"kind": "pressure", "room": "living_room", "object": "sofa"}}
    assert during(day(text + walk(f"{NEXT}00:31", "hall"), online, sofa), "22:00", f"{NEXT}00:30") == ["active"]


@both_ways
def test_a_return_that_the_door_missed_is_still_noticed(online):
    back = walk("13:00", "hall", "kitchen", "fridge", "living_room") + walk("13:05", "kitchen", "bathroom")
    assert during(day(LEAVING + back, online), "13:01", "13:05") == ["active"]


def test_reasons_name_what_decided():
    states = day(LEAVING + RETURNING, online=True)
    first, away, back = states.frame["evidence"]
    assert (first, back) == ("sensed at the kitchen", "sensed at the outside door")
    assert away.endswith("min after the outside door")
    assert day(LEAVING + RETURNING, online=False).frame["evidence"][1] == "quiet for 8 h after the outside door"
    assert states.frame["confidence"].is_between(0.5, 1).all()


@both_ways
def test_a_silence_with_no_door_is_not_an_outing(online):
    assert "away" not in during(day(walk("12:55", "hall", "kitchen") + walk("21:00", "hall"), online), "12:55", "21:00")


@both_ways
def test_a_day_of_silence_after_the_door_is_an_outing_though_only_contacts_watch(online):
    contacts = doings.Home.from_data({"sensors": {name: SENSORS[name] for name in ("door", "fridge")}})
    text = walk("07:00", "fridge") + walk("09:00", "door") + walk(f"{NEXT}17:00", "door", "fridge")
    assert during(doings.occupancy(log(text), contacts, online=online), "12:00", f"{NEXT}17:00") == ["away"]


@both_ways
def test_a_radar_at_a_desk_keeps_the_home_active(online):
    text = "08:00 phone home\n" + walk("08:55", "kitchen", "fridge", "hall") + "08:56 radar ON\n13:00 radar OFF\n"
    radar = {"radar": {"kind": "presence", "room": "office"}}
    assert during(day(text + walk("13:01", "hall"), online, PHONE | radar), "08:55", "13:00") == ["active"]


@both_ways
@pytest.mark.parametrize("every", [2, 4, 6])
def test_moving_every_few_minutes_in_bed_by_day_is_not_sleep(online, every):
    text = walk("12:58", "kitchen", "fridge", "hall") + blips(*range(780, 960, every), sensor="bedroom")
    assert during(day(text + walk("16:00", "hall", "kitchen"), online), "13:20", "16:00") == ["active"]


@both_ways
def test_a_cat_on_the_bed_is_not_a_resident_whose_phone_is_out(online):
    text = "08:00 phone home\n" + LEAVING + "09:03 phone not_home\n09:30 bed ON\n16:00 bed OFF\n16:58 phone home\n"
    assert during(day(text + RETURNING, online, PHONE | BED, pets=True), "09:15", "16:58") == ["away"]


@both_ways
@pytest.mark.parametrize("unsensed_exits", [False, True])
@pytest.mark.parametrize("drifts", ["22:50", f"{NEXT}01:00"])
def test_a_phone_that_drifts_at_night_has_not_gone_out(online, unsensed_exits, drifts):
    text = "22:00 phone home\n" + walk("22:38", "living_room", "hall", "bathroom") + walk("22:40", "bedroom")
    text += f"{drifts} phone Garage\n{NEXT}05:30 phone home\n" + walk(f"{NEXT}07:00", "bedroom", "hall", "kitchen")
    states = day(text, online, PHONE, unsensed_exits=unsensed_exits)
    assert during(states, "23:30", f"{NEXT}07:00") == ["asleep"]


@both_ways
@pytest.mark.parametrize("care", [False, True])
def test_a_pause_is_no_exit(online, care):
    text = walk("10:00", "kitchen", "hall", "bathroom") + "10:02 * unavailable\n10:03 * available\n"
    assert "away" not in during(day(text + walk("18:00", "hall"), online, care=care), "10:00", "18:00")


@both_ways
def test_a_brief_outage_does_not_end_a_night_and_a_long_one_leaves_the_state_unknown(online):
    night = walk("22:38", "living_room", "hall", "bathroom") + walk("22:40", "bedroom")
    night += f"{NEXT}01:00 * unavailable\n{NEXT}01:05 * available\n{NEXT}03:00 * unavailable\n{NEXT}09:00 * available\n"
    states = day(night + walk(f"{NEXT}12:00", "kitchen", "fridge"), online)
    assert during(states, "23:30", f"{NEXT}12:01") == ["asleep", "unknown", "asleep", "unknown", "active"]
    assert during(states, f"{NEXT}03:00", f"{NEXT}12:00") == ["unknown"]


@both_ways
def test_a_visitors_leaving_is_not_the_residents(online):
    text = walk("08:00", "kitchen", "living_room") + "08:30 guest home\n" + LEAVING + "09:02 guest not_home\n"
    states = day(text + RETURNING, online, {"guest": {"kind": "person", "object": "visitor"}})
    assert "away" not in during(states, "08:00", "17:00")
