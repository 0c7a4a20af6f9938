"""The stored logins to the page, and the sessions that were ended."""

from collections.abc import Sequence

from doings.server.store.database import Store

IN_USE = "logins_in_use"
"""The setting that shuts the page to all but logins. It outlasts the last login."""


def every_login(store: Store) -> list[tuple]:
    """Each one's name, role, password hash and signing key."""
    return store.rows("SELECT * FROM logins ORDER BY rowid")


def add_login(store: Store, login: Sequence[str]) -> None:
    store.write("INSERT INTO logins VALUES (?, ?, ?, ?)", *login)
    store.set(IN_USE, True)


def remove_login(store: Store, name: str) -> None:
    store.write("DELETE FROM logins WHERE name = ?", name)
    store.write("DELETE FROM ended_sessions WHERE login = ?", name)


def end_session(store: Store, session: str, name: str) -> None:
    store.write("REPLACE INTO ended_sessions VALUES (?, ?)", session, name)


def has_ended(store: Store, session: str) -> bool:
    return bool(store.rows("SELECT 1 FROM ended_sessions WHERE session = ?", session))
