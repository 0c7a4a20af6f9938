"""Oversampling by Gibbs sampling: Das, Krishnan and Cook's RACOG and wRACOG."""

from collections.abc import Iterator
from itertools import islice
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from imblearn.over_sampling.base import BaseOverSampler
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils._param_validation import HasMethods, Interval

from doings.imbalance.gibbs import GibbsChains
from doings.imbalance.learners import generator, seeded
from doings.imbalance.sampler import Sampler, extended
from doings.imbalance.table import Categorical, Coding, Rows, embedding

CLOSING_ROUNDS = 2
_POSITIVE = [Interval(Integral, 1, None, closed="left")]
_SHARED = Sampler._parameter_constraints | BaseOverSampler._parameter_constraints | {"bins": _POSITIVE}


class RACOG(Sampler, BaseOverSampler):
    """Draw new rows from a Chow-Liu tree of the rare class: after `burn_in` sweeps, one every `lag` from each chain.

    Numbers go into `bins` bins of equal width. `categorical_features` names columns of numbers that are codes.
    """

    _parameter_constraints: ClassVar[dict] = _SHARED | {
        "burn_in": [Interval(Integral, 0, None, closed="left")],
        "lag": _POSITIVE,
    }

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        categorical_features: Categorical = "auto",
        bins: int = 10,
        burn_in: int = 100,
        lag: int = 20,
        random_state: Any = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.categorical_features = categorical_features
        self.bins = bins
        self.burn_in = burn_in
        self.lag = lag
        self.random_state = random_state

    def _fit_resample(self, X: Rows, y: np.ndarray) -> tuple[Rows, np.ndarray]:
        coding = Coding(X, self.categorical_features)
        random = generator(self.random_state)
        new = {}
        values = coding.encode(X)
        for label, wanted in self.sampling_strategy_.items():
            if wanted:
                chains = GibbsChains(values[y == label], coding.categorical, self.bins, random)
                chains.draw(self.burn_in)
                rows = np.vstack([chains.draw(self.lag) for _ in range(0, wanted, len(chains.states))])
                new[label] = rows[random.permutation(len(rows))[:wanted]]
        return extended(X, y, coding, new)


class WRACOG(Sampler):
    """Keep only the drawn rows that `estimator` gets wrong, and retrain, until its sensitivity settles.

    A round draws `sweeps` rows from each chain. Sensitivity is measured on a `validation_fraction` of the rows given,
    which neither the chains nor the estimator see until it has settled: until its last `window` values deviate by
    less than `tolerance`. Two closing rounds then use every row. `sampling_strategy` is only a ceiling: easy classes
    get few new rows. The estimator, by default a tree, is given rows of the same kind as X.
    """

    _sampling_type = "over-sampling"  # yet no BaseOverSampler, which promises to reach the numbers asked for
    _parameter_constraints: ClassVar[dict] = _SHARED | {
        "estimator": [HasMethods(["fit", "predict"]), None],
        "sweeps": _POSITIVE,
        "window": _POSITIVE,
        "max_rounds": _POSITIVE,
        "tolerance": [Interval(Real, 0, None, closed="left")],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        sampling_strategy: Any = "auto",
        categorical_features: Categorical = "auto",
        bins: int = 10,
        sweeps: int = 10,
        window: int = 10,
        tolerance: float = 0.02,
        max_rounds: int = 50,
        validation_fraction: float = 0.2,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.sampling_strategy = sampling_strategy
        self.categorical_features = categorical_features
        self.bins = bins
        self.sweeps = sweeps
        self.window = window
        self.tolerance = tolerance
        self.max_rounds = max_rounds
        self.validation_fraction = validation_fraction
        self.random_state = random_state

    def _fit_resample(self, X: Rows, y: np.ndarray) -> tuple[Rows, np.ndarray]:
        coding = Coding(X, self.categorical_features)
        random = generator(self.random_state)
        values = coding.encode(X)
        validation = self._validation_rows(y, random)
        quota = {label: wanted for label, wanted in self.sampling_strategy_.items() if wanted}
        new = dict.fromkeys(quota, values[:0])
        tree = make_pipeline(embedding(coding.categorical), DecisionTreeClassifier(min_samples_leaf=2))
        template = seeded(tree if self.estimator is None else self.estimator, random)

        def for_estimator(rows: np.ndarray) -> Rows:
            return rows if self.estimator is None else coding.decode(rows, X)

        def rounds(used: np.ndarray) -> Iterator[Any]:
            """Each round's model, after the drawn rows that it misclassifies are added to `new`."""
            chains = {
                label: GibbsChains(values[used & (y == label)], coding.categorical, self.bins, random)
                for label in quota
            }
            while any(len(new[label]) < quota[label] for label in quota):
                classes = np.concatenate([y[used], *(np.full(len(new[label]), label, y.dtype) for label in new)])
                model = clone(template).fit(for_estimator(np.vstack([values[used], *new.values()])), classes)
                for label in quota:
                    drawn = np.vstack([chains[label].draw(1) for _ in range(self.sweeps)])
                    misclassified = drawn[model.predict(for_estimator(drawn)) != label]
                    new[label] = np.vstack([new[label], misclassified])[: quota[label]]
                yield model

        self.validation_indices_ = np.flatnonzero(validation)
        self.sensitivities_ = []
        validated = validation & np.isin(y, list(quota))
        for model in rounds(~validation) if validated.any() else ():
            self.sensitivities_.append(np.mean(model.predict(for_estimator(values[validated])) == y[validated]))
            if self._has_converged():
                break
        list(islice(rounds(np.ones(len(y), bool)), CLOSING_ROUNDS))
        return extended(X, y, coding, new)

    def _validation_rows(self, y: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A mask of the same share of each class, but never its only row."""
        validation = np.zeros(len(y), bool)
        for label in np.unique(y):
            rows = random.permutation(np.flatnonzero(y == label))
            validation[rows[1:][: int(np.ceil(len(rows) * self.validation_fraction))]] = True
        return validation

    def _has_converged(self) -> bool:
        """Whether the sensitivity is steady. A steady zero does not count, since learning has not begun."""
        last = self.sensitivities_[-self.window :]
        steady = len(last) == self.window and np.std(last) < self.tolerance and last[0] > 0
        return steady or len(self.sensitivities_) >= self.max_rounds
