"""Active, asleep or away, as `doings evaluate-occupancy` scores it. Its rivals are quick, so nothing is kept."""

import polars as pl

import doings
from benchmarks.figures.tables import table
from benchmarks.measure import DATA


def states():
    scores = []
    for truth in sorted(DATA.glob("homes/*/occupancy.csv")):
        home = doings.Home.load(truth.with_name("home.toml"))
        events = doings.read_events(truth.with_name("events.csv"), home)
        scores.append(doings.evaluate_occupancy(events, doings.read_labels(truth, home), home).to_polars())
    means = pl.concat(scores).group_by("method", "mode", maintain_order=True)
    rows = means.agg(
        pl.col("accuracy").mean(),
        pl.col("accuracy").min().alias("worst"),
        pl.col("energy_minutes", "comfort_minutes").mean().round().cast(int),
    ).with_columns(pl.format("`{}`", "method").alias("method"))
    titles = ["method", "mode", "accuracy", "worst home", "energy wasted, minutes a day", "comfort lost"]
    return table(titles, rows.sort("mode", maintain_order=True).rows())
