import os
import sys
from pathlib import Path

import pytest
from distributed import LocalCluster
from sklearn.naive_bayes import GaussianNB

import doings
from doings.evaluation import provenance

DYING = """import os, signal
from pathlib import Path
from sklearn.naive_bayes import GaussianNB

class Dying(GaussianNB):
    def fit(self, rows, classes):
        fits = Path(__file__).with_name("fits")
        with fits.open("a") as file:
            print(os.getpid(), file=file)
        if fits.read_text().split()[1:] == [str(os.getpid())]:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().fit(rows, classes)
"""


@pytest.fixture
def scheduler(source, tmp_path, monkeypatch):
    """The address of two worker processes, which take the same file as this one for doings' source."""
    (tmp_path / "dying.py").write_text(DYING)
    monkeypatch.syspath_prepend(tmp_path)
    preload = f"from doings.evaluation import provenance as p\np.SOURCE = p.Path({str(source.parent)!r})"
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, preload=[preload], **local) as cluster:
        yield cluster.scheduler_address


def test_a_worker_killed_midway_loses_nothing(flats, scheduler, tmp_path):
    homes = flats(4)
    homes["short"] = homes["flat1"]._replace(events=homes["flat1"].events[:50])
    with pytest.warns(doings.DoingsWarning, match="short was left out"):
        outcome = doings.evaluate(homes, methods={"mine": "dying:Dying"}, scheduler=scheduler)
    fitters = Path(tmp_path, "fits").read_text().split()
    assert len(fitters) > 4
    assert str(os.getpid()) not in fitters
    assert outcome.to_polars().equals(doings.evaluate(flats(4), methods={"mine": GaussianNB()}).to_polars())


def test_a_worker_with_other_code_is_refused(flats, scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr(provenance, "SOURCE", tmp_path / "elsewhere")
    with pytest.raises(doings.DoingsError, match="another version of: code"):
        doings.evaluate(flats(1), methods=["tapia"], scheduler=scheduler, cache=tmp_path / "kept")
    assert not (tmp_path / "kept").exists()


def test_local_workers_agree_with_one_process(cli, folders):
    arguments = "evaluate", *folders(2), "--method", "tapia", "--fresh", "--workers"
    assert cli(*arguments, 1).out == cli(*arguments, 0).out != ""


def test_dask_is_needed_only_when_asked_for(cli, folders, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    homes = folders(2)
    assert cli("evaluate", homes[0], "--method", "tapia").status == 0
    assert cli("evaluate", *homes, "--method", "tapia").status == 0
    assert "'cluster' extra" in cli("evaluate", *homes, "--workers", 2).err
