"""Writing tables and home files atomically."""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from doings.core.errors import InputError, blaming
from doings.core.tabular import Tabular
from doings.home.home import Home
from doings.io.cells import defused

_JSON = json.JSONEncoder(ensure_ascii=False)


@contextmanager
def atomic(path: str | Path, private: bool = False) -> Iterator[Path]:
    """Give a path to write to, which replaces `path` only if all goes well."""
    target = Path(path)
    with blaming(path):
        if target.exists() and not (target.is_file() or target.is_dir()):  # a pipe or device cannot be replaced
            yield target
            return
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
        draft.touch(0o600 if private else target.stat().st_mode if target.exists() else 0o666)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def as_frame(table: Tabular | pl.DataFrame) -> pl.DataFrame:
    return table.to_polars() if isinstance(table, Tabular) else table


def as_text(table: Tabular | pl.DataFrame) -> pl.DataFrame:
    """The table for a CSV file: times in ISO 8601, as precise as they are, and no text that a spreadsheet would run."""
    frame = as_frame(table)
    texts = [name for name, kind in frame.schema.items() if kind in (pl.String, pl.Categorical, pl.Enum)]
    frame = frame.with_columns(defused(pl.col(name).cast(pl.String)).alias(name) for name in texts)
    frame.columns = pl.select(defused(pl.lit(pl.Series(frame.columns, dtype=pl.String)))).to_series().to_list()
    return frame.with_columns(
        pl.col(name).dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if kind.time_zone else ""))
        for name, kind in frame.schema.items()
        if isinstance(kind, pl.Datetime)
    )


def write(table: Tabular | pl.DataFrame, path: str | Path) -> None:
    """Write CSV; or Parquet, TSV, JSON Lines or gzipped CSV where the name ends so."""
    suffix = Path(path).suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError("workbooks are not written; a .csv file opens in any spreadsheet", path)
    with atomic(path) as draft, draft.open("wb") as stream:
        if suffix == ".parquet":
            as_frame(table).write_parquet(stream)
        elif suffix in (".jsonl", ".ndjson"):
            as_frame(table).write_ndjson(stream)
        else:
            as_text(table).write_csv(
                stream,
                separator="\t" if suffix == ".tsv" else ",",
                compression="gzip" if suffix == ".gz" else "uncompressed",
                check_extension=False,
            )


def home_text(home: Home, remarks: Mapping[str, str] | None = None) -> str:
    """The home as TOML, a line for each sensor and activity. `remarks` become comments on those sensors."""
    import tomlkit

    data = home.to_data()
    entries = {section: data.pop(section) for section in ("sensors", "activities") if section in data}
    lines = [tomlkit.dumps(data)]
    for section, table in entries.items():  # tomlkit would take seconds over thousands of sensors
        lines.append(f"\n[{section}]\n")
        for name, entry in table.items():
            fields = ", ".join(f"{key} = {_toml_value(value)}" for key, value in entry.items())
            remark = (remarks or {}).get(name, "") if section == "sensors" else ""
            comment = remark if remark.isprintable() else "".join(filter(str.isprintable, remark))
            key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml_value(name)
            lines.append(f"{key} = {{{fields}}}" + f" # {comment}" * bool(comment) + "\n")
    return "".join(lines)


def _toml_value(value: object) -> str:
    """Text, numbers, booleans and lists of them are written as in JSON, except that TOML also escapes DEL."""
    return _JSON.encode(value).replace("\x7f", "\\u007f")


def write_text(text: str, path: str | Path) -> None:
    with atomic(path) as draft:
        draft.write_text(text, "utf-8")


def write_home(home: Home, path: str | Path) -> None:
    write_text(home_text(home), path)
