"""What the page shows, without a browser."""

import asyncio
import re
from typing import get_args

import pytest

from doings import Home
from doings.core.clock import MINUTE
from doings.core.spans import Change
from doings.core.tracks import track_of
from doings.home.settings.sensors import Kind
from doings.server.sources.discovery import SensorDiscovery
from doings.server.web.routes.sensors import KINDS
from tests.server import homes
from tests.server.web.flats import BREAKFAST, at, cared_for, getting_up, uses


def test_today_so_far(flat):
    morning = [reading for reading in homes.days(9, 9) if reading[0] < at("11:00") and reading[1] != "pill_box"]
    flat.engine.record(morning + uses("09:40 pill_box pill_box", "11:20 living_room_motion"), at("11:30"))
    page = flat.text()
    assert "Last sign of life 10 min ago Living room, at 11:20." in page
    assert "Pill box opened today 1 at 09:40" in page
    assert "last night" in page
    flat.engine.record([(at("11:31"), "pill_box", "unavailable")])
    assert "its sensor may be out of order" in flat.text()


def test_weeks_are_turned_no_further_than_what_is_stored(flat):
    assert re.search("Wed 8 Jan to Tue 14 Jan . Earlier Choose", flat.text("days?until=9999-12-31"))
    assert re.search("Tue 31 Dec 2024 to Mon 6 Jan Later . Choose", flat.text("days?until=0001-01-01"))


def test_a_visit_and_a_pause_in_one_tap(flat):
    flat.post("visits/now", on=True)
    assert "The visit is marked until 02:00." in flat.text()
    flat.engine.record([], at("00:20"))
    flat.post("visits/now", on=False)
    assert "A visitor is in" not in flat.text()
    flat.post("pause", on=True)
    assert "Recording is paused" in flat.text("days")
    flat.post("pause", on=False)
    assert "Recording is paused" not in flat.text()


def test_now_says_when_the_resident_got_up_and_where_they_are(flat):
    flat.engine.record(BREAKFAST, at("07:32"))
    page = flat.text()
    assert re.search("Got up 0(6:59|7:0.)", page)
    assert re.search("Someone is in [^.]*iving room", page)


def test_a_stay_away_that_began_before_the_week_keeps_its_dates(flat):
    flat.engine.record([*BREAKFAST, *uses("11:00 hall_motion", "11:01 front_door")], at("12:00", 26))
    assert re.search(r"Away, Tue 14 Jan 11:0\d to Sun 26 Jan 12:00 \(12 days\)", flat.client.get("days").text)


def test_residents_are_named_only_where_there_are_several(flat):
    assert not re.search("Whose it is|Whom care watches|The household", flat.text("setup") + flat.text("days"))
    phones = {f"person.{name}": {"kind": "person", "resident": name} for name in ("ann", "bo")}
    flat.engine.set_home(cared_for(residents=2, sensors=homes.home().to_data()["sensors"] | phones))
    left = [(at("07:35"), "front_door", "ON"), (at("07:36"), "front_door", "OFF")]
    readings = [(at("00:01"), name, "home") for name in phones] + BREAKFAST + left + uses("07:55 kitchen_motion")
    flat.engine.record([*readings, (at("07:40"), "person.bo", "not_home")], at("07:58"))
    assert "Bo Out" in flat.text()
    assert re.search("The household .* Ann .* Bo ", flat.text("days"))
    assert "Whom care watches" in flat.text("setup")


def test_a_correction_can_say_who_where_residents_have_their_own_rows(flat):
    flat.engine.set_home(cared_for(residents=2))
    for name in ("ann", "bo"):
        flat.service.history.note(track_of("activity", name), [Change(at("08:00", 13), "relaxing", 0.9, "")])
    assert "Who Someone Ann Bo" in flat.text("days")
    flat.post("corrections", start="2025-01-13T10:00", end="2025-01-13T11:00", activity="Knitting", resident="bo")
    _household, ann, bo = flat.client.get("days").text.split("<div data-resident=")[1:]
    assert ["Knitting, 10:00 to 11:00" in lane for lane in (ann, bo)] == [False, True]
    assert "Knitting (Bo)" in flat.text("days")


def test_set_up_shows_what_each_choice_would_have_meant(flat):
    assert "Working out what each choice" in flat.text("setup")
    asyncio.run(flat.app.state.site.preview.poll())
    previews = flat.app.state.site.preview.get().values()
    page = flat.text("setup")
    assert len(previews) == 3
    assert all(" ".join(preview.sentence().split()) in page for preview in previews)


