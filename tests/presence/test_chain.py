"""The umbrella world of Russell and Norvig: it rains or not, and an umbrella is seen on two days running."""

import numpy as np
import pytest

from doings.presence import chain

TRANSITION = np.array([[0.7, 0.3], [0.3, 0.7]])
UMBRELLA = np.array([0.9, 0.2])
TWO_DAYS = np.array([TRANSITION * UMBRELLA] * 2)


def test_filtering_is_as_worked_by_hand():
    first = 0.45 / (0.45 + 0.1)
    predicted = 0.7 * first + 0.3 * (1 - first)
    second = 0.9 * predicted / (0.9 * predicted + 0.2 * (1 - predicted))
    assert chain.forward(TWO_DAYS, np.full(2, 0.5))[:, 0] == pytest.approx([first, second])


def test_the_second_umbrella_makes_rain_on_the_first_day_likelier():
    assert chain.forward_backward(TWO_DAYS, np.full(2, 0.5))[:, 0] == pytest.approx([0.883, 0.883], abs=5e-4)


def test_a_state_that_cannot_be_entered_stays_impossible_whatever_the_evidence():
    strongly_second = np.array([[[1e-6, 0], [1e-6, 1e6]]] * 500)
    assert (chain.forward_backward(strongly_second, np.array([1.0, 0.0]))[:, 0] == 1).all()
