"""The margin of a visit, which presence defines."""

from doings.presence import VISIT_MARGIN

__all__ = ["VISIT_MARGIN"]
