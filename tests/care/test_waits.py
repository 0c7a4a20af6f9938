"""How long a home may stay silent, or the resident in one place."""

import pytest

from doings.care import coverage
from doings.core.clock import HOUR, MINUTE
from doings.pipeline.messages import RESIDENT, Outcome
from tests.care.household import Household, at, blips, evening, morning, potter, settled, stops_in, walk, whole_day

CHANNEL = {"notify": "notify.phone"}


def first_hour(household):
    return household.told()[0][1]


def test_ordinary_days_draw_no_notice():
    household = settled().live(whole_day(), 30)
    assert household.told() == household.told(urgent=False) == []


@pytest.mark.parametrize(("room", "kind", "by"), [("living_room", "still", 13), ("bathroom", "long_bathroom", 11)])
def test_a_collapse_is_told_once_and_ends_when_she_walks(room, kind, by):
    household = settled().live(stops_in(room), 20)
    ((told, hour),) = household.told()
    assert (told, 10.5 <= hour <= by) == (kind, True)
    assert household.live(walk(20.1, "hall"), 20.5).notices()[0].outcome is None  # one blip may be a draught
    assert household.live(walk(20.6, "hall", "kitchen"), 20.7).notices()[0].outcome == "Moving about again."


def test_a_collapse_in_the_bathroom_at_night_waits_no_longer_than_by_day():
    assert settled().live(walk(3, "bedroom", "hall", "bathroom"), 9).told() == [("long_bathroom", 4.01)]


@pytest.mark.parametrize(("room", "by"), [("living_room", 15), ("bathroom", 11), ("hall", 12.3)])
def test_faint_movement_in_one_spot_is_noticed(room, by):
    household = settled().live(stops_in(room) + blips(room, 10.2, 20, 0.25), 20)
    assert (len(household.told()), first_hour(household) <= by) == (1, True)


def test_the_first_day_is_watched_and_so_is_a_home_that_never_shows_life():
    assert Household().live(stops_in("kitchen", day=-8), -7 * 24).told()[0][1] < -8 * 24 + 16
    silent = Household().live([], -7 * 24)
    assert [kind for kind, _ in silent.told()] == ["still"]
    assert silent.care.silence().reason == "No sign of life has been sensed yet."


def nap(day, hours=5):
    return morning(13, day) + walk(24 * day + 13, "hall", "living_room") + evening(13 + hours, day)


def test_two_emergencies_teach_nothing():
    plain = settled().live(whole_day() + whole_day(1) + stops_in("living_room", 13, 2), 72)
    after = settled().live(nap(0) + nap(1) + stops_in("living_room", 13, 2), 72)
    assert len(after.told()) == 3
    assert after.told()[-1][1] <= plain.told()[0][1] + 1


def test_a_daily_nap_is_learned_within_days_and_the_ceiling_still_holds():
    household = settled().live([row for day in range(10) for row in nap(day, 4)], 240)
    assert 1 <= len(household.told()) <= 4
    assert household.told()[-1][1] < 5 * 24
    assert household.live(stops_in("living_room", 13, 10), 280).told()[-1][1] <= 240 + 13 + 16


def test_the_owners_limits_are_ceilings():
    assert settled(carers={"still_hours": 1}).live(stops_in("bedroom"), 20).told() == [("still", 11)]
    assert settled(carers={"bathroom_minutes": 20}).live(stops_in("bathroom"), 20).told() == [("long_bathroom", 10.33)]
    assert settled(carers={"up_by": "08:00"}).live([], 20).told() == [("not_up", 8)]
    assert first_hour(settled(carers={"still_hours": 12}).live(stops_in("kitchen"), 20)) <= 13


def test_the_choice_moves_the_limit():
    hours = [first_hour(settled(carers={"tell": tell}).live(stops_in("kitchen"), 20)) for tell in ("sooner", "less")]
    assert hours[0] < hours[1]


def test_someone_who_always_gets_up_at_seven_is_missed_by_ten():
    assert settled().live([], 20).told() == [("not_up", 9.99)]


def test_a_night_on_a_bed_sensor_lasts_until_the_morning():
    household = Household({"bed": {"kind": "pressure", "room": "bedroom", "object": "bed"}})
    bedtime = -8 * 24 + 22.6
    household.live([(at(-8 * 24), "bed", "OFF"), *whole_day(-8), (at(bedtime), "bed", "ON")], bedtime + 17)
    ((kind, hour),) = household.told()
    assert (kind, hour >= -7 * 24 + 10) == ("not_up", True)


def test_normal_for_her_is_learned_at_once_and_can_be_taken_back():
    household = settled().live(stops_in("living_room", 13), 17)
    (notice,) = household.notices()
    wait = household.care.normal_wait(notice.topic, notice.time)
    for marks in ([wait], []):
        household.care.set_normal(marks)
    assert household.live([], 17.05).notices()[0].outcome is None
    household.care.set_normal([wait])
    assert household.live([], 17.1).notices()[0].outcome == "A carer says that this is normal."
    household.care.set_normal([])
    assert [notice.outcome for notice in household.live([], 17.2).notices()][1:] == [None]
    household.care.set_normal([wait])
    assert len(household.live(evening(17.5) + nap(1, 4.5), 48).notices()) == 2
    assert len(household.live(stops_in("living_room", 13, 2), 80).notices()) == 3


