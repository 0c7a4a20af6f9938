"""Files that other programs write give the clean result, or a message that names the cause."""

import pytest

import doings
from doings.core.operations import Op
from doings.stream.cleaning import clean

HOME = doings.Home.from_data({"timezone": "Europe/Berlin"})
CLEAN = [("2025-07-06 19:30", "door", "on"), ("2025-07-07 08:05", "hall", "on")]


def read(path, **options):
    rows = doings.read_events(path, HOME, strict=True, **options).to_polars().rows()
    return [(f"{time:%Y-%m-%d %H:%M}", sensor, value.lower()) for time, sensor, value in rows]


def signs(events):
    operations = clean(events, HOME)
    return [operations.sensors[code] for code in operations.sensor[operations.op == Op.ON]]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{name},sensor,value\n2025-07-06 17:30:00,door,on\n2025-07-07 06:05:00,hall,on\n"
            for name in ("Time (UTC)", "timestamp_utc", "utc_time", "TimeUTC", "last_changed [GMT]")
        ),
        "Time (UTC+01:00),sensor,value\n2025-07-06 18:30,door,on\n2025-07-07 07:05,hall,on\n",
        "Time (America/New_York),sensor,value\n2025-07-06 13:30,door,on\n2025-07-07 02:05,hall,on\n",
        "Time (CET),sensor,value\n2025-07-06 19:30,door,on\n2025-07-07 08:05,hall,on\n",
        "time,timezone,sensor,value\n2025-07-06 17:30:00,UTC,door,on\n2025-07-07 07:05:00,Europe/London,hall,on\n",
        "time,sensor,value,UTC offset\n2025-07-06 12:30:00,door,on,-05:00\n2025-07-07 08:05:00,hall,on,\n",
        "date,time,AM/PM,sensor,value\n2025-07-06,07:30,PM,door,on\n2025-07-07,08:05,AM,hall,on\n",
        "time,sensor,value,\n2025-07-06 7:30:00,door,on,p.m.\n2025-07-07 8:05:00,hall,on,a.m.\n",
        "2025-07-06,07:30:00,PM,door,on\n2025-07-07,08:05:00,AM,hall,on\n",
        "time,door,hall\n2025-07-06 19:30,on,\n2025-07-06 19:31,on,\n2025-07-07 08:05,on,on\n",
    ],
)
def test_layouts(saved, text):
    assert read(saved(text)) == CLEAN


def test_a_zone_that_is_not_the_homes_is_named(saved):
    with pytest.raises(doings.InputError, match="line 2: the time zone 'PST'"):
        read(saved("time,tz,sensor,value\n2025-07-06 17:30:00,PST,door,on\n"))


def test_labels_in_utc_and_in_halves_of_the_day(saved):
    text = "Start (UTC),,End (UTC),,activity\n2025-07-06 11:30,AM,2025-07-06 1:00,PM,cooking\n"
    labels = doings.read_labels(saved(text), HOME).to_polars()
    assert [f"{labels[edge][0]:%H:%M}" for edge in ("start", "end")] == ["13:30", "15:00"]


@pytest.mark.parametrize("stable", [False, True], ids=["turned round", "sorted"])
def test_newest_first_with_times_to_the_minute(saved, stable):
    minutes = ["09:00", "09:00", "11:00", "11:01", "13:00", "13:00", "15:00", "15:00"]
    rows = [(f"2025-07-06 {time}", "door", ("on", "off")[nth % 2]) for nth, time in enumerate(minutes)]
    written = sorted(rows, key=lambda row: row[0], reverse=True) if stable else rows[::-1]
    assert read(saved("time,sensor,value\n" + "\n".join(map(",".join, written)))) == rows


