"""What a carer is told of, through the whole service."""

import asyncio
import json
import re
from datetime import date
from types import SimpleNamespace

import pytest

from doings.core.clock import HOUR, MINUTE, SECOND
from doings.pipeline.notice_kinds import WATCHED
from doings.server.clocks import Clock
from doings.server.outputs.publisher import Publisher
from tests.server import homes
from tests.server.web.flats import BREAKFAST, at, cared_for, getting_up, uses

GOING_OUT = "hall_motion entrance_motion front_door"
A_VISITOR = uses("10:00 front_door entrance_motion hall_motion", "11:00 " + GOING_OUT)
A_VISITOR += uses(*(f"10:{minute:02} kitchen_motion fridge living_room_motion" for minute in range(5, 60, 5)))
PHONE = {"carers_phone": {"kind": "person", "object": "visitor"}}


def told(flat):
    return [(notice.message.kind, notice.message.time) for notice in flat.notices() if notice.message.kind in WATCHED]


def change(flat, **settings):
    data = flat.engine.home.to_data()
    flat.engine.set_home(cared_for(**settings | {"sensors": data["sensors"] | settings.get("sensors", {})}))


def test_ordinary_days_draw_no_worry(flat):
    flat.engine.record(homes.days(9, 12))
    assert [notice.message.text for notice in flat.notices() if notice.is_urgent] == []


@pytest.mark.parametrize("known", ["marked before", "marked after", "by phone"])
def test_a_visit_is_no_sign_of_life(flat, webhook, known):
    webhook.reaches(flat, "first")
    readings = BREAKFAST + A_VISITOR
    if known == "by phone":
        change(flat, sensors=PHONE)
        comings = (("00:01", "not_home"), ("10:02", "home"), ("11:03", "not_home"))
        readings += [(at(time), "carers_phone", value) for time, value in comings]
    visit = {"start": "2025-01-14T10:00", "end": "2025-01-14T11:00"}
    if known == "marked before":
        flat.post("visits", **visit)
    flat.live(readings, until=at("11:30"), every=HOUR)
    if known == "marked after":
        flat.post("visits", **visit)
    flat.live(until=at("12:05"))
    (notice,) = flat.notices()
    assert re.fullmatch(
        r"No sign of the resident since 07:31\. Someone else was in until 11:0\d\.", notice.message.text
    )
    assert (webhook.told, "Please check now" in flat.text()) == (["first"], True)


def test_a_visit_is_left_out_of_the_figures(flat):
    def meals():
        return asyncio.run(flat.desk.recent.weeks()).days.filter(date=date(2025, 1, 12))["meals"].item()

    assert meals() > 0
    flat.post("visits", start="2025-01-12T11:00", end="2025-01-12T20:00")
    assert meals() is None
    assert "Visit" in flat.text("days")


def test_someone_who_stays_in_bed_through_a_visit_is_told_of(flat):
    change(flat, carers={"up_by": "10:30"})
    flat.engine.mark_visit(at("10:00"), at("11:00"))
    flat.engine.record(A_VISITOR, at("13:00"))
    assert told(flat) == [("still", at("12:00:45"))]


def test_a_long_visit_draws_nothing_while_anyone_moves(flat):
    flat.engine.mark_visit(at("08:00"), at("20:00"))
    flat.engine.record(BREAKFAST + uses(*(f"{hour:02}:00 kitchen_motion hall_motion" for hour in range(8, 21, 2))))
    assert told(flat) == []


def test_faint_motion_after_the_door_is_not_an_empty_home(flat):
    blips = uses(*(f"{minute // 60:02}:{minute % 60:02} entrance_motion" for minute in range(580, 780, 40)))
    flat.engine.record(BREAKFAST + uses(f"09:00 {GOING_OUT}") + blips, at("13:00"))
    (notice,) = flat.notices()
    assert notice.message.text == "Only faint movement since 09:40."
    assert notice.message.time < at("12:30")
    assert flat.engine.status().state.label != "away"


def blips(sensor, first, last, day=14):
    return uses(*(f"{hour:02}:30 {sensor}" for hour in range(first, last + 1)), day=day)


def test_a_blip_after_the_door_does_not_end_a_notice(flat):
    flat.engine.record(BREAKFAST + uses(f"09:00 {GOING_OUT}") + blips("entrance_motion", 9, 11), at("12:00"))
    flat.engine.record(blips("entrance_motion", 12, 13), at("14:00"))
    assert [notice.message.outcome for notice in flat.notices()] == [None]
    flat.engine.record(uses("14:10 hall_motion kitchen_motion fridge"), at("14:20"))
    assert [notice.message.outcome for notice in flat.notices()] == ["Moving about again."]


def test_one_blip_in_the_bathroom_while_in_bed_is_no_stay(flat):
    flat.engine.record(uses("01:00 bedroom_motion", "03:00 bathroom_motion"), at("06:00"))
    assert told(flat) == []


def test_a_cistern_that_fills_puts_nobody_in_the_bathroom(flat):
    flush = [(at("08:00"), "toilet", "ON"), (at("08:02"), "toilet", "OFF")]
    flat.engine.record(BREAKFAST + flush + uses("08:01 hall_motion living_room_motion"), at("09:30"))
    assert told(flat) == []


