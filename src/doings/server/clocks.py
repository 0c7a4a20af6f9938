"""What time it is. Silence is evidence, so the stream must move on when no event comes."""

import time
from collections.abc import Sequence

from doings.core.clock import MINUTE, SECOND
from doings.server.store.readings import Reading

MARGIN = SECOND
SMALLEST_JUMP = MINUTE  # a smaller correction is followed at once, since no timer is that fine
JUMP_HOLDS_AFTER = 2 * MINUTE  # time servers put a wrong clock right sooner than this


class Clock:
    """The wall clock, or for a demonstration one that runs faster.

    When the wall clock jumps, this one goes on by the monotonic clock until `settle` finds that the jump has held.
    """

    def __init__(self, speed: float = 1.0) -> None:
        self.speed = speed
        self.began = self.wall()
        self._offset = self.began - self.monotonic()
        self._lag = MARGIN
        self._skew: int | None = None
        self._pending_jump = 0
        self._pending_since = 0

    @property
    def skew(self) -> int:
        """How far ahead the clock that stamps the events is. After its first setting, a large change is a jump."""
        return self._skew or 0

    @skew.setter
    def skew(self, skew: int) -> None:
        if self._skew is None:
            self._offset += skew
        self._skew = skew

    def now(self) -> int:
        reading = self.wall() + self.skew
        reading -= self._jump_in(reading)
        return self.began + round((reading - self.began) * self.speed)

    def passed(self) -> int:
        """The time up to which every event can be taken to have arrived."""
        return self.now() - round(self._lag * self.speed)

    def allow_for(self, delay: int) -> None:
        """An event took this long to arrive. From now on wait for such events, so that they are not late."""
        if delay < MINUTE:
            self._lag = max(self._lag, delay + MARGIN)

    def settle(self) -> int:
        """Follow the wall clock unless it has only just jumped. Give the size of a jump that is now followed, or 0."""
        reading = self.wall() + self.skew
        jump = self._jump_in(reading)
        if abs(jump - self._pending_jump) > SMALLEST_JUMP:
            self._pending_jump = jump
            self._pending_since = self.monotonic()
        if jump and self.monotonic() < self._pending_since + JUMP_HOLDS_AFTER:
            return 0
        self._offset = reading - self.monotonic()
        self._pending_jump = 0
        return jump

    def redated(self, readings: Sequence[Reading]) -> Sequence[Reading]:
        """The readings, with those that the wall clock has just stamped during a jump moved to this clock's time."""
        reading = self.wall() + self.skew
        jump = self._jump_in(reading)
        if not jump:
            return readings
        return [
            (stamp - jump if abs(stamp - reading) < SMALLEST_JUMP // 2 else stamp, sensor, value)
            for stamp, sensor, value in readings
        ]

    def _jump_in(self, reading: int) -> int:
        difference = reading - self.monotonic() - self._offset
        return difference if abs(difference) > SMALLEST_JUMP else 0

    @staticmethod
    def wall() -> int:
        return time.time_ns() // 1000

    @staticmethod
    def monotonic() -> int:
        return time.monotonic_ns() // 1000
