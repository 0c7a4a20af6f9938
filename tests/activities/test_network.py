import numpy as np
import pytest

from doings.activities import network


@pytest.fixture(scope="module")
def lesson():
    rows = np.random.default_rng(0).integers(0, 256, (300, 40), np.uint8)
    rows[:, 10:] = rows[::10, 10:].repeat(10, 0)
    classes, offsets = rows[:, 0] // 128, np.zeros((300, 2), np.float32)
    return rows, network.fit(rows, classes, np.ones(300), offsets, network.Hyperparameters(steps=20), 0)


def test_adding_up_changes_gives_the_product_of_matrices_to_the_bit(lesson):
    rows, net = lesson
    active = np.floor((rows.astype(np.float32) @ net.hidden + net.hidden_bias).clip(0) * 32 + 0.5) / 32
    assert np.array_equal(net(rows), active @ net.output + net.output_bias)


def test_rows_of_another_width_are_refused(lesson):
    rows, net = lesson
    with pytest.raises(ValueError, match="does not fit"):
        net(rows[:, 1:])
