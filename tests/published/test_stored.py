"""What release 0.1.0 saved still opens and runs."""

from pathlib import Path

import pytest

import doings

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"


@pytest.mark.parametrize("method", ["tree", "tapia", "hmm-last"])
def test_a_baselines_model(method):
    model = doings.Model.load(STORED / f"{method}.model")
    assert len(set(model.recognize(doings.read_events(STORED / "events.csv", model.home)).label)) > 3


def test_a_task():
    assert doings.tasks.TaskModel.load(STORED / "cooking.tasks").limits().task.detector is None


def test_a_motion_model(tmp_path):
    model = doings.motion.Model.load(STORED / "phone.motion")
    model.save(tmp_path / "again")
    assert doings.motion.Model.load(tmp_path / "again").activities == model.activities != []
