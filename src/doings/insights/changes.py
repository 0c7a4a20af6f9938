"""Change points and outliers in the daily figures. Each date is judged only on the days up to it, as it is live."""

from collections.abc import Iterator
from datetime import date, timedelta
from math import copysign, sqrt
from statistics import fmean, median
from typing import Literal, NamedTuple

import polars as pl

from doings.core.language import _, ngettext
from doings.insights.measures import MEASURES, Measure, shown

USUAL_DAYS = 28
FEWEST_DAYS = 7
RECENT_DAYS = range(4, 11)
CHANGE_THRESHOLD = 3.2  # standard errors
OUTLIER_THRESHOLD = 4.0  # standard deviations
CURRENT_FOR = timedelta(days=7)  # how long a notice counts as recent
LEAD_IN_DAYS = 2 * (USUAL_DAYS + RECENT_DAYS[-1])
"""The days before a date that bear on its notices: its own baseline, and that of a change which reset it."""
_OUT_ALL_DAY = 20  # hours; a stay away gets one notice, and is kept out of the baseline
_LONGEST_BREAK = 28  # days with no figure, after which what is usual is learned afresh
_SCHEMA = {
    "date": pl.Date, "kind": pl.String, "measure": pl.String, "since": pl.Date, "value": pl.Float64,
    "usual": pl.Float64, "sentence": pl.String,
}  # fmt: skip


class Headline(NamedTuple):
    tone: Literal["good", "heed", "unsure"]
    words: str


class _Day(NamedTuple):
    date: date
    value: float
    weekend: bool


class _Baseline:
    """The mean and standard deviation of earlier days, winsorised, with weekdays and weekends shrunk to one mean."""

    def __init__(self, days: list[_Day], least_spread: float) -> None:
        self.level = median(day.value for day in days)
        limit = 3 * max(1.48 * median(abs(day.value - self.level) for day in days), 2 * least_spread)
        offsets = [min(max(day.value - self.level, -limit), limit) for day in days]
        self.mean = self.level + fmean(offsets)
        self.expected = {}
        for weekend in (False, True):
            alike = [offset for offset, day in zip(offsets, days, strict=True) if day.weekend == weekend]
            self.expected[weekend] = (self.level * len(alike) + sum(alike) + 2 * self.mean) / (len(alike) + 2)
        squares = sum((self.level + o - self.expected[day.weekend]) ** 2 for o, day in zip(offsets, days, strict=True))
        # Three degrees of freedom go to the fitted means, which widens the spread when days are few.
        self.spread = max(sqrt(squares / (len(days) - 3)), least_spread)

    def residual(self, day: _Day) -> float:
        return day.value - self.expected[day.weekend]


def notices(days: pl.DataFrame) -> pl.DataFrame:
    """From the table of `daily`: a row for each lasting `change` and each `unusual` day, dated when it could first
    be told, with its figures and one plain sentence. A date has at most one unusual figure."""
    rows = [row for name, measure in shown(days.columns).items() for row in _notices_of(days, name, measure)]
    found = pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(pl.col("value", "usual").round(2))
    kept = (pl.col("kind") == "change") | pl.struct("date", "kind").is_first_distinct()
    return found.filter(kept).sort("date", maintain_order=True)


