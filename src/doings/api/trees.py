"""Looking inside a decision tree."""

from typing import TYPE_CHECKING

from doings.core.errors import InputError
from doings.numeric.trees import Trees
from doings.pipeline.model import Model
from doings.published.classic import features
from doings.published.classic.windowed import WindowRecognizer

if TYPE_CHECKING:
    from doings.charts.evaluation import OfflineLayers

MOST_DRAWN = 1000


def rules(model: Model, depth: int | None = None) -> str:
    """A tree model as if-then lines, cut short below `depth` forks."""
    tree = _tree_of(model)
    names = features.names(model.recognizer.sensors)
    text = tree.rules(names, model.activities, depth)
    return f"{text}\n\n{_legend(model, text)}".rstrip()


def plot_tree(model: Model, depth: int | None = 4) -> "OfflineLayers":
    """A tree model drawn from left to right. `.save` writes PNG, SVG or HTML."""
    from doings.charts import evaluation

    forks = list(_tree_of(model).forks(features.names(model.recognizer.sensors), model.activities, depth))
    if len(forks) > MOST_DRAWN:
        raise InputError(f"that is more than the {MOST_DRAWN:,} branches that can be drawn; give a smaller depth")
    return evaluation.tree(forks, _legend(model, " ".join(fork.condition for fork in forks)))


def _tree_of(model: Model) -> Trees:
    learner = model.recognizer.learner if isinstance(model.recognizer, WindowRecognizer) else None
    if not isinstance(learner, Trees) or len(learner.roots) > 1:
        raise InputError("this model is not a single tree; train one with --method tree")
    return learner


def _legend(model: Model, conditions: str) -> str:
    """Needed where a condition names a sensor by number."""
    numbers = ", ".join(f"{code}={name}" for code, name in enumerate(model.recognizer.sensors))
    return f"Sensors by number: {numbers}" if any(name in conditions for name in features.SENSOR_CODES) else ""
