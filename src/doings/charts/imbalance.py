"""ROC curves of the remedies for a rare class, and how far the classes overlap."""

import altair as alt
import polars as pl

PANEL = 170
MOST_POINTS = 450  # of each class in a table
_COLOURS = ["#1b1b1f", "#e69f00", "#3fa9ee", "#00876a", "#b9c0c9", "#8a6d00", "#0067a5", "#c44e00", "#cc79a7"]


def roc_curves(curves: pl.DataFrame) -> alt.FacetChart:
    """A row of panels for each table, and a column for each classifier."""
    lines = curves.group_by("table", "classifier", "remedy", maintain_order=True).all()
    return (
        alt.Chart(alt.InlineData(lines.to_dicts()), width=PANEL, height=PANEL)
        .mark_line(strokeWidth=1.2)
        .encode(
            alt.X("false_rate:Q", title="false positive rate"),
            alt.Y("true_rate:Q", title="true positive rate"),
            alt.Color("remedy:N", scale=alt.Scale(domain=list(dict.fromkeys(lines["remedy"])), range=_COLOURS)),
        )
        .facet(row=alt.Row("table:N", title=None), column=alt.Column("classifier:N", title=None))
        .transform_flatten(["false_rate", "true_rate"])
    )


def overlap(points: pl.DataFrame) -> alt.FacetChart:
    """The first principal component against the second and the third, for a sample of each class."""
    sample = points.filter(pl.int_range(pl.len()).shuffle(0).over("table", "rare") < MOST_POINTS).sort("rare")
    views = sample.with_columns(kind=pl.when("rare").then(pl.lit("rare")).otherwise(pl.lit("common"))).unpivot(
        ["second", "third"], index=["table", "kind", "first"], variable_name="component"
    )
    colours = alt.Scale(domain=["common", "rare"], range=["#7d8ba0", "#c44e00"])
    return (
        alt.Chart(alt.InlineData(views.to_dicts()), width=PANEL, height=PANEL)
        .mark_circle(size=10, opacity=0.55)
        .encode(
            alt.X("first:Q", title="first component"),
            alt.Y("value:Q", title=None),
            alt.Color("kind:N", title="class", scale=colours),
        )
        .facet(row=alt.Row("component:N"), column=alt.Column("table:N", title=None))
        .resolve_scale(x="independent", y="independent")
    )
