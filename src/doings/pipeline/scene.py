"""What the pipeline shows to its followers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from doings.core.operations import Operations
from doings.core.spans import Change
from doings.core.tracker import Data, Tracker
from doings.pipeline.messages import Message, Outcome
from doings.presence.estimate import Presence


class Scene(NamedTuple):
    operations: Operations
    changes: dict[str, list[Change]]
    """By track. A change may repeat the label that already holds."""
    presence: Presence


class Follower(Tracker, ABC):
    REREADS_HISTORY = False
    """Whether, after an edit of the home, it is run silently over the last days before `carry_on`."""

    @abstractmethod
    def update(self, scene: Scene) -> Sequence[Message | Outcome]:
        """Whatever the size of the scenes, the same things must be said at the same stream times."""

    def carry_on(self, snapshot: Data) -> None:
        """Take over from the follower of other models or another home, in which sensors had other codes."""
        self.restore(snapshot)
