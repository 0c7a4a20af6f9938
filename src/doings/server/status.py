"""How things stand now, as the page and every output show it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from doings.core.clock import NEVER, to_datetime
from doings.core.spans import Change
from doings.core.tracks import subjects


class Status(NamedTuple):
    now: int
    state: Change
    """Since when, which, how sure and why."""
    activity: Change
    last_sign: tuple[int, str] | None
    """When the resident last showed a sign of life, and at which sensor. A visit's movements do not count."""
    expected: int | None
    """When they are likely to be back, or up."""
    trouble: dict[str, str]
    """The sensors that are `unavailable` or `stuck`, or that the last refit found `silent` or `flapping`."""
    override: str | None
    visiting: bool
    paused: bool
    connected: bool
    """False while a source is lost or recording is paused."""
    prompts_on: bool
    fault: str | None
    """What is wrong with the store, such as a full disk or damage."""
    fault_since: int | None = None
    tracks: Mapping[str, Change] = MappingProxyType({})
    """The present span of every track, those of residents and rooms included."""
    refused_sensors: int = 0
    """How many readings were left out since the start because there were too many sensor names."""

    def of_kind(self, kind: str) -> dict[str, Change]:
        """The present span of each resident's or room's track of this kind, by the resident's or room's name."""
        return {subject: self.tracks[track] for subject, track in subjects(kind, self.tracks).items()}

    def to_data(self, zone: str | None) -> dict[str, Any]:
        """For JSON, with times in ISO 8601."""

        def span(change: Change) -> dict[str, Any]:
            since, label, confidence, reason = change
            return {"value": label, "since": iso(since, zone), "confidence": round(confidence, 2), "reason": reason}

        return self._asdict() | {
            "now": iso(self.now, zone),
            "state": span(self.state),
            "activity": span(self.activity),
            "last_sign": self.last_sign and {"time": iso(self.last_sign[0], zone), "sensor": self.last_sign[1]},
            "expected": iso(self.expected, zone),
            "fault_since": iso(self.fault_since, zone),
            "tracks": {track: span(change) for track, change in self.tracks.items()},
        }


def iso(instant: int | None, zone: str | None) -> str | None:
    return None if instant is None or abs(instant) >= NEVER else to_datetime(instant, zone).isoformat()
