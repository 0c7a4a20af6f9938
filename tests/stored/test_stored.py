"""What each release wrote, from a simulated flat, must open whole today. Never regenerate these files."""

import shutil
from pathlib import Path

import pytest

import doings
from doings.core.tracks import STATE
from doings.server.opening import reopen_engine
from doings.web.logins import Logins

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def old(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "old")


@pytest.fixture
def events(old):
    return doings.read_events(old / "events.csv", doings.Home.load(old / "home.toml"))


def test_models_of_activities(old, events):
    models = {path.stem: doings.Model.load(path) for path in old.glob("*.model")}
    assert len(models) >= 5
    for model in models.values():
        home = doings.Home.load(old / "home.toml")
        assert model.home == home.model_copy(update={"residents": len(model.residents) or 1})
        assert "cooking" in model.recognize(events).label
    said = doings.read_labels(old / "timeline.csv")
    assert doings.score(models["trained"].recognize(events), said, events).summary()["accuracy"] > 0.99
    assert doings.feedback(models["answered"]).items


def test_models_of_tasks_and_motion(old):
    for path in {old / "cooking.tasks", *old.glob("*.tasks")}:
        assert [task.name for task in doings.tasks.TaskModel.load(path).tasks] == ["cooking"]
    assert set(doings.motion.Model.load(old / "phone.motion").activities) == {"sitting", "walking"}


def test_the_live_store(old, events):
    engine = reopen_engine(old)
    with engine.store:
        assert engine.history.events().to_polars().equals(events.to_polars())
        assert len(engine.history.answers()) == 2
        assert "asleep" in engine.history.timeline(STATE).label
        assert engine.store.value("SELECT name FROM carers") == "carer"


@pytest.mark.parametrize("old", RELEASES[1:], ids=lambda release: release.name, indirect=True)
def test_logins(old):
    assert Logins(old).check("carer", "a long enough password").role == "view"


def test_the_hub_database(old):
    with doings.hub.Database(old / "hub.db") as database:
        assert database.feedback(1) == doings.feedback(doings.Model.load(old / "answered.model"))
