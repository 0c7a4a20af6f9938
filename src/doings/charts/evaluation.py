"""Charts of scores, and a decision tree drawn."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import altair as alt
import polars as pl

from doings.charts.colours import looks
from doings.charts.saving import OfflineChart, save
from doings.numeric.trees import TreeNode

_CELL = 34  # pixels
_LEVEL = 230
_LEAF = 30


class OfflineLayers(alt.LayerChart):
    _repr_mimebundle_ = OfflineChart._repr_mimebundle_

    def save(self, path: str | Path) -> None:  # type: ignore[override]
        save(self, path)


class OfflinePanels(alt.FacetChart):
    _repr_mimebundle_ = OfflineChart._repr_mimebundle_

    def save(self, path: str | Path) -> None:  # type: ignore[override]
        save(self, path)


def confusion(cells: pl.DataFrame, title: str) -> OfflineLayers:
    """Where each true activity's time went. `cells` has `truth`, `predicted` and `seconds`."""
    cells = cells.filter(pl.col("seconds") > 0).with_columns(
        share=pl.col("seconds") / pl.col("seconds").sum().over("truth"), hours=(pl.col("seconds") / 3600).round(2)
    )
    order = alt.Scale(domain=list(looks([*cells["truth"], *cells["predicted"]])))
    base = alt.Chart(_data(cells)).encode(
        x=alt.X("predicted:N", scale=order, title="predicted", axis=alt.Axis(labelAngle=-45, labelLimit=0)),
        y=alt.Y("truth:N", scale=order, title="true", axis=alt.Axis(labelLimit=0)),
        tooltip=["truth:N", "predicted:N", "hours:Q"],
    )
    blues = alt.Color("share:Q", scale=alt.Scale(scheme="blues", domain=[0, 1]), legend=None)
    ink = alt.when(alt.datum.share > 0.5).then(alt.value("white")).otherwise(alt.value("black"))
    figures = base.mark_text(fontSize=10).encode(text=alt.Text("share:Q", format=".0%"), color=ink)
    return OfflineLayers(
        layer=[base.mark_rect().encode(color=blues), figures.transform_filter(alt.datum.share >= 0.005)],
        title=alt.Title(title, subtitle="share of each true activity's time"),
        width=alt.Step(_CELL),
        height=alt.Step(_CELL),
    )


def roc(curves: pl.DataFrame, title: str) -> OfflineLayers:
    """`curves` has `activity`, `auc`, `false_positive_rate` and `true_positive_rate`."""
    look = looks(curves["activity"])
    areas = dict(curves.select("activity", "auc").drop_nulls().iter_rows())
    titles = {name: f"{name} ({areas[name]:.2f})" for name in look if name in areas}
    points = curves.select("false_positive_rate", "true_positive_rate", what=pl.col("activity").replace(titles))
    colours = alt.Scale(domain=list(titles.values()), range=[look[name].light for name in titles])
    axes = (
        alt.X("false_positive_rate:Q", title="false positive rate"),
        alt.Y("true_positive_rate:Q", title="true positive rate"),
    )
    legend = alt.Legend(title="activity (AUC)", labelLimit=0, symbolLimit=0)
    diagonal = pl.DataFrame({"false_positive_rate": [0, 1], "true_positive_rate": [0, 1]})
    chance = alt.Chart(_data(diagonal)).mark_line(color="grey", strokeDash=[4, 4], strokeWidth=1).encode(*axes)
    lines = alt.Chart(_data(points)).mark_line().encode(*axes, color=alt.Color("what:N", scale=colours, legend=legend))
    return OfflineLayers(layer=[chance, lines], title=title, width=380, height=380)


def learning_curves(points: pl.DataFrame) -> OfflineChart:
    """A panel for each `home`, with `time_f1` against `days` for each `method`."""
    return (
        OfflineChart(_data(points), width=280, height=220)
        .mark_line(point=True)
        .encode(
            x=alt.X("days:Q", title="days learned from", scale=alt.Scale(type="log", base=2, nice=False)),
            y=alt.Y("time_f1:Q", title="F1 by time", scale=alt.Scale(domain=[0, 1])),
            color=alt.Color("method:N", title=None, sort=None),
            facet=alt.Facet("home:N", title=None, columns=3, sort=None),
        )
    )


