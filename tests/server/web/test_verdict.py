"""'All looks well' needs sensors that are alive, and a recent sign of life or a silence that is explained."""

import asyncio

import pytest

from doings.core.clock import DAY, HOUR, MINUTE
from doings.server.notices.verdict import verdict
from tests.server import homes
from tests.server.web.flats import BREAKFAST, at, cared_for, getting_up, uses

GOING_OUT = BREAKFAST + uses("08:00 hall_motion front_door")


def judged(flat, notices=()):
    """With no notices, this is what is said before any is raised, and after a carer has closed them."""
    return verdict(flat.service, list(notices))


@pytest.mark.parametrize(
    ("readings", "now"),
    [([], "03:00"), (BREAKFAST, "07:50"), (GOING_OUT, "09:30")],
    ids=["asleep at night", "just seen", "out by the door"],
)
def test_green_with_a_recent_sign_or_an_explained_silence(flat, readings, now):
    flat.engine.record(readings, at(now))
    assert judged(flat, flat.notices()) == ("good", "All looks well", "")


@pytest.mark.parametrize(("readings", "now"), [(BREAKFAST, "12:32"), (GOING_OUT, "22:01")], ids=["by day", "once out"])
def test_not_green_when_every_sensor_has_been_silent_for_hours(flat, readings, now):
    flat.engine.record(readings, at(now))
    assert judged(flat).tone == "unsure"
    assert judged(flat).reason


@pytest.mark.parametrize("lost", ["pause", "restart"])
def test_a_minute_unseen_after_entering_the_bathroom_is_not_an_outing(flat, lost):
    flat.engine.record(BREAKFAST + uses("09:00 hall_motion bathroom_motion"), at("09:01"))
    if lost == "pause":
        flat.service.pause()
        flat.engine.record([], at("09:02"))
        flat.service.resume()
    else:
        flat.service.was_blind(at("09:01") + 1, at("09:04"))
    flat.live(until=at("12:00"))
    assert judged(flat).tone == "unsure"
    assert judged(flat, flat.notices()).tone == "alarm"


@pytest.mark.parametrize("readings", [[], BREAKFAST, GOING_OUT], ids=["in bed", "up", "out"])
def test_not_green_after_ten_hours_stopped_until_something_is_heard(flat, readings):
    flat.engine.record(readings)
    back = flat.engine.now + 10 * HOUR
    flat.service.was_blind(flat.engine.now + 1, back)
    flat.engine.record([], back + 5 * MINUTE)
    assert judged(flat).tone == "unsure"


def test_not_green_in_a_new_home_that_has_only_sent_off(open_flat):
    flat = open_flat(home=cared_for())
    flat.engine.record([(at("10:00"), name, "OFF") for name in homes.home().sensors], at("10:10"))
    assert judged(flat).tone == "unsure"


def test_not_green_when_the_motion_sensors_are_lost_and_the_fridge_opens_once(flat):
    lost = [
        (at("07:40"), sensor.name, "unavailable") for sensor in flat.engine.home.catalogue if sensor.senses_movement
    ]
    flat.engine.record(BREAKFAST + lost + uses("08:00 fridge"), at("08:05"))
    assert judged(flat).tone == "unsure"


def test_an_urgent_notice_that_is_not_over_outlasts_the_week(flat, webhook):
    webhook.reaches(flat, "first")
    flat.engine.record(getting_up("01:59") + uses("02:00 bathroom_motion"))
    flat.live(until=at("05:00"))
    notice = next(notice for notice in flat.notices() if notice.is_urgent)
    flat.desk.book.acknowledge(notice.message.id, "first", flat.engine.now)
    flat.live(until=at("10:00", 24), every=5 * DAY)
    asyncio.run(flat.desk.daily.poll())
    asyncio.run(flat.desk.dispatcher.poll())
    assert notice.message.text in flat.text()
    assert "All looks well" not in flat.text()
    assert f"Not over since Tue 14 Jan: “{notice.message.discreet}”" in webhook.words[-1]

    flat.live(
        uses("11:00 hall_motion kitchen_motion fridge", "11:02 living_room_motion", day=24), until=at("11:20", 24)
    )
    assert any(words.startswith(f"This notice is over: “{notice.message.discreet}”") for words in webhook.words)
