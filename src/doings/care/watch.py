"""What the watches share. Each looks out for some kinds of notice, and the tracker decides when they are raised."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from doings.care.situation import Situation
from doings.core.clock import NEVER
from doings.core.tracker import Tracker


class PendingNotice(NamedTuple):
    """A notice that falls due if nothing changes. It is raised once for each `since`."""

    due: int
    kind: str
    since: int
    """When the silence, absence or spell that it is about began."""
    text: str
    discreet: str
    """For a locked screen: it names no room."""
    place: str = ""
    sensor: str = ""
    ceiling: int = NEVER
    """The instant beyond which nothing may put it off."""

    @property
    def topic(self) -> str:
        return f"{self.kind}:{self.sensor}" if self.sensor else self.kind


class Watch(Tracker, ABC):
    KINDS: ClassVar[frozenset[str]]

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.home = situation.home

    @abstractmethod
    def pending(self, now: int) -> Iterator[PendingNotice]: ...

    @abstractmethod
    def ending(self, notice: PendingNotice, now: int) -> str | None:
        """The sentence that says how a notice, raised at its `due`, has ended. None while it has not."""
