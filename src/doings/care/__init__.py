"""What a carer should hear of at once: not up, long in the bathroom, little movement, out at night, out of sight."""

from doings.care.tracker import CareTracker, Concern
from doings.care.worries import KINDS

__all__ = ["KINDS", "CareTracker", "Concern"]
