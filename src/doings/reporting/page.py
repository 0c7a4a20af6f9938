"""A report's findings, and the page that shows them."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from html import escape
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from doings.core.clock import DAY, MINUTE
from doings.core.language import long_day, speaking
from doings.core.spans import UNKNOWN, Timeline
from doings.home.home import Home
from doings.insights import changes, correlation, usual
from doings.insights.days import figures
from doings.insights.diary import Diary
from doings.io.writing import atomic
from doings.reporting import rows, trends
from doings.reporting.rendering import templates

if TYPE_CHECKING:
    from doings.evaluation.scoring import Scorecard

OPEN_DAYS = 14


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """Shows itself in a notebook. `days`, `notices`, `routine`, `links` and `sensors` are its tables."""

    home: Home
    timeline: Timeline
    diary: Diary
    sensors: pl.DataFrame
    scorecard: "Scorecard | None" = None
    values: pl.DataFrame | None = None
    residents: Mapping[str, Timeline] = field(default_factory=dict)
    """Each resident's days, which are shown in place of the household's."""

    @cached_property
    def days(self) -> pl.DataFrame:
        return figures(self.diary)

    @cached_property
    def notices(self) -> pl.DataFrame:
        return changes.notices(self.days)

    @cached_property
    def headline(self) -> changes.Headline:
        return changes.headline(self.days, self.notices)

    @cached_property
    def routine(self) -> pl.DataFrame:
        return usual.habits(self.diary)

    @cached_property
    def links(self) -> pl.DataFrame | None:
        return None if self.values is None else correlation.correlate(self.days, self.values)

    @cached_property
    def html(self) -> str:
        """In the home's language."""
        with speaking(self.home.language):
            return self._render()

    def _render(self) -> str:
        diary = self.diary
        shown = self.residents or {"": as_counted(self.timeline, diary)}
        keys = rows.legend(
            dict.fromkeys([*diary.names, *(name for own in shown.values() for name in own.label.unique())])
        )
        days = [row._replace(resident=name) for name, own in shown.items() for row in rows.day_rows(own, keys)]
        days.sort(key=lambda row: row.date, reverse=True)
        open_rows = OPEN_DAYS * len(shown)
        script = templates().get_template("days.js").render()
        news = changes.current(self.days, self.notices).reverse().to_dicts()
        days_away = diary.stays_away.total() / DAY
        outages = self.timeline.frame.filter(self.timeline.label == UNKNOWN)
        return templates().get_template("report.html").render(
            report=self,
            outages=((outages["end"] - outages["start"]) / MINUTE).to_list(),
            headline=changes.headline(self.days, self.notices),
            days_at_home=round(diary.seen.total() / DAY - days_away),
            days_away=round(days_away),
            summary=trends.summary(self.days),
            news=news,
            older_news=[notice for notice in self.notices.reverse().to_dicts() if notice not in news],
            tiles=trends.tiles(self.days, self.notices),
            trends=trends.trends(self.days, self.notices),
            keys=keys,
            last_days=days[:open_rows],
            months=[(month, list(some)) for month, some in groupby(days[open_rows:], _month)],
            outlines={name: trends.outline(diary.usual_day(diary.named(name))) for name in self.routine["activity"]},
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )  # fmt: skip

    def save(self, path: str | Path) -> None:
        with atomic(path) as draft:
            draft.write_text(self.html, "utf-8", newline="\n")

    def __repr__(self) -> str:
        return f"Report on {self.home.name}, {self.diary.dates[0]} to {self.diary.dates[-1]}"

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts" style="width:100%;height:900px;border:0"'
        return f'<iframe title="Report" {frame} srcdoc="{escape(self.html)}"></iframe>'


def as_counted(timeline: Timeline, diary: Diary) -> Timeline:
    """The spans that the diary of a timeline counted, with the confidence and evidence of those recognised."""
    counted = diary.timeline
    said = timeline.frame[timeline.rows_at(counted.start)]
    same = pl.lit(said.to_series(2) == counted.label)
    return Timeline(counted.frame.hstack(said[:, 3:].select(pl.when(same).then(pl.all()))), counted.zone)


def _month(row: rows.Row) -> str:
    return long_day(row.date, "yMMMM")
