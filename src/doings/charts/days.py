"""A timeline as a chart."""

import altair as alt
import polars as pl

from doings.charts.colours import looks
from doings.charts.rows import by_day
from doings.charts.saving import OfflineChart
from doings.core.errors import InputError
from doings.core.residents import RESIDENT, ResidentTimelines, labels_by_resident
from doings.core.spans import Labels, Spans, Timeline
from doings.home.activity_names import title_of

_ROW = 18  # pixels


def plot(spans: Timeline | Labels | ResidentTimelines, title: str = "", width: int = 800) -> OfflineChart:
    """Activities, occupancy or labels, a row a day, or a row a day for each resident that they name.

    It shows in a notebook; `.save` writes PNG, SVG or HTML.
    """
    if not isinstance(spans, Spans) or not len(spans):
        raise InputError("there is nothing to plot: give a timeline or labels with at least one span")
    timeline = _without_overlaps(spans)
    residents = timeline.residents if isinstance(timeline, ResidentTimelines) else ()
    whose = ", " + timeline.frame[RESIDENT] if residents else pl.repeat("", len(timeline), eager=True)
    look = looks(timeline.label.unique())
    pieces = by_day(timeline)
    titles = {name: title_of(name) for name in look}
    told = timeline.to_polars()[pieces["row"]].select(
        pl.col("start", "end").dt.to_string("%a %H:%M"),
        pl.selectors.by_name("confidence", "evidence", require_all=False),
    )
    table = told.hstack(
        pieces.select(
            pl.col("left").round(3),
            pl.max_horizontal("right", pl.col("left") + 24 / width).round(3),  # never thinner than a pixel
            day=pl.col("date").dt.to_string("%a %d %b %Y") + whose.gather(pieces["row"]),
            what=pl.col("label").replace_strict(titles),
            size=pl.col("label").replace_strict({name: (_ROW - 2.0) * look[name].height for name in look}),
        )
    )
    dates = pieces["date"].sort()
    days = pl.date_range(dates[0], dates[-1], eager=True).dt.to_string("%a %d %b %Y")
    rows = [f"{day}, {name}" for day in days for name in residents] or days.to_list()
    hours = alt.Axis(values=list(range(0, 25, 3)), labelExpr="format(datum.value, '02') + ':00'", orient="top")
    colours = alt.Scale(domain=list(titles.values()), range=[each.light for each in look.values()])
    # As CSV text, a year passes Altair's limit on rows and its slow check of each one.
    numbers = alt.Parse(left="number", right="number", size="number")
    data = alt.InlineData(table.write_csv(), format=alt.CsvDataFormat(type="csv", parse=numbers))
    chosen = alt.selection_point(fields=["what"], bind="legend")
    return (
        OfflineChart(data, title=title or alt.Undefined, width=width, height=alt.Step(_ROW))
        .mark_bar(aria=False)
        .encode(
            x=alt.X("left:Q", title=None, axis=hours, scale=alt.Scale(domain=[0, 24], nice=False)),
            x2="right:Q",
            y=alt.Y("day:O", title=None, scale=alt.Scale(domain=rows), axis=alt.Axis(ticks=False)),
            size=alt.Size("size:Q", scale=None),
            color=alt.Color("what:N", title=None, scale=colours, legend=alt.Legend(symbolLimit=0)),
            opacity=alt.when(chosen).then(alt.value(1)).otherwise(alt.value(0.1)),
            tooltip=[f"{name}:N" for name in ("what", *told.columns)],
        )
        .add_params(chosen)
    )


def _without_overlaps(spans: Spans) -> Spans:
    if not isinstance(spans, Labels):
        return spans
    own = {name: labels.to_timeline() for name, labels in labels_by_resident(spans).items()}
    return ResidentTimelines.joining(own) if len(own) > 1 else spans.to_timeline()
