"""What other homes' feedback adds, and how that depends on the two thresholds."""

import altair as alt
import polars as pl

PANEL = 260
_ARMS = {"before": "no feedback", "after": "questions by entropy", "at_random": "as many at random"}
_COLOURS = {"before": "#8b939e", "after": "#0067a5", "at_random": "#e69f00"}


def by_activity(scores: pl.DataFrame) -> alt.Chart:
    return (
        _arms(scores.with_columns(pl.col("activity").str.replace_all("_", " ")), "activity")
        .mark_bar()
        .encode(
            alt.X("f1:Q", title="F1", scale=alt.Scale(domain=[0, 1])),
            alt.Y("activity:N", sort=None, title=None),
            alt.YOffset("arm:N", sort=list(_ARMS.values())),
        )
        .properties(width=1.5 * PANEL, height=alt.Step(9))
    )


def by_entropy(sweep: pl.DataFrame) -> alt.TopLevelMixin:
    return _f1(sweep, "entropy") | _count(sweep, "entropy", "questions", "questions for each subject")


def by_support(sweep: pl.DataFrame) -> alt.TopLevelMixin:
    """The support threshold acts at the hub, after the questions, so it changes only how many items pass."""
    questions = _count(sweep, "support", "questions", "questions for each subject")
    return _f1(sweep, "support") | _count(sweep, "support", "items", "items in an update") | questions


def _arms(table: pl.DataFrame, key: str) -> alt.Chart:
    arms = [arm for arm in _ARMS if arm in table.columns]
    long = table.unpivot(arms, index=key, variable_name="arm", value_name="f1").with_columns(
        pl.col("arm").replace(_ARMS)
    )
    scale = alt.Scale(domain=[_ARMS[arm] for arm in arms], range=[_COLOURS[arm] for arm in arms])
    colour = alt.Color("arm:N", title=None, scale=scale, legend=alt.Legend(orient="top"))
    return alt.Chart(alt.InlineData(long.to_dicts())).encode(colour)


def _f1(sweep: pl.DataFrame, key: str) -> alt.Chart:
    f1 = alt.Y("f1:Q", title="mean F1", scale=alt.Scale(zero=False))
    return _line(_arms(sweep, key).mark_line(point=True), key).encode(f1)


def _count(sweep: pl.DataFrame, key: str, column: str, title: str) -> alt.Chart:
    line = alt.Chart(alt.InlineData(sweep.to_dicts())).mark_line(
        color=_COLOURS["after"], point={"color": _COLOURS["after"]}
    )
    return _line(line, key).encode(alt.Y(f"{column}:Q", title=title))


def _line(chart: alt.Chart, key: str) -> alt.Chart:
    return chart.encode(alt.X(f"{key}:Q", title=f"{key} threshold")).properties(width=PANEL, height=0.8 * PANEL)
