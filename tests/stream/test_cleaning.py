import pytest

import doings
from doings import Home
from doings.core.clock import HOUR, SECOND
from doings.core.operations import Op
from doings.stream.cleaning import clean
from doings.stream.outages import outages
from tests.support import at, log


def home(**sensors):
    return Home.from_data({"sensors": sensors})


def switched(events, home):
    operations = clean(events, home)
    return [Op(op).name for op in operations.op if op <= Op.PULSE]


def test_a_repeated_off_is_one_off():
    once = [(at("09:00"), "hall", "on"), (at("09:01"), "hall", "off")]
    again = [(at("09:01") + 5 * n * SECOND, "hall", "off") for n in range(1, 121)]
    plain, repeated = (clean(doings.Events.from_rows(rows), Home()).to_polars() for rows in (once, once + again))
    assert plain.equals(repeated)


def test_a_sensor_gives_pulses_until_its_first_off():
    events = log("09:00 a on\n09:01 a on\n09:02 a off\n09:03 a on\n09:04 a on\n09:05 b\n09:06 b")
    assert switched(events, Home()) == ["ON", "PULSE", "OFF", "ON", "PULSE", "PULSE"]


@pytest.mark.parametrize(("watts", "uses"), [((1, 1, 1900, 0.5, 400, 1), ["ON", "OFF"]), ((7,) * 6, [])])
def test_a_plug_that_pauses_is_one_use_and_standby_is_none(watts, uses):
    times = ("09:00", "09:01", "09:02", "09:03", "09:05", "09:06", "10:00")
    events = log("\n".join(f"{time} plug {level}" for time, level in zip(times, (*watts, watts[-1]), strict=True)))
    assert switched(events, home(plug={"kind": "power"})) == uses


def test_an_ignored_sensor_says_nothing_under_any_name():
    events = log("09:00 cat_flap on\n09:01 flap on\n09:02 hall on")
    assert clean(events, home(cat_flap={"kind": "ignored", "aliases": ["flap"]})).used_sensors() == ("hall",)


@pytest.mark.parametrize("online", [False, True])
def test_sensors_that_return_together_are_no_activity(world, model, online):
    names, zone = (
        [name for name, sensor in world.home.sensors.items() if sensor.kind == "motion"][:6],
        world.home.timezone,
    )
    lines = [f"09:00 {name} off" for name in names] + [f"09:30 {names[0]} on", f"09:31 {names[0]} off"]
    lines += [f"10:00 {name} unavailable" for name in names] + [f"12:00 {name} on" for name in names]
    events = log("\n".join(lines), zone)
    operations = clean(events, world.home)
    assert not (operations.between(at("10:00", zone)).op <= Op.LEVEL).any()
    gap = model.recognize(events, online).between(at("10:00", zone), at("12:00", zone))
    assert gap.frame.select("start", "end", "activity").rows() == [(at("10:00", zone), at("12:00", zone), "unknown")]


def test_a_sensor_that_keeps_dropping_out_is_no_sign_of_life():
    flaps = [f"{hour}:00 a unavailable\n{hour}:30 a on" for hour in range(10, 20)]
    events = log("\n".join(["09:00 a off", "09:00 b off", "09:00 c off", *flaps]))
    assert switched(events, home(a={"kind": "motion"})) == []


@pytest.mark.parametrize(("last", "unknown"), [("door", 0), ("sofa", 1)])
def test_two_silent_days_are_an_outage_unless_someone_left(last, unknown):
    events = log(f"09:00 {last} on\n09:01 {last} off\n2025-01-08T09:00 door on")
    found = outages(clean(events, home(door={"kind": "contact", "object": "outside_door"})))
    assert len(found) == unknown
    assert (found.end - found.start > 47 * HOUR).all()


@pytest.mark.parametrize(("second", "care", "unknown"), [("hall", False, 0), ("hall", True, 1), ("stairs", False, 1)])
def test_a_lone_blip_does_not_make_a_trip_an_outage(second, care, unknown):
    sensors = {"door": {"object": "outside_door"}, "hall": {"kind": "motion"}, "stairs": {"kind": "motion"}}
    events = log(f"09:00 door on\n09:01 door off\n11:00 hall on\n11:01 {second} on\n2025-01-08T09:00 door on")
    assert len(outages(clean(events, Home.from_data({"care": care, "sensors": sensors})))) == unknown
