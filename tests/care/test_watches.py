"""Going out, things left on, alarms, sensors in trouble, and couples."""

import pytest

import doings
from doings.api.notices import preview
from doings.care import coverage
from tests.care.household import Household, at, blips, evening, morning, potter, settled, stops_in, walk, whole_day

PHONE = {"phone": {"kind": "person"}}


def test_a_night_exit_is_told_once_within_minutes_and_a_draught_does_not_end_it():
    household = settled().live(walk(3, "bedroom", "hall") + blips("door", 3.02, 3.1, 0.01) + walk(4, "kitchen"), 4.5)
    assert household.told() == [("out_at_night", 3.19)]
    assert household.notices()[0].outcome is None
    there_and_back = walk(3, "bedroom", "hall", "door") + walk(4.6, "door", "hall", "bedroom")
    assert settled().live(there_and_back, 5).notices()[0].outcome == "Someone is moving about indoors again."


def test_a_door_that_is_not_yet_in_the_home_file_still_shows_a_night_exit():
    assert settled().live(walk(3, "bedroom", "hall", "Back door"), 3.5).told() == [("out_at_night", 3.18)]
    assert settled().live(walk(3, "Back door"), 3.5).told() == []


def test_checking_the_door_on_the_way_to_bed_is_no_exit():
    assert settled().live(walk(1, "bedroom", "hall", "door", "hall", "bedroom") + whole_day(), 24).told() == []


def test_a_day_out_is_told_after_a_day_trip_or_with_her_phone_at_night():
    out = morning(11) + walk(11, "hall", "door")
    assert [kind for kind, _ in settled().live(out, 25).told()] == ["long_out", "out_at_night"]
    assert settled().live(out, 18.4).told() == []
    phone = [(at(1), "phone", "home"), (at(11.05), "phone", "not_home")]
    assert settled(PHONE).live(out + phone, 25).told() == [("out_at_night", 24)]


def hob(start, end):
    """With a thermostat that rests for six minutes in twenty."""
    cycles = [start + step / 3 for step in range(int(3 * (end - start)))]
    return [row for hour in cycles for row in ((at(hour), "hob", "1400"), (at(hour + 0.23), "hob", "1"))]


def test_a_hob_is_told_when_on_far_longer_than_usual_and_over_when_off():
    assert settled().live(whole_day() + hob(12, 13), 24).told() == []
    household = settled().live(whole_day() + hob(12, 16), 24)
    assert household.told() == [("left_on", 14)]
    assert household.notices()[0].outcome == "It is off again."


def test_a_tap_is_told_from_the_first_day():
    household = Household().live([*whole_day(-8), (at(-180), "tap", "0.4")], -170)
    assert household.told() == [("left_on", -179.5)]


def test_a_hob_is_told_soon_after_she_goes_out():
    (notice,) = settled().live([*morning(11), (at(10.9), "hob", "1400"), *walk(11, "hall", "door")], 12).notices()
    assert (notice.time < at(11.2), notice.text) == (True, "The stove has been on since 10:54, and nobody is at home.")


def test_an_open_door_is_urgent_only_once_she_sleeps():
    household = settled().live([*whole_day(), (at(18), "door", "ON")], 26)
    assert household.told(urgent=False) == [("door_open", 19)]
    assert [(kind, hour > 22.5) for kind, hour in household.told()] == [("door_unattended", True)]


def test_a_door_that_never_says_shut_is_never_left_open():
    rows = [*whole_day(), (at(9), "pulse", "ON")]
    household = settled({"pulse": {"kind": "contact", "object": "back_door"}}).live(rows, 26)
    assert household.told() == household.told(urgent=False) == []


def test_an_alarm_is_told_at_once_even_in_a_visit_and_a_call_for_help_never_ends_by_itself():
    household = settled()
    household.mark_visit(14, 16)
    household.live(whole_day() + blips("smoke", 15, 15.1, 0.02) + walk(18, "pendant") + walk(20, "pendant"), 24)
    assert household.told() == [("alarm", 15), ("help", 18), ("help", 20)]
    assert [notice.outcome for notice in household.notices()] == ["The alarm has stopped.", None, None]
    assert household.notices()[0].text == "The smoke alarm went off at 15:00. Room: kitchen."


def test_a_dead_sensor_is_a_calm_notice_that_says_what_is_unseen():
    rows = [row for row in whole_day() if row[1] != "bathroom" or row[0] < at(9)]
    household = settled().live([*rows, (at(9.1), "bathroom", "unavailable"), (at(9.1), "tv", "unavailable")], 24)
    (notice,) = household.notices(urgent=False)
    assert (notice.kind, household.told()) == ("sensor", [])
    assert notice.text.endswith("Without it, movement in the bathroom cannot be seen.")
    assert household.live(whole_day(1), 48).notices(urgent=False)[0].outcome == "The sensor is working again."


COUPLE = {name: {"kind": "person", "resident": name} for name in ("mum", "dad")}


def couple():
    household = settled(COUPLE, residents=2, carers={"watched": "mum"})
    return household.live([(at(0.1), name, "home") for name in COUPLE])


def test_being_left_alone_is_told_and_ends_with_company():
    dad = [*walk(10, "hall", "door"), (at(10.05), "dad", "not_home"), (at(13), "dad", "home"), *walk(13, "door")]
    household = couple().live(whole_day() + dad, 24)
    (notice,) = household.notices(urgent=False)
    assert (notice.kind, notice.time < at(11), notice.outcome) == ("left_alone", True, "No longer at home alone.")
    assert "mum is left alone" in coverage(household.home).residents[-1]


@pytest.mark.parametrize("left", [21, 27])
def test_going_out_alone_at_night_is_told_though_the_other_moves(left):
    leaving = [
        *walk(left, "hall", "door"),
        (at(left + 0.05), "mum", "not_home"),
        *walk(left + 0.1, "bedroom", "kitchen"),
    ]
    household = couple().live(whole_day() + leaving + potter(28, 28.3), 29)
    assert [(kind, hour <= max(left + 0.25, 24)) for kind, hour in household.told()] == [("out_at_night", True)]
    assert household.notices()[0].outcome is None


def test_the_preview_agrees_with_the_replay():
    home = Household().home
    rows = [row for day in range(3) for row in whole_day(day)] + stops_in("kitchen", day=3) + evening(19, 3)
    events = doings.Events.from_rows(sorted(rows), "UTC")
    previews = preview(events, home)
    assert [text for _, text in previews["balanced"].told] == doings.notices(events, home)["text"].to_list() != []
    assert previews["sooner"].median_hours <= previews["less"].median_hours
    assert previews["less"].sentence().startswith("1 urgent notice in 4 days.")
