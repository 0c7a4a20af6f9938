import numpy as np
import polars as pl
import pytest

import doings
from doings.evaluation.imbalance.methods import PrunedTree, TiedNeighbours


@pytest.fixture
def steps():
    random, prompt = np.random.default_rng(0), np.arange(300) % 10 == 0
    seconds, room = random.normal(10 + 2.5 * prompt), random.choice(["hall", "kitchen"], 300)
    return pl.DataFrame({"seconds": seconds, "room": room, "prompt": np.where(prompt, "yes", "no")})


def test_the_command_crosses_every_remedy_with_every_classifier(cli, steps, tmp_path):
    steps.write_csv(tmp_path / "steps.csv")
    done = cli("imbalance", tmp_path / "steps.csv", "--rare", "prompt=yes", "--enough", 6, "--out", tmp_path / "out")
    scores = pl.read_csv(done.out.encode())
    assert len(scores) == 45 and set(scores["rare_tested"]) == {6} and scores["auc"].median() > 0.85
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"scores.csv", "roc.csv", "roc.png", "overlap.png"}


def test_random_classes_score_near_chance(steps):
    shuffled = pl.concat([steps] * 4).with_columns(pl.col("seconds", "room").shuffle(1), pl.col("prompt").shuffle(2))
    scores = doings.compare_imbalance(shuffled, "prompt=yes", classifiers=["knn"], remedies=["smote", "racog"]).scores
    assert scores["auc"].to_list() == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "--rare COLUMN=VALUE"), (["--rare", "prompt=maybe"], "0 of 300"), (["--remedy", "luck"], "not one of")],
)
def test_bad_input_gets_one_line(cli, steps, tmp_path, options, cause):
    steps.write_csv(tmp_path / "steps.csv")
    done = cli("imbalance", tmp_path / "steps.csv", *options)
    assert done.status == 2 and cause in done.err and done.err.count("\n") == 1


def test_pruning_forgets_noise_and_keeps_a_real_split():
    X = np.arange(200.0)[:, None]
    y = (X[:, 0] >= 100) ^ (np.arange(200) % 20 == 10)
    assert (PrunedTree().fit(X, y).predict_proba(X).argmax(1) == (X[:, 0] >= 100)).all()


def test_all_equally_near_rows_vote():
    X, y = np.repeat([[0.0], [1.0]], 20, 0), np.arange(40) < 15
    assert TiedNeighbours().fit(X, y).predict_proba([[0.1]])[0] == pytest.approx([0.25, 0.75])


def test_the_published_tables_have_the_published_shares(shared):
    scores = doings.compare_imbalance(shared / "tables", classifiers=["bayes"], remedies=["none"]).scores
    assert scores["rare_tested"].to_list() == [259, 69, 330, 758, 500]
