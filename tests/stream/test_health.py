from doings import Events, Home
from doings.core.clock import DAY, HOUR, MINUTE
from doings.stream.cleaning import Cleaner
from doings.stream.health import SensorHealth, Trouble
from tests.invariants import suite

ROOMS = ("hall", "kitchen", "bathroom", "bedroom")
HOME = Home(
    sensors={room: {"kind": "motion", "room": room} for room in ROOMS}
    | {"tv": {"kind": "player"}, "cell": {"kind": "battery", "powers": "hall"}}
)


def days(count, rooms=ROOMS, first=0):
    starts = [day * DAY + hour * HOUR for day in range(first, first + count) for hour in range(7, 23)]
    return [
        (start + lag, room, value) for start in starts for room in rooms for lag, value in ((0, "on"), (MINUTE, "off"))
    ]


def troubles(rows, now=None):
    return SensorHealth(HOME).update(Cleaner(HOME).update(Events.from_rows(rows), now))


def test_a_sensor_that_is_unavailable_for_an_hour_is_in_trouble_and_a_television_is_not():
    rows = [(0, "tv", "unavailable"), (HOUR, "hall", "unavailable"), (HOUR + 10 * MINUTE, "hall", "off")]
    rows += [(2 * HOUR, "kitchen", "unavailable"), (5 * HOUR, "kitchen", "off")]
    assert troubles(rows) == [
        Trouble(3 * HOUR, "kitchen", "unavailable", False),
        Trouble(5 * HOUR, "kitchen", "unavailable", True),
    ]


def test_an_outage_is_no_sensors_fault():
    rows = [(HOUR, room, "unavailable") for room in ROOMS] + [(9 * HOUR, room, "off") for room in ROOMS]
    assert troubles(rows, 12 * HOUR) == []


def test_a_sensor_that_falls_silent_is_found_within_a_day_and_a_trip_silences_nobody():
    assert troubles(days(5) + days(2, first=9)) == []
    (trouble,) = troubles(days(5) + days(2, ROOMS[:-1], first=5))
    assert trouble[1:] == ("bedroom", "silent", False) and trouble.time < 6 * DAY


def test_a_flat_battery_is_told_once_for_the_sensor_that_it_powers():
    rows = [(n * HOUR, "cell", level) for n, level in enumerate([40, 9, 14, 8, 100, "on"])]
    told = [(trouble.time // HOUR, *trouble[1:]) for trouble in troubles(rows)]
    assert told == [(1, "hall", "battery", False), (4, "hall", "battery", True), (5, "hall", "battery", False)]


class TestInvariants(suite.Invariants):
    def tracker(self):
        return SensorHealth(suite.HOME)

    def test_new_and_missing_sensors_are_tolerated(self):
        rows = [(time, sensor.replace("hall", "new"), value) for time, sensor, value in suite.ORDINARY]
        assert suite.Run(self.tracker()).feed(rows).decisions == []
