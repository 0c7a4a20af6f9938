"""Who may open the page. They are in the store, and can be changed while the service runs."""

import secrets
import unicodedata
import weakref
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from itsdangerous import BadData, URLSafeTimedSerializer

from doings.core.errors import InputError
from doings.core.folders import data_folder
from doings.server.store import logins as table
from doings.server.store.database import FILE, Store

Role = Literal["view", "manage"]
SHORTEST_PASSWORD = 10
LONGEST_NAME = 64
SESSION_SECONDS = 30 * 24 * 3600
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # OWASP's setting that suits a small box


class Login(NamedTuple):
    name: str
    role: Role
    hash: str
    key: str
    """Signs its sessions, so a new password ends them."""

    def session(self) -> str:
        """A new session, for a cookie: a random id, signed with its time."""
        return URLSafeTimedSerializer(self.key).dumps(secrets.token_hex(16))


class Logins:
    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = data_folder(folder)
        self._opened: Store | None = None

    @property
    def in_use(self) -> bool:
        """Removing the last login leaves the page shut, not open."""
        return self._exists() and self._store().get(table.IN_USE, False)

    def all(self) -> list[Login]:
        return [Login(*row) for row in table.every_login(self._store())] if self._exists() else []

    def add(self, name: str, password: str, role: Role = "view") -> None:
        """A name that is there already gets the new password and role."""
        name = " ".join(name.split())
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise InputError(f"a login needs a name of up to {LONGEST_NAME} characters")
        if role not in ("view", "manage"):
            raise InputError("the role must be view or manage")
        if len(password) < SHORTEST_PASSWORD:
            raise InputError(f"a password must be at least {SHORTEST_PASSWORD} characters long")
        login = Login(name, role, _HASHER.hash(_bytes(password)), secrets.token_hex(32))
        with self._store().transaction():
            if old := self._named(name):
                table.remove_login(self._store(), old.name)
            table.add_login(self._store(), login)

    def remove(self, name: str) -> None:
        if not (login := self._named(name)):
            raise InputError(f"there is no login '{name}'")
        table.remove_login(self._store(), login.name)

    def turn_off(self) -> None:
        """Remove every login, and open the page again to whoever sits at this machine."""
        with self._store().transaction():
            for login in self.all():
                self.remove(login.name)
            self._store().set(table.IN_USE, False)

    def check(self, name: str, password: str) -> Login | None:
        """An unknown name takes as long to refuse as a wrong password."""
        login = self._named(name)
        with suppress(VerificationError, InvalidHashError):
            _HASHER.verify(login.hash if login else _nobody(), _bytes(password))
            return login
        return None

    def holder(self, session: str) -> Login | None:
        """The login whose session this is, unless it has ended."""
        found = self._verified(session)
        return found[0] if found and not table.has_ended(self._store(), found[1]) else None

    def end(self, session: str) -> None:
        """End one session, even for someone who has kept a copy of its cookie."""
        if found := self._verified(session):
            table.end_session(self._store(), found[1], found[0].name)

    def _verified(self, session: str) -> tuple[Login, str] | None:
        """The login that signed a session, and the session's id."""
        for login in self.all() if session else ():
            with suppress(BadData):
                return login, URLSafeTimedSerializer(login.key).loads(session, SESSION_SECONDS)
        return None

    def _named(self, name: str) -> Login | None:
        return next((login for login in self.all() if folded(login.name) == folded(name)), None)

    def _exists(self) -> bool:
        return bool(self._opened) or any((self.folder / name).exists() for name in (FILE, "logins.json"))

    def _store(self) -> Store:
        """A connection of its own, which needs no lock, since the service never holds logins in memory."""
        if not self._opened:
            if not (self.folder / FILE).exists():
                Store(self.folder).close()
            self._opened = Store(self.folder, lock=False)
            weakref.finalize(self, self._opened.close)
        return self._opened


def folded(name: str) -> str:
    """Phones add a capital and a space."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _bytes(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")


@cache
def _nobody() -> str:
    return _HASHER.hash(secrets.token_hex())
