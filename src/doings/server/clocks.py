"""What time it is. Silence is evidence, so the stream must move on when no event comes."""

import time

from doings.core.clock import MINUTE, SECOND

MARGIN = SECOND


class Clock:
    """The wall clock, or for a demonstration one that runs faster."""

    def __init__(self, speed: float = 1.0) -> None:
        self.speed, self.began = speed, self.wall()
        self._lag = MARGIN
        self.skew = 0
        """How far ahead the clock that stamps the events is."""

    def now(self) -> int:
        return self.began + round((self.wall() - self.began) * self.speed) + self.skew

    def passed(self) -> int:
        """The time up to which every event can be taken to have arrived."""
        return self.now() - round(self._lag * self.speed)

    def allow_for(self, delay: int) -> None:
        """An event took this long to arrive. From now on wait for such events, so that they are not late."""
        if delay < MINUTE:
            self._lag = max(self._lag, delay + MARGIN)

    @staticmethod
    def wall() -> int:
        return time.time_ns() // 1000
