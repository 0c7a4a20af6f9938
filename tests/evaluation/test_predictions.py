"""The truth scores 1.0 in every form that predictions may take."""

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import doings
from doings import Events, InputError, Labels
from doings.core import clock
from doings.core.clock import DAY, MINUTE, SECOND

START = 20_000 * DAY
SLICE = 30 * SECOND
SPANS = st.lists(st.tuples(st.integers(0, 50), st.integers(0, 20), st.sampled_from("abc")), min_size=1, max_size=6)
STAMPS = st.lists(st.integers(0, 60), min_size=1, max_size=30)
ZONES = st.sampled_from([None, "Europe/Berlin"])


def recording(spans, stamps, zone, end=0):
    """Labels and events on a grid of slices, so that many events fall on the ends of labels."""
    labels = Labels.from_rows([(START + a * SLICE, START + (a + n) * SLICE + end, name) for a, n, name in spans], zone)
    times = [START - DAY, START - SLICE, *(START + stamp * SLICE for stamp in stamps), START + 40 * MINUTE]
    return Events.from_rows([(time, "hall", "") for time in times], zone), labels


def truth_at(instants, labels):
    names = np.array(["other", "a", "b", "c"])
    activity = names[labels.to_timeline().codes_at(instants, names, 0)]
    return pl.DataFrame({"time": clock.datetimes(instants, labels.zone), "activity": activity})


def as_probabilities(rows):
    return rows.with_columns((pl.col("activity") == name).cast(float).alias(f"p_{name}") for name in ("other", *"abc"))


def scored(events, labels, **forms):
    return doings.evaluate(events, labels, predictions=forms).to_polars()


@settings(max_examples=15)
@given(SPANS, STAMPS, ZONES)
def test_the_truth_by_span_or_by_event_scores_one(tmp_path_factory, spans, stamps, zone):
    assume(any(length for _, length, _ in spans))
    events, labels = recording(spans, stamps, zone)
    timeline = labels.to_timeline()
    file = tmp_path_factory.mktemp("truth") / "truth.csv"
    doings.write(labels, file)
    changes = truth_at(np.unique([*timeline.start, *timeline.end]), labels)
    forms = {"file": file, "given": labels, "timeline": timeline, "closed": labels.to_pandas()}
    table = scored(events, labels, **forms, half_open=timeline.to_polars(), changes=changes)
    assert table.select("time_f1", "event_f1", "episode_f1").unique().rows() == [(1, 1, 1)]
    by_event = truth_at(events.time, labels)
    table = scored(events, labels, named=by_event, probable=as_probabilities(by_event).drop("activity", "p_other"))
    assert table["event_f1"].to_list() == [1, 1]


@settings(max_examples=15)
@given(SPANS, STAMPS, ZONES)
def test_the_truth_by_slice_scores_one(spans, stamps, zone):
    events, labels = recording([(start, length + 1, name) for start, length, name in spans], stamps, zone, end=-1)
    rows = truth_at(START + np.arange(90) * SLICE, labels)
    bounded = rows.select(start="time", end=pl.col("time") + pl.duration(seconds=30), activity="activity")
    table = scored(events, labels, starts=rows, bounded=bounded, probable=as_probabilities(bounded))
    assert table.select("time_f1", "event_f1", "episode_f1").unique().rows() == [(1, 1, 1)]
    assert table["auc"].to_list() == [None, None, 1]


def test_the_real_truth_scores_one(cli, shared, tmp_path):
    home = shared / "homes" / "ordonez_a"
    events = doings.read_events(home / "events.csv")
    truth = doings.read_labels(home / "activities.csv").to_timeline()
    label = truth.label.extend_constant("other", 1).gather(truth.rows_at(events.time))
    doings.write(events.to_polars().with_columns(activity=label), tmp_path / "by_event.csv")
    done = cli("evaluate", home, "--predictions", tmp_path / "by_event.csv", "--predictions", home / "activities.csv")
    table = pl.read_csv(done.out.encode())
    assert (table["event_f1"].to_list(), table["time_f1"][1]) == ([1, 1], 1)


def test_a_models_own_scores_are_predictions(flat):
    split = doings.evaluate({"flat": flat}, methods=["tapia"])
    cut = int(clock.to_instant(flat.events.to_polars()["time"][0].replace(hour=0, minute=0, second=0), None)) + 4 * DAY
    model = doings.train(flat.events.between(end=cut), flat.labels, home=flat.home, method="tapia")
    given_back = doings.evaluate({"flat": flat}, predictions=model.scores(flat.events.between(cut)))
    assert given_back.to_polars()["auc"].item() == pytest.approx(split.to_polars()["auc"].item(), abs=0.02)


@pytest.mark.parametrize(
    ("columns", "cause"), [({"x": [1]}, "needs an activity column"), ({"p_a": ["high"]}, "p_a is not all numbers")]
)
def test_bad_predictions_are_refused(columns, cause):
    events, labels = recording([(0, 5, "a")], [1], None)
    with pytest.raises(InputError, match=cause):
        scored(events, labels, bad=truth_at(np.array([START]), labels).select("time").hstack(pl.DataFrame(columns)))
