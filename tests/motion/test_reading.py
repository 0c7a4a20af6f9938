import shutil
from datetime import datetime

import numpy as np
import pytest

import doings
from doings import DoingsWarning, InputError
from doings.motion import read

NOW = 1_736_154_000 * 10**9  # 09:00 UTC on 6 January 2025


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return written


def clocks(recording):
    return recording.to_polars()["time"].dt.to_string("%H:%M:%S%.3f").to_list()


def test_one_reading_a_line_with_labels_and_a_bad_line(write):
    lines = (
        "2025-01-06 09:00:00 AccelerationX 1 Walk\n2025-01-06\t09:00:00\tSpeed 2\n\noops\n2025-01-06 09:00:01 Speed 3\n"
    )
    with pytest.warns(DoingsWarning, match="line 4"):
        frame = read(write("a.txt", lines)).frame
    assert frame.drop("time").to_dict(as_series=False) == {
        "acceleration_x": [1, None],
        "speed": [2, 3],
        "activity": ["Walk", None],
    }


@pytest.mark.parametrize("zipped", [False, True])
def test_sensor_logger(write, tmp_path, zipped):
    rows = "".join(f"{NOW + n * 10**8},{n / 10},3,2,1\n" for n in range(4))
    write("walk/Accelerometer.csv", "time,seconds_elapsed,z,y,x\n" + rows)
    write("walk/Location.csv", f"time,seconds_elapsed,latitude,longitude\n{NOW + 15 * 10**7},0.15,52,4\n")
    write("walk/Gyroscope.csv", "")
    write("walk/Activity.csv", f"time,seconds_elapsed,activity,confidence\n{NOW},0,stationary,high\n")
    write("walk/Annotation.csv", f"time,seconds_elapsed,text\n{NOW + 2 * 10**8},0.2,walking\n")
    write("walk/Metadata.csv", "version,device name,recording timezone\n3,Pixel,Europe/Amsterdam\n")
    recording = read(shutil.make_archive(tmp_path / "z", "zip", tmp_path, "walk") if zipped else tmp_path / "walk")
    assert clocks(recording) == [f"10:00:00.{ms:03}" for ms in (0, 100, 150, 200, 300)]
    assert recording.frame["accelerometer_x"].to_list() == [1, 1, None, 1, 1]
    assert recording.frame["location_latitude"].count() == 1 and recording.frame["activity"].count() == 2


@pytest.mark.parametrize("zipped", [False, True])
def test_phyphox_with_a_pause_and_decimal_commas(write, tmp_path, zipped):
    write("run/Gyroscope.csv", '"Time (s)";"X (rad/s)";"Y (rad/s)";"Z (rad/s)"\n5,0E-1;1,5E0;0;0\n2,5E0;2,5E0;0;0\n')
    write(
        "run/meta/time.csv",
        '"event";"experiment time";"system time";"system time text"\n'
        '"START";0,0E0;1,736154E9;"2025-01-06 10:00:00.000 UTC+01:00"\n'
        '"PAUSE";2,0E0;1,736154002E9;"2025-01-06 10:00:02.000 UTC+01:00"\n'
        '"START";2,0E0;1,73615406E9;"2025-01-06 10:01:00.000 UTC+01:00"\n',
    )
    recording = read(shutil.make_archive(tmp_path / "z", "zip", tmp_path / "run") if zipped else tmp_path / "run")
    assert clocks(recording) == ["10:00:00.500", "10:01:00.500"]
    assert recording.frame["gyroscope_x"].to_list() == [1.5, 2.5]


def test_coarse_stamps_are_spread_and_rows_out_of_order_are_sorted(write):
    rows = "".join(f"2025-01-06 09:00:0{second},{n}\n" for second in (1, 0) for n in range(4))
    recording = read(write("a.csv", "time,x\n" + rows))
    assert np.diff(recording.time).tolist() == [250_000] * 7 and recording.frame["x"].to_list() == [0, 1, 2, 3] * 2


