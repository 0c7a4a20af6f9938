import time
from functools import cache

import pytest

import doings
from doings.evaluation import provenance


@cache
def small(seed=1):
    return doings.simulate(days=6, seed=seed, faults=False)


@pytest.fixture
def flat():
    return small()


@pytest.fixture
def flats():
    return lambda count: {f"flat{seed}": small(seed) for seed in range(1, count + 1)}


@pytest.fixture
def folders(flats, tmp_path):
    """Write some homes, each as a folder."""
    from doings.io.writing import write_home

    def write(count):
        for name, home in flats(count).items():
            doings.write(home.events, tmp_path / "homes" / name / "events.csv")
            doings.write(home.labels, tmp_path / "homes" / name / "activities.csv")
            write_home(home.home, tmp_path / "homes" / name / "home.toml")
        return sorted((tmp_path / "homes").iterdir())

    return write


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A file that stands for doings' own source, in a process that has only just started."""
    file = tmp_path / "source" / "method.py"
    file.parent.mkdir()
    file.write_text("window = 30")
    monkeypatch.setattr(provenance, "SOURCE", file.parent)
    monkeypatch.setattr(provenance, "STARTED", time.time())
    return file
