import tempfile
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import doings
from doings.core.clock import DAY
from tests.io.samples import PLAIN
from tests.io.test_research import DIALECTS

NAMES = st.sampled_from(["hall", "=1+1", "'tis", "@home", "-", "a,b", 'say "hi"', "Tür 1", "007", "a;b", "start"])
VALUES = st.sampled_from(["ON", "off", "-1.5", "1900.25", "unavailable", "0"])
TIMES = st.integers(20_000 * DAY, 20_400 * DAY)
ZONES = st.sampled_from([None, "Europe/Berlin", "America/St_Johns"])
SUFFIXES = st.sampled_from([".csv", ".tsv", ".csv.gz", ".parquet", ".jsonl"])
SOUND = [
    PLAIN,
    *(text.format(d="2012-07-20") * 2 for text in DIALECTS.values()),
    "start,end,activity\n20/01/2025 08:00,20/01/2025 09:00,tea\n",
    "Start time\tEnd time\tID\tVal\n25-Feb-2008 00:20:14\t25-Feb-2008 00:22:57\t8\t1\n",
    "Start time\tEnd time\tLocation\tType\tPlace\n---\n2011-11-28 02:27:59\t2011-11-28 10:18:11\tBed\tPIR\tHall\n",
    "Bathing,4/1/2003,23:50:0,0:10:0\n5,6\nTap,Door\n23:55:0,0:5:0\n0:1:0,0:6:0\n",
    ("0 " * 20 + "1 2\n") * 2,
    '{"time": 1737374400, "sensor": "a", "value": true}\n' * 2,
    '[[{"entity_id": "sensor.a", "state": "1", "last_changed": "2025-01-20T12:00:00+00:00"}]]',
]
JUNK = st.text(',;\t "\n\0-:/.019eZT=é{[', max_size=4)


@settings(max_examples=60)
@given(st.lists(st.tuples(TIMES, NAMES, VALUES), min_size=1, max_size=8), ZONES, SUFFIXES)
def test_what_is_written_reads_back(rows, zone, suffix):
    events = doings.Events.from_rows(rows, zone)
    labels = doings.Labels.from_rows(sorted((time, time + 5, name) for time, name, _ in rows), zone)
    with tempfile.TemporaryDirectory() as folder:
        for table, read in ((events, doings.read_events), (labels, doings.read_labels)):
            doings.write(table, path := Path(folder, f"table{suffix}"))
            assert read(path, doings.Home(timezone=zone), strict=True).to_polars().equals(table.to_polars())


def test_a_name_that_is_a_formula_stays_text(tmp_path):
    doings.write(doings.Events.from_rows([(0, "=cmd()", "-5")]), tmp_path / "log.csv")
    assert (tmp_path / "log.csv").read_text().endswith(",'=cmd(),-5\n")


@pytest.mark.parametrize("text", SOUND, ids=range(len(SOUND)))
@settings(max_examples=25)
@given(cuts=st.lists(st.tuples(st.integers(0, 999), st.integers(0, 30), JUNK), min_size=1, max_size=3))
def test_mangled_files_are_read_or_refused_in_one_line(text, cuts):
    for place, length, junk in cuts:
        place = place * 7919 % (len(text) + 1)
        text = text[:place] + junk + text[place + length :]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", doings.DoingsWarning)
        (path := Path(folder, "log")).write_text(text, "utf-8")
        try:
            found = doings.inspect(path)
        except doings.InputError as error:
            assert str(path) in str(error) and "\n" not in str(error)
        else:
            assert found.events or found.labels is not None


@settings(max_examples=60)
@given(st.integers(0, 28), st.integers(0, 9), JUNK)
def test_a_mangled_line_is_read_or_reported_and_harms_no_other(place, length, junk):
    line = "2025-01-20 09:00:00,door,OPEN"
    line = (line[:place] + junk + line[place + length :]).replace("\n", "")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "log")).write_text(PLAIN.replace("ON\n", f"ON\n{line}\n"), "utf-8")
        try:
            found = doings.inspect(path)
        except doings.InputError as error:
            assert error.line == 3
        else:
            assert len(found.events) == 4 or (len(found.events) == 3 and 3 in found.notes["line"])
