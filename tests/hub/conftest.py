import secrets

import psycopg
import pytest

from doings.hub import Database
from tests.hub import servers


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request, tmp_path):
    """Of an empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/hub.db"
    url = request.getfixturevalue("postgresql")
    name = f"hub_{secrets.token_hex(4)}"
    with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url}/{name}"


@pytest.fixture
def database(address):
    with Database(address) as opened:
        yield opened


@pytest.fixture
def sqlite(tmp_path):
    with Database(tmp_path / "hub.db") as opened:
        yield opened
