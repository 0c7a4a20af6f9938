"""The variant of SMOTE in Das, Cook, Schmitter-Edgecombe and Seelye's PUCK."""

from typing import Any, ClassVar

import numpy as np
from imblearn.over_sampling.base import BaseOverSampler

from doings.imbalance.learners import generator
from doings.imbalance.sampler import COLUMNS, Sampler, extended
from doings.imbalance.table import Categorical, Coding, Columns, Rows


class PuckSMOTE(Sampler, BaseOverSampler):
    """Pair a rare row t with a random one s that shares its `match` columns, and make t + u * (t - s), u in (0, 1).

    PUCK matches on activity and step; the default is every categorical column. Categories are t's own. Since this
    steps away from s, numbers are clipped to their column's range: no step lasts a negative time.
    """

    _parameter_constraints: ClassVar[dict] = (
        Sampler._parameter_constraints | BaseOverSampler._parameter_constraints | {"match": [*COLUMNS, None]}
    )

    def __init__(
        self,
        *,
        match: Columns | None = None,
        sampling_strategy: Any = "auto",
        categorical_features: Categorical = "auto",
        random_state: Any = None,
    ) -> None:
        self.match = match
        self.sampling_strategy = sampling_strategy
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _fit_resample(self, X: Rows, y: np.ndarray) -> tuple[Rows, np.ndarray]:
        coding = Coding(X, self.categorical_features)
        random = generator(self.random_state)
        new = {}
        values = coding.encode(X)
        match = coding.positions(coding.categorical if self.match is None else self.match)
        for label, wanted in self.sampling_strategy_.items():
            rare = values[y == label]
            seeds = np.resize(random.permutation(len(rare)), wanted)
            partners = _partners(np.unique(rare[:, match], axis=0, return_inverse=True)[1], seeds, random)
            step = np.nan_to_num(rare[seeds] - rare[partners]) * ~coding.categorical * random.random((wanted, 1))
            new[label] = (rare[seeds] + step).clip(np.fmin.reduce(values), np.fmax.reduce(values))
        return extended(X, y, coding, new)


def _partners(groups: np.ndarray, seeds: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each seed another row of its group, or itself where it is alone."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)
    size = sizes[groups[seeds]]
    first = (sizes.cumsum() - sizes)[groups[seeds]]
    return order[first + (order.argsort()[seeds] - first + random.integers(1, size.clip(2))) % size]
