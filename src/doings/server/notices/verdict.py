"""Whether all is well, in a few words. It never says so of a home that is not being watched."""

from typing import Literal, NamedTuple

from doings.core.clock import MINUTE, NEVER
from doings.core.spans import UNKNOWN
from doings.server.service import Service
from doings.server.store.notices import Notice

BEHIND = 3 * MINUTE


class Verdict(NamedTuple):
    tone: Literal["alarm", "heed", "unsure", "good", "plain"]
    words: str


def blindness(service: Service) -> str | None:
    """Why the present is not known, if it is not."""
    status = service.engine.status()
    if status.fault:
        return f"Nothing is being recorded: {status.fault}"
    if status.paused:
        return "Recording is paused, so nobody is being watched over."
    if status.now == -NEVER:
        return "No sensor has reported yet."
    if not status.connected or service.now() > status.now + BEHIND * (service.clock.speed if service.clock else 1):
        return "The connection to the sensors is lost."
    return "The sensors are not reporting." if status.state.label == UNKNOWN else None


def verdict(service: Service, notices: list[Notice]) -> Verdict:
    waiting = [notice for notice in notices if notice.is_waiting]
    if any(notice.is_urgent for notice in waiting):
        return Verdict("alarm", "Please check now")
    if blindness(service):
        return Verdict("unsure", "The home is out of sight")
    if waiting:
        return Verdict("heed", f"{len(waiting)} thing{'s' * (len(waiting) > 1)} worth a look")
    if any(notice.is_ongoing for notice in notices):
        return Verdict("heed", "Seen, but not over yet")
    return Verdict("good", "All looks well") if service.engine.home.care else Verdict("plain", "Nothing to report")
