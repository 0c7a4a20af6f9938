"""A file being read: its bytes, its text, and notes on what was done to its lines."""

import codecs
import gzip
import re
import sys
import zlib
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Literal, Self

import polars as pl

from doings.core.errors import InputError, blaming, warn
from doings.home.home import Home
from doings.io.options import MAX_BYTES, MAX_LINE, ReadOptions

LINE = "#line"
"""The column that holds each row's line in its file."""

Action = Literal["ignored", "repaired", "skipped"]
"""What was done to a line. `ignored` is for one that holds no data, such as a blank line or a title."""

NOTES = pl.Schema({"file": pl.String(), "line": pl.Int64(), "action": pl.String(), "why": pl.String()})
_HEAD = 2**16


class WrongKind(InputError):
    """The file does not hold what was asked of it. When a whole folder is read, such a file is passed over."""


class OtherKind(WrongKind):
    """Labels where events were asked for, or the reverse."""

    @classmethod
    def no_events(cls, file: "File") -> Self:
        return cls("it holds labels, not sensor events", file.name)

    @classmethod
    def no_labels(cls, file: "File") -> Self:
        return cls("it holds no labels; name a file of them with --labels", file.name)


@dataclass(eq=False)
class File:
    path: Path | None
    options: ReadOptions
    home: Home | None = None
    frame: Any = None
    """A pandas or Polars frame that stands in for a file."""
    companions: tuple[Path, ...] = ()
    """All the files that are being read as one log."""
    sound_lines: int = 0
    """How many lines were readable, where that is more than the rows kept, as when labels are read from a log."""
    _notes: list[pl.DataFrame] = field(default_factory=list)

    @classmethod
    def of(cls, source: Any, options: ReadOptions, home: Home | None = None) -> Self:
        if unknown := options.keys() - ReadOptions.__annotations__.keys():
            raise TypeError(f"no such reading option: {', '.join(sorted(unknown))}")
        return cls(Path(source), options, home) if isinstance(source, str | Path) else cls(None, options, home, source)

    @property
    def name(self) -> str:
        return "the frame" if self.path is None else "standard input" if str(self.path) == "-" else str(self.path)

    @property
    def zone(self) -> str | None:
        return self.home.timezone if self.home else None

    @property
    def encoding(self) -> str:
        return self.options.get("encoding", "utf-8-sig")

    def beside(self, name: str) -> "File | None":
        """The file of that name, in any letter case and perhaps gzipped, in the same folder."""
        folder = self.path.parent.iterdir() if self.path and self.path.is_file() else ()
        found = (path for path in folder if path.name.lower().removesuffix(".gz") == name.lower().removesuffix(".gz"))
        return next((File(path, self.options, self.home, _notes=self._notes) for path in found), None)

    @cached_property
    def magic(self) -> bytes:
        return self.read(_HEAD)

    @cached_property
    def head(self) -> str:
        """The start of the text, decoded loosely, for detecting the format."""
        try:
            return self.magic.decode(self.encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
        except (LookupError, UnicodeError) as error:
            raise InputError(f"unknown encoding '{self.encoding}'; try --encoding cp1252", self.name) from error

    def read(self, most: int | None = None) -> bytes:
        """The bytes, or the first of them, unzipped."""
        assert self.path
        with blaming(self.name), _opened(self.path) as stream:
            zipped = stream.read(2) == b"\x1f\x8b"
            size = stream.seek(0, 2)
            stream.seek(0)
            try:
                if most or size <= MAX_BYTES:
                    data = _read_limited(gzip.GzipFile(fileobj=stream), most) if zipped else stream.read(most or size)
                    size = len(data)
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise InputError("the gzip file is damaged or cut short") from error
            if size > MAX_BYTES:
                raise InputError(f"larger than the limit of {MAX_BYTES / 2**30:g} GB; split it into several files")
            return data

    def text(self, longest_line: int = MAX_LINE) -> bytes:
        """The text as UTF-8, its lines ended by a line feed."""
        if not self.head.strip() and len(self.magic) < _HEAD:
            raise WrongKind("the file is empty", self.name)
        data = self.read()
        if not (codecs.lookup(self.encoding).name.startswith("utf-8") and data.isascii()):
            try:
                data = data.decode(self.encoding).removeprefix("\ufeff").encode()
            except UnicodeError as error:
                line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
                cause = f"not {self.encoding.removesuffix('-sig')} text; name its encoding with --encoding"
                raise InputError(cause, self.name, line) from error
        if b"\r" in data:
            data = re.sub(rb"\r(?!\n)", b"\n", data).replace(b"\r", b"")
        start = 0
        while len(data) - start > longest_line:
            if (end := data.rfind(b"\n", start, start + longest_line + 1)) < 0:
                cause = f"longer than the limit of {longest_line:,} bytes a line"
                raise InputError(cause, self.name, data.count(b"\n", 0, start) + 1)
            start = end + 1
        return data

    def lines(self) -> pl.DataFrame:
        """A row for each line: its number, `LINE`, and its text, `line`."""
        return pl.read_lines(self.text(), row_index_name=LINE, row_index_offset=1)

    def note(self, action: Action, rows: pl.DataFrame | int | None, why: str | pl.Expr) -> None:
        """Record what was done to some rows, to one line, or to the file as a whole."""
        rows = rows if isinstance(rows, pl.DataFrame) else pl.DataFrame({LINE: [rows]})
        if self.home and action != "ignored" and rows.schema.get("sensor") in (pl.String, pl.Categorical):
            # Faults of ignored sensors are not worth a note.
            rows = rows.remove(pl.col("sensor").cast(pl.String).is_in(self.home.catalogue.names(ignored=True)))
        if len(rows):
            why = pl.lit(why) if isinstance(why, str) else why
            note = rows.select(file=pl.lit(self.name), line=LINE, action=pl.lit(action), why=why)
            self._notes.append(note.cast(NOTES))

    def without(self, rows: pl.DataFrame, fault: pl.Expr | pl.Series, why: str | pl.Expr) -> pl.DataFrame:
        """The rows less those at fault, which are noted as skipped."""
        faulty = rows.filter(fault)
        self.note("skipped", faulty, why)
        return rows.remove(fault) if len(faulty) else rows

    @property
    def notes(self) -> pl.DataFrame:
        notes = pl.concat([NOTES.to_frame(), *self._notes])
        return notes.unique(maintain_order=True).sort("file", "line", maintain_order=True) if self._notes else notes

    def settle(self, kept: int, quiet: bool = False) -> None:
        """Refuse the file if it is mostly unreadable, or is faulty under `strict`; else warn of its faults."""
        if not self._notes or (faults := self.notes.filter(pl.col("action") != "ignored")).is_empty():
            return
        skipped = faults.filter(action="skipped")
        kept = max(kept, self.sound_lines)
        if skipped["line"].n_unique() > (max(kept, 10) if kept else 0):
            name, line, _, why = skipped.row(0)
            raise InputError(f"{why}; {'most lines cannot' if kept else 'no line can'} be read", name, line)
        name, line, _, why = faults.row(0)
        if self.options.get("strict"):
            raise InputError(f"{why} (refused by --strict)", name, line)
        if not quiet:
            counts = {"skipped": len(skipped), "repaired": len(faults) - len(skipped)}
            tally = " and ".join(f"{count:,} {action}" for action, count in counts.items() if count)
            more = "; doings inspect lists them" if len(faults) > 1 else ""
            warn(f"{InputError(why, name, line)} ({tally}{more})")


def quoted(cell: str | pl.Expr) -> pl.Expr:
    """A cell as a message shows it: short, on one line, and with nothing that a terminal would obey."""
    cell = pl.col(cell) if isinstance(cell, str) else cell
    return pl.format("'{}'", cell.cast(pl.String).fill_null("").str.slice(0, 60).str.replace_all(r"\p{Cc}", " "))


def _opened(path: Path) -> IO[bytes]:
    if str(path) == "-":
        return BytesIO(_read_pipe(sys.stdin.buffer))
    return BytesIO(_read_pipe(path, path.stat().st_ino)) if path.is_fifo() or path.is_char_device() else path.open("rb")


@lru_cache(maxsize=8)
def _read_pipe(pipe: Path | IO[bytes], _identity: int = 0) -> bytes:
    """A pipe's bytes, cached because a log is read once for its events and again for its labels."""
    with pipe.open("rb") if isinstance(pipe, Path) else nullcontext(pipe) as stream:
        return _read_limited(stream)


def _read_limited(stream: IO[bytes] | gzip.GzipFile, most: int | None = None) -> bytes:
    """A stream's bytes, up to `most` or just past `MAX_BYTES`. One large `read` would reserve all that memory."""
    data = BytesIO()
    while data.tell() < (most or MAX_BYTES + 1) and data.write(stream.read(most or 2**20)):
        pass
    return data.getvalue()
