"""Where a command's result goes: a file, a pipe, or a person."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

    from doings.core.tabular import Tabular

MOST_ROWS = 200


def deliver(table: "Tabular | pl.DataFrame", out: Path | None) -> None:
    from doings.io import writing

    if out:
        writing.write(table, out)
    elif sys.stdout.isatty():
        show(table)
    else:
        sys.stdout.buffer.write(writing.as_text(table).write_csv().encode())


def show(table: "Tabular | pl.DataFrame", title: str | None = None) -> None:
    """Print a table for reading. Its cells are text, never markup."""
    import polars as pl
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from doings.io.writing import as_frame

    frame = as_frame(table)
    more = f"the last {MOST_ROWS} of {len(frame):,} rows; --out writes them all" if len(frame) > MOST_ROWS else None
    view = Table(title=title, caption=more, box=box.SIMPLE_HEAD, title_justify="left")
    for name, kind in frame.schema.items():
        view.add_column(name, justify="right" if kind.is_numeric() else "left", overflow="fold")
    readable = frame.tail(MOST_ROWS).with_columns(
        pl.selectors.datetime().dt.to_string("%Y-%m-%d %H:%M:%S"), pl.selectors.float().round(3)
    )
    for row in readable.iter_rows():
        view.add_row(*("" if cell is None else str(cell) for cell in row))
    Console(markup=False, emoji=False).print(view)


def tell(message: str) -> None:
    """A word to the user that is no part of the result."""
    print(message, file=sys.stderr)
