"""The names of the tracks: the labels that the pipeline keeps up to date."""

from collections.abc import Iterable

ACTIVITY = "activity"
STATE = "state"
"""Whether the household, or with `track_of` one resident, is active, asleep or away."""
VISIT = "visit"
"""Its labels are VISIT and ALONE."""
ALONE = "alone"
WHEREABOUTS = "whereabouts"
"""OUT while it is proved that the resident has left, and otherwise INDOORS."""
OUT = "out"
INDOORS = "indoors"
ROOM = "room"
"""With `track_of`, whether one room is OCCUPIED or EMPTY."""
OCCUPIED = "occupied"
EMPTY = "empty"


def track_of(kind: str, subject: str) -> str:
    """The track of one resident or one room, where the plain `kind` is the household's."""
    return f"{kind}:{subject}"


def subjects(kind: str, tracks: Iterable[str]) -> dict[str, str]:
    """Those of `tracks` that `track_of` made for this kind, by their resident or room."""
    prefix = track_of(kind, "")
    return {track.removeprefix(prefix): track for track in tracks if track.startswith(prefix)}
