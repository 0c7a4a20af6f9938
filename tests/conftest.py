from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from doings.cli import main
from tests import support

pytest.register_assert_rewrite("tests.invariants.suite")
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("DOINGS_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def world():
    return support.world()


@pytest.fixture(scope="session")
def model():
    return support.model()


@pytest.fixture
def shared():
    """The folder of real recordings, which is not part of the project."""
    support.require(support.SHARED.is_dir(), "the real recordings are not beside this checkout")
    return support.SHARED


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ended.value.code, out=out, err=err)

    return run
