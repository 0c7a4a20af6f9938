import pytest

from tests.server.web.flats import Flat, Webhook, week_in_store


@pytest.fixture(scope="session")
def week(tmp_path_factory):
    return week_in_store(tmp_path_factory.mktemp("week"))


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server


@pytest.fixture
def open_flat(tmp_path):
    """Opening it again is a restart."""
    opened = []

    def open_(*arguments, **settings):
        if opened:
            opened[-1].service.store.close()
        opened.append(Flat(tmp_path / "store", *arguments, **settings))
        return opened[-1]

    yield open_
    for flat in opened:
        flat.service.store.close()


@pytest.fixture
def flat(open_flat, week):
    return open_flat(week)
