"""The research data sets' formats: small files of our own, then the real samples against independent counts."""

import gzip
import re
from itertools import pairwise

import pytest

import doings
from doings.stream.cleaning import clean
from tests import support
from tests.io.samples import rows

DAY = "2012-07-20"
DIALECTS = {
    "tabs": "{d}\t10:00:00.5\tM01\tON\tSleep begin\n{d}\t10:05:00\tM01\tOFF\tSleep end\n",
    "spaces": " {d}  10:00:00.5 M01   ON Sleep begin\n{d} 10:05:00 \tM01 OFF  Sleep  end \n",
    "places": "{d} 10:00:00.5 M01 Hall Ignore ON Control4-Motion Sleep\n"
    "{d} 10:05:00 M01 Hall Ignore OFF Control4-Motion Sleep",
    "one place": "{d} 10:00:00.5 M01 Bed ON Sleep\n{d} 10:05:00 M01 Bed OFF Sleep\n",
    "typed": "{d} 10:00:00.5,M01,ON,Control4-Motion,Sleep\n{d} 10:05:00,M01,OFF,Control4-Motion,Sleep\n",
    "2025": '{d},10:00:00.5,M01,ON,Sleep="begin"\n{d},10:05:00,M01,OFF,Sleep="end"\n',
    "2025 by Excel": "7/20/2012;10:00:00.5;M01;ON;Sleep begin\n7/20/2012;10:05:00;M01;OFF;Sleep end\n",
    "2025 resaved": '{d},10:00:00.5,M01,ON,"Sleep=""begin"""\n{d},10:05:00,M01,OFF,"Sleep=""end"""\n',
}
DIRTY = """2008-02-27\t12:00:00.5\tM01\tON\tEat begin
2008-02-27 12:00:01 \t M01  OF

008-02-27 12:00:02 M02 ONF
2008-02-27 12:00:03 M02 OFF Cook end
2008-02-27 12:00:04 M03 ON2008-02-27 12:00:05 M03 OFF
2008-02-27 12:0
2008-02-27 12:00:06 M01 ON Eat end
"""


@pytest.mark.parametrize("dialect", DIALECTS)
def test_casas_dialects(dialect, saved):
    log, start, end = saved(DIALECTS[dialect].format(d=DAY)), f"{DAY} 10:00:00.500000", f"{DAY} 10:05:00"
    assert rows(doings.read_events(log, strict=True)) == [(start, "M01", "ON"), (end, "M01", "OFF")]
    assert rows(doings.read_labels(log, strict=True)) == [(start, end, "Sleep")]


def test_bare_lines_spaced_names_and_two_residents(saved):
    assert rows(doings.read_events(saved(f"{DAY} 10:00:00 FrontDoor"))) == [(f"{DAY} 10:00:00", "FrontDoor", "")]
    assert rows(doings.read_events(saved(f"{DAY}\t10:00:00\tFront door\tOPEN")))[0][1:] == ("Front door", "OPEN")
    log = saved(f"{DAY},10:00:00,M1,ON,1,7\n{DAY},10:00:01,M2,ON,2,8\n{DAY},10:00:02,M3,ON,2,8,1,7\n")
    spans = [(start[-2:], end[-2:], *rest) for start, end, *rest in rows(doings.read_labels(log))]
    assert spans == [("00", "02", "7", "1"), ("01", "02", "8", "2")]


def test_bare_labels_count_only_outside_their_marks(saved):
    said = ['Sleep="begin"', "Sleep", 'Sleep="end"', "Toilet", "", "Sleep"]
    log = saved("".join(f"{DAY},10:00:0{nth},Bedroom,ON,{label}\n" for nth, label in enumerate(said)))
    spans = [(start[-1], end[-1], name) for start, end, name in rows(doings.read_labels(log, strict=True))]
    assert spans == [("0", "2", "Sleep"), ("3", "3", "Toilet"), ("5", "5", "Sleep")]


def test_interleaved_tasks_are_no_residents(saved):
    said = ["1", "1", "1 2", "2", "2 3", "2"]
    log = saved("".join(f"{DAY} 10:00:0{nth} M01 ON {tasks}\n" for nth, tasks in enumerate(said)))
    assert list(doings.read_labels(log).label) == ["1", "2"]


def test_a_log_cut_off_inside_its_only_label_still_loads(saved):
    found = doings.inspect(saved(f"{DAY} 10:00:00 M01 ON Sleep begin\n{DAY} 10:00:01 M01 OFF\n"))
    assert (len(found.events), len(found.labels), found.notes["line"].to_list()) == (2, 0, [1])


def test_a_radio_heartbeat_is_no_sign_of_life_and_an_item_that_is_gone_is_in_use():
    events = support.log("09:00 ZB1 OK\n09:20 ZB1 OK\n09:21 C12 Present\n09:22 C12 No_present")
    assert clean(events, doings.Home()).used_sensors() == ("C12",)


def test_a_dirty_log_loads_and_lists_each_repair_by_line(saved, cli):
    found = doings.inspect(log := saved(DIRTY))
    assert [row[2] for row in rows(found.events)] == ["ON", "OFF", "ON", "OFF", "ON"]
    assert list(found.labels.label) == ["Eat"]
    repaired, skipped = [(line, "repaired") for line in (2, 4, 4)], [(line, "skipped") for line in (5, 6, 7)]
    assert found.notes.select("line", "action").rows() == sorted([(3, "ignored"), *repaired, *skipped])
    assert "line 5: skipped: an end of 'Cook' with no begin" in cli("inspect", log).out
    assert "2 skipped and 3 repaired" in cli("convert", log).err
    refused = cli("convert", log, "--strict")
    assert (refused.status, refused.out) == (2, "") and "line 2" in refused.err


