"""Which readings are stored."""

import logging
from collections.abc import Sequence
from operator import itemgetter

from doings.core.clock import DAY
from doings.core.events import MAX_SENSORS, WHOLE_HOME
from doings.pipeline.models import Models
from doings.server.store import misdated
from doings.server.store.history import Gap, History, Reading
from doings.server.thinning import KEPT_EVERY, is_meter, thinned

MOST_UNLISTED = MAX_SENSORS - 500
"""With this many names known, only listed sensors are added: the rest of the limit is kept for them."""

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, history: History) -> None:
        self.history = history
        self.gaps: list[Gap] = []
        self.latest: dict[str, tuple[int, str]] = {}
        """Each sensor's last stored time and value."""
        self.refused = 0
        """How many readings were left out since the start because there were too many names."""

    def wanted(self, readings: Sequence[Reading], models: Models, now: int) -> list[Reading]:
        """In time order, and without those that are private, expired, misdated, needless or over the limit."""
        if not readings:
            return []
        oldest = now - models.home.live.keep_days * DAY
        readings = sorted(readings, key=itemgetter(0))
        set_aside = set(misdated.readings(self.history.store, readings[0][0], readings[-1][0] + 1))
        kept = [
            reading
            for reading in readings
            if reading[0] >= oldest and reading not in set_aside and not self._is_private(reading, models)
        ]
        return self._thinned(self._within_limit(kept, models), models)

    def remember(self, readings: Sequence[Reading]) -> None:
        """Note readings that were stored."""
        for time, sensor, value in readings:
            if sensor not in self.latest or time >= self.latest[sensor][0]:
                self.latest[sensor] = time, value

    def _is_private(self, reading: Reading, models: Models) -> bool:
        time, sensor, _ = reading
        return sensor in models.ignored or any(gap.start <= time < gap.end for gap in self.gaps)

    def _thinned(self, readings: list[Reading], models: Models) -> list[Reading]:
        catalogue = models.home.catalogue
        late = {name for time, name, _ in readings if name in self.latest and time < self.latest[name][0]}
        stored: list[Reading] = []
        if meters := [name for name in late if is_meter(catalogue[name])]:
            for chunk in self.history.readings(readings[0][0] - KEPT_EVERY, readings[-1][0] + 1, meters):
                stored += chunk
        return thinned(readings, catalogue, self.latest, stored)

    def _within_limit(self, readings: list[Reading], models: Models) -> list[Reading]:
        names = dict.fromkeys(sensor for _, sensor, _ in readings if sensor not in self.latest)
        new = [name for name in names if name not in models.listed and name != WHOLE_HOME]
        if not new:
            return readings
        room = max(MOST_UNLISTED - len(self.latest.keys() | models.listed), 0)
        refused = set(new[room:])
        kept = [reading for reading in readings if reading[1] not in refused]
        if refused and not self.refused:
            log.error("there are too many sensor names, so %r is not recorded unless the home lists it", new[room])
        self.refused += len(readings) - len(kept)
        return kept
