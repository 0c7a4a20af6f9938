"""The learners that run on windows of events, by name, with their published settings."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveInt

from doings.core.errors import InputError
from doings.core.tracker import Data
from doings.numeric import trees
from doings.published.classic import bayes, estimators, naming
from doings.published.classic.windowing import WindowSettings

WINDOWS = (1, 3, 5, 10, 20, 30)
CASAS_FOREST = {
    "n_estimators": 80,
    "criterion": "entropy",
    "max_features": 8,
    "min_samples_split": 20,
    "class_weight": "balanced",
}
TREES: dict[str, tuple[Callable[..., trees.Trees], dict[str, Any]]] = {
    "tree": (trees.grow_tree, {"min_samples_leaf": 5}),
    "forest": (trees.grow_forest, CASAS_FOREST),
    "forest-decay": (trees.grow_forest, CASAS_FOREST | {"weighting": "decay"}),
    "forest-mutual": (trees.grow_forest, CASAS_FOREST | {"weighting": "mutual"}),
    "forest-dynamic": (trees.grow_forest, CASAS_FOREST | {"window": "dynamic"}),
}
BAYES: dict[str, tuple[Callable[..., bayes.LinearBayes], dict[str, tuple]]] = {
    "bayes": (bayes.plain, {}),
    "sarkar-jm": (bayes.jelinek_mercer, {"share": (0.01, 0.1, 0.3, 0.7)}),
    "sarkar-dirichlet": (bayes.dirichlet, {"mass": (1, 10, 100, 1000)}),
    "long": (bayes.after_pca, {"components": (5, 10, 20)}),
    "yang": (bayes.penalised, {"alpha": (0, 1, 2), "beta": (0, 2, 8)}),
}
"""Each with the values to choose among, on held-back days, for the settings that the user leaves open."""


class Learner(Protocol):
    def __call__(self, rows: np.ndarray) -> np.ndarray: ...

    def to_data(self) -> Data: ...


SAVED: dict[str, Any] = {"Trees": trees.Trees, "LinearBayes": bayes.LinearBayes, "Logistic": estimators.Logistic}
"""All that a model file can name."""


class Candidate(NamedTuple):
    windows: WindowSettings
    learn: Callable[[np.ndarray, np.ndarray, int], Learner]
    """From rows, their classes, and the number of classes."""


class _Settings(WindowSettings):
    """The rest are scikit-learn's to check."""

    model_config = ConfigDict(extra="allow")


class _BayesSettings(WindowSettings):
    share: Annotated[float, Field(ge=0, le=1)] = 0
    mass: NonNegativeFloat = 0
    components: PositiveInt = 1
    alpha: NonNegativeFloat = 0
    beta: NonNegativeFloat = 0


def candidates(method: Any, seed: int) -> list[Candidate]:
    """The ways in which `method` might be fitted: one, unless it has settings to choose."""
    if not isinstance(method, str):
        return [_own(method, WindowSettings(), seed)]
    name, given = naming.parse(method)
    if name in BAYES:
        return list(_bayes(name, given))
    grow, defaults = TREES.get(name, (None, {}))
    settings = naming.checked(_Settings, name, defaults | given)
    rest = settings.model_extra or {}
    if not grow:
        return [_own(estimators.build(name, rest), settings, seed)]

    def learn(rows: np.ndarray, classes: np.ndarray, count: int) -> Learner:
        with estimators.running(name):
            return grow(rows, classes, count, seed, **rest)

    return [Candidate(settings, learn)]


def _own(estimator: Any, settings: WindowSettings, seed: int) -> Candidate:
    return Candidate(settings, lambda rows, classes, _: estimators.fit(estimator, rows, classes, seed))


def _bayes(name: str, given: dict[str, Any]) -> Iterator[Candidate]:
    learn, own = BAYES[name]
    if unknown := given.keys() - {*own, *WindowSettings.model_fields}:
        raise InputError(f"{name}: {min(unknown)}: no such setting")
    choices: dict[str, tuple] = {"window": WINDOWS} | own | {key: (value,) for key, value in given.items()}
    for values in product(*choices.values()):
        settings = naming.checked(_BayesSettings, name, dict(zip(choices, values, strict=True)))
        yield Candidate(settings, partial(learn, **{key: getattr(settings, key) for key in own}))
