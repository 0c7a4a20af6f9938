import gzip
import io
import re

import pandas as pd
import polars as pl
import pytest

import doings
from doings.core.clock import HOUR
from doings.io import files
from doings.io.tables import read_table
from tests.io.samples import PLAIN, ROWS, rows

pytestmark = pytest.mark.filterwarnings("error::doings.core.errors.DoingsWarning")
BERLIN = doings.Home(timezone="Europe/Berlin")
LABELS = "start,end,activity\n2025-01-20 08:00:00,2025-01-20 08:30:00,cooking\n"


def stamped(layout, text=PLAIN):
    return re.sub(r"2025\S+ [\d:]+", lambda stamp: layout(pd.Timestamp(stamp[0])), text)


SAVINGS = {
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces and quotes": lambda text: re.sub(r"[^,\n]+", r' "\g<0>" ', text),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "empty rows": lambda text: text.replace("\n", ",\n\n,,\n"),
    "title": lambda text: "My flat,,\nDate:,2025-02-01\n\n" + text,
    "capitals": lambda text: text.replace(text.split()[0], text.split()[0].upper()),
    "no header": lambda text: text.partition("\n")[2],
    "unsorted": lambda text: "\n".join([text.split()[0], *text.splitlines()[:0:-1]]),
    "day first": lambda text: stamped(lambda time: f"{time:%d.%m.%Y %H:%M:%S}", text),
    "month first": lambda text: stamped(lambda time: f"{time:%m/%d/%y %I:%M:%S %p}", text),
    "month name": lambda text: stamped(lambda time: f"{time:%a %d %b %Y %H:%M:%S}", text),
    "compact": lambda text: stamped(lambda time: f"{time:%Y%m%d%H%M%S}", text),
    "as in a file's name": lambda text: stamped(lambda time: f"{time:%Y-%m-%d_%H-%M-%S}", text),
    "Unix date": lambda text: stamped(lambda time: f"{time:%a %b %d %H:%M:%S} UTC 2025", text),
    "JavaScript": lambda text: stamped(lambda time: f"{time:%a %b %d %Y %H:%M:%S} GMT+0100 (Some Time)", text),
    "epoch seconds": lambda text: stamped(lambda time: str(time.value // 10**9), text),
    "epoch milliseconds": lambda text: stamped(lambda time: str(time.value // 10**6), text),
    "spreadsheet days": lambda text: stamped(lambda time: str(time.value / 864e11 + 25569), text),
    "offsets": lambda text: stamped(lambda time: f"{time:%Y-%m-%dT%H:%M:%S}+05:30", text),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_resaved_file_reads_as_the_clean_one(saving, saved):
    assert rows(doings.read_events(saved(SAVINGS[saving](PLAIN)))) == ROWS
    assert rows(doings.read_labels(saved(SAVINGS[saving](LABELS)))) == [tuple(LABELS.splitlines()[1].split(","))]


@pytest.mark.parametrize("writer", ["write_parquet", "write_excel", "write_ndjson", "write_json"])
def test_other_kinds_of_table(writer, tmp_path):
    getattr(pl.read_csv(PLAIN.encode(), try_parse_dates=True), writer)(tmp_path / "log.any")
    assert rows(doings.read_events(tmp_path / "log.any")) == ROWS


def test_frames_and_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(PLAIN.encode())))
    indexed = pd.read_csv(io.StringIO(PLAIN), parse_dates=["time"], index_col="time")
    for source in (pl.read_csv(PLAIN.encode()), indexed, indexed.tz_localize("Asia/Tokyo"), "-", "-"):
        assert rows(doings.read_events(source)) == ROWS


def test_dates_apart_from_times_and_a_night_that_passes_midnight(saved):
    assert rows(doings.read_events(saved("Date," + PLAIN.replace(" ", ",")))) == ROWS
    night = doings.read_labels(saved("Date,From,To,Activity\n25/10/2025,23:00,7:00,sleeping"), BERLIN)
    assert night.end - night.start == [9 * HOUR]


def test_unusual_columns_and_state_words(saved, cli):
    log = saved("Zeit;Was;Stand\n2025-01-20 08:00:00;Tür;Auf\n2025-01-20 08:00:09;Tür;zu\n".encode("cp1252"))
    done = cli(
        "convert", log, "--encoding=cp1252", "--column=time=zeit,sensor=Was,value=Stand", "--state=auf=on,zu=off"
    )
    assert done.out == "time,sensor,value\n2025-01-20T08:00:00,Tür,on\n2025-01-20T08:00:09,Tür,off\n"
    with pytest.warns(doings.DoingsWarning, match="'Auf', 'zu'.*--state"):
        doings.read_events(log, encoding="cp1252", columns={"time": "Zeit", "sensor": "Was", "value": "Stand"})


def test_day_and_month_are_never_guessed(saved):
    log = saved("time,sensor,value\n01/02/2025 08:00,hall,ON\n")
    with pytest.raises(doings.InputError, match=r"line 2.*--date-order dmy or --date-order mdy"):
        doings.read_events(log)
    assert rows(doings.read_events(log, date_order="mdy"))[0][0] == "2025-01-02 08:00:00"


def test_the_clock_changes_in_a_log_with_no_offsets(saved):
    times = ["25 23:00", "26 02:10", "26 02:50", "26 02:05", "26 02:40", "26 07:00"]
    log = saved("time,sensor,value\n" + "".join(f"2025-10-{time}:00,s{nth},ON\n" for nth, time in enumerate(times)))
    for events in (doings.read_events(log, BERLIN), doings.read_events(log).in_zone("Europe/Berlin")):
        assert events.time[-1] - events.time[0] == 9 * HOUR
        assert [row[1] for row in rows(events)] == [f"s{nth}" for nth in range(6)]
    assert rows(doings.read_events(saved("2025-03-30 02:30:00 hall ON"), BERLIN))[0][0] == "2025-03-30 03:30:00"


def test_offsets_that_change_keep_the_written_clock(saved):
    log = saved("time,sensor\n2025-03-29T08:00:00+01:00,a\n2025-03-30T08:00:00+02:00,a\n")
    events = doings.read_events(log)
    assert [row[0][11:] for row in rows(events)] == ["08:00:00"] * 2
    assert events.time[1] - events.time[0] == 23 * HOUR


def test_answers_occupancy_and_label_maps(saved):
    questions = "start,end,resident,activity\n2025-01-20 08:00,2025-01-20 08:30,a,\n"
    assert not len(doings.read_labels(saved(questions))) and not len(doings.read_labels(saved("start,end,activity")))
    answers = saved(
        questions + "".join(f"2025-01-20 09:00,2025-01-20 09:30,b,{a}\n" for a in ("Tea", "tea", "tea", "x"))
    )
    assert [row[2:] for row in rows(doings.read_labels(answers))] == [("tea", "b")] * 3 + [("x", "b")]
    for mapping in ({"TEA": "eating", "x": ""}, saved("from,to\ntea,eating\nx,\n", "map.csv")):
        assert list(doings.read_labels(answers, label_map=mapping).label) == ["eating"] * 3
    states = doings.read_labels(saved(LABELS.replace("activity", "State").replace("cooking", "Away")))
    assert (states.label.name, states.label[0]) == ("state", "away")


def test_a_folder_is_one_log_without_its_overlaps(saved, tmp_path):
    header, *lines = PLAIN.splitlines(keepends=True)
    saved(header + lines[0] + lines[1], "a.csv"), saved(header + lines[1] + lines[2], "b.csv")
    saved(LABELS, "labels.csv"), saved(b"caf\xe9", "README.txt")
    assert rows(doings.read_events(tmp_path)) == ROWS
    assert len(doings.read_labels(tmp_path)) == 1
    saved(LABELS.replace("cooking", "Meal"), "others.csv")
    with pytest.raises(doings.InputError, match="choose one with --labels"):
        doings.read_labels(tmp_path)


def test_sensors_take_the_letter_case_of_the_home(saved):
    home = doings.Home.from_data({"sensors": {"Hall": {}}})
    assert doings.read_events(saved(PLAIN), home).sensors == ("Hall", "kettle")


@pytest.mark.parametrize("typed", ["WASHING_UP", "washing_up.", "Washing up", "\uff57ashing_up"])
def test_a_label_typed_another_way_is_the_same_activity(typed, saved):
    text = LABELS.replace("cooking", typed) + "2025-01-21 08:00:00,2025-01-21 08:30:00,washing_up\n"
    assert list(doings.read_labels(saved(text)).label) == ["washing_up"] * 2


def test_a_doubtful_date_among_plain_ones_names_the_option(saved):
    log = saved(PLAIN + "01/02/2025 08:00,hall,ON\n")
    with pytest.warns(doings.DoingsWarning, match="line 5.*--date-order"):
        assert len(doings.read_events(log)) == 3
    assert rows(doings.read_events(log, date_order="dmy"))[3][0] == "2025-02-01 08:00:00"


def test_a_named_column_that_is_not_there_is_not_passed_over_in_silence(saved):
    with pytest.warns(doings.DoingsWarning, match="no column 'Watts'"):
        doings.read_events(saved(PLAIN), columns={"value": "Watts"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_home_file_as_people_type_it(encoding, saved):
    home = saved('[Sensors]\r\n"Tür" =\xa0{ Kind = "Contact" }\r\n'.encode(encoding), "home.toml")
    assert doings.Home.load(home).sensors["Tür"].kind == "contact"


def test_a_home_file_must_be_utf_8(saved):
    with pytest.raises(doings.InputError, match="save it as UTF-8"):
        doings.Home.load(saved('name = "Tür"'.encode("cp1252"), "home.toml"))


def test_marks_in_a_column_of_an_events_table(saved):
    log = saved(PLAIN.replace("value", "value,activity").replace("ON", "ON,Tea begin").replace("OFF", "OFF,Tea end"))
    assert rows(doings.read_labels(log)) == [(ROWS[0][0], ROWS[2][0], "Tea")]


def test_a_comma_that_could_mean_either_is_reported(saved):
    with pytest.warns(doings.DoingsWarning, match="line 3: the value '1,900' was read as '1900'"):
        doings.read_events(saved(PLAIN.replace("1900.5", '"1,900"')))


def test_a_frame_with_numbered_sensors_a_gap_and_a_repeated_column():
    frame = pd.DataFrame([[ROWS[0][0], 24, 1, 0], [None] * 4], columns=["time", "sensor", "value", "value"])
    assert doings.read_events(frame).sensors == ("24",)


def test_numbers_in_local_spellings(saved):
    table = read_table(saved("Day;x;y\n2025-01-20;1.234,5;1.5\n2025-01-21;2,25;n/a\n"), ["time"])
    assert table.frame(["time"], ["x", "y"])[0].select("x", "y").rows() == [(1234.5, 1.5), (2.25, None)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("time,sensor,value\n", "holds no events"),
        ("a,b,c\n1,2,3\n", "line 1: no time column among a, b, c"),
        ("time,sensor,Wert\n2025-01-20 08:00,a,1\n", "--column value=NAME"),
        ("date,Uhr,sensor,value\n" + "2025-01-20,08:00,a,1\n" * 3, "--column time=Uhr"),
        ("time,sensor,value\nsoon,a,1\n", "line 2: 'soon' is not a date and time"),
        (LABELS, "holds labels"),
        (PLAIN.encode() + b"caf\xe9", "line 5: not utf-8 text; name its encoding with --encoding"),
        (PLAIN.encode("utf-16"), "--encoding"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-9], "cut short"),
        (b"PAR1 and no more", "damaged"),
        (PLAIN + "1970-01-01 00:00:00,hall,ON", "line 5: 1970-01-01 makes the file span more than the limit"),
        (PLAIN + "9999-01-01 00:00:00,hall,ON", "line 5: 9999-01-01"),
        (PLAIN + "x" * 2**21, "line 5: longer than the limit"),
        (PLAIN + "".join(f"2025-01-22 00:00:00,s{n},ON\n" for n in range(5000)), "limit of 5,000 sensors"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_gets_one_line(content, cause, saved, cli):
    done = cli("convert", path := saved(content))
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert str(path) in done.err and cause in done.err


def test_a_missing_file_and_one_too_large(saved, tmp_path, monkeypatch):
    with pytest.raises(doings.InputError, match=r"absent\.csv: no such file"):
        doings.read_events(tmp_path / "absent.csv")
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    with pytest.raises(doings.InputError, match="larger than the limit"):
        doings.read_events(saved(gzip.compress(PLAIN.encode() * 2000)))
