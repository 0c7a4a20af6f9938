import pytest

from doings.server.opening import open_engine
from doings.server.service import Service
from tests.server import homes


@pytest.fixture
def in_process(monkeypatch):
    """Spare the start of a process for each heavy job."""

    async def run(job, store):
        return job(store)

    monkeypatch.setattr("doings.server.learning.worker.run", run)


@pytest.fixture
def start(tmp_path):
    """Open a service whose time moves only as it is told. Opening the same store again is a restart."""
    running = {}

    def open_service(home=None, model=None, name="store", clock=None):
        if name in running:
            running[name].store.close()
        running[name] = Service(open_engine(tmp_path / name, home or homes.home(), model), clock)
        return running[name]

    yield open_service
    for service in running.values():
        service.store.close()
