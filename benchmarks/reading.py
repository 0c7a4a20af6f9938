"""Reading: five million CASAS lines against pandas, and every other reader against pandas too."""

import gzip
import json
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import fastexcel
import numpy as np
import pandas as pd
import polars as pl

import doings
from benchmarks.measure import Cost, Figure, process, seconds
from doings.core import clock

_OURS = """import sys, time, doings
from doings.stream.cleaning import clean
clean(doings.Events.from_rows([(0, "M001", "ON")]), doings.Home())
began = time.perf_counter()
clean(doings.read_events(sys.argv[1]), doings.Home())"""
_PANDAS = """import sys, time, pandas as pd
began = time.perf_counter()
log = pd.read_csv(sys.argv[1], sep="\\t", names=["date", "clock", "sensor", "value", "label"], dtype=str)
log["time"] = pd.to_datetime(log["date"] + " " + log["clock"], format="ISO8601")"""
_REPORT = '\nprint(time.perf_counter() - began, file=open(sys.argv[2], "a"))'


def run(scratch: Path) -> Iterator[Figure]:
    casas = scratch / "casas.txt"
    _write_casas(_log(1000), casas)
    _timed(_OURS, casas, 1)  # compiles the cleaning step if need be
    _write_casas(_log(5_000_000), casas)
    (our_work, ours), (their_work, theirs) = (_timed(code, casas, 3) for code in (_OURS, _PANDAS))
    job = "read and clean 5 million CASAS lines"
    yield Figure(
        f"{job}, libraries loaded: times faster than pandas",
        their_work / our_work,
        at_least=2,
        detail=f"{our_work:.2f} s against {their_work:.2f} s",
    )
    yield Figure(
        f"{job}, whole process: times faster than pandas",
        theirs.seconds / ours.seconds,
        detail=f"{ours.seconds:.2f} s against {theirs.seconds:.2f} s",
    )
    yield Figure(
        f"{job}: share of pandas' memory",
        ours.megabytes / theirs.megabytes,
        at_most=1,
        detail=f"{ours.megabytes:.0f} MB against {theirs.megabytes:.0f} MB",
    )
    log = _log(200_000)
    log.write_csv(scratch / "plain.csv")
    for name, path in _other_forms(log, scratch):
        own_peer = _PEERS.get(name)
        peer = seconds(partial(own_peer, path) if own_peer else partial(_csv, scratch / "plain.csv"))
        taken = seconds(partial(doings.read_events, path))
        yield Figure(
            f"read 200,000 rows, {name}: time over pandas' on {'the same file' if own_peer else 'plain CSV'}",
            taken / peer,
            at_most=5,
            detail=f"{taken:.2f} s against {peer:.2f} s",
        )


def _timed(code: str, log: Path, repeats: int) -> tuple[float, Cost]:
    """The seconds of the work alone, and the cost of the whole process."""
    (report := log.with_name("seconds.txt")).write_text("")
    whole = process(sys.executable, "-c", code + _REPORT, log, report, repeats=repeats)
    return float(np.median(np.loadtxt(report))), whole


def _csv(path: Path, layout: str = "ISO8601", times: tuple[str, ...] = ("time",), **options: object) -> object:
    table = pd.read_csv(path, **options)
    return [pd.to_datetime(table[name], format=layout) for name in times]


def _history(path: Path) -> object:
    table = pd.DataFrame([state for states in json.loads(path.read_bytes()) for state in states])
    return pd.to_datetime(table["last_changed"], format="ISO8601")


def _recorder(path: Path) -> object:
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT entity_id, state, last_updated_ts FROM states JOIN states_meta USING (metadata_id)"
        return pd.read_sql(query, database, parse_dates={"last_updated_ts": "s"})


_PEERS = {  # where the form itself costs more than plain CSV
    "semicolons and 31.01.2025": partial(_csv, layout="%d.%m.%Y %H:%M:%S", sep=";"),
    "van Kasteren": partial(_csv, layout="%d-%b-%Y %H:%M:%S", times=("Start time", "End time"), sep="\t"),
    "xlsx": lambda path: fastexcel.read_excel(path.read_bytes()).load_sheet(0).to_pandas(),
    "REST history": _history,
    "recorder database": _recorder,
}


