"""What a home's own past shows with no answer at all: when each activity is done, and which sensors go with it."""

import numpy as np

from doings.core.clock import DAY
from doings.methods.knowledge.instances import Instances
from doings.methods.knowledge.observations import Observations
from doings.methods.knowledge.rules import Rules
from doings.methods.knowledge.search import best_chain

# The rules are learning from their own decisions, so each lesson counts for little.
HOURS, CUES = 0.7, 0.2
ENOUGH = 7 * DAY  # and a shorter past for less


def customs(rules: Rules, share: np.ndarray, history: Observations) -> np.ndarray:
    """A change to `rules`, laid out as `adjustable`. `share` is the correlations that they came from."""
    path, cues, (types, count) = best_chain(rules, history).path, history.cues, share.shape
    found, change = Instances.along(path, history), np.zeros((rules.adjustables, count))

    nearby = np.exp(4 * (np.cos((np.arange(24)[:, None] - np.arange(24)) * np.pi / 12) - 1))
    starts = nearby @ np.bincount(history.hour[found.first] * count + found.activity, None, 24 * count).reshape(24, -1)
    expected = np.outer(starts.sum(1), starts.sum(0)) / starts.sum()
    change[types : types + 24] = HOURS * np.log((starts + 3) / (expected + 3))

    heard = np.bincount(cues.type * count + path[cues.moment], cues.weight, share.size).reshape(share.shape)
    chance = (heard + 20 * share + 1) / (heard.sum(0) + 50)
    change[:types] = (
        CUES * (np.log(chance / chance.max(1, keepdims=True)).clip(-3) - rules.cue) * share.any(1, keepdims=True)
    )
    return change * min(1, (history.end - history.time[0]) / ENOUGH)
