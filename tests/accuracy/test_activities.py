"""Floors a little under the measured F1 by time, with hindsight and online."""

import polars as pl
import pytest

import doings
from tests.accuracy.recordings import recording

pytestmark = pytest.mark.filterwarnings("ignore::doings.DoingsWarning")

TRAINED = {
    "casas_al": (0.72, 0.58),
    "home2": (0.78, 0.72),
    "kasteren_a": (0.73, 0.65),
    "kasteren_b": (0.70, 0.64),
    "kyoto7": (0.68, 0.60),
    "ordonez_a": (0.77, 0.76),
}
NO_LABELS = {  # the prior has seen these homes, so these guard the code and do not measure the method
    "casas_al": (0.74, 0.60),
    "home2": (0.72, 0.63),
    "kasteren_a": (0.67, 0.55),
    "kasteren_b": (0.58, 0.35),
    "ordonez_a": (0.78, 0.73),
}


def assert_floors(model, real, floors):
    for online, floor in zip((False, True), floors, strict=True):
        timeline = doings.recognize(real.future, model, home=real.home, online=online)
        # An activity that this home's labels never name, such as relaxing, can only be unlabelled time.
        names = dict.fromkeys(set(timeline.label) - {"unknown", *real.labels.label}, "other")
        timeline = doings.Timeline(timeline.frame.with_columns(pl.col("activity").replace(names)), timeline.zone)
        assert doings.score(timeline, real.labels, real.future).summary()["time_f1"] >= floor


@pytest.mark.parametrize("name", TRAINED)
def test_trained(name):
    real = recording(name, "activities")
    assert_floors(doings.train(real.past, real.labels, home=real.home), real, TRAINED[name])


@pytest.mark.parametrize("name", NO_LABELS)
def test_no_labels(name):
    assert_floors(None, recording(name, "everyday"), NO_LABELS[name])
