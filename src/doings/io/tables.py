"""Any table, as people save it: CSV and its kin, Parquet, xlsx, JSON Lines, or a pandas or Polars frame."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self, Unpack

import polars as pl

from doings.core.errors import InputError, blaming
from doings.home.home import Home
from doings.io import columns, delimited
from doings.io.cells import NO_NUMBER, is_blank, plain_numbers, tidy
from doings.io.delimited import SURPLUS
from doings.io.files import LINE, File, WrongKind, quoted
from doings.io.options import ReadOptions
from doings.io.stated_zones import ZONE, zone_in
from doings.io.times import with_times


@dataclass(frozen=True)
class Table:
    file: File
    rows: pl.LazyFrame
    """The cells as they stand, which in a text file are all text, and each row's `LINE`."""
    names: tuple[str, ...]
    header_line: int | None = None
    semicolons: bool = False
    headless: bool = False

    @classmethod
    def open(cls, file: File, roles: Sequence[str]) -> Self:
        """The table in a file. Its header is found by the column `roles` to expect, such as `time` and `sensor`."""
        if file.path is None or file.magic.startswith((b"PAR1", b"PK\3\4", b"\xd0\xcf")) or _is_json(file):
            from doings.io import typed

            with blaming(file.name):
                content = typed.load(file, roles)
            if isinstance(content, pl.DataFrame):
                return cls(file, content.lazy(), tuple(content.drop(LINE).columns))._with_meridiems_joined()
            head = content[: 2**16].decode(errors="replace")
        else:
            content = file.text()
            head = file.head
        if head.count("\0") > len(head) / 4:
            raise WrongKind("not UTF-8 text; if it is text, name its encoding with --encoding", file.name)
        separator, skip, header = delimited.layout(head, roles, file)
        for line in range(1, skip):
            file.note("ignored", line, "above the header")
        names = columns.distinct(header)
        rows = delimited.rows(content, separator, [*names, SURPLUS], skip, file)
        if not skip:
            table = cls(file, rows, tuple(names), 1, separator == ";", headless=True)
            return table._with_meridiems_joined()._with_clocks_joined()
        named = tuple(name for name, cell in zip(names, header, strict=True) if cell.strip())
        return cls(file, rows, named, skip, separator == ";")._with_meridiems_joined()

    def find(self, *roles: str) -> dict[str, str]:
        """The column that plays each of these roles, for those that the table has."""
        return columns.match(self.names, roles, self.file.options.get("columns", {}))

    def with_roles(self, required: Sequence[str], optional: Sequence[str] = ()) -> Self:
        """The table with those columns renamed to their roles. With no header, the roles go in order."""
        roles = [*required, *optional]
        found = dict(zip(roles, self.names, strict=False)) if self.headless else self.find(*roles)
        if missing := [role for role in required if role not in found]:
            among = ", ".join(name[:30] for name in self.names[:8])
            cause = f"no {missing[0]} column among {among}; name it with --column {missing[0]}=NAME"
            raise WrongKind(cause, self.file.name, self.header_line)
        for role, name in self.file.options.get("columns", {}).items():
            if role in found and not self.headless and columns.key(name) != columns.key(found[role]):
                self.file.note("repaired", self.header_line, f"no column {name!r}, so {found[role]!r} is the {role}")
        displaced = {role: f"{role}_" for role in found if role in self.names}
        renamed = displaced | {name: role for role, name in found.items()}
        names = tuple(renamed.get(name, name) for name in self.names)
        table = replace(self, rows=self.rows.rename(renamed), names=names, headless=False)
        others = replace(table, names=tuple(name for name in names if name not in found))
        for role, date in (("time", "date"), ("start", "start_date"), ("end", "end_date")):
            if role in found:
                table = table._with_date(role, next(iter(others.find(date, "date").values()), None))
        return table._with_zone([found[role] for role in ("time", "start", "end") if role in found], others)

    def frame(self, times: Sequence[str] = (), numbers: Sequence[str] = ()) -> tuple[pl.DataFrame, str | None]:
        """The rows with their `LINE`, and the zone of the `times`, which become instants. The `numbers` become
        floats, and other text is trimmed and null if blank. Faulty rows are left out, with a warning."""
        frame, zone = self.parsed(times, numbers)
        self.file.settle(len(frame))
        return frame, zone

    def parsed(self, times: Sequence[str] = (), numbers: Sequence[str] = ()) -> tuple[pl.DataFrame, str | None]:
        """As `frame`, with the faults only noted."""
        schema = self.rows.collect_schema()
        floats = {name: pl.col(name).cast(pl.Float64, strict=False) for name in numbers}
        texts = [name for name in self.names if schema[name] == pl.String and name not in (*times, *numbers)]
        # Columns of plain numbers are cast as they stream by, since as text they take several times the memory.
        written = [name for name in numbers if schema[name] == pl.String]
        odd = [(floats[name].is_null() & pl.col(name).is_not_null()).any() for name in written]
        spelled = [c.name for c in self.rows.select(odd).collect(engine="streaming") if c.item()] if odd else []
        plain = [floats[name] for name in written if name not in spelled]
        rows = self.narrowed(*self.names).with_columns(*plain, *(tidy(pl.col(name)) for name in texts))
        if times:
            frame, zone = with_times(rows, tuple(times), self.file)
        else:
            frame = rows.remove(is_blank(self.names)).drop(ZONE, strict=False).collect()
            zone = None
        frame = self.without_surplus(frame)
        for name in spelled:
            frame = frame.with_columns(plain_numbers(frame.select(tidy(pl.col(name))).to_series(), self.semicolons))
            faulty = floats[name].is_null() & ~pl.col(name).str.contains(NO_NUMBER)
            frame = self.file.without(frame, faulty, pl.format("{} is not a number", quoted(name)))
        return frame.with_columns(**floats), zone

    def narrowed(self, *cells: str | pl.Expr) -> pl.LazyFrame:
        """Only these columns, `LINE` and any `ZONE`, and a mark on overlong rows for `without_surplus`."""
        cells = (*cells, pl.selectors.by_name(ZONE, require_all=False))
        if SURPLUS not in self.rows.collect_schema():
            return self.rows.select(LINE, *cells)
        return self.rows.select(LINE, *cells, pl.when(pl.col(SURPLUS).str.contains(r"\S")).then(True).alias(SURPLUS))

    def without_surplus(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The rows, less those with more cells than the header, which are noted as skipped."""
        if SURPLUS not in frame:
            return frame
        return self.file.without(frame, pl.col(SURPLUS), "more cells than the header has").drop(SURPLUS)

    def _with_date(self, name: str, date: str | None) -> Self:
        """Join a column of dates to the cells of `name` that hold only a time of day."""
        if date is None:
            return self
        day = pl.col(date).cast(pl.String).str.replace(r"[ T]00:00:00(\.0+)?$", "")
        cell = pl.col(name).cast(pl.String)
        joined = pl.when(cell.str.contains(columns.CLOCK)).then(day + " " + cell.str.replace(r"^1899-\S+ ", ""))
        return replace(self, rows=self.rows.with_columns(joined.otherwise(cell).alias(name)))

    def _with_zone(self, time_names: list[str], others: "Table") -> Self:
        """Add `ZONE`, if the names of the columns of times or one of the `others` state it."""
        named = set(map(zone_in, time_names)) - {None}
        if len(named) > 1:
            raise InputError("its columns of times are in different zones", self.file.name, self.header_line)
        if named:
            return replace(self, rows=self.rows.with_columns(pl.lit(named.pop()).alias(ZONE)))
        if time_names and (column := others.find("timezone").get("timezone")):
            return replace(self, rows=self.rows.with_columns(pl.col(column).cast(pl.String).alias(ZONE)))
        return self

    def _with_meridiems_joined(self) -> Self:
        """The table with each AM/PM column joined to the nearest column of times before it, or else to the first."""
        sample = self.rows.head(20).select(pl.selectors.string()).collect()

        def mostly(pattern: str) -> list[str]:
            return [cells.name for cells in sample if cells.str.contains(pattern).sum() > cells.count() / 2]

        table = self
        for half in mostly(r"(?i)^\s*[ap]\.?m\.?\s*$"):
            if clocks := mostly(r"\d:\d\d\s*$|\d:\d\d[.,]\d+\s*$"):
                before = [name for name in clocks if name in sample.columns[: sample.columns.index(half)]]
                clock = before[-1] if before else clocks[0]
                joined = (pl.col(clock) + " " + pl.col(half).str.strip_chars().fill_null("")).alias(clock)
                names = tuple(name for name in table.names if name != half)
                table = replace(table, rows=table.rows.with_columns(joined).drop(half), names=names)
        return table

    def _with_clocks_joined(self) -> Self:
        """A table with no header, with each column of times of day joined to the column of dates before it."""
        table = self
        sample = self.rows.head(20).collect()
        for date, name in pairwise(self.names):
            if (sample[name].str.contains(columns.CLOCK).mean() or 0) > 0.5:  # type: ignore[operator]
                table = replace(table._with_date(name, date), names=tuple(n for n in table.names if n != date))
        return table


def read_table(
    source: Any,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    home: Home | None = None,
    **options: Unpack[ReadOptions],
) -> Table:
    """Open a file or frame, and rename the columns that play the given roles. `Table.frame` then gives its rows."""
    table = Table.open(File.of(source, options, home), [*required, *optional])
    if not table.names:
        raise InputError("the table has no columns", table.file.name)
    return table.with_roles(required, optional)


def _is_json(file: File) -> bool:
    """Whether the file is JSON, or JSON Lines after at most three other lines."""
    return bool(re.match(r'[\s\[]*\{|(.*\n){1,3}\{".*\}\n', file.head))
