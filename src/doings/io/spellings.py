"""Times as people and spreadsheets write them: 15/06/2009 5:07 PM, 15 Jun 2009, epoch numbers and the like."""

import re
from collections import Counter
from contextlib import suppress
from datetime import date

import polars as pl

from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.core.errors import InputError
from doings.io.cells import is_blank
from doings.io.files import LINE, File, quoted
from doings.io.stated_zones import ZONE

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+")
_DATE = re.compile(
    r"([0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/., ]+)([0-9]{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+([0-9]{1,4})"
)
_CLOCK = (
    r"^(?<h>[0-9]{1,2}):(?<m>[0-9]{1,2})(?::(?<s>[0-9]{1,2})(?:[.,](?<f>[0-9]+))?)? ?(?:(?<half>[ap])\.?m\.?)? ?"
    r"(?<utc>z|utc|gmt)?(?:(?<hours>[+-][0-9]{1,2}):?(?<minutes>[0-9]{2})?)?(?: utc)?$"
)
_REWRITES = {
    r"\s{2,}|[^\S ]": " ",
    r" ?[(\[][a-z_/ ]+[)\]]$": "",  # a zone's name after its offset
    r"^((?:19|20)\d\d)(\d\d)(\d\d)[t _]?(\d\d):?(\d\d):?(\d\d)": "$1-$2-$3 $4:$5:$6",  # 20090615T170752
    r"^(.*[a-z]{3} +\d+) (\d+:\S+(?: utc| gmt)?) (\d{4})$": "$1 $3 $2",  # Jun 15 17:07:52 2009
    r"(\d{4}|-\d\d)[ _](\d\d?)[.-](\d\d)[.-](\d\d)": "$1 $2:$3:$4",  # 15.6.2009 17.07.52
    r"年(\d+)月(\d+)日": "-$1-$2 ",
}
_SPREADSHEET_EPOCH = 25569  # 1970 in a spreadsheet's count of days


def fill_in(frame: pl.DataFrame, rows: pl.LazyFrame, names: tuple[str, ...], file: File) -> pl.DataFrame:
    """Read the times that are still null in `frame` from their text in `rows`, and leave out what cannot be read."""
    gaps = frame.select(pl.any_horizontal(pl.col(names).is_null())).to_series().arg_true()
    odd = rows.filter(pl.col(LINE).is_in(frame[LINE].gather(gaps).implode())) if len(gaps) < len(frame) else rows
    texts = odd.with_columns(pl.col(names).cast(pl.String)).collect(engine="streaming")
    cells = pl.concat(texts.select(LINE, text=name) for name in names)
    read = _read(cells, file, mostly_iso=len(gaps) < len(frame) / 2)
    blank = is_blank(texts.drop(LINE, ZONE, strict=False).columns)
    for nth, name in enumerate(names):
        part = read.slice(nth * len(texts), len(texts))
        frame = frame.with_columns(
            frame[name].scatter(gaps, part["written"]), frame[f"#{name}"].scatter(gaps, part["offset"])
        )
        unread = texts.filter(part["written"].is_null())
        file.note("ignored", unread.filter(blank), "a blank line")
        file.note("skipped", unread.remove(blank), _why_unread(name))
    return frame.drop_nulls(names)


def _why_unread(name: str) -> pl.Expr:
    doubtful = pl.col(name).str.contains(r"^\s*(0?[1-9]|1[0-2])[-/.](0?[1-9]|1[0-2])[-/.]\d{2,4} +\d\d?:[0-5]\d")
    advice = pl.when(doubtful).then(pl.lit(" without --date-order")).otherwise(pl.lit(""))
    cause = pl.format("{} is not a date and time{}", quoted(name), advice)
    return pl.when(pl.col(name).is_null()).then(pl.lit(f"no {name}")).otherwise(cause)


def _read(cells: pl.DataFrame, file: File, mostly_iso: bool) -> pl.DataFrame:
    """For each cell, `written` (the clock time in microseconds since 1970) and `offset` (minutes ahead of UTC)."""
    text = cells["text"].str.strip_chars(" \t'\"\0\xa0").str.to_lowercase()
    numeric = text.str.contains(r"^[0-9]+([.,][0-9]+)?$") & ~text.str.contains(r"^(19|20)[0-9]{12}$")
    if not mostly_iso and numeric.sum() > text.count() / 2:
        return _from_epoch_numbers(text.set(~numeric.fill_null(False), None))
    for pattern, rewritten in _REWRITES.items():
        if text.str.contains(pattern).any():
            text = text.str.replace_all(pattern, rewritten)
    at = pl.col("text").str.find(r"[0-9]{1,2}:[0-9]")
    parts = cells.with_columns(text=text).with_columns(
        date=pl.col("text").str.slice(0, at), clock=pl.col("text").str.slice(at).fill_null("0:0")
    )
    dates = parts.select("date", LINE).drop_nulls("date").unique("date", keep="first", maintain_order=True)
    days = pl.col("date").replace_strict(_days(dates, file, mostly_iso), default=None, return_dtype=pl.Int64)
    clocks = _clocks(parts["clock"].unique())
    read = parts.join(clocks, "clock", how="left", maintain_order="left").with_columns(
        written=days * DAY + pl.col("since")
    )
    short = read.filter(pl.col("written").is_not_null(), pl.col("date").str.contains(r"^0\d\d-"))
    file.note("repaired", short, pl.format("the year {} was read as 2{}", *[pl.col("date").str.head(3)] * 2))
    return read


