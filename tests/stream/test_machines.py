"""What a machine does is no sign of life."""

import gzip
from datetime import UTC, datetime

import pytest

from doings import Events, Home
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.core.operations import Op
from doings.core.state_values import automated
from doings.stream.cleaning import clean
from doings.stream.outages import outages
from tests.support import SHARED, at, log, require

KETTLE = {"kind": "power", "room": "kitchen", "object": "kettle"}
PLUG = KETTLE | {"kind": "switch"}
MOTION = {"kind": "motion", "room": "kitchen"}


def cleaned(events, zone=None, **sensors):
    return clean(events if isinstance(events, Events) else Events.from_rows(events, zone), Home(sensors=sensors))


def ops(operations):
    return [Op(op).name for op in operations.op]


def uses(name, starts, on="on", off="off"):
    return [row for start in starts for row in ((start, name, on), (start + 2 * MINUTE, name, off))]


def test_an_automations_plug_and_its_meter_are_no_use_but_a_hand_is():
    rows = [(0, "meter", "0"), (HOUR, "plug", automated("on")), (HOUR + 5 * SECOND, "meter", "900")]
    rows += [(HOUR + MINUTE, "meter", "0"), (2 * HOUR, "plug", automated("off")), (5 * HOUR, "plug", "on")]
    operations = cleaned(rows, plug=PLUG, meter=KETTLE)
    assert operations.time[operations.op <= Op.LEVEL].tolist() == [5 * HOUR]
    assert operations.is_sign[-1]


def test_a_timer_is_known_from_its_third_day_and_across_a_change_of_clocks():
    starts = [at(f"2025-03-{day} 07:06", "Europe/Berlin") + day * SECOND for day in range(27, 32)]
    operations = cleaned(uses("plug", starts), "Europe/Berlin", plug=PLUG)
    assert operations.is_sign[operations.op == Op.ON].tolist() == [True, True, False, False, False]


def test_a_habit_is_no_timer():
    starts = [day * DAY + 7 * HOUR + minute * MINUTE for day, minute in enumerate((3, 11, 6, 20, 9))]
    assert cleaned(uses("kettle", starts, "2000", "0"), kettle=KETTLE).is_sign.sum() == 5


@pytest.mark.parametrize(("minutes", "signs"), [((0, 9, 31, 40, 75), 1), ((0, 120, 241, 359, 480), 2)])
def test_an_appliance_that_heats_again_proves_nothing(minutes, signs):
    starts = [minute * MINUTE for minute in minutes]
    assert cleaned(uses("oven", starts, "2000", "0"), oven=KETTLE).is_sign.sum() == signs


@pytest.mark.parametrize(
    ("last_motion", "is_sign"), [("09:58 pir on", True), ("07:00 pir off", False), ("07:00 pir unavailable", True)]
)
def test_a_plug_proves_nothing_in_a_room_that_is_seen_to_be_empty(last_motion, is_sign):
    operations = cleaned(log(f"06:00 pir off\n{last_motion}\n10:00 kettle 2000"), pir=MOTION, kettle=KETTLE)
    assert operations.is_sign[-1] == is_sign


def test_while_a_robot_cleans_a_door_proves_life_and_movement_does_not():
    events = log("""09:00 robot cleaning\n09:05 pir on\n09:06 pir off\n09:10 door on\n09:30 robot returning
        09:33 robot docked\n09:34 pir on\n09:35 pir off\n09:40 pir on""")
    operations = cleaned(events, robot={"kind": "robot"}, pir=MOTION, door={"kind": "contact"})
    assert operations.time[operations.is_sign].tolist() == [at("09:10"), at("09:40")]


def test_a_robot_that_never_says_it_has_finished_does_not_blind_the_home():
    assert cleaned(log("09:00 robot cleaning\n14:00 pir on"), robot={"kind": "robot"}, pir=MOTION).is_sign[-1]


@pytest.mark.parametrize(
    "text",
    ["09:00 a on", "08:00 a off\n08:30 a unavailable\n09:00 a on", "08:00 a off\n09:00 a 2025-01-06T09:00:00+00:00"],
)
def test_an_alarm_that_sounds_is_always_news(text):
    operations = cleaned(log(text), a={"kind": "alarm"})
    assert operations.op[-1] in (Op.ON, Op.PULSE) and not operations.is_sign.any()


