"""How long episodes last and what follows what: from the ontology, and then from a home's labels."""

from collections.abc import Sequence

import numpy as np

from doings.activities.decoder import CLOSING, GOING_ON, OPENING, PHASES, EpisodeModel, with_phases
from doings.core.spans import OTHER
from doings.home.settings.knowledge import Activity
from doings.stream.evidence import openings

_UNDESCRIBED = Activity.model_construct(minutes=(0.5, 8.0), still_minutes=2.0, times_a_day=3.0, hours=(0, 24))
FOLLOWS = 4.0  # how many times likelier an activity is after one that the ontology says it follows
SPREAD_BETWEEN_HOMES = 0.6  # of an activity's mean log length
USUAL_EPISODES = 3.0  # the labelled episodes that the ontology's word is worth


def setting_of(known: Sequence[Activity], name: str) -> np.ndarray:
    """One setting of each activity, with a default where the ontology gives none."""
    return np.array([getattr(each, name) or getattr(_UNDESCRIBED, name) for each in known], float)


def usual_episodes(meanings: Sequence[str], ontology: dict[str, Activity]) -> EpisodeModel:
    """For activities that each mean one of the ontology's. Any other meaning may last any time."""
    known = [ontology.get(name, _UNDESCRIBED) for name in meanings]
    count = len(known)
    is_other = np.array(meanings) == OTHER
    follows = np.array([[name in each.follows for each in known] for name in meanings])
    succession = np.sqrt(setting_of(known, "times_a_day")) * np.where(follows, FOLLOWS, 1) * ~is_other
    succession += is_other * (1 + succession.sum(1, keepdims=True)) / 2  # a third lead to nothing in particular
    succession *= 1 - np.eye(count)
    succession /= succession.sum(1, keepdims=True).clip(1e-9)
    chance = np.full((count, PHASES, count, PHASES), 1e-4)
    own = np.arange(count)
    chance[:, OPENING, :, OPENING] += 0.03 * succession  # an episode of a single moment
    chance[:, CLOSING, :, OPENING] += succession
    chance[own, :CLOSING, own, GOING_ON] = 0.93
    chance[own, :CLOSING, own, CLOSING] = 0.04
    ends = np.log1p(60 * setting_of(known, "minutes"))
    spread = np.hypot(np.ptp(ends, axis=1) / 2.56, SPREAD_BETWEEN_HOMES)  # the ends leave out a tenth each
    spread[is_other | ~np.isin(meanings, list(ontology))] = np.inf
    return EpisodeModel(np.log(chance).reshape(PHASES * count, -1), ends.mean(1), spread)


def learned_episodes(
    usual: EpisodeModel, activity: np.ndarray, seconds: np.ndarray, is_other: np.ndarray
) -> EpisodeModel:
    """`usual`, drawn towards the episodes that were labelled from beginning to end. -1 is an unlabelled moment."""
    count = len(is_other)
    starts = openings(activity, before=-2)
    lengths = np.diff(starts, append=len(activity))
    runs = activity[starts]
    whole = (runs >= 0) & (np.append(0, runs[:-1]) >= 0) & (np.append(runs[1:], 0) >= 0)

    classes = np.where(whole.repeat(lengths), with_phases(activity), -1)
    known = (classes[:-1] >= 0) & (classes[1:] >= 0)
    steps = (classes[:-1] * PHASES * count + classes[1:])[known]
    counts = np.bincount(steps, minlength=(PHASES * count) ** 2).reshape(PHASES * count, -1)
    moments = np.tile([1, 25, 1], count)[:, None]  # of each phase in a usual episode
    counts = counts + USUAL_EPISODES * moments * np.exp(usual.transitions) + 0.1 * (counts.sum(1, keepdims=True) > 50)

    kind = runs[whole]
    log_seconds = np.log1p(np.add.reduceat(seconds, starts))[whole]
    seen = np.bincount(kind, minlength=count)
    described = np.isfinite(usual.spread)
    trust = np.where(described, 1.0, 1e-9)
    mean = (np.bincount(kind, log_seconds, count) + trust * usual.log_seconds) / (seen + trust)
    squares = np.bincount(kind, (log_seconds - mean[kind]) ** 2, count)
    spread = np.where(seen > 0, np.sqrt((squares + 2) / (seen + 1)), usual.spread)
    spread[is_other] = np.inf
    return EpisodeModel(np.log(counts / counts.sum(1, keepdims=True)), mean, spread)
