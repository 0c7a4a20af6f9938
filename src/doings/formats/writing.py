"""Writing results, all or nothing."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from doings.core.errors import blaming
from doings.core.home import Home
from doings.core.tabular import Tabular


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
    """The table with its times in ISO 8601, as precise as they are."""
    frame = as_frame(table)
    return frame.with_columns(
        pl.col(name).dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if kind.time_zone else ""))
        for name, kind in frame.schema.items()
        if isinstance(kind, pl.Datetime)
    )


def write(table: Tabular | pl.DataFrame, path: str | Path) -> None:
    """Write CSV, or Parquet where the name ends so."""
    with atomic(path) as draft:
        if draft.suffix.lower() == ".parquet":
            as_frame(table).write_parquet(draft)
        else:
            as_text(table).write_csv(draft)


def write_home(home: Home, path: str | Path) -> None:
    import tomlkit

    data = home.to_data()
    for section in data.keys() & {"sensors", "activities"}:
        for name, entry in data[section].items():
            data[section][name] = tomlkit.inline_table()
            data[section][name].update(entry)
    with atomic(path) as draft:
        draft.write_text(tomlkit.dumps(data), "utf-8")
