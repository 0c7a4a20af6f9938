from doings.core.settings import Section


class Occupancy(Section):
    outside_walkway: tuple[str, ...] | None = None
    sleep_walkway: tuple[str, ...] | None = None
