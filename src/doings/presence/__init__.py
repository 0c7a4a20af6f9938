"""Whether the household is active, asleep or away, with no labels: WalkSense (Soltanaghaei & Whitehouse), extended."""

from doings.presence.estimate import next_refit, online
from doings.presence.model import OccupancyModel
from doings.presence.offline import fit, hindsight, with_expected_ends
from doings.presence.signs import VISIT_MARGIN, Origin, SignTracker
from doings.presence.subjects import resident_names, room_names
from doings.presence.tracker import OccupancyTracker
from doings.presence.zones import STATES, blind_spots

__all__ = [
    "STATES", "VISIT_MARGIN", "OccupancyModel", "OccupancyTracker", "Origin", "SignTracker", "blind_spots", "fit",
    "hindsight", "next_refit", "online", "resident_names", "room_names", "with_expected_ends",
]  # fmt: skip
