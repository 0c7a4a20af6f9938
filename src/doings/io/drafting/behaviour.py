"""What a log shows that names do not: radars, helpers that repeat other sensors, and whose phones live here."""

from typing import NamedTuple

import numpy as np

from doings.core.clock import DAY, MINUTE, SECOND
from doings.core.events import Events
from doings.core.state_values import Word, meaning
from doings.io.drafting import reasons
from doings.io.drafting.candidate import Candidate, Decision
from doings.io.drafting.household import Drafted
from doings.io.drafting.things import is_radar

FEWEST_FIRINGS = 20
LONGEST_PIR_HOLD = 20 * MINUTE  # a radar stays on for someone who sits still, and a PIR hardly ever for so long
SAME_MOMENT = SECOND // 10  # a helper follows its source within the same turn of Home Assistant's loop
SHORTEST_HISTORY = 2 * DAY
VISITORS_SHARE = 0.25  # of the home's signs of life, below which a phone that was home for them lives elsewhere
RESIDENTS_SHARE = 0.6


class Switchings(NamedTuple):
    """When a sensor reported, and whether it was on from then."""

    time: np.ndarray
    is_on: np.ndarray

    @property
    def onsets(self) -> np.ndarray:
        return self.time[self.is_on]


def revise_from_log(drafted: Drafted, events: Events) -> int:
    """Change the decisions of Home Assistant's entities in place; give the number of phones that plainly live here."""
    wanted = [pair for pair in drafted if pair[0].clue.entity and (pair[1].group == "sign" or _is_phone(pair[1]))]
    if not wanted:
        return 0
    history = _switchings(events, [sensor.name for sensor, _ in wanted])
    signs = [(sensor, decision) for sensor, decision in wanted if decision.group == "sign"]
    onsets = {sensor.name: history[sensor.name].onsets for sensor, _ in signs}
    for sensor, decision in signs:
        if decision.kind == "presence" and not is_radar(sensor) and _is_pir(history[sensor.name]):
            decision.kind = "motion"
        if not sensor.entity.device_id and _repeats_others(sensor.name, onsets):
            decision.group = "ignored"
            decision.reason = reasons.GROUP
    signs_of_life = np.concatenate([np.zeros(0, np.int64), *onsets.values()])
    phones = [(sensor, decision) for sensor, decision in wanted if _is_phone(decision)]
    return sum(_lives_here(sensor, decision, history[sensor.name], signs_of_life) for sensor, decision in phones)


def _is_phone(decision: Decision) -> bool:
    return decision.kind == "person" and decision.group != "ignored" and not decision.object


def _switchings(events: Events, names: list[str]) -> dict[str, Switchings]:
    is_on = np.array([meaning(value)[0] == Word.ON for value in events.values], bool)
    codes = {name: code for code, name in enumerate(events.sensors)}
    rows = np.flatnonzero(np.isin(events.sensor, [codes[name] for name in names]))
    rows = rows[np.argsort(events.sensor[rows], kind="stable")]
    bounds = np.searchsorted(events.sensor[rows], np.arange(len(codes) + 1))
    own = {name: rows[bounds[codes[name]] : bounds[codes[name] + 1]] for name in names}
    return {name: Switchings(events.time[rows], is_on[events.value[rows]]) for name, rows in own.items()}


def _is_pir(history: Switchings) -> bool:
    lengths = np.diff(history.time)[history.is_on[:-1]]
    return len(lengths) >= FEWEST_FIRINGS and bool(np.quantile(lengths, 0.98) < LONGEST_PIR_HOLD)


def _repeats_others(name: str, onsets: dict[str, np.ndarray]) -> bool:
    """Whether it nearly always comes on together with one of several others, as a group of them does."""
    own = onsets[name]
    if len(own) < FEWEST_FIRINGS:
        return False
    shared = [
        np.searchsorted(theirs, own + SAME_MOMENT) > np.searchsorted(theirs, own - SAME_MOMENT)
        for other, theirs in onsets.items()
        if other != name
    ]
    return bool(shared) and np.any(shared, axis=0).mean() > 0.9 and np.mean(shared, axis=1).max() < 0.9


def _lives_here(sensor: Candidate, decision: Decision, history: Switchings, signs_of_life: np.ndarray) -> bool:
    """Whether the phone was home for most of the signs of life. One that seldom was is marked as a visitor's."""
    signs_of_life = signs_of_life[signs_of_life >= history.time[0]] if len(history.time) else signs_of_life[:0]
    if len(signs_of_life) < FEWEST_FIRINGS or signs_of_life.max() - signs_of_life.min() < SHORTEST_HISTORY:
        return False
    share = history.is_on[np.searchsorted(history.time, signs_of_life, "right") - 1].mean()
    if share < VISITORS_SHARE:
        decision.object = sensor.concept("visitor")
        decision.reason = reasons.VISITOR
        decision.guessed = ("object",)
    return bool(share >= RESIDENTS_SHARE)
