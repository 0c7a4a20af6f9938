"""All that is believed about one home, and the rule weights that follow from it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from doings.core.home import Home
from doings.core.settings.knowledge import Activity
from doings.methods.knowledge import cues
from doings.methods.knowledge.correlations import PRIVATE, Correlations, EventType, derive, event_types
from doings.methods.knowledge.search import IMPOSSIBLE, Rules
from doings.methods.knowledge.tune import P
from doings.methods.knowledge.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Beliefs:
    home: Home
    correlations: Correlations

    @classmethod
    def of(cls, home: Home) -> Self:
        words = Vocabulary(home)
        return cls(home, derive(list(event_types(home, words).values()), words))

    @property
    def activities(self) -> tuple[str, ...]:
        return self.correlations.activities

    @cached_property
    def words(self) -> Vocabulary:
        return Vocabulary(self.home)

    @cached_property
    def kinds(self) -> dict[str, EventType]:
        return event_types(self.home, self.words)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each sensor's row of the correlations."""
        index = {key: row for row, key in enumerate(self.correlations.types)}
        rows = {key.removeprefix(PRIVATE): row for key, row in index.items() if key.startswith(PRIVATE)}
        return rows | {name: index[kind.key] for name, kind in self.kinds.items() if kind.key in index}

    def listener(self) -> cues.Listener:
        return cues.Listener(cues.voices(self.home, self.kinds, self.rows))

    @cached_property
    def rules(self) -> Rules:
        share, names = self.correlations.share, self.activities
        known = [self.words.activities.get(name, Activity()) for name in names]
        fit = share / share.max(1, keepdims=True).clip(1e-12)
        floor = np.r_[P["other_floor"], np.full(len(names) - 1, P["floor"])]
        cue = np.log(np.maximum(fit, floor)) - P["occam"] * np.log(fit.sum(0).clip(1)) * share.any(1)[:, None]
        objects = {kind.key: kind.object for kind in self.kinds.values()}
        needed = np.array(
            [
                [self.words.among(objects.get(key, ()), a.needs or (a.uses if not a.minutes else ())) for a in known]
                for key in self.correlations.types
            ]
        ) & (fit > 0.15)
        grade = (fit > 0.15) * (1 + (needed | ~needed.any(0)))
        lack = -np.array([20.0, P["lack"], 0.0])[:, None] * (np.arange(len(names)) > 0)
        hours = np.arange(24)[:, None]
        first, last = np.array([a.hours or (0, 24) for a in known]).T
        usual = (hours - first) % 24 <= (last - first - 1) % 24
        start = (
            -P["switch"]
            + P["beta"] * np.log([(a.times_a_day or 3) / 3 for a in known])
            + np.log(np.where(usual, 1, P["night"]))
        )
        start[:, ~share.any(0)] = IMPOSSIBLE
        start[:, 0] = -P["other_switch"]
        follow = np.array([[P["follow"] * (before in a.follows) for a in known] for before in names])
        still = np.array([a.still_minutes or P["own_still"] for a in known])
        still[0] = P["still_other"]
        restless = np.r_[P["k_other"], np.full(len(names) - 1, P["k"])]
        return Rules(
            cue,
            grade.astype(float),
            lack,
            lack * np.array([1, P["online_lack"], 1])[:, None],
            start,
            follow,
            np.log([a.minutes or P["own_minutes"] for a in known]),
            np.array([P["sigma"] if a.minutes else P["own_sigma"] for a in known]),
            still,
            restless,
        )
