from pydantic import Field

from doings.home.settings import Section


class Occupancy(Section):
    outside_walkway: tuple[str, ...] | None = None
    """The sensors passed on the way out, in place of those that the rooms and objects suggest."""
    sleep_walkway: tuple[str, ...] | None = None
    """Likewise on the way to bed."""
    comfort: float = Field(0.5, ge=0, le=1)
    """From 0, which calls the home idle soonest and saves most energy, to 1, which waits to be sure."""
