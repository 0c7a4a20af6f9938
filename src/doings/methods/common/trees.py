"""Decision trees as plain arrays."""

from doings.numeric.trees import grow_tree

__all__ = ["grow_tree"]
