"""A simulated couple, each with a phone, and a model that tells them apart."""

from functools import cache

import polars as pl

import doings
from tests import support

NAMES = {"1": "Ann", "2": "Bo"}


@cache
def world():
    couple = doings.simulate(days=7, seed=3, residents=2)
    named = couple.labels.frame.with_columns(pl.col("resident").replace(NAMES))
    home = couple.home.to_data()
    for sensor in home["sensors"].values():
        sensor["resident"] = NAMES.get(sensor.get("resident"))
    return couple._replace(home=doings.Home.from_data(home), labels=doings.Labels(named, couple.labels.zone))


def cut():
    """The midnight after the fourth day, which is where `evaluate` splits seven."""
    return support.at("2025-01-10 00:00", world().home.timezone)


@cache
def model():
    home, events, labels, *_ = world()
    return doings.train(events.between(end=cut()), labels, home=home, residents=True)
