"""All that is believed about one home, and the rule weights that follow from it."""

from collections.abc import Mapping

import numpy as np

from doings.core.errors import InputError
from doings.core.home import Home
from doings.core.settings.knowledge import Activity
from doings.core.tracker import Data
from doings.methods.knowledge.correlations import PRIVATE, Correlations, EventType, derive, event_types
from doings.methods.knowledge.cues import Listener, voice
from doings.methods.knowledge.rules import OBJECTS, Habits, Rules
from doings.methods.knowledge.vocabulary import Vocabulary

_UNDESCRIBED = EventType(True, (), ())


class Beliefs:
    def __init__(
        self, home: Home, rows: Mapping[str, Mapping[str, float]] | None = None, habits: Data | None = None
    ) -> None:
        """`rows` replace the ontology's correlations for those event types; an empty row says nothing.

        `habits` are what answers taught, by activity, in the form that `learning` gives them.
        """
        self.home, self.words, self.own_rows, self.own_habits = home, Vocabulary(home), dict(rows or {}), habits or {}
        self.kinds = event_types(home, self.words)
        if not self.kinds:
            raise InputError("no sensor has a room or an object: draft a home file with doings init, then fill them in")
        derived = derive(list(self.kinds.values()), self.words)
        self.correlations = Correlations.of(derived.rows() | self.own_rows, [*derived.activities, *self.own_habits])
        self.activities = self.correlations.activities
        index = {key: row for row, key in enumerate(self.correlations.types)}
        self.sensors = {key.removeprefix(PRIVATE): row for key, row in index.items() if key.startswith(PRIVATE)}
        self.sensors |= {name: index[kind.key] for name, kind in self.kinds.items()}
        """Each sensor's row of the correlations."""
        known = [self.words.activities.get(name) or Activity.model_construct() for name in self.activities]
        self.habits = Habits.usual(self.activities, known)
        self.rules = Rules.of(self.correlations, self.habits, known, np.column_stack([*map(self._objects, known)]))

    def listener(self) -> Listener:
        kinds = {name: self.kinds.get(name, _UNDESCRIBED) for name in self.sensors}
        return Listener({n: (self.sensors[n], kind, voice(kind, self.home.sensor(n).kind)) for n, kind in kinds.items()})

    def to_data(self) -> Data:
        return {"rows": self.own_rows, "habits": self.own_habits}

    def _objects(self, activity: Activity) -> np.ndarray:
        """By event type, a bit for each object that an instance is expected to use.

        An activity that is described by no more than its objects and rooms is expected to use them all.
        """
        vague = not (activity.needs or activity.minutes)
        objects = {kind.key: kind.object for kind in self.kinds.values()}
        groups = [(name,) for name in activity.uses] if vague else [activity.needs]
        types = self.correlations.types
        hits = np.array([[self.words.among(objects.get(key, ()), group) for key in types] for group in groups], bool)
        hits, touched = hits.reshape(-1, len(types)), self.correlations.sorts() == "use"
        if vague and (hits & touched).any():
            hits &= touched
        hits = hits[hits.any(1)]
        return np.bitwise_or.reduce(hits << (np.arange(len(hits)) % OBJECTS)[:, None])
