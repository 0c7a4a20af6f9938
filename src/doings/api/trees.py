"""Looking inside a decision tree."""

from typing import TYPE_CHECKING

from doings.core.errors import InputError
from doings.methods.activities.classic import table
from doings.methods.activities.classic.windowed import WindowRecognizer
from doings.methods.common.trees import Trees
from doings.pipeline.model import Model

if TYPE_CHECKING:
    from doings.charts.evaluation import OfflineLayers


def rules(model: Model, depth: int | None = None) -> str:
    """A tree model as if-then lines, cut short below `depth` forks."""
    tree, features, legend = _tree_of(model)
    text = tree.rules(features, model.activities, depth)
    return f"{text}\n\n{legend}" if any(name in text for name in table.SENSOR_CODES) else text


def plot_tree(model: Model, depth: int | None = 4) -> "OfflineLayers":
    """A tree model drawn from left to right. `.save` writes PNG, SVG or HTML."""
    from doings.charts import evaluation

    tree, features, _ = _tree_of(model)
    return evaluation.tree(list(tree.forks(features, model.activities, depth)))


def _tree_of(model: Model) -> tuple[Trees, list[str], str]:
    """The tree, its features' names, and what the features that name a sensor by number mean."""
    learner = model.recognizer.learner if isinstance(model.recognizer, WindowRecognizer) else None
    if not isinstance(learner, Trees) or len(learner.roots) > 1:
        raise InputError("this model is not a single tree; train one with --method tree")
    sensors = model.recognizer.sensors
    legend = ", ".join(f"{code} {name}" for code, name in enumerate(sensors))
    return learner, table.names(sensors), f"Sensors by number: {legend}"
