"""What is believed of a home's sensors before any network has its say."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from doings.activities.knowledge.correlations import Correlations, Rows, derive, event_types
from doings.core.operations import Op, Operations
from doings.core.spans import Timeline
from doings.home.home import Home


class Beliefs:
    """The correlations between a home's event types and the activities of its ontology."""

    def __init__(
        self, home: Home, rows: Mapping[str, Mapping[str, float]] | None = None, answered: Rows | None = None
    ) -> None:
        """`rows`, as from other homes, replace the ontology's for those event types. `answered` is from `tally`."""
        self.home = home
        self.words = home.catalogue.vocabulary
        self.given = {key: dict(row) for key, row in (rows or {}).items()}
        self.answered = answered or {}
        self.kinds = event_types(home, self.words)
        """The event type of each sensor that has one."""
        derived = derive(list(self.kinds.values()), self.words)
        self.activities = derived.activities
        table = derived.rows() | self.given
        known = {key: {name: table[key][name] for name in table[key] if name in self.activities} for key in table}
        self.correlations = Correlations.of(known, self.activities)
        self.sensors = {name: self.correlations.types.index(kind.key) for name, kind in self.kinds.items()}
        """Each of those sensors' row of the correlations."""

    @cached_property
    def unexplained(self) -> set[str]:
        """The uses of objects for which neither the ontology nor an answer knows a purpose."""
        used = {name for each in self.words.activities.values() for name in (*each.uses, *each.needs, *each.may_use)}
        handled = (kind for kind in self.kinds.values() if kind.is_handled)
        return {kind.key for kind in handled if not self.words.among(kind.object, used)} - self.answered.keys()

    def tally(self, operations: Operations, answers: Timeline) -> Rows:
        """By event type and activity, in how many of the answered spans that type fired."""
        types = np.array([*(self.sensors.get(name, -1) for name in operations.sensors), -1])[operations.sensor]
        spans = answers.rows_at(operations.time)
        fired = (types >= 0) & (spans >= 0) & (operations.op > Op.OFF.value) & (operations.op <= Op.LEVEL.value)
        keys = self.correlations.types
        labels = answers.label.to_list()
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for pair in np.unique(spans[fired] * len(keys) + types[fired]).tolist():
            counts[keys[pair % len(keys)]][labels[pair // len(keys)]] += 1
        return {key: dict(row) for key, row in counts.items()}