def _log(rows: int) -> pl.DataFrame:
    """Sixty sensors, each going on and then off."""
    random = np.random.default_rng(0)
    time = 14_610 * clock.DAY + np.cumsum(random.integers(1, 20 * clock.SECOND, rows))
    sensor = pl.Series([f"M{number:03}" for number in range(60)]).gather(random.integers(0, 60, rows // 2).repeat(2))
    value = pl.Series(["ON", "OFF"]).gather(np.arange(rows) % 2)
    return pl.DataFrame({"time": clock.datetimes(time, None), "sensor": sensor, "value": value})


def _spelled(name: str, layout: str) -> pl.Expr:
    return pl.col(name).dt.to_string(layout)


def _write_casas(log: pl.DataFrame, path: Path, separator: str = "\t") -> None:
    """As the recordings are: fractions lose their last zeros, and a few lines carry a mark."""
    mark = pl.int_range(pl.len()) % 500
    label = pl.when(mark == 0).then(pl.lit("Sleep begin")).when(mark == 99).then(pl.lit("Sleep end"))
    moment = _spelled("time", "%H:%M:%S%.6f").str.strip_chars_end("0").str.strip_suffix(".")
    cells = _spelled("time", "%F"), moment, "sensor", "value", label
    _write_lines(log.select(pl.concat_str(cells, separator=separator, ignore_nulls=True)), path)


def _write_lines(lines: pl.DataFrame, path: Path, heading: str = "") -> None:
    path.write_text(heading + lines.write_csv(include_header=False, quote_style="never", separator="\t"))


def _other_forms(log: pl.DataFrame, scratch: Path) -> Iterator[tuple[str, Path]]:
    path, plain = scratch / "log", scratch / "plain.csv"
    spans = log[::2].select("sensor", start="time", end=log["time"][1::2])
    forms = {
        "CSV": lambda: log.write_csv(path),
        "gzipped CSV": lambda: path.write_bytes(gzip.compress(plain.read_bytes(), 1)),
        "CSV with offsets": lambda: doings.write(log.with_columns(clock.datetimes(log["time"], "Europe/Rome")), path),
        "semicolons and 31.01.2025": lambda: log.write_csv(path, separator=";", datetime_format="%d.%m.%Y %T"),
        "epoch seconds": lambda: log.with_columns(pl.col("time").dt.epoch("ms") / 1000).write_csv(path),
        "Parquet": lambda: log.write_parquet(path),
        "JSON Lines": lambda: log.write_ndjson(path),
        "xlsx": lambda: log.write_excel(path.open("wb", buffering=0)),
        "CASAS with commas": lambda: _write_casas(log, path, ","),
        "van Kasteren": lambda: _write_lines(
            spans.select(_spelled("^start|end$", "%d-%b-%Y %T"), "sensor", val=1),
            path,
            "Start time\tEnd time\tID\tVal\n",
        ),
        "Ordóñez": lambda: _write_lines(
            spans.select(_spelled("^start|end$", "%F %T"), "sensor", type=pl.lit("PIR"), place=pl.lit("Hall")),
            path,
            "Start time\tEnd time\tLocation\tType\tPlace\n---\n",
        ),
        "Tapia": lambda: _write_tapia(spans, path),
        "ARAS": lambda: _write_aras(len(log), path),
        "REST history": lambda: _write_history(log, path),
        "recorder database": lambda: _write_recorder(log, path),
    }
    for name, write in forms.items():
        path.unlink(missing_ok=True)
        write()
        yield name, path


def _write_tapia(spans: pl.DataFrame, path: Path) -> None:
    lists = pl.col("sensor").str.slice(1), pl.col("sensor"), _spelled("start", "%T"), _spelled("end", "%T")
    heading = pl.concat_str(_spelled("start", "Cooking,%m/%d/%Y,%T").first(), _spelled("end", ",%T").last())
    record = pl.concat_str(heading, *(cells.str.join(",") for cells in lists), separator="\n").alias("record")
    _write_lines(spans.group_by(pl.int_range(pl.len()) // 10, maintain_order=True).agg(record).select("record"), path)


def _write_aras(lines: int, path: Path) -> None:
    states = np.random.default_rng(0).random((lines // 20, 20)).repeat(20, axis=0) < 0.05
    pl.DataFrame(states.astype(np.int8)).with_columns(one=11, two=2).write_csv(
        path, include_header=False, separator=" "
    )


def _write_history(log: pl.DataFrame, path: Path) -> None:
    states = log.select(entity_id="sensor", state="value", last_changed=_spelled("time", "%FT%T%.6f+00:00"))
    path.write_text(json.dumps([part.to_dicts() for part in states.partition_by("entity_id")]))


def _write_recorder(log: pl.DataFrame, path: Path) -> None:
    rows = log.select(pl.col("sensor").str.slice(1).cast(int), "value", pl.col("time").dt.epoch("us") / clock.SECOND)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            """CREATE TABLE schema_changes AS SELECT 53 schema_version;
            CREATE TABLE recorder_runs (start, "end", closed_incorrect);
            CREATE TABLE states_meta (metadata_id, entity_id);
            CREATE TABLE states (state_id INTEGER PRIMARY KEY, metadata_id, state, last_updated_ts, last_changed_ts,
                old_state_id);"""
        )
        database.executemany("INSERT INTO states_meta VALUES (?, ?)", [(n, f"binary_sensor.m{n}") for n in range(60)])
        database.executemany("INSERT INTO states VALUES (NULL, ?, ?, ?, NULL, 1)", rows.iter_rows())
