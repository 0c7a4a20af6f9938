"""Whether the household is active, asleep or away, with no labels: WalkSense (Soltanaghaei & Whitehouse), extended."""

from doings.presence.estimate import next_refit, online
from doings.presence.model import OccupancyModel
from doings.presence.offline import fit, hindsight, with_expected_ends
from doings.presence.tracker import OccupancyTracker
from doings.presence.zones import STATES, blind_spots

__all__ = [
    "STATES", "OccupancyModel", "OccupancyTracker", "blind_spots", "fit", "hindsight", "next_refit", "online",
    "with_expected_ends",
]  # fmt: skip
