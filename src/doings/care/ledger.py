"""The notices that were raised lately, and what carers have said of them."""

from typing import NamedTuple

from doings.care import kinds
from doings.care.watch import PendingNotice
from doings.core.clock import DAY, HOUR, NEVER
from doings.core.tracker import Data, Tracker

KEPT = 60
NORMAL_MARGIN = 1.5  # a wait that was called normal may last this many times as long before it is told again
NORMAL_HOURS = 2 * HOUR  # either side of the time of day at which it began


class RaisedNotice(NamedTuple):
    notice: PendingNotice
    """Its `due` is when it was raised."""
    ended: int = NEVER
    is_closed: bool = False
    """By a carer, so that it is never reopened."""


class Ledger(Tracker):
    STATE = ("raised", "normal")

    def __init__(self) -> None:
        self.raised: list[RaisedNotice] = []
        self.normal: list[Data] = []
        """The waits that a carer has called normal, as `normal_wait` gives them."""

    def open(self) -> list[PendingNotice]:
        return [entry.notice for entry in self.raised if entry.ended == NEVER]

    def add(self, notice: PendingNotice) -> None:
        """A call for help stays open only in the store, since no sensor can end it."""
        self.raised.append(RaisedNotice(notice, notice.due if notice.kind == kinds.HELP else NEVER))
        if len(self.raised) > KEPT:
            latest = {entry.notice.topic: entry for entry in self.raised}
            spare = (entry for entry in self.raised if entry.ended < NEVER or latest[entry.notice.topic] is not entry)
            if oldest := next(spare, None):
                self.raised.remove(oldest)

    def end(self, topic: str, now: int, is_closed: bool = False) -> None:
        for index, entry in enumerate(self.raised):
            if entry.notice.topic == topic and entry.ended == NEVER:
                self.raised[index] = RaisedNotice(entry.notice, now, is_closed)

    def was_told(self, pending: PendingNotice) -> bool:
        """Whether a notice since its start has already covered it. One that was called normal covers nothing."""
        topics = kinds.WAITS | {kinds.OUT_AT_NIGHT} if pending.kind in kinds.WAITS else {pending.topic}
        for notice, _, _ in reversed(self.raised):
            if notice.due < pending.since:
                break
            if notice.topic in topics and not self.is_normal(notice):
                return True
        return False

    def forget(self, notice: PendingNotice) -> None:
        self.raised = [entry for entry in self.raised if entry.notice != notice]

    def is_normal(self, notice: PendingNotice) -> bool:
        return any((wait["topic"], wait["time"]) == (notice.topic, notice.due) for wait in self.normal)

    def normal_wait(self, topic: str, raised: int, now: int) -> Data | None:
        for notice, ended, _ in self.raised:
            if (notice.topic, notice.due) == (topic, raised) and notice.kind in kinds.CAN_BE_NORMAL:
                length = min(ended, now) - notice.since
                return {"topic": topic, "time": raised, "place": notice.place, "since": notice.since, "length": length}
        return None

    def due(self, pending: PendingNotice) -> int:
        """When it falls due, given the like waits that were called normal."""
        due = pending.due
        for wait in self.normal:
            apart = abs((wait["since"] - pending.since + DAY // 2) % DAY - DAY // 2)
            if (wait["topic"], wait["place"]) == (pending.topic, pending.place) and apart <= NORMAL_HOURS:
                due = max(due, min(pending.since + int(NORMAL_MARGIN * wait["length"]), pending.ceiling))
        return due

    def restore(self, snapshot: Data) -> None:
        super().restore(snapshot)
        self.raised = [RaisedNotice(PendingNotice(*notice), end, closed) for notice, end, closed in self.raised]
