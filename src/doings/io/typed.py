"""Tables that are not delimited text."""

import json
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import polars as pl

from doings.core.errors import InputError, needing_extra
from doings.io import columns
from doings.io.files import LINE, File, WrongKind
from doings.io.options import MAX_BYTES


def load(file: File, roles: Sequence[str]) -> pl.DataFrame | bytes:
    """A frame with each row's `LINE`; or for a workbook CSV text, since its header must be searched for as in a CSV."""
    if file.path is None:
        return _numbered(_from_frame(file.frame))
    if file.magic.startswith(b"PAR1"):
        try:
            return _numbered(pl.read_parquet(BytesIO(file.read())))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError("the Parquet file is damaged") from error
    if file.magic.startswith((b"PK", b"\xd0\xcf")):
        return _from_workbook(file, roles)
    if file.head.lstrip().startswith("["):
        return _from_records(list(enumerate(parse_json(file), 1)), file)
    return _from_json_lines(file)


def parse_json(file: File) -> Any:
    try:
        return json.loads(file.text(MAX_BYTES))
    except (ValueError, RecursionError) as error:
        cause = f"not valid JSON: {getattr(error, 'msg', 'too deep')}"
        raise InputError(cause, file.name, getattr(error, "lineno", None)) from error


def _numbered(frame: pl.DataFrame) -> pl.DataFrame:
    frame = frame.rename(dict(zip(frame.columns, columns.distinct(frame.columns), strict=True)))
    flat = frame.select(
        name for name, kind in frame.schema.items() if not kind.is_nested() and kind not in (pl.Object, pl.Binary)
    )
    return flat.with_columns(pl.col(pl.Categorical, pl.Null).cast(pl.String)).with_row_index(LINE, 1)


def _from_frame(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if hasattr(frame, "to_polars"):
        return frame.to_polars()
    if not hasattr(frame, "reset_index"):
        raise TypeError(f"expected a path, or a pandas or Polars frame, not {type(frame).__name__}")
    if frame.index.dtype.kind == "M" and not frame.index.name and "time" not in frame:
        frame = frame.rename_axis("time")
    frame = frame.reset_index(drop=not any(name and name not in frame for name in frame.index.names))
    frame = frame.set_axis(columns.distinct([str(name) for name in frame.columns]), axis="columns")
    # Arrow takes neither a column of mixed types nor a bare offset for a zone.
    loose = [
        name
        for name, kind in frame.dtypes.items()
        if kind.kind == "O" or str(getattr(kind, "tz", "")).startswith(("UTC+", "UTC-"))
    ]
    with needing_extra("pandas"):
        return pl.from_pandas(frame.astype(dict.fromkeys(loose, "string")))


def _from_workbook(file: File, roles: Sequence[str]) -> bytes:
    """The first of the sheets whose header fits best."""
    import zipfile

    import fastexcel

    data = file.read()
    try:
        if (
            data.startswith(b"PK")
            and sum(part.file_size for part in zipfile.ZipFile(BytesIO(data)).infolist()) > MAX_BYTES
        ):
            raise InputError(f"larger than the limit of {MAX_BYTES / 2**30:g} GB once unzipped")
        book = fastexcel.read_excel(data)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        ]
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise WrongKind("not a workbook that can be read; if it is a zip archive, unpack it first") from error
    given = file.options.get("columns", {})
    fits = [
        columns.header_row(sheet.head(60).fill_null("").rows(), roles, given)[0] if len(sheet) else -1
        for sheet in sheets
    ]
    if max(fits, default=-1) < 0:
        raise WrongKind("the workbook is empty")
    if fits.count(max(fits)) > 1:
        file.note("skipped", None, f"only the sheet '{book.sheet_names[fits.index(max(fits))]}' was read")
    return sheets[fits.index(max(fits))].write_csv(include_header=False).encode()


def _from_json_lines(file: File) -> pl.DataFrame:
    text = file.text().rstrip()
    try:
        keys = pl.scan_ndjson(text, infer_schema_length=1000).collect_schema().names()
        frame = pl.read_ndjson(text, schema=dict.fromkeys(keys, pl.String))
        if len(frame) == text.count(b"\n") + 1:
            return _numbered(frame)
    except pl.exceptions.PolarsError:
        pass  # read it line by line, to say which are at fault
    return _from_records([(nth, _record(line)) for nth, line in enumerate(text.split(b"\n"), 1) if line.strip()], file)


def _record(line: bytes) -> Any:
    try:
        return json.loads(line.rstrip(b" ,"))
    except (ValueError, RecursionError):
        return None


def _from_records(records: list[tuple[int, Any]], file: File) -> pl.DataFrame:
    objects = {line: record for line, record in records if isinstance(record, dict)}
    file.note(
        "skipped", pl.DataFrame({LINE: [line for line, _ in records if line not in objects]}), "not a JSON object"
    )
    keys = list(dict.fromkeys(key for record in list(objects.values())[:1000] for key in record))
    cells = {
        name: [
            cell if isinstance(cell := record.get(key), str | None) else json.dumps(cell) for record in objects.values()
        ]
        for key, name in zip(keys, columns.distinct(keys), strict=True)
    }
    return pl.DataFrame({LINE: list(objects)} | cells, {LINE: pl.UInt32} | dict.fromkeys(cells, pl.String))
