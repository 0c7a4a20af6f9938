"""What a carer should hear of: a wait that is unusual for this home, a night exit, something left on, an alarm."""

from doings.care.model import CHOICES
from doings.care.sight import Coverage, coverage
from doings.care.tracker import CareDecision, CareTracker
from doings.care.waits import Silence

__all__ = ["CHOICES", "CareDecision", "CareTracker", "Coverage", "Silence", "coverage"]
