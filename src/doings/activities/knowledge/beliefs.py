"""All that is believed about one home, and the rule weights that follow from it."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from doings.activities.knowledge import rules
from doings.activities.knowledge.correlations import (
    PRIVATE,
    Correlations,
    EventType,
    Rows,
    derive,
    event_types,
    table_of,
)
from doings.activities.knowledge.cues import Listener, voice
from doings.activities.knowledge.overlay import ACTIVITY_OF
from doings.activities.knowledge.rules import OBJECTS, Rules, Temper
from doings.core.errors import InputError
from doings.core.spans import OTHER
from doings.core.tracker import Data
from doings.home.activity_names import plain_meaning
from doings.home.home import Home
from doings.home.settings.knowledge import Activity
from doings.home.vocabulary import Vocabulary

TRUST, GUESS = 1.0, 0.15  # the answers that a row is worth: the ontology's, and one that goes by an object's room alone
SLIP = 0.4  # this much of an answer is not enough to add to what the ontology knows
_UNDESCRIBED = EventType(True, (), ())


class Taught(NamedTuple):
    """What a home's answers taught. All is by name, so that it outlasts a change to the home."""

    answered: Rows
    """In how many answers each event type fired."""
    shares: Rows
    """The answers that the correlations did not explain, each shared among its event types."""
    minutes: dict[str, float]
    """The usual length of each activity that was named."""
    weights: Rows
    """What to add to the weights of the rules."""


_UNTAUGHT = Taught({}, {}, {}, {})


class Beliefs:
    def __init__(
        self, home: Home, rows: Mapping[str, Mapping[str, float]] | None = None, taught: Taught | None = None
    ) -> None:
        """`rows` replace the ontology's correlations for those event types; an empty row says nothing."""
        self.home, self.words, self.given, self.taught = home, Vocabulary(home), dict(rows or {}), taught or _UNTAUGHT
        self.kinds = event_types(home, self.words)
        if not self.kinds:
            raise InputError("no sensor has a room or an object: draft a home file with doings init, then fill them in")
        known = self.words.activities
        known |= {name: self._newly(name) for name in self.taught.minutes if name not in known}
        derived = derive(list(self.kinds.values()), self.words)
        private: Rows = {key: {} for key in self.taught.shares if key.startswith(PRIVATE) and not self._described(key)}
        self.correlations = self._refined(Correlations.of(derived.rows() | private | self.given, derived.activities))
        self.activities = self.correlations.activities
        index = {key: row for row, key in enumerate(self.correlations.types)}
        self.sensors = {key.removeprefix(PRIVATE): row for key, row in index.items() if key.startswith(PRIVATE)}
        self.sensors |= {name: index[kind.key] for name, kind in self.kinds.items()}
        """Each sensor's row of the correlations."""

    @cached_property
    def hindsight(self) -> Rules:
        return self._rules(rules.HINDSIGHT)

    @cached_property
    def online(self) -> Rules:
        return self._rules(rules.ONLINE)

    @property
    def answered(self) -> Rows:
        return self.taught.answered

    @property
    def follows_occupancy(self) -> bool:
        return any(name in self.activities for name in ACTIVITY_OF.values())

    @cached_property
    def unexplained(self) -> set[str]:
        """The uses of objects for which neither the ontology nor an answer knows a purpose. A given row may lie."""
        return self._purposeless - self.answered.keys()

    @cached_property
    def guessed(self) -> set[str]:
        """The event types whose rows go by an object's room alone."""
        return {key for key in self._purposeless if not self.given.get(key)}

    def with_taught(self, taught: Taught) -> Self:
        return type(self)(self.home, self.given, taught)

    def listener(self) -> Listener:
        kinds = {name: self.kinds.get(name, _UNDESCRIBED) for name in self.sensors}
        return Listener(
            {n: (self.sensors[n], each, voice(each, self.home.sensor(n).kind)) for n, each in kinds.items()}
        )

    def to_data(self) -> Data:
        return {"rows": self.given, "taught": self.taught._asdict()}

    @classmethod
    def from_data(cls, data: Data, home: Home) -> Self:
        return cls(home, data["rows"], Taught(**data["taught"]))

    @cached_property
    def _purposeless(self) -> set[str]:
        used = {name for each in self.words.activities.values() for name in (*each.uses, *each.needs, *each.may_use)}
        handled = (kind for kind in set(self.kinds.values()) if kind.object and not (kind.near or kind.is_fixture))
        return {kind.key for kind in handled if not self.words.among(kind.object, used)}

    def _described(self, key: str) -> bool:
        return key.removeprefix(PRIVATE) in self.kinds

    def _newly(self, name: str) -> Activity:
        """An activity that only answers name. One such as `shower` starts from what it plainly means."""
        meaning, usual = plain_meaning(name), self.taught.minutes[name]
        if meaning in self.words.activities and meaning != OTHER:
            return self.words.activities[meaning]
        return Activity.model_construct(minutes=(usual / 3, usual * 3), times_a_day=1.0)

    def _refined(self, start: Correlations) -> Correlations:
        """Answers raise an event type's correlation with their activities, and replace what was only a guess."""
        shares = table_of(self.taught.shares, start.types, start.activities)
        guessed = np.array([[key in self.guessed] for key in start.types])
        trust = np.where(guessed, GUESS, TRUST)
        total = trust + shares.sum(1, keepdims=True)
        shares[:, 0] = 0  # `other` is no thing to correlate with
        weight = np.maximum(
            start.fit * np.where(guessed, trust / total, 1),
            np.where(guessed | ~start.fit.any(0), shares, shares - SLIP) / total,
        )
        # A sensor that nothing was known of speaks for `other` too, until many answers agree.
        weight[:, 0] += (weight.any(1) & ~start.share.any(1)) * (trust / total)[:, 0]
        return Correlations.scaled(start.types, start.activities, weight)

    def _rules(self, temper: Temper) -> Rules:
        known = [self.words.activities.get(name) or Activity.model_construct() for name in self.activities]
        change = table_of(self.taught.weights, rules.adjustable(self.correlations), self.activities)
        objects = np.column_stack([*map(self._objects, range(len(known)), known)])
        return Rules.of(self.correlations, known, objects, temper).adjusted(change)

    def _objects(self, column: int, activity: Activity) -> np.ndarray:
        """By event type, a bit for each object that an instance is expected to use.

        An activity that is described by no more than its objects and rooms is expected to use them all. An object
        that has since come to stand for an activity will do for the first of them.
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
        explained = self.guessed & self.answered.keys()
        learned = np.array([self.given.get(key) or key in explained for key in types], bool)
        named = np.array([self.words.among(objects.get(key, ()), activity.uses) for key in types])
        hits[:1] |= learned & touched & ~named & (self.correlations.fit[:, column] > 0.9)
        return np.bitwise_or.reduce(hits << (np.arange(len(hits)) % OBJECTS)[:, None])