def test_influxdb(saved):
    header = ",result,table,_start,_stop,_time,_value,_field,_measurement,domain,entity_id"
    row = ",,0,2025-07-01T00:00:00Z,2025-07-31T00:00:00Z,2025-07-06T17:3{}:00Z,{},{},state,{}".format
    lines = ["#group,false,false,true", "#default,_result,,", header, row(0, 1, "value", "binary_sensor,door")]
    lines += [row(1, 1900, "value", "sensor,kettle"), "", "#datatype,string,long,dateTime:RFC3339,a,b,string", header]
    lines += [row(0, "on", "state", "binary_sensor,door"), row(0, "Door", "friendly_name_str", "binary_sensor,door")]
    expected = [("2025-07-06 19:30", "binary_sensor.door", "on"), ("2025-07-06 19:31", "sensor.kettle", "1900")]
    path = saved("\r\n".join(lines))
    assert read(path) == read(path, columns={"time": "_time"}) == expected
    with pytest.raises(doings.InputError, match="each window's mean"):
        read(saved("\n".join(lines).replace("_result", "mean")))


def test_openhab(saved):
    said = [
        ("ItemStateChangedEvent", "Item 'Bed' changed from NULL to ON"),
        ("ItemCommandEvent", "Item 'Lamp' received command ON"),
        ("ItemStateChangedEvent", "Item 'Door' changed from CLOSED to OPEN (source: org.openhab.core.thing$z:door)"),
        ("GroupStateChangedEvent", "Item 'gDoors' changed from CLOSED to OPEN through Door"),
        ("ThingStatusInfoChangedEvent", "Thing 'zigbee:device:1' changed from ONLINE to OFFLINE"),
        ("ItemStateChangedEvent", "Kettle changed from 0.5 W to 1.9 kW"),
        ("ItemStateChangedEvent", "Item 'Door' changed from OPEN to UNDEF"),
    ]
    lines = (
        f"2025-07-06 19:3{n}:00.123 [INFO ] [openhab.event.{kind} ] - {text}" for n, (kind, text) in enumerate(said)
    )
    path = saved("\n".join(lines), "events.log")
    assert [row[1:] for row in read(path)[1:]] == [("Door", "open"), ("Kettle", "1900.0"), ("Door", "unavailable")]
    assert signs(doings.read_events(path, HOME)) == ["Door"]


def test_the_history_panels_hourly_means_and_first_states_are_no_activity(saved):
    means = [f"sensor.tv,{hour}.5,2025-07-0{day}T{hour:02}:00:00.000Z" for day in (1, 2) for hour in range(24)]
    states = ["binary_sensor.door,on,2025-07-01T00:00:00.000Z", "binary_sensor.hall,off,2025-07-03T08:01:02.000Z"]
    path = saved(
        "\n".join(["entity_id,state,last_changed", *means, *states, "binary_sensor.hall,on,2025-07-03T09:00:01Z"])
    )
    with pytest.warns(doings.DoingsWarning, match="before 2025-07-03 10:01 it holds only hourly means"):
        events = doings.read_events(path, HOME)
    assert events.to_polars()["time"].dt.day().unique().to_list() == [3]
    assert signs(events) == ["binary_sensor.hall"]
    with pytest.raises(doings.InputError, match="only hourly means"):
        doings.read_events(saved("\n".join(["entity_id,state,last_changed", *means])))


@pytest.mark.parametrize("year", [2014, 2036])
def test_a_row_years_from_the_rest_is_left_out_and_named(saved, year):
    rows = [f"{year if minute == 5 else 2025}-07-06 19:{minute:02}:00,hall,on" for minute in range(30)]
    path = saved("\n".join(["time,sensor,value", *rows]))
    with pytest.warns(doings.DoingsWarning, match=f"line 7: the date {year}-07-06 is over a year from the rest"):
        assert len(doings.read_events(path)) == 29
    with pytest.raises(doings.InputError, match="over a year"):
        read(path)


def test_task_numbers_as_a_spreadsheet_writes_them(saved):
    text = "2008-11-10,14:28:17,M22,ON,{0},{1}\n2008-11-10,14:28:19,M23,ON,{0},{1}\n".format
    plain, spelled = (doings.read_labels(saved(text(*pair))).frame for pair in ((2, 15), ("2E+00", "1.5E+01")))
    assert spelled.equals(plain)
    assert plain.select("resident", "activity").rows() == [("2", "15")]