def check_ins(household):
    asked = [said for said in household.said if getattr(said, "audience", None) == RESIDENT]
    return asked, [said.outcome for said in household.said if isinstance(said, Outcome) and said.topic == "check_in"]


def test_she_is_asked_first_and_the_carer_is_told_no_later_for_it():
    household = settled(live=CHANNEL).live(stops_in("bathroom"), 12)
    (asked,), outcomes = check_ins(household)
    assert (asked.time, outcomes) == (at(11) - 5 * MINUTE, ["unanswered"])
    assert household.told() == [("long_bathroom", 11)]


@pytest.mark.parametrize("reply", ["fine", "moves", "help"])
def test_her_reply_settles_the_question(reply):
    household = settled(live=CHANNEL).live(stops_in("bathroom"), 10.95)
    if reply != "moves":
        household.care.answer(reply == "fine")
    household.live(walk(10.96, "bathroom", "hall", "kitchen") if reply == "moves" else [], 10.99)
    asked, outcomes = check_ins(household)
    assert (len(asked), outcomes) == (1, ["done"])
    assert household.told() == ([("help", 10.95)] if reply == "help" else [])


def pause(start, end):
    return [(at(start), "*", "unavailable"), (at(end), "*", "available")]


def test_a_short_pause_puts_nothing_off_and_lost_hours_are_not_stillness():
    assert settled().live(stops_in("bathroom") + pause(10.01, 10.1), 12).told() == [("long_bathroom", 11)]
    household = settled().live(stops_in("kitchen") + pause(10.1, 16), 16.2)
    assert (household.told(), household.told(urgent=False)) == ([], [("unseen", 10.6)])
    assert household.care.silence().explained_until < at(16)
    assert 16.5 <= first_hour(household.live([], 32)) <= 32


def test_a_silence_stops_being_explained_before_its_notice():
    household = settled().live(stops_in("kitchen"), 10.1)
    silence = household.care.silence()
    assert silence.since == at(10)
    assert at(10.1) < silence.explained_until < household.live([], 16).notices()[0].time
    assert settled().live([], 6).care.silence().explained_until > at(6)


def test_someone_who_comes_in_and_stays_active_is_taken_for_her_by_the_verdict():
    household = settled().live(stops_in("kitchen") + walk(11, "door", "hall", "kitchen"), 11.1)
    assert household.care.silence().explained_until < at(11)
    assert household.live(potter(11.1, 12), 12).care.silence().explained_until > at(12)


def neighbour(hour):
    return walk(hour, "door", "hall", "living_room", "kitchen", "fridge") + walk(hour + 0.1, "hall", "door")


def test_a_neighbour_neither_ends_a_notice_nor_puts_one_off():
    plain = settled().live(stops_in("living_room"), 15)
    assert settled().live(stops_in("living_room") + neighbour(10.7), 15).told() == plain.told()
    assert plain.live(neighbour(15.1), 16).notices()[0].outcome is None


def test_marking_a_visit_afterwards_reopens_the_notice_that_it_ended():
    household = settled().live(stops_in("living_room") + potter(15, 16), 16.2)  # in by a door with no sensor
    assert [notice.outcome for notice in household.notices()] == ["Moving about again."]
    household.mark_visit(15, 16)
    reopened = household.live([], 16.3).notices()[-1]
    assert (reopened.time, reopened.outcome, "visitor" in reopened.text) == (at(16.2), None, True)


def test_someone_unseen_since_long_before_a_visit_has_an_hour_after_it():
    household = settled()
    household.mark_visit(11.2, 15)
    household.live(stops_in("living_room") + walk(11.2, "door") + potter(11.3, 15) + walk(14.99, "hall", "door"), 20)
    assert household.told() == [("still", 16)]


def test_entering_the_bathroom_just_after_a_visit_is_watched():
    household = settled()
    household.mark_visit(9, 10)
    household.live(morning(10) + walk(10, "hall", "door") + walk(10.05, "hall", "bathroom"), 12)
    assert household.told() == [("long_bathroom", 11.06)]


def test_with_pets_only_a_thing_used_or_a_carer_ends_a_notice():
    household = settled(pets=True).live(stops_in("bathroom") + potter(15, 15.1)[:4] + blips("hall", 16, 16.2, 0.01), 17)
    assert household.notices()[-1].outcome is None
    household.care.close(household.notices()[-1].topic)
    assert household.live([], 17.1).notices()[-1].outcome == "A carer has dealt with it."


def test_getting_up_is_known_and_the_limits_are_put_in_words():
    household = settled().live(morning(9), 9)
    assert abs(household.care.got_up() - at(7)) < HOUR / 4
    words = household.care.limits_in_words()
    assert "In the bathroom, you hear after about 60 minutes." in words
    assert "You hear if the stove is on for 2 hours." in words


def test_coverage_names_what_is_trusted_and_what_is_missing():
    home = Household({"door": {"kind": "lock"}, "bathroom": {"kind": "ignored"}}).home
    trusted, missing, residents = coverage(home)
    assert not {"tv", "robot", "smoke", "door"} & {sensor.name for sensor in trusted}
    assert [sentence.split(",")[0] for sentence in missing] == [
        "No outside door has a sensor",
        "The bathroom has no sensor",
    ]
    assert residents == []