def test_not_up_by_far_past_the_usual_hour(flat):
    trip = [*getting_up("05:00"), *uses("05:01 bathroom_motion toilet", "05:04 hall_motion bedroom_motion")]
    flat.engine.record([*trip, (at("05:05"), "bed", "ON")], at("14:00"))
    ((kind, time),) = told(flat)
    # This resident gets up at about 08:30.
    assert (kind, at("10:00") <= time) == ("not_up", True)
    flat.engine.record(getting_up("14:10"), at("14:20"))
    assert [notice.message.outcome for notice in flat.notices()] == ["Moving about again."]


IN_THE_NIGHT = {
    "long_bathroom": ("02:00 bathroom_motion toilet", "03:01"),
    "out_at_night": ("03:00 entrance_motion front_door", "03:11"),
}


@pytest.mark.parametrize("kind", IN_THE_NIGHT)
def test_told_at_once_in_quiet_hours_and_on_trial_then_again_then_passed_on(flat, webhook, kind):
    webhook.reaches(flat, "first", "second")
    step, due = IN_THE_NIGHT[kind]
    flat.engine.record(getting_up("01:59" if kind == "long_bathroom" else "02:59") + uses(step))
    flat.live(until=at(due), every=HOUR)
    assert (flat.engine.prompts_on, told(flat)[0][0], webhook.told) == (False, kind, ["first"])
    flat.live(until=at(due) + 80 * MINUTE)
    assert webhook.told == ["first", "first", "second", "second"]
    flat.live(until=at(due) + 90 * MINUTE)
    assert webhook.told[4:] == ["first"]
    assert not re.search("bath|toilet", str(webhook.heard))


def test_checking_the_door_on_the_way_to_bed_is_no_exit(flat):
    there_and_back = getting_up("00:59") + uses("01:00 entrance_motion front_door hall_motion bedroom_motion")
    flat.engine.record([*there_and_back, (at("01:02"), "bed", "ON")], at("06:00"))
    assert told(flat) == []


def test_a_draught_brings_nobody_back_indoors(flat):
    flat.engine.record(getting_up("02:59") + uses(f"03:00 {GOING_OUT}", "03:40 kitchen_motion"), at("04:00"))
    assert [notice.message.outcome for notice in flat.notices()] == [None]
    flat.engine.record(uses("04:10 front_door entrance_motion hall_motion bedroom_motion"), at("04:30"))
    assert [notice.message.outcome for notice in flat.notices()] == ["Someone is moving about indoors again."]


def test_a_flapping_door_draws_one_notice(flat):
    flat.engine.record([(at("03:00") + n * 5 * SECOND, "front_door", ("ON", "OFF")[n % 2]) for n in range(120)])
    flat.engine.record([], at("05:00"))
    assert [kind for kind, _ in told(flat)] == ["out_at_night"]


@pytest.mark.parametrize(
    ("settings", "sensors"),
    [
        ({"pets": True}, "hall_motion kitchen_motion"),
        ({"sensors": {"fridge_plug": {"kind": "power", "room": "kitchen", "object": "fridge"}}}, "fridge_plug"),
    ],
)
def test_a_cat_or_a_compressor_hides_no_stillness(flat, settings, sensors):
    change(flat, **settings)
    flat.engine.record(BREAKFAST + uses(*(f"{hour:02}:00 {sensors}" for hour in range(8, 13))), at("12:30"))
    assert [kind for kind, _ in told(flat)] == ["still"]


def test_without_care_nothing_is_watched_and_the_page_does_not_say_that_all_is_well(flat):
    flat.engine.record([], at("16:00"))
    assert len(told(flat)) == 1
    change(flat, care=False)
    flat.engine.record([], at("18:00"))
    assert [notice.message.outcome for notice in flat.notices()] == ["It is no longer watched."]
    assert "Nothing to report" in flat.text()


def test_a_source_that_dies_at_night(flat, webhook):
    webhook.reaches(flat, "first")
    published = {}
    broker = SimpleNamespace(
        connected=True, topic="doings", on_link=[], publish=lambda topic, text, **_: published.update({topic: text})
    )
    Publisher(flat.service, broker).announce()

    def is_available(entity):
        """As Home Assistant decides it. tests/live has the real one."""
        component = json.loads(published["homeassistant/device/doings/config"])["components"][entity]
        return all(published[source["topic"]] == "online" for source in component["availability"])

    assert "All looks well" in flat.text()
    assert is_available("occupancy")
    flat.live([(at("02:00"), "*", "unavailable")], until=at("02:35"), every=HOUR)
    page = flat.text()
    assert "The connection to the sensors is lost." in page
    assert "All looks well" not in page
    assert list(map(is_available, ("occupancy", "activity", "pause"))) == [False, False, True]
    assert webhook.words[0].startswith("The home has been out of sight since 02:00")
    flat.engine.record([], at("10:00"))
    asyncio.run(flat.desk.daily.poll())
    assert flat.notices()[-1].message.discreet.startswith("The home is out of sight.")


def test_a_stream_that_has_stopped_is_stale_before_it_is_an_outage(open_flat, week):
    assert "The connection to the sensors is lost" in open_flat(week, clock=Clock()).text()