def comparison(intervals: pl.DataFrame) -> OfflinePanels:
    """A panel for each `measure`, with each `method`'s `f1` and its interval from `low` to `high`."""
    titles = pl.col("measure").str.replace(r"(.*)_f1", "F1 by $1")
    base = alt.Chart().encode(y=alt.Y("method:N", title=None, sort=None, axis=alt.Axis(labelLimit=0, grid=True)))
    scale = alt.Scale(domain=[0, 1])
    bars = base.mark_rule(size=2, color="#4c78a8").encode(x=alt.X("low:Q", scale=scale, title=None), x2="high:Q")
    dots = base.mark_circle(size=60, opacity=1).encode(x=alt.X("f1:Q", scale=scale, title=None))
    layers = alt.layer(bars, dots).properties(width=220, height=alt.Step(24))
    note = alt.Title("95% intervals over the tested days", orient="bottom", fontSize=11, fontWeight="normal")
    facet = alt.Facet(
        "measure:N", title=None, sort=alt.SortField("measure", "descending"), header=alt.Header(labelFontSize=12)
    )
    return OfflinePanels(data=_data(intervals.with_columns(titles)), spec=layers, facet=facet, columns=3, title=note)


def tree(forks: Sequence[TreeNode], note: str = "") -> OfflineLayers:
    """Each branch carries its condition, and each leaf its label. `forks` come depth first."""
    rows: dict[int, float] = {fork.node: row for row, fork in enumerate(fork for fork in forks if fork.leaf)}
    leaves = len(rows)
    children = {fork.node: list[int]() for fork in forks}
    for fork in reversed(forks):
        if not fork.leaf:
            rows[fork.node] = sum(rows[child] for child in children[fork.node]) / 2
        children.get(fork.parent, []).append(fork.node)
    nodes = pl.DataFrame(forks).with_columns(
        row=pl.Series([rows[fork.node] for fork in forks], dtype=pl.Float64),
        from_row=pl.Series([rows.get(fork.parent, rows[fork.node]) for fork in forks], dtype=pl.Float64),
        from_depth=(pl.col("depth") - 1).clip(0),
        outcome=pl.Series([f"{fork.label} ({fork.share:.0%})" * fork.leaf for fork in forks]),
    )
    deepest = max(1, *(fork.depth for fork in forks))
    look = looks(nodes["label"])
    across = alt.Scale(domain=[0, deepest], nice=False)
    down = alt.Scale(domain=[leaves - 0.5, -0.5], nice=False)
    x, from_x = (alt.X(f"{name}:Q", axis=None, scale=across) for name in ("depth", "from_depth"))
    base = alt.Chart(_data(nodes)).encode(y=alt.Y("row:Q", axis=None, scale=down))
    colours = alt.Scale(domain=list(look), range=[each.light for each in look.values()])
    layers = [
        base.mark_rule(color="grey").encode(from_x, x2="depth:Q"),
        base.mark_rule(color="grey").encode(from_x, y2="from_row:Q"),
        base.mark_text(align="left", dx=8, dy=-8, limit=_LEVEL - 12).encode(from_x, text="condition:N"),
        base.mark_circle(size=110, opacity=1).encode(x, color=alt.Color("label:N", scale=colours, legend=None)),
        base.mark_text(align="left", dx=10, fontWeight="bold").encode(x, text="outcome:N"),
    ]
    return OfflineLayers(
        layer=layers,
        title=alt.Title(
            textwrap.wrap(note, 120) or "", orient="bottom", anchor="start", fontSize=11, fontWeight="normal"
        ),
        width=deepest * _LEVEL,
        height=leaves * _LEAF,
        view=alt.ViewBackground(stroke=None),
    )


def _data(table: pl.DataFrame) -> alt.Data:
    return alt.Data(values=table.to_dicts())
