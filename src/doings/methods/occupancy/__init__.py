"""Whether the household is active, asleep or away, with no labels: WalkSense (Soltanaghaei & Whitehouse), extended."""

from doings.methods.occupancy.first import (
    STATES,
    OccupancyModel,
    OccupancyTracker,
    fit,
    hindsight,
    next_refit,
    online,
)

__all__ = ["STATES", "OccupancyModel", "OccupancyTracker", "fit", "hindsight", "next_refit", "online"]
