"""What the page shows and saves, without a browser."""

import re

import pytest

import doings
from doings.core.clock import SECOND, to_datetime
from doings.server.clocks import Clock
from doings.server.learning.fitting import learn
from tests.server import homes
from tests.server.web.flats import BREAKFAST, TABS, at, uses


def test_a_new_home_can_be_set_up_with_no_file(open_flat):
    flat = open_flat(home=doings.Home(), clock=Clock())
    assert all(flat.text(tab) for tab in TABS)
    assert "No sensor has reported yet." in flat.text()
    flat.client.post("/api/events", json=[{"sensor": "s/1", "value": "on"}]).raise_for_status()
    assert all(flat.text(tab) for tab in TABS)
    assert "Describe them" in flat.text()
    flat.post("sensors", sensor="s/1", kind="contact", room=" Kitchen", object="Food cupboard")
    flat.post("setup", **{"name": "Flat 2", "care": True, "carers.up_by": "9:30", "live.notify": "notify.phone"})
    flat.post("setup", **{"carers.up_by": "", "carers.night": ["23:00", "05:00"]})
    home = open_flat().engine.home.to_data()
    assert home["sensors"] == {"s/1": {"kind": "contact", "room": "kitchen", "object": "food_cupboard"}}
    assert (home["name"], home["care"], home["carers"]) == ("Flat 2", True, {"night": ["23:00:00", "05:00:00"]})


def test_today_so_far(flat):
    morning = [reading for reading in homes.days(9, 9) if reading[0] < at("11:00") and reading[1] != "pill_box"]
    flat.engine.record(morning + uses("09:40 pill_box pill_box", "11:20 living_room_motion"), at("11:30"))
    page = flat.text()
    assert "Last sign of life 10 min ago The living room, at 11:20." in page
    assert "Pill box opened today 1 at 09:40" in page
    assert "last night" in page
    flat.engine.record([(at("11:31"), "pill_box", "unavailable")])
    assert "its sensor may be out of order" in flat.text()


def test_weeks_are_turned_no_further_than_what_is_stored(flat):
    assert re.search("Wed 8 Jan to Tue 14 Jan . Earlier Choose", flat.text("days?until=9999-12-31"))
    assert re.search("Tue 31 Dec to Mon 6 Jan Later . Choose", flat.text("days?until=0001-01-01"))


def test_a_correction_keeps_an_edge_that_was_not_touched(flat):
    start, end = at("12:00", 13) + 7 * SECOND, at("12:30", 13) + 9 * SECOND
    times = {"start": "2025-01-13T12:00", "end": "2025-01-13T12:20", "span_start": start, "span_end": end}
    flat.post("corrections", activity="Reading", **times)
    assert flat.service.history.answers().to_timeline().frame.rows() == [(start, at("12:20", 13), "reading")]


def test_the_model_learns_from_a_correction(flat):
    start, end = flat.service.history.timeline("activity", at("00:00", 13)).frame.filter(activity="relaxing").row(0)[:2]
    times = {edge: to_datetime(time, "UTC").isoformat() for edge, time in (("start", start), ("end", end))}
    assert "will learn" in flat.post("corrections", activity="Knitting", **times)
    assert "knitting" in learn(flat.service.store).models.activities


def test_reminders_come_and_go(flat):
    for time in ("08:30", "20:00"):
        flat.post("reminders", at=time, object="pill_box", message="", days=["mon", "tue"], dose=False)
    assert "08:30 Pill box Mon, Tue." in flat.text("schedule")
    flat.engine.record(BREAKFAST, at("09:10"))
    assert "No sign that the pill box was opened for the 08:30 reminder." in flat.text()
    assert "It is time for the pill box." in flat.text("notices")
    flat.post("reminders/remove", which=flat.engine.home.prompting.reminders[0].model_dump_json())
    assert [reminder.at.hour for reminder in flat.engine.home.prompting.reminders] == [20]


def test_a_visit_and_a_pause_in_one_tap(flat):
    flat.post("visits/now", on=True)
    assert "A visitor is in" in flat.text()
    flat.engine.record([], at("00:20"))
    flat.post("visits/now", on=False)
    assert "A visitor is in" not in flat.text()
    flat.post("pause", on=True)
    assert "Recording is paused" in flat.text("days")
    flat.post("pause", on=False)
    assert "Recording is paused" not in flat.text()


def test_bad_input_gets_one_line_and_changes_nothing(flat):
    span = {"start": "2025-01-13T10:00", "end": "2025-01-13T11:00"}
    faulty = [
        ("setup", {"timezone": "Mars"}, "unknown time zone"),
        ("setup", {"residents": "none"}, "residents"),
        ("setup", {"knowledge.ontology": "other.ttl"}, "cannot be set here"),
        ("sensors", {"sensor": "tv", "kind": "telly", "room": "", "object": ""}, "kind"),
        ("sensors", {"sensor": "nothing", "kind": "", "room": "", "object": ""}, "no sensor"),
        ("reminders", {"at": "08:00", "days": ["mon"]}, "an object or a message"),
        ("reminders", {"at": "08:00", "message": "Tea"}, "at least one day"),
        ("carers", {"name": "son", "address": "file:///notices"}, "webhook"),
        ("carers", {"name": " ", "address": "notify.phone"}, "needs a name"),
        ("carers/link", {"address": "javascript:0"}, "https"),
        ("visits", span | {"end": "2025-01-13T09:00"}, "end after"),
        ("visits", span | {"end": "2026-01-13T11:00"}, "a month"),
        ("forget", span | {"start": "0025-01-13T10:00"}, "the year 25"),
        ("corrections", span | {"activity": ""}, "needs a name"),
        ("corrections", span | {"activity": "x", "start": "noon"}, "start"),
        ("notices/7/seen", {}, "no notice"),
        (f"visits/{10**30}/remove", {}, "visit"),
    ]
    before = list(flat.service.store.db.iterdump())
    for path, values, cause in faulty:
        reply = flat.client.post(path, json=values)
        assert (reply.status_code in (400, 422), cause in reply.json()["detail"]) == (True, True), (path, reply.text)
        assert "prompting." not in reply.text
    assert list(flat.service.store.db.iterdump()) == before


@pytest.mark.parametrize("tab", ["", "days", "notices", "schedule"])
def test_no_tab_reads_what_is_older_than_it_shows(flat, tab):
    """Every query goes by an index, so a year costs what a week does."""
    queries, db = [], flat.service.store.db
    db.set_trace_callback(queries.append)
    flat.text(tab)
    db.set_trace_callback(None)
    unbounded = {query for query in queries if not query.endswith("LIMIT 1")}
    plans = {row[3] for query in unbounded for row in db.execute(f"EXPLAIN QUERY PLAN {query}")}
    assert {plan for plan in plans if plan.startswith("SCAN")} <= {"SCAN carers", "SCAN visits"}
