"""SQL is written only in server/store."""

import re
from pathlib import Path

import doings.server

SERVER = Path(doings.server.__file__).parent
SQL = re.compile(
    r"\b(SELECT|INSERT|REPLACE INTO|DELETE FROM|UPDATE \w+ SET|PRAGMA|sqlite3)\b|store\.(db|rows|value|write)\b"
)


def test_no_other_part_of_the_server_holds_sql():
    outside = [path for path in SERVER.rglob("*.py") if path.parent != SERVER / "store"]
    assert outside
    assert [path.name for path in outside if SQL.search(path.read_text("utf-8"))] == []
