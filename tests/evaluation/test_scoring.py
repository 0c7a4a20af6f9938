from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, roc_auc_score

from doings import Events, Labels, Timeline
from doings.core.clock import HOUR, SECOND
from doings.evaluation.metrics import Confusion, auc, roc
from doings.evaluation.scoring import score
from tests.support import at, log


def spans(kind, *rows, zone=None):
    return kind.from_rows([(at(start, zone), at(end, zone), name) for start, end, name in rows], zone)


def test_the_lectures_confusion_matrix():
    confusion = Confusion(("Sleep", "Eat"), np.array([[460, 47], [7, 2330]]))
    assert (round(confusion.accuracy, 2), round(confusion.error, 2)) == (0.98, 0.02)
    assert confusion.precision == pytest.approx([460 / 467, 2330 / 2377])
    assert confusion.recall == pytest.approx([460 / 507, 2330 / 2337])
    assert confusion.f1[0] == pytest.approx(920 / 974)
    assert confusion.g_mean == pytest.approx((460 / 507 * 2330 / 2337) ** 0.5)


def test_the_area_is_scikit_learns_with_ties_and_weights():
    random = np.random.default_rng(0)
    positive, weights = random.random(300) < 0.3, random.integers(1, 9, 300)
    belief = (positive + random.normal(size=300)).round(1)
    assert auc(*roc(positive, belief, weights)) == pytest.approx(roc_auc_score(positive, belief, sample_weight=weights))
    assert np.isnan(auc(*roc(np.ones(3), np.arange(3))))


ROWS = st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 600), st.sampled_from("abc")), min_size=1, max_size=8)


@given(ROWS, ROWS)
def test_spans_score_as_a_grid_of_seconds_would(true_rows, found_rows):
    tenth = SECOND // 10
    labels, found = (
        Labels.from_rows([(start * tenth, (start + length) * tenth, name) for start, length, name in rows])
        for rows in (true_rows, found_rows)
    )
    events = Events.from_rows([(second * SECOND, "hall", "") for second in range(241)])
    truth, predicted = (s.to_timeline().codes_at(events.time[1:], "-abc", 0) for s in (labels, found))
    common = np.flatnonzero(np.bincount(truth) >= 5)

    def episodes(codes):
        return [(code, {i for i, _ in run}) for code, run in groupby(enumerate(codes), lambda pair: pair[1]) if code]

    real, claimed, hits = episodes(truth), episodes(predicted), set()
    for code, seconds in claimed:
        fits = [len(seconds & other) / len(seconds | other) * (code == name) for name, other in real]
        hits |= {np.argmax(fits)} if max(fits, default=0) >= 0.25 else set()
    time_f1, _, episode_f1 = score(found.to_timeline(), labels, events).f1()
    assert time_f1 == pytest.approx(f1_score(truth, predicted, labels=common, average="macro"))
    assert episode_f1 == pytest.approx(2 * len(hits) / max(len(real) + len(claimed), 1))


def test_tapias_criteria():
    labels = spans(Labels, ("09:00", "10:00", "cooking"), ("12:00", "13:00", "cooking"), ("15:00", "16:00", "cooking"))
    found = spans(Timeline, ("09:00", "09:30", "cooking"), ("13:05", "13:06", "cooking"))
    row = score(found, labels, log("08:00 hall\n17:00 hall")).to_polars().row(1, named=True)
    expected = {"time_detected": 1 / 6, "best_interval": 1 / 3, "detected_once": 1 / 3, "episode_f1": 2 / 5}
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-3)


def test_a_long_silence_is_scored_only_where_a_label_explains_it():
    events = log("01:00 hall\n02:00 door\n23:00 door\n23:30 hall")
    nothing, away = Timeline.from_rows([]), spans(Labels, ("02:00", "23:00", "away"))
    assert score(nothing, spans(Labels, ("01:00", "01:10", "eating")), events).seconds.sum() == pytest.approx(
        5400, abs=2
    )
    assert score(nothing, away, events).seconds.sum() == 22.5 * HOUR / SECOND


def test_unknown_is_a_miss_when_predicted_and_unscored_when_labelled():
    events = log("09:00 hall\n11:00 hall")
    labels = spans(Labels, ("09:00", "10:00", "cooking"), ("10:00:01", "11:00", "unknown"))
    card = score(spans(Timeline, ("09:00", "12:00", "unknown")), labels, events)
    assert (card.seconds.sum(), card.by_time.accuracy) == (3600, 0)


def test_the_night_the_clocks_go_back_is_nine_hours():
    zone, night = "Europe/Berlin", ("2025-10-25T23:00", "2025-10-26T07:00")
    events = log("\n".join(f"{time} bed" for time in night), zone)
    card = score(
        spans(Timeline, (*night, "sleeping"), zone=zone), spans(Labels, (*night, "sleeping"), zone=zone), events
    )
    assert card.to_polars().filter(activity="sleeping")["hours"].item() == 9
