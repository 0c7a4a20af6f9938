"""What a log's format says about its sensors, beyond their names."""

from typing import NamedTuple


class Clue(NamedTuple):
    words: str = ""
    """Any description: 'Kitchen Fridge Magnetic'."""
    kind: str | None = None
    room: str | None = None
    threshold: float | None = None
