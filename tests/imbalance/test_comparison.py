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
    [([], "--rare COLUMN=VALUE"), (["--rare", "prompt=maybe"], "0 of 300"), (["--remedy", "uniform"], "not one of")],
)
def test_bad_input_gets_one_line(cli, steps, tmp_path, options, cause):
    steps.write_csv(tmp_path / "steps.csv")
    done = cli("imbalance", tmp_path / "steps.csv", *options)
    assert done.status == 2 and cause in done.err and done.err.count("\n") == 1


def test_the_g_mean_counts_the_rare_class_however_few_are_tested(steps):
    noise = steps.with_columns(pl.col("seconds").shuffle(1)).slice(1, 150)
    scores = doings.compare_imbalance(noise, "prompt=yes", classifiers=["svm"], remedies=["none"], enough=1).scores
    assert scores.select("rare_tested", "tp_rate", "g_mean").row(0) == (3, 0, 0)


def test_a_table_as_a_spreadsheet_saves_it(steps, tmp_path):
    saved = steps.with_columns(note=pl.format("step {}", pl.row_index())).rename({"prompt": "Prompt"})
    (tmp_path / "a.csv").write_text(saved.write_csv(separator=";", decimal_comma=True) + "#DIV/0!;hall;no;last\n")
    options = {"classifiers": ["logistic"], "remedies": ["threshold"]}
    with pytest.warns(doings.DoingsWarning) as warned:
        found = doings.compare_imbalance(tmp_path / "a.csv", "prompt=yes", **options).scores
    assert found.drop("table").equals(doings.compare_imbalance(steps, "prompt=yes", **options).scores.drop("table"))
    assert "line 302" in str(warned[0].message) and "note" in str(warned[1].message)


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
