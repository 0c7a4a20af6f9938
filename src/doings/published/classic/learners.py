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
from doings.published.classic import bayes, estimators
from doings.published.classic.estimators import Schema
from doings.published.classic.settings import checked_settings, parse_method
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
    "forest-context": (trees.grow_forest, CASAS_FOREST | {"weighting": "mutual", "context": True}),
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


class WindowClassifier(Protocol):
    """A fitted model: from rows of features to rows of the activities' probabilities."""

    def __call__(self, rows: np.ndarray) -> np.ndarray: ...

    def to_data(self) -> Data: ...


SAVED: dict[str, Any] = {"Trees": trees.Trees, "LinearBayes": bayes.LinearBayes, "Logistic": estimators.Logistic}
"""All that a model file can name."""


class MethodVariant(NamedTuple):
    """One choice of a method's settings."""

    windows: WindowSettings
    learn: Callable[[np.ndarray, np.ndarray], WindowClassifier]
    """From rows and their classes."""
    context: bool = False
    """Whether a second stage sees the activities recognised before."""


class _EstimatorSettings(WindowSettings):
    """The rest are scikit-learn's to check."""

    model_config = ConfigDict(extra="allow")


class _TreeSettings(_EstimatorSettings):
    context: bool = False


class _BayesSettings(WindowSettings):
    share: Annotated[float, Field(ge=0, le=1)] = 0
    mass: NonNegativeFloat = 0
    components: PositiveInt = 1
    alpha: NonNegativeFloat = 0
    beta: NonNegativeFloat = 0


def candidates(method: Any, schema: Schema, seed: int) -> list[MethodVariant]:
    """The ways in which `method` might be fitted: one, unless it has settings to choose."""
    if not isinstance(method, str):
        return [MethodVariant(WindowSettings(), partial(estimators.fit, method, schema=schema, seed=seed))]
    name, given = parse_method(method)
    if name in BAYES:
        return list(_bayes(name, given, len(schema.activities)))
    if name in TREES:
        return [_trees(name, given, schema.activities, seed)]
    settings = checked_settings(_EstimatorSettings, name, given)
    estimator = estimators.build(name, settings.model_extra or {})
    return [MethodVariant(settings, partial(estimators.fit, estimator, schema=schema, seed=seed))]


def _trees(name: str, given: dict[str, Any], activities: tuple[str, ...], seed: int) -> MethodVariant:
    grow, defaults = TREES[name]
    settings = checked_settings(_TreeSettings, name, defaults | given)
    rest = dict(settings.model_extra or {})
    if isinstance(weights := rest.get("class_weight"), dict):
        if unknown := weights.keys() - {*activities, *range(len(activities))}:
            raise InputError(f"{name}: class_weight: no activity in the training time is called {unknown.pop()}")
        rest["class_weight"] = {code: weights.get(key, weights.get(code, 1)) for code, key in enumerate(activities)}

    def learn(rows: np.ndarray, classes: np.ndarray) -> WindowClassifier:
        with estimators.running(name):
            return grow(rows, classes, len(activities), seed, **rest)

    return MethodVariant(settings, learn, settings.context)


def _bayes(name: str, given: dict[str, Any], count: int) -> Iterator[MethodVariant]:
    learn, own = BAYES[name]
    if unknown := given.keys() - {*own, *WindowSettings.model_fields}:
        raise InputError(f"{name}: {min(unknown)}: no such setting")
    choices: dict[str, tuple] = {"window": WINDOWS} | own | {key: (value,) for key, value in given.items()}
    for values in product(*choices.values()):
        settings = checked_settings(_BayesSettings, name, dict(zip(choices, values, strict=True)))
        yield MethodVariant(settings, partial(learn, count=count, **{key: getattr(settings, key) for key in own}))