def test_under_care_a_later_sensor_waits_to_be_confirmed(open_flat):
    flat = open_flat(home=Home(care=True))
    discovery = SensorDiscovery(flat.engine)
    flat.engine.record([(at("00:00"), "hall_motion", "ON")])
    discovery.poll()
    flat.engine.record([(at("00:00") + MINUTE, "study_motion", "ON")])
    discovery.poll()
    assert "sets them off. study_motion Confirm" in flat.text("setup")
    assert "until you confirm it" in flat.text()
    reply = flat.post("sensors/confirm", sensor="study_motion")
    assert flat.engine.home.catalogue["study_motion"].proves_life
    flat.undo(reply)
    assert not flat.engine.home.catalogue["study_motion"].proves_life


def test_an_entity_that_was_passed_over_is_found_and_added(flat):
    ignored = {f"sensor.plug_{number}": {"kind": "ignored"} for number in range(100)}
    flat.engine.set_home(cared_for(sensors=homes.home().to_data()["sensors"] | ignored))
    assert "sensor.plug_77" not in flat.text("setup")
    assert "sensor.plug_77" in flat.text("setup?find=Plug+77")
    assert "is no sign of life" in flat.post("sensors/add", sensor="sensor.plug_77")["said"]


def test_a_notice_is_marked_normal_or_dealt_with(flat):
    flat.post("setup", **{"carers.bathroom_minutes": 30})
    flat.live([*getting_up("01:59"), *uses("02:00 bathroom_motion")], until=at("02:40"))
    (notice,) = flat.notices()
    assert "Please check now" in flat.text()
    flat.undo(flat.post(f"notices/{notice.message.id}/seen"))
    assert "Please check now" in flat.text()
    marked = flat.post(f"notices/{notice.message.id}/normal", on=True)
    assert "Take back “This is normal”" in flat.text("notices")
    flat.live(until=at("02:41"))
    flat.undo(marked)
    flat.live(until=at("02:50"))
    assert "Take back" not in flat.text("notices")
    (notice,) = (notice for notice in flat.notices() if notice.is_ongoing)
    flat.post(f"notices/{notice.message.id}/close")
    flat.live(until=at("02:51"))
    assert not any(notice.is_open for notice in flat.notices())


def test_every_kind_of_sensor_has_words():
    assert set(KINDS) == set(get_args(Kind))


@pytest.mark.parametrize(("accepted", "language"), [("de-AT,en;q=0.8", "de"), ("pl, fr;q=0.5", "fr"), ("pl", "nl")])
def test_the_page_speaks_the_browsers_language_or_else_the_homes(flat, accepted, language):
    flat.post("setup", language="nl")
    day = {"de": "Di., 14. Jan.", "fr": "mar. 14 janv.", "nl": "di 14 jan"}[language]
    page = flat.client.get("schedule", headers={"Accept-Language": accepted}).text
    assert f'<html lang="{language}">' in page
    assert day in page
    assert "ensed at" not in flat.client.get("days", headers={"Accept-Language": accepted}).text


@pytest.mark.parametrize(("address", "status"), [("setup", 403), ("days?until=soon", 422), ("dayz", 404)])
def test_an_address_that_cannot_be_shown_gets_a_page(flat, address, status):
    flat.logins.add("neighbour", "a long password")
    flat.post("login", name="neighbour", password="a long password")
    reply = flat.client.get(address)
    assert (reply.status_code, "Back to the home" in reply.text) == (status, True)


def test_damage_shows_as_a_fault(flat):
    flat.engine.fault = "The store is damaged."
    assert all("The store is damaged" in flat.text(tab) for tab in ("", "days"))
    assert "All looks well" not in flat.text()


@pytest.mark.parametrize("tab", ["", "days", "notices", "schedule"])
def test_no_tab_reads_what_is_older_than_it_shows(flat, tab):
    """Every query goes by an index, so a year costs what a week does."""
    queries = []
    db = flat.service.store.db
    db.set_trace_callback(queries.append)
    flat.text(tab)
    db.set_trace_callback(None)
    unbounded = {query for query in queries if not query.endswith("LIMIT 1")}
    plans = {row[3] for query in unbounded for row in db.execute(f"EXPLAIN QUERY PLAN {query}")}
    few_rows = {"answers", "carers", "gaps", "json_each", "normal_waits", "visits"}  # each is entered by hand
    assert {plan.split()[1] for plan in plans if plan.startswith("SCAN")} <= few_rows