def test_kasteren_and_ordonez_find_their_labels_beside_them(saved):
    span, header = "25-Feb-2008 00:20:14\t25-Feb-2008 00:22:57\t", "Start time  \tEnd time  \t{}\n-----\t-----\n"
    kasteren = saved("  [ 8]  'Fridge'\n" + header.format("ID\tVal") + span + "8\t1\nLength: 1", "aSenseData.txt")
    saved("17:'get drink'\n" + header.format("ID") + span + "17", "aActData.txt")
    ordonez = saved(header.format("Location\tType\tPlace") + span + "Fridge\t\tMagnetic\tKitchen", "B_Sensors.txt")
    saved(header.format("Activity") + span + "get drink\t", "B_ADLs.txt")
    start, end = "2008-02-25 00:20:14", "2008-02-25 00:22:57"
    for log, name in ((kasteren, "8"), (ordonez, "Kitchen_Fridge")):
        assert rows(doings.read_events(log, strict=True)) == [(start, name, "ON"), (end, name, "OFF")]
        assert rows(doings.read_labels(log, strict=True)) == [(start, end, "get drink")]
        assert doings.draft_home(log).home.sensors[name].object == "fridge"


@pytest.mark.parametrize(("title", "separator"), [("", ","), ("", ", "), ("Subject 1\n\n", ";")])
def test_tapia_runs_past_midnight(title, separator, saved):
    text = "Bathing,4/1/2003,23:50:0,0:10:0\n5,6\nTap,Door\n23:55:0,0:5:0\n0:1:0,0:6:0\n"
    log = saved(title + text.replace(",", separator))
    assert [row[0][8:16] for row in rows(doings.read_events(log))] == ["01 23:55", "02 00:01", "02 00:05", "02 00:06"]
    assert rows(doings.read_labels(log)) == [("2003-04-01 23:50:00", "2003-04-02 00:10:00", "Bathing")]


def test_aras_carries_states_from_one_day_to_the_next(saved, tmp_path):
    off, on = "0 " * 20 + "1 2\n", "1 " + "0 " * 19 + "11 2\n"
    saved(off * 2 + on * 3, "DAY_1.txt"), saved(off, "DAY_2.txt")
    assert rows(doings.read_events(tmp_path)) == [
        ("2000-01-01 00:00:02", "1", "ON"),
        ("2000-01-02 00:00:00", "1", "OFF"),
    ]
    assert ("2000-01-01 00:00:02", "2000-01-01 00:00:04", "Sleeping", "1") in rows(doings.read_labels(tmp_path))


def test_an_aras_night_is_one_label(saved, tmp_path):
    awake, asleep = "0 " * 20 + "1 1\n", "1 " * 20 + "11 1\n"
    saved(asleep + awake * 86_398 + asleep, "DAY_1.txt"), saved(asleep * 2, "DAY_2.txt")
    spans = [row[:2] for row in rows(doings.read_labels(tmp_path))]
    assert spans == [("2000-01-01 00:00:00",) * 2, ("2000-01-01 23:59:59", "2000-01-02 00:00:01")]


def text_of(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def test_real_logs_agree_with_a_count_of_their_lines(shared):
    formats = shared / "formats"
    line_each = [*formats.glob("casas/*"), *formats.glob("homeassistant/*.csv"), formats / "ucami/sensors.csv"]
    for path in [*line_each, formats / "kasteren/kasterenSenseData.txt", formats / "ordonez/OrdonezA_Sensors.txt"]:
        found, stamps = doings.inspect(path), len(re.findall(r"\d\d:\d\d:\d\d", text_of(path)))
        garbled = found.notes["why"].str.contains("garbled").sum()
        assert len(found.events) + garbled == stamps, path


def test_real_labels_and_the_other_formats_agree_too(shared):
    formats = shared / "formats"
    assert len(doings.read_labels(formats / "casas/adlnormal.txt")) == text_of(formats / "casas/adlnormal.txt").count(
        "begin"
    )
    assert len(doings.read_labels(formats / "kasteren")) == 245  # its last line says so
    for path in formats.glob("tapia/*/activities_data.csv"):
        lines, found = text_of(path).splitlines(), doings.inspect(path)
        real = [nth for nth in range(0, len(lines), 5) if "4/31/" not in lines[nth]]
        assert (len(found.labels), len(found.events)) == (
            len(real),
            sum(2 * len(lines[n + 1].split(",")) for n in real),
        )
    states = [["0"] * 20] + [
        line.split()[:20] for day in sorted(formats.glob("aras/DAY*")) for line in text_of(day).splitlines()
    ]
    changes = sum(a != b for old, new in pairwise(states) if old != new for a, b in zip(old, new, strict=True))
    assert len(doings.read_events(formats / "aras")) == changes
    found = doings.inspect(formats / "homeassistant/home-assistant_v2.db")
    assert len(found.events) + len(found.notes) == 68 + 2  # the changes of state, and the marks of one restart


def test_tapias_skipped_days_are_noted_with_a_home_too(shared):
    with pytest.warns(doings.DoingsWarning, match="skipped"):
        assert len(doings.read_labels(shared / "formats/tapia/subject2/activities_data.csv", doings.Home())) == 198
