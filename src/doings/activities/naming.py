"""What a home calls each activity of the ontology: from the plain meaning of its names, and from its labels."""

from collections.abc import Sequence

import numpy as np

from doings.activities.confidence import CUES
from doings.activities.decoder import PHASES
from doings.core.spans import OTHER
from doings.home.activity_names import plain_meaning

STRANGE_EPISODES = 0.02  # the labelled episodes that it is worth for a name to stand for what it does not mean


def meaning_of(name: str, general: Sequence[str]) -> str | None:
    meaning = name if name in general else plain_meaning(name)
    return meaning if meaning in general else None


def own_activities(named: Sequence[str], general: Sequence[str], complete: bool, conclusive: bool) -> tuple[str, ...]:
    """The home's names, and those of the ontology that remain possible.

    Labels that are `complete` replace the ontology's name for what they name. Only when they are also `conclusive`
    is an activity that they never show left out.
    """
    replaced = {meaning_of(name, general) for name in named} if complete else set()
    kept = [name for name in general if name not in replaced and not conclusive]
    return tuple(sorted({*named, *kept}, key=lambda name: (name != OTHER, name)))


def expected_naming(general: Sequence[str], own: Sequence[str], worth: float) -> np.ndarray:
    """Dirichlet counts, shaped (general, own): `worth` for an activity's own name, else for those that mean it."""
    meanings = [meaning_of(name, general) for name in own]
    counts = np.zeros((len(general), len(own)))
    for row, activity in zip(counts, general, strict=True):
        for candidates in (np.array(own) == activity, np.array(meanings) == activity, np.array(own) == OTHER):
            if candidates.any():
                row += worth * candidates / candidates.sum()
                break
    return counts + STRANGE_EPISODES


def learned_naming(
    expected: np.ndarray, probability: np.ndarray, activity: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The share of each general activity that goes by each own name, by expectation-maximisation.

    `probability` is the prior's for each labelled moment and class. `weights` are in episodes.
    """
    general = probability.reshape(len(probability), -1, PHASES).sum(2)
    labelled = np.eye(expected.shape[1], dtype=np.float32)[activity] * weights[:, None].astype(np.float32)
    counts = expected + 0.1
    for _ in range(10):
        share = (counts / counts.sum(1, keepdims=True)).astype(np.float32)
        responsibility = general * share.T[activity] + 1e-9
        counts = expected + (responsibility / responsibility.sum(1, keepdims=True)).T @ labelled
    share = counts / counts.sum(1, keepdims=True)
    return np.where(share > 0.01, share, 0).round(3).astype(np.float32)


def renamed_calibration(calibration: np.ndarray, table: np.ndarray) -> np.ndarray:
    """A calibration for the general activities, carried over to a home's own by its naming."""
    return np.append(calibration[:CUES], calibration[CUES:] @ table / table.sum(0).clip(1))
