"""The decoder against examples that are small enough to work by hand, or to search exhaustively."""

from itertools import product

import numpy as np
import pytest

from doings.activities.decoder import PHASES, Decoder, DecoderWeights, EpisodeModel, with_phases
from doings.core.clock import MINUTE

ANY_LENGTH = (np.zeros(2), np.full(2, np.inf))


def switching(cost):
    """Two activities, with no difference between phases but that an episode must open."""
    activity = np.arange(2 * PHASES) // PHASES
    opens = np.arange(2 * PHASES) % PHASES == 0
    return np.where(opens, -cost, np.where(activity[:, None] == activity, 0, -99.0))


def minutes_and_scores(*rows):
    return np.arange(len(rows)) * MINUTE, np.array(rows, np.float32).repeat(PHASES, 1)


def test_episodes_open_go_on_and_close():
    assert with_phases(np.array([0, 0, 1, 1, 1, 0, -1, 1])).tolist() == [1, 2, 3, 4, 5, 0, -1, 4]


@pytest.mark.parametrize(("cost", "path"), [(1.0, [0, 1, 0]), (2.0, [0, 0, 0])])
def test_a_blip_is_kept_only_if_it_pays_for_two_switches(cost, path):
    """Staying in the first activity scores -3, and the blip scores twice the cost of a switch."""
    decoder = Decoder(EpisodeModel(switching(cost), *ANY_LENGTH), DecoderWeights(1, 0, 0))
    assert decoder.hindsight(*minutes_and_scores((0, -9), (-3, 0), (0, -9))).tolist() == path


@pytest.mark.parametrize(("lead", "path"), [(0.5, [0, 1, 0]), (1.5, [0, 0, 0])])
def test_online_a_rival_must_lead(lead, path):
    """At the second moment the blip is at -2 and the first activity at -3."""
    decoder = Decoder(EpisodeModel(switching(2.0), *ANY_LENGTH), DecoderWeights(1, 0, 0, lead))
    assert decoder.update(*minutes_and_scores((0, -9), (-3, 0), (0, -9))).tolist() == path


@pytest.mark.parametrize(("minutes", "activity"), [(3, 0), (30, 1)])
def test_length_decides_between_activities_that_score_alike(minutes, activity):
    lengths = (np.log([3 * 60, 30 * 60]), np.full(2, 1.0))
    decoder = Decoder(EpisodeModel(switching(5.0), *lengths), DecoderWeights(1, 1, 1))
    assert set(decoder.hindsight(*minutes_and_scores(*[(0, -0.01)] * minutes))) == {activity}


@pytest.mark.parametrize("seed", range(5))
def test_the_path_is_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    transitions = random.uniform(-2, 0, (6, 6))
    scores = random.uniform(-2, 0, (5, 6)).astype(np.float32)

    def total(path):
        return transitions[:, path[0]].max() + transitions[path[:-1], path[1:]].sum() + scores[range(5), path].sum()

    best = max(product(range(6), repeat=5), key=total)
    decoder = Decoder(EpisodeModel(transitions, *ANY_LENGTH), DecoderWeights(1, 0, 0))
    assert decoder.hindsight(np.arange(5) * MINUTE, scores).tolist() == [state // PHASES for state in best]
