"""Whose a sign is, and when an exit is proved."""

import pytest

import doings
from doings.core.clock import SECOND
from doings.presence import Origin, SignTracker
from doings.stream.cleaning import Cleaner
from tests.presence.test_situations import LEAVING, PHONE, RETURNING, SENSORS, walk
from tests.support import at, log

COLLAPSE = walk("09:00", "kitchen", "hall", "living_room")


def run(text, visits=(), extra=None, **settings):
    home = doings.Home.from_data({"sensors": SENSORS | PHONE | (extra or {})} | settings)
    operations = Cleaner(home).update(log(text), at("23:00"))
    origin, changes = SignTracker(home).update(operations, [(at(start), at(end)) for start, end in visits])
    return lambda since: set(origin[operations.is_sign & (operations.time >= at(since))]), [c[:2] for c in changes]


def test_an_exit_is_proved_by_the_silence_after_the_door_and_ends_on_return():
    origins, changes = run(LEAVING + RETURNING)
    assert changes == [(at("09:05:12"), "out"), (at("17:00"), "indoors")]
    assert origins("00:00") == {Origin.RESIDENT}


@pytest.mark.parametrize(
    "text",
    [
        LEAVING + walk("09:01", "living_room"),
        LEAVING + "09:01 * unavailable\n09:02 * available\n",
        COLLAPSE + "09:01 * unavailable\n09:02 * available\n",
        COLLAPSE + walk("13:00", "door", "hall"),
        "08:00 phone home\n" + COLLAPSE + "09:10 phone not_home\n",
        "08:00 radar OFF\n08:50 radar ON\n" + LEAVING,
    ],
    ids=["went back in", "door, then a restart", "restart", "opened from outside", "phone drifts", "radar still on"],
)
def test_what_proves_no_exit(text):
    assert run(text, extra={"radar": {"kind": "presence", "room": "office"}})[1] == []


def test_a_phone_proves_an_exit_where_a_way_out_has_no_sensor():
    changes = run("08:00 phone home\n" + COLLAPSE + "09:10 phone not_home\n", unsensed_exits=True)[1]
    assert changes == [(at("09:15"), "out")]


def test_a_long_outage_ends_the_proof_but_whoever_comes_next_is_still_the_resident():
    outages = "10:00 * unavailable\n10:01 * available\n12:00 * unavailable\n13:00 * available\n"
    origins, changes = run(LEAVING + outages + RETURNING)
    assert origins("17:00") == {Origin.RESIDENT}
    assert changes[1:] == [(at("13:00"), "indoors")]


def test_a_neighbour_is_not_the_resident_and_her_leaving_is_no_exit():
    neighbour = walk("13:00", "door", "hall", "living_room") + walk("13:04", "kitchen") + walk("13:20", "hall", "door")
    origins, changes = run(COLLAPSE + neighbour)
    assert origins("13:00") == {Origin.ARRIVAL}
    assert changes == []
    assert run(COLLAPSE + neighbour + walk("15:00", "kitchen"))[0]("15:00") == {Origin.RESIDENT}


def test_a_visitors_signs_and_leaving_are_not_the_residents():
    origins, changes = run(LEAVING, [("08:30", "08:58")])
    assert origins("00:00") == {Origin.VISITOR}
    assert changes == []


def test_a_visit_that_is_marked_afterwards_withdraws_the_proof():
    home = doings.Home.from_data({"sensors": SENSORS})
    cleaner = Cleaner(home)
    tracker = SignTracker(home)
    tracker.update(cleaner.update(log(LEAVING), at("10:00")))
    _, changes = tracker.update(cleaner.update(log(""), at("10:00") + SECOND), [(at("08:30"), at("09:00"))])
    assert [change[:2] for change in changes] == [(at("10:00"), "indoors")]


def test_with_pets_a_blip_is_no_proof_but_a_thing_handled_or_sustained_movement_is():
    assert run(COLLAPSE + walk("15:00", "hall", "kitchen"), pets=True)[0]("15:00") == {Origin.PET}
    assert run(walk("15:00", "fridge", "kitchen"), pets=True)[0]("15:00") == {Origin.RESIDENT}
    pottering = "".join(walk(f"15:0{minute}", "kitchen") for minute in range(5))
    assert run(pottering, pets=True)[0]("15:03") == {Origin.RESIDENT}