def _clocks(clocks: pl.Series) -> pl.DataFrame:
    """Each time of day with the microseconds `since` midnight and its `offset`."""
    h, m, s, hours, minutes = (pl.col(name).cast(pl.Int64) for name in ("h", "m", "s", "hours", "minutes"))
    half = pl.col("half")
    s = s.fill_null(0)
    minutes = minutes.fill_null(0)
    hour = pl.when(half.is_null()).then(h).when(h <= 12).then(h % 12 + 12 * (half == "p"))
    since = (
        hour * HOUR + m * MINUTE + s * SECOND + pl.col("f").str.head(6).str.pad_end(6, "0").cast(pl.Int64).fill_null(0)
    )
    offset = hours * 60 + pl.when(pl.col("hours").str.starts_with("-")).then(-minutes).otherwise(minutes)
    return (
        clocks.str.extract_groups(_CLOCK)
        .struct.unnest()
        .select(
            clock=clocks,
            since=pl.when(since <= DAY, m < 60, s <= 60, hours.fill_null(0).abs() <= 14).then(since),
            offset=offset.fill_null(pl.when(pl.col("utc").is_not_null()).then(0)).cast(pl.Int16),
        )
    )


def _from_epoch_numbers(text: pl.Series) -> pl.DataFrame:
    """As `_read`, for Unix times in s, ms, µs or ns, or a spreadsheet's days. The median's size gives the unit."""
    number = text.str.replace(",", ".", literal=True).cast(pl.Float64)
    usual = float(number.median())  # type: ignore[arg-type]
    value = pl.lit(number)
    unit = next((unit for unit in (SECOND, 1000, 1, 0.001) if 1e14 <= usual * unit < 1e16), None)
    if 30_000 < usual < 70_000:
        written = ((value - _SPREADSHEET_EPOCH) * (DAY / 1000)).round() * 1000
    else:
        written = (value * unit).round() if unit else pl.lit(None, pl.Float64)
    written = pl.when(written.abs() < 2e17).then(written).cast(pl.Int64, strict=False)
    return number.to_frame().with_columns(written=written, offset=pl.lit(0 if unit else None, pl.Int16))


def _days(dates: pl.DataFrame, file: File, mostly_iso: bool) -> dict[str, int | None]:
    """Days since 1970 for each date, in the order of day and month that fits the most dates in the file."""
    interpretations = {text: _interpretations(text) for text in dates["date"]}
    votes = Counter(order for found in interpretations.values() if "" not in found for order in found)
    likely = [order for order, count in votes.items() if count == max(votes.values())]
    if given := file.options.get("date_order"):
        likely = [given]
    days = {}
    for text, line in dates.iter_rows():
        meant = {day for order, day in interpretations[text].items() if order in ("", *likely)}
        if len(meant) > 1 and not mostly_iso:
            choice = " or ".join(f"--date-order {order}" for order in likely)
            raise InputError(f"day and month cannot be told apart in '{text.strip()}'; give {choice}", file.name, line)
        days[text] = meant.pop() if len(meant) == 1 else None
    return days


def _interpretations(text: str) -> dict[str, int]:
    """The day that a date means in each order that fits it, or under "" if its spelling leaves no doubt."""
    if not (found := _DATE.fullmatch(_WEEKDAY.sub("", text).removesuffix("at ").strip(" ,.t_-"))):
        return {}
    first, between, second, third = found.groups()
    if first.isalpha() or len(first) > 2 or second.isalpha():
        orders = {"": "mdy" if first.isalpha() else "ymd" if len(first) > 2 else "dmy"}
    else:
        orders = {order: order for order in ("dmy", "mdy", "ymd")[: 3 if between == "-" and len(third) < 3 else 2]}
    days = {}
    for key, order in orders.items():
        part = dict(zip(order, (first, second, third), strict=True))
        with suppress(ValueError):
            month = _MONTHS.index(part["m"][:3]) + 1 if part["m"].isalpha() else int(part["m"])
            year = int(part["y"]) + (2000 if len(part["y"]) in (2, 3) and int(part["y"]) < 100 else 0)
            if year >= 1900:
                days[key] = (date(year, month, int(part["d"])) - date(1970, 1, 1)).days
    return days
