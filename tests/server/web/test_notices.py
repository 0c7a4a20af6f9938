"""How notices reach carers."""

import asyncio
import re
import zipfile
from datetime import date

import pytest

import doings
from doings.core.clock import DAY, HOUR, MINUTE
from doings.pipeline.followers import care_of
from doings.pipeline.messages import CARER, Message
from doings.simulation.routine import Shift
from tests.server import homes
from tests.server.web.flats import at, cared_for, getting_up, uses

FALL = getting_up("01:59") + uses("02:00 bathroom_motion")


@pytest.fixture
def fallen(flat, webhook):
    webhook.reaches(flat, "first", "second")
    flat.engine.set_home(cared_for(carers={"bathroom_minutes": 60}))
    flat.engine.record(FALL, at("02:55"))
    return flat


def test_acknowledging_stops_it_but_the_page_is_not_yet_calm(fallen, webhook):
    fallen.live(until=at("03:05"))
    fallen.post(f"notices/{fallen.notices()[0].message.id}/seen")
    fallen.live(until=at("04:30"))
    assert webhook.told == ["first"]
    assert "Seen, but not over yet" in fallen.text()
    fallen.live(uses("04:35 hall_motion bedroom_motion"), until=at("05:00"))
    assert webhook.told == ["first"] * 2
    assert webhook.words[-1].startswith(f"This notice is over: “{webhook.words[0]}” ")
    assert "All looks well" in fallen.text()
    fate = "Sent to first at 03:05. Marked as seen on the page at 03:05. Moving about again. (04:35)"
    assert fate in fallen.text("notices")


def test_a_carer_who_cannot_be_reached_holds_up_nobody(fallen, webhook, caplog):
    webhook.broken = {"first"}
    fallen.live(until=at("03:05"))
    assert webhook.told == ["second"]
    assert "Did not reach first: the webhook answered 500." in fallen.text()
    assert "did not reach first" in caplog.text
    assert "secret-key" not in caplog.text + fallen.client.get("setup").text


def test_it_is_tried_each_minute_until_it_gets_through(fallen, webhook):
    webhook.broken = {"first", "second"}
    fallen.live(until=at("03:05"))
    webhook.broken = set()
    fallen.live(until=at("03:06"))
    assert webhook.told == ["first"]


def test_a_restart_neither_repeats_a_notice_nor_drops_it(fallen, webhook, open_flat):
    fallen.live(until=at("03:05"))
    again = open_flat()
    again.live(until=at("03:10"), every=MINUTE)
    assert webhook.told == ["first"]
    again.live(until=at("03:30"), every=5 * MINUTE)
    assert (webhook.told, len(again.notices())) == (["first", "first", "second"], 1)


def test_what_was_over_before_it_could_be_sent_wakes_nobody(fallen, webhook):
    fallen.engine.record(uses("03:30 hall_motion bedroom_motion"), at("03:40"))
    fallen.live(until=at("04:00"))
    assert webhook.told == []
    assert "In the bathroom since 02:00" in fallen.text()


@pytest.mark.parametrize(
    ("kind", "prompts", "times"), [("dose", False, 4), ("omitted", False, 0), ("omitted", True, 4)]
)
def test_a_calm_notice_goes_round_once_and_a_tasks_waits_for_the_trial_to_end(flat, webhook, kind, prompts, times):
    webhook.reaches(flat, "first", "second")
    flat.post("prompts", on=prompts)
    flat.service.messages.add([Message(flat.engine.now, CARER, kind, "topic", "The pill box.", "Something.")])
    flat.live(until=at("02:30"))
    assert (len(webhook.told), "1 thing worth a look" in flat.text()) == (times, times > 0)


def test_the_test_button_says_whom_it_reached(flat, webhook):
    assert "no carer" in flat.client.post("notices/test").json()["detail"]
    webhook.reaches(flat, "first", "second")
    assert re.search("first, second|second, first", flat.post("notices/test")["said"])
    assert all(body["urgent"] for _, body in webhook.heard)
    flat.desk.book.remove_carer(2)
    flat.post("carers", name="second", address="notify.phone")
    refusal = flat.client.post("notices/test").json()["detail"]
    assert refusal == "The test did not reach second (doings was started without Home Assistant)."
    flat.live(until=at("01:00"))
    assert sorted(webhook.told) == ["first", "first", "second"]


