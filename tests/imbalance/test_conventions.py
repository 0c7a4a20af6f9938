import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.pipeline import make_pipeline
from imblearn.utils import estimator_checks as imblearn_checks
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import estimator_checks as sklearn_checks

from doings.imbalance import RACOG, WRACOG, ClusBUS, PuckSMOTE, SMOTEBoost

SAMPLERS = [
    RACOG(burn_in=5, lag=2, random_state=0),
    WRACOG(max_rounds=3, random_state=0),
    PuckSMOTE(random_state=0),
    ClusBUS(),
]
ALL = [*SAMPLERS, SMOTEBoost(n_estimators=3, random_state=0)]
each_sampler = pytest.mark.parametrize("sampler", SAMPLERS, ids=lambda sampler: type(sampler).__name__)


CHECKS = [pair for each in ALL for pair in sklearn_checks.estimator_checks_generator(each)]


@pytest.mark.parametrize(("estimator", "check"), [pair for pair in CHECKS if "array_api" not in repr(pair[1])])
def test_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "check"), [pair for each in ALL for pair in imblearn_checks.estimator_checks_generator(each)]
)
def test_imbalanced_learn(estimator, check):
    check(estimator)


@pytest.fixture
def steps():
    random = np.random.default_rng(0)
    prompt = np.arange(300) % 10 == 0
    frame = pd.DataFrame(
        {
            "seconds": random.gamma(4, 5 + 5 * prompt).astype("float32"),
            "events": random.poisson(3 + 2 * prompt),
            "room": random.choice(["kitchen", "hall"], 300),
            "step": pd.Categorical(random.integers(1, 4, 300)),
            "first": random.random(300) < 0.5,
        }
    )
    return frame.set_axis(np.arange(300)[::-1]), pd.Series(np.where(prompt, "prompt", "none"), name="class")


@each_sampler
def test_a_mixed_frame_with_gaps_keeps_its_types_and_its_rows(sampler, steps):
    X, y = steps
    X.loc[::7, ["seconds", "room", "step"]] = np.nan
    rows, classes = sampler.fit_resample(X, y)
    assert rows.dtypes.equals(X.dtypes) and classes.name == "class" and len(rows) == len(classes) != len(X)
    assert rows.index.equals(classes.index)
    given = X.iloc[sampler.sample_indices_] if isinstance(sampler, ClusBUS) else X
    assert rows[: len(given)].reset_index(drop=True).equals(given.reset_index(drop=True))
    assert rows.seconds.min() > 0 and set(rows.room.dropna()) == {"kitchen", "hall"}


@each_sampler
def test_polars_in_and_out(sampler, steps):
    X, y = pl.from_pandas(steps[0].drop(columns="step")), pl.from_pandas(steps[1])
    rows, classes = sampler.fit_resample(X, y)
    assert rows.schema == X.schema and classes.dtype == y.dtype and len(rows) == len(classes) != len(X)


def test_an_estimator_inside_sees_the_frame_and_a_pipeline_gains_sensitivity(steps):
    encode = make_column_transformer((OneHotEncoder(), ["room", "step"]), remainder="passthrough")
    plain = make_pipeline(encode, LogisticRegression(max_iter=500))
    models = [make_pipeline(s, *plain) for s in (RACOG(random_state=0), WRACOG(plain, max_rounds=8, random_state=0))]
    X, y = steps[0], steps[1] == "prompt"
    before, *after = (
        cross_val_score(model, X, y, scoring="recall", cv=2, error_score="raise").mean()
        for model in (plain, *models, SMOTEBoost(plain, n_estimators=2, random_state=0))
    )
    assert min(after) > before


def test_an_unknown_column_is_named(steps):
    with pytest.raises(ValueError, match="no column 'stage'"):
        RACOG(categorical_features=["stage"]).fit_resample(*steps)


def test_the_samplers_need_no_pandas():
    code = """import sys
class Absent:
    def find_spec(name, *_):
        if name in ("pandas", "pyarrow"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent)
import numpy as np, polars as pl
from doings.imbalance import RACOG, WRACOG, ClusBUS, PuckSMOTE
frame = pl.DataFrame({"n": range(40), "word": ["a", "b", None, "c"] * 10})
rare = pl.Series("rare", np.arange(40) % 5 == 0)
for sampler in RACOG(), WRACOG(), ClusBUS(), PuckSMOTE():
    rows, classes = sampler.fit_resample(frame, rare)
    assert (rows.schema, len(rows), classes.dtype) == (frame.schema, len(classes), pl.Boolean)
assert RACOG().fit_resample(np.eye(40), rare.to_numpy())[0].shape == (64, 40)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