def test_a_buttons_old_press_is_not_pressed_again_by_a_restart():
    stamp = datetime.fromtimestamp(HOUR / SECOND, UTC).isoformat()
    rows = [
        (0, "b", "1969-01-01T00:00:00+00:00"),
        (HOUR, "b", stamp),
        (2 * HOUR, "b", "unavailable"),
        (3 * HOUR, "b", stamp),
    ]
    operations = cleaned(rows, b={"kind": "button"})
    assert operations.time[operations.is_sign].tolist() == [HOUR]


def test_a_wash_is_one_use_by_the_machines_own_state():
    states = ["ready", "wash", "weight_sensing", "rinse", "pause", "spin", "finished"]
    rows = [(n * 10 * MINUTE, "w", state) for n, state in enumerate(states)] + [(5 * HOUR, "w", "off")]
    operations = cleaned(rows, w={"kind": "appliance", "object": "washer"})
    assert ops(operations[operations.op <= Op.LEVEL]) == ["ON", "OFF"] and not operations.is_sign.any()


def test_units_and_inversion():
    operations = cleaned(log("09:00 k 0.004\n09:01 k 1.9"), k=KETTLE | {"unit": "kW"})
    assert ops(operations) == ["STATE", "ON"] and operations.level[-1] == 1900
    mat = cleaned(log("09:00 m on\n22:00 m off\n23:00 m off\n23:30 m on"), m={"kind": "pressure", "inverted": True})
    assert ops(mat) == ["STATE", "ON", "OFF"]


def test_a_room_name_gives_the_rooms_index():
    events = log("09:00 where Küche\n09:01 where Küche\n09:05 where not_home")
    operations = cleaned(events, a={"kind": "motion", "room": "hall"}, b=MOTION, where={"kind": "room_name"})
    assert operations.level.tolist() == [1, -1] and set(ops(operations)) == {"AMBIENT"}


def test_a_sudden_rise_in_humidity_is_a_shower_and_a_slow_one_is_not():
    levels = [*range(40, 70), 70, 92, 90, 80, 70]
    rows = [(n * 10 * MINUTE, "h", level) for n, level in enumerate(levels)]
    operations = cleaned(rows, h={"kind": "humidity", "room": "bathroom", "object": "shower"})
    assert operations.time[operations.op <= Op.LEVEL].tolist() == [310 * MINUTE, 318 * MINUTE]


def test_a_television_neither_makes_an_outage_nor_hides_one():
    sensors = {"pir": MOTION, "tv": {"kind": "player"}}
    assert not outages(cleaned(log("09:00 pir off\n09:01 tv unavailable\n10:00 pir on"), **sensors))
    rows = uses("pir", [0]) + uses("tv", range(HOUR, 30 * HOUR, HOUR), "playing")
    assert len(outages(cleaned(rows, **sensors))) == 1


@pytest.mark.parametrize(("thermometers", "found"), [("ab", 1), ("a", 0)])
def test_a_sources_heartbeat_is_learned_but_one_sensor_does_not_speak_for_it(thermometers, found):
    beats = range(0, 4 * DAY, 5 * MINUTE)
    rows = [(time, thermometers[n % len(thermometers)], "21") for n, time in enumerate(beats)]
    rows += uses("pir", range(0, 4 * DAY + 4 * HOUR, 3 * HOUR))
    assert len(outages(cleaned(rows, pir=MOTION, a={"kind": "temperature"}, b={"kind": "temperature"}))) == found


@pytest.mark.parametrize(
    ("trace", "thing", "starts", "signs"),
    [
        ("Refrigerator/dev_B83B9E_2012.02.01", "kettle", 38, 1),
        ("Dishwasher/dev_B82F81_2011.08.10", "dishwasher", 1, 0),
        ("Washingmachine/dev_D31FFD_2012.06.14", "washer", 3, 0),
    ],
)
def test_real_appliances(trace, thing, starts, signs):
    path = SHARED / "power" / f"{trace}.csv.gz"
    require(path.exists(), "needs the tracebase recordings")
    with gzip.open(path, "rt") as lines:
        rows = [(at(line[11:19]), "p", line.split(";")[1]) for line in lines]
    operations = cleaned(rows, p={"kind": "power", "object": thing})
    assert ((operations.op == Op.ON).sum(), operations.is_sign.sum()) == (starts, signs)