def test_names_units_and_columns_that_are_no_channels(write):
    header = "id,Time (ms),x-accel,GyroZ (deg/s),note,label\n"
    frame = read(write("a.csv", header + "1,0,1,180,hello,3\n2,20,inf,90,,3\n")).frame
    assert frame.columns == ["time", "accel_x", "gyro_z", "activity"]
    assert frame.rows() == [(0, 1, np.pi, "3"), (20_000, None, np.pi / 2, "3")]


@pytest.mark.parametrize("names", [("x", "y", "activity"), ("activity", "x", "y")])
def test_a_table_with_tabs_is_not_one_reading_a_line(write, names):
    cells = "\t".join({"x": "1", "y": "2", "activity": "walking"}[name] for name in names)
    rows = "".join(f"2025-01-06 09:00:0{second}\t{cells}\n" for second in range(5))
    frame = read(write("a.tsv", "\t".join(["time", *names]) + "\n" + rows)).frame
    assert frame.drop("time").rows() == [(1, 2, "walking")] * 5


@pytest.mark.parametrize(
    ("header", "first", "step"),
    [("time", 0, 0.02), ("time_ms", 5 * 10**8, 20), ("Time [µs]", 0, 20_000), ("timestamp (ns)", 10**14, 2 * 10**7)],
)
def test_elapsed_time_in_the_unit_that_the_header_names(write, header, first, step):
    rows = "".join(f"{first + n * step},0,0,1\n" for n in range(5))
    assert read(write("a.csv", f"{header},x,y,z\n{rows}")).period == 20_000


def test_a_slow_channel_that_is_mostly_na(write):
    rows = "".join(f"{n / 50},1,{'NA' if n % 50 else 70}\n" for n in range(200))
    assert read(write("a.csv", "time,x,heart\n" + rows)).frame["heart"].drop_nulls().to_list() == [70] * 4


def test_people_in_one_table_are_never_mixed(write):
    path = write("a.csv", "subject,time,x\n1,0,1\n1,1,1\n2,0,5\n2,1,5\n")
    with pytest.raises(InputError, match="holds 2 recordings"):
        read(path)


def test_activities_are_renamed_merged_and_dropped(person):
    recording = read(person(0, seconds=1), label_map={"Sitting": "still", "standing": "still", "running": ""})
    assert recording.labels.label.to_list() == ["still", "walking"]


def test_frames_and_separate_labels(person, write):
    labels = doings.read_labels(write("l.csv", "start,end,activity\n2025-01-06 09:00:01,2025-01-06 09:00:03,resting\n"))
    recording = read(person(0, seconds=1).to_pandas(), labels)
    (start, _, activity), *others = recording.labels.to_polars().rows()
    assert (start, activity, others) == (datetime(2025, 1, 6, 9, 0, 1), "resting", [])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "time,x\n", "no column of numbers"),
        ("a.csv", "a,b\n1,2\n", "no time column"),
        ("a.csv", "2025-01-06 09:00:00,1,2\n", "needs a header"),
        ("a.csv", "time,x\n0,nan\n", "no readings"),
        ("a.csv", "time,x,y,z\n0,0,0,1\n20,0,0,1\n", "give its unit"),
        ("a.csv", "time,x,y\n0,1,(2)\n1,1,(2)\n", "not a number"),
        ("a.zip", "PK\3\4 and no more", "damaged"),
    ],
)
def test_bad_files_get_one_line(cli, write, name, text, cause):
    done = cli("motion", "features", write(name, text))
    assert done.status == 2 and cause in done.err and name in done.err and done.err.count("\n") == 1


@pytest.mark.parametrize(
    ("name", "rows", "channel"),
    [
        ("one_reading_a_line.txt", 5, "altitude"),
        ("WristMotion.csv", 500, "rotation_rate_x"),
        ("sensor_logger", 264, "gravity_z"),
        ("phyphox", 1000, "linear_acceleration_y"),
    ],
)
def test_real_exports(shared, name, rows, channel):
    recording = read(shared / "formats" / "phone" / name)
    assert recording.frame[channel].count() == rows and len(recording.segments) == 1