def test_one_daily_message_to_each_with_nothing_private(flat, webhook, open_flat):
    webhook.reaches(flat, "first", "second")
    for time in ("09:59", "10:00", "15:00"):
        flat.engine.record([reading for reading in homes.days(9, 9) if reading[0] <= at(time)], at(time))
        flat = open_flat()
        for job in (flat.desk.daily.poll, flat.desk.dispatcher.poll):
            asyncio.run(job())
        assert sorted(webhook.told) == ["first", "second"] * (time > "09:59")
    figures = r"Last night: Sleep \d h.*; Getting up 0\d:\d\d\. Yesterday: Meals at home \d\."
    assert re.fullmatch(rf"All looks well\. {figures}", webhook.words[0])
    assert "Pill box openings" in flat.text("notices")


def test_a_lasting_change_is_told_once(open_flat, webhook):
    world = doings.simulate(30, seed=2, start=date(2025, 1, 1), faults=False, shift=Shift(day=18, more_night_trips=3))
    flat = open_flat(home=cared_for(care=False))
    webhook.reaches(flat, "first")
    for day in range(19, 31):
        now = at("10:00", 1) + (day - 1) * DAY
        flat.engine.record(world.events.between(flat.engine.now + 1, now).rows(), now)
        for job in (flat.desk.daily.poll, flat.desk.dispatcher.poll):
            asyncio.run(job())
    changes = [notice.message for notice in flat.notices() if notice.message.topic == "night_trips up"]
    assert [(m.text.startswith("Night-time bathroom trips have risen"), m.delivery) for m in changes] == [
        (True, "sent")
    ]
    assert changes[0].time <= at("10:00", 26)
    assert "bathroom" not in str(webhook.heard)


@pytest.mark.parametrize(("start", "end"), [("01:00", "02:30"), ("01:00", "04:00")], ids=["its cause", "itself too"])
def test_a_notice_whose_cause_is_forgotten_is_withdrawn_and_the_carer_hears(fallen, webhook, start, end):
    fallen.live(until=at("03:05"))
    fallen.post("forget", start=f"2025-01-14T{start}", end=f"2025-01-14T{end}")
    fallen.live(until=at("03:40"))
    assert "withdrawn" in " ".join(webhook.words[1:])
    assert {notice.message.kind for notice in fallen.notices() if notice.is_ongoing} <= {"unseen"}


def test_a_worry_that_outlives_its_forgotten_notice_is_told_anew(fallen, webhook):
    fallen.live(until=at("03:15"), every=20 * MINUTE)
    fallen.post("forget", start="2025-01-14T02:59", end="2025-01-14T03:01")
    fallen.live(until=at("03:20"), every=MINUTE)
    assert [notice.message.kind for notice in fallen.notices() if notice.is_waiting] == ["long_bathroom"]
    assert webhook.words[-1] == "A long time in one room, since 02:00."


def test_forgetting_another_day_leaves_an_open_notice_alone(fallen, webhook):
    fallen.live(until=at("03:05"))
    fallen.post("forget", start="2025-01-12T10:00", end="2025-01-12T11:00")
    fallen.live(until=at("03:10"), every=MINUTE)
    assert (webhook.told, [notice.is_waiting for notice in fallen.notices()]) == (["first"], [True])


def test_forgetting_takes_what_came_of_a_notice_and_no_export_holds_an_address(fallen, tmp_path):
    fallen.live(until=at("03:05"))
    fallen.post(f"notices/{fallen.notices()[0].message.id}/seen")
    (tmp_path / "export.zip").write_bytes(fallen.client.get("export").content)
    with zipfile.ZipFile(tmp_path / "export.zip") as export:
        assert b"In the bathroom" in export.read("messages.csv")
        assert not any(b"secret-key" in export.read(name) for name in export.namelist())
    fallen.post("forget", start="2025-01-14T01:00", end="2025-01-14T04:00")
    assert [fallen.service.store.rows(f"SELECT * FROM {table}") for table in ("sendings", "acknowledgements")] == [
        [],
        [],
    ]
    assert (care_of(fallen.engine.pipeline).silence().since or 0) < at("00:00") + HOUR