def standing(days: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """The changes that still hold: each measure's last, while its latest week is nearer the new level than the old.

    A change that only reversed an earlier one is a return to the usual, and is left out.
    """
    rows = []
    for (name,), changes in found.filter(kind="change").group_by("measure", maintain_order=True):
        last = changes.row(-1, named=True)
        lately = fmean(days[name].drop_nulls().tail(CURRENT_FOR.days))
        levels_before = changes["usual"].tail(2)
        least = max(abs(lately - last["value"]), MEASURES[name].lasting / 2)
        if all(abs(lately - level) > least for level in levels_before):
            rows.append(last)
    return pl.DataFrame(rows, found.schema).sort("date")


def current(days: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """The notices of the last week, and the earlier changes that still hold."""
    news = found.filter(pl.col("date") > days["date"][-1] - CURRENT_FOR)
    return pl.concat([standing(days, found), news]).unique(maintain_order=True).sort("date", maintain_order=True)


def headline(days: pl.DataFrame, found: pl.DataFrame) -> Headline:
    """How things stand, given the notices. Days that could not be judged are never called ordinary."""
    if count := len(current(days, found)):
        words = ngettext("{count} thing worth a look", "{count} things worth a look", count)
        return Headline("heed", words.format(count=count))
    measures = shown(days.columns)
    if not measures:
        return Headline("unsure", _("These activities say nothing of sleep, meals, the bathroom or time out"))
    judged = days.filter(pl.mean_horizontal(pl.col(*measures).is_not_null()) >= 0.5)
    if len(judged) <= FEWEST_DAYS:
        return Headline("unsure", _("Too few days yet to know what is usual"))
    if len(judged.filter(pl.col("date") > days["date"][-1] - CURRENT_FOR)) < 4:
        return Headline("unsure", _("Too little of the last week was seen at home to judge it"))
    return Headline("good", _("Nothing unusual in the last week"))


def _notices_of(table: pl.DataFrame, name: str, measure: Measure) -> Iterator[tuple]:
    days: list[_Day] = []
    was_away = False
    for when, value in table.select("date", name).drop_nulls().sort("date").iter_rows():
        if days and (when - days[-1].date).days > _LONGEST_BREAK:
            days = []
        is_away = name == "hours_out" and value >= _OUT_ALL_DAY
        days = [*days[-USUAL_DAYS - RECENT_DAYS[-1] :], _Day(when, value, when.weekday() >= 5)]
        if not is_away and (change := _change_point(days, measure)):
            count, usual = change
            days = days[-count:]  # the new habit is what is usual from here on
            since = days[0].date
            level = fmean(day.value for day in days)
            yield when, "change", name, since, level, usual, measure.tell_change(since, level, usual)
        elif not (is_away and was_away) and (typical := _outlier_baseline(days, measure)) is not None:
            yield when, "unusual", name, when, value, typical, measure.tell_day(when, value, typical)
        was_away = is_away
        if is_away:
            days.pop()


def _change_point(days: list[_Day], measure: Measure) -> tuple[int, float] | None:
    """The number of days since a lasting change and the mean before it; None if there is no such change.

    The change point is the split with the largest t statistic. It counts once the days since are in `RECENT_DAYS`.
    """
    counts = range(2, min(RECENT_DAYS.stop, len(days) - FEWEST_DAYS + 1))
    t_statistic, level, count = max(((*_shift(days, count, measure), count) for count in counts), default=(0, 0, 0))
    return (count, level) if t_statistic > CHANGE_THRESHOLD and count in RECENT_DAYS else None


def _shift(days: list[_Day], count: int, measure: Measure) -> tuple[float, float]:
    """The t statistic of the last `count` days against those before, and the mean before; zeros if not sustained."""
    recent = days[-count:]
    before = days[-count - USUAL_DAYS : -count]
    shift = fmean([day.value for day in recent]) - fmean([day.value for day in before])
    if abs(shift) < measure.lasting:
        return 0, 0
    usual = _Baseline(before, measure.lasting / 3)
    residuals = [copysign(1, shift) * usual.residual(day) for day in recent]
    typical = median(residuals)
    # It began on the first of these days, and holds on the last and on four in five; no day went the other way.
    holds = (
        residuals[0] >= typical / 2
        and residuals[-1] > 0
        and sorted(residuals)[count // 5] > 0
        and min(residuals) > -typical / 2
    )
    if typical < measure.lasting or not holds:
        return 0, 0
    residual = fmean(min(residual, typical + 2 * usual.spread) for residual in residuals)
    return residual / usual.spread / sqrt(1 / count + 1 / len(before)), usual.mean


def _outlier_baseline(days: list[_Day], measure: Measure) -> float | None:
    """The median of the earlier days, if the last day is an outlier and outside their range; else None."""
    before = days[-USUAL_DAYS - 1 : -1]
    today = days[-1]
    values = [day.value for day in before]
    if len(before) < FEWEST_DAYS or min(values) <= today.value <= max(values):
        return None
    usual = _Baseline(before, measure.lasting / 3)
    far = (
        abs(today.value - usual.level) >= measure.sudden
        and abs(usual.residual(today)) >= OUTLIER_THRESHOLD * usual.spread
    )
    return usual.level if far else None
