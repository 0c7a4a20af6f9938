"""Whether the household is active, asleep or away, with no labels: WalkSense (Soltanaghaei & Whitehouse), extended."""

from doings.methods.occupancy.model import OccupancyModel
from doings.methods.occupancy.offline import fit, hindsight, with_expected_ends
from doings.methods.occupancy.tracker import OccupancyTracker, next_refit, online
from doings.methods.occupancy.zones import STATES, blind_spots

__all__ = [
    "STATES", "OccupancyModel", "OccupancyTracker", "blind_spots", "fit", "hindsight", "next_refit", "online",
    "with_expected_ends",
]  # fmt: skip
