"""Decision trees and forests as plain arrays. scikit-learn grows them; using them needs only this file."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from doings.core.jit import kernel
from doings.core.tracker import Data

_BLOCK = 2048  # rows taken through one tree before the next, so that both stay in the cache


class TreeNode(NamedTuple):
    """A node of a tree, in words."""

    node: int
    parent: int
    depth: int
    condition: str
    """What sends a row here from the parent."""
    label: str
    share: float
    """Of the training rows that came here, the share with that label."""
    leaf: bool


class Trees(NamedTuple):
    """Call it with rows, which must hold no NaN, for each class's probability: the mean over the trees."""

    roots: np.ndarray
    feature: np.ndarray
    """By node; -1 at a leaf."""
    threshold: np.ndarray
    children: np.ndarray
    """Where to go at or below the threshold, and where above it."""
    shares: np.ndarray
    """By node and class."""

    @classmethod
    def of(cls, fitted: Any, count: int | None = None) -> Self:
        """From a scikit-learn tree or forest classifier. The columns follow its `classes_`; given a `count`, those
        are indexes among that many classes, of which it may have seen only some."""
        trees = [member.tree_ for member in getattr(fitted, "estimators_", [fitted])]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        feature, threshold, left, right, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("feature", "threshold", "children_left", "children_right", "value")
        )
        shares = np.zeros((len(value), count or len(fitted.classes_)), np.float32)
        shares[:, fitted.classes_ if count else slice(None)] = value[:, 0]
        children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
        return cls(roots, feature.clip(-1).astype(np.int32), threshold, children.astype(np.int32), shares)

    def to_data(self) -> Data:
        return self._asdict()

    @classmethod
    def from_data(cls, data: Data) -> Self:
        """The compiled walk checks nothing, so every path must be seen to end inside the arrays."""
        trees = cls(**data)
        size = len(trees.feature)
        forks = np.flatnonzero(trees.feature >= 0)
        onward = trees.children[forks]
        shapes = trees.threshold.shape, trees.children.shape, trees.shares.shape[:-1]
        inside = ((onward > forks[:, None]) & (onward < size)).all() and np.isin(trees.roots, np.arange(size)).all()
        if shapes != ((size,), (size, 2), (size,)) or not inside:
            raise ValueError("the trees do not hold together")
        return trees

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return _vote(np.ascontiguousarray(rows, np.float32), *self)

    def forks(self, features: Sequence[str], classes: Sequence[str], depth: int | None = None) -> Iterator[TreeNode]:
        """The first tree from its root, depth first; below `depth` forks it is cut short."""
        waiting = [(int(self.roots[0]), -1, 0, "")]
        while waiting:
            node, parent, level, condition = waiting.pop()
            leaf = bool(self.feature[node] < 0 or level == depth)
            best = self.shares[node].argmax()
            yield TreeNode(node, parent, level, condition, classes[best], float(self.shares[node, best]), leaf)
            if not leaf:
                name = features[self.feature[node]]
                threshold = self.threshold[node]
                for child, sign in zip(self.children[node, ::-1].tolist(), (">", "<="), strict=True):
                    waiting.append((child, node, level + 1, f"{name} {sign} {threshold:.7g}"))

    def rules(self, features: Sequence[str], classes: Sequence[str], depth: int | None = None) -> str:
        """The first tree as nested if-then lines."""
        lines = []
        for fork in self.forks(features, classes, depth):
            outcome = f" {fork.label} ({fork.share:.0%})" * fork.leaf
            if fork.depth or fork.leaf:
                lines.append("  " * (fork.depth - 1) + (f"if {fork.condition}:" if fork.depth else "always") + outcome)
        return "\n".join(lines)


def grow_tree(rows: np.ndarray, classes: np.ndarray, count: int | None = None, seed: int = 0, **settings: Any) -> Trees:
    """One tree that splits where entropy falls most. `settings` are scikit-learn's, such as `max_depth`."""
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(**{"criterion": "entropy", "random_state": seed} | settings)
    return Trees.of(tree.fit(rows, classes), count)


def grow_forest(
    rows: np.ndarray, classes: np.ndarray, count: int | None = None, seed: int = 0, **settings: Any
) -> Trees:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(**{"n_jobs": -1, "random_state": seed} | settings)
    return Trees.of(forest.fit(rows, classes), count)


@kernel
def _vote(
    rows: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    votes = np.zeros((len(rows), shares.shape[1]), np.float32)
    for block in range(0, len(rows), _BLOCK):
        for root in roots:
            for row in range(block, min(block + _BLOCK, len(rows))):
                node = root
                while 0 <= feature[node] < rows.shape[1]:
                    node = children[node, int(rows[row, feature[node]] > threshold[node])]
                for column in range(shares.shape[1]):
                    votes[row, column] += shares[node, column]
    return votes / np.float32(len(roots))
