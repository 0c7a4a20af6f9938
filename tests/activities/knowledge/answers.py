"""The simulated flat with few sensors, where knowledge alone leaves doubt, and a resident who answers truly."""

from functools import cache

import numpy as np
import polars as pl

import doings
from doings.core.clock import SECOND
from tests import support

KEPT = ("front_door", "fridge", "tv", "kettle", "pill_box")


@cache
def flat():
    """Its home, ten days to learn from, four to test on, and the truth."""
    home, events, labels, *_ = support.world()
    kept = {name: sensor for name, sensor in home.sensors.items() if name.endswith("_motion") or name in KEPT}
    events = events[np.isin(events.sensor, [events.sensors.index(name) for name in kept])]
    cut = support.at("2025-01-16 00:00", home.timezone)
    return home.model_copy(update={"sensors": kept}), events.between(end=cut), events.between(cut), labels


def truly(questions):
    """Each question answered with what filled most of its span."""
    truth = flat()[3].to_timeline()
    names = ["other", *sorted(set(truth.label))]
    spans = zip(questions.start, questions.end, strict=True)
    most = [np.bincount(truth.codes_at(np.arange(start, end, SECOND), names, 0)).argmax() for start, end in spans]
    return doings.Labels(questions.frame.with_columns(activity=pl.Series([names[i] for i in most])), questions.zone)


@cache
def answers(per_day=3):
    home, past, *_ = flat()
    return truly(doings.ask(past, home=home, per_day=per_day))


def trained_on(given):
    home, past, *_ = flat()
    return doings.train(past, answers=given, home=home)


@cache
def answered(per_day=3):
    return trained_on(answers(per_day))


def f1(timeline, truth):
    """Macro F1 over time, of the activities that the truth names."""
    instants, names = np.arange(timeline.start[0], timeline.end[-1], 10 * SECOND), sorted(set(truth.label))
    real, found = (line.codes_at(instants, names) for line in (truth.to_timeline(), timeline))
    return np.mean(
        [2 * np.sum((real == a) & (found == a)) / (np.sum(real == a) + np.sum(found == a)) for a in set(real) - {-1}]
    )


def merit(model):
    return f1(model.recognize(flat()[2]), flat()[3])
