"""The names of the tracks: the labels that the pipeline keeps up to date."""

ACTIVITY = "activity"
STATE = "state"
"""Whether the household is active, asleep or away."""
VISIT = "visit"
"""Its labels are VISIT and ALONE."""
ALONE = "alone"


def track_of(kind: str, subject: str) -> str:
    """The track of one resident or one room, where the plain `kind` is the household's."""
    return f"{kind}:{subject}"
