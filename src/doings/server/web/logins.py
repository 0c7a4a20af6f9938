"""Who may open the page. They are in a file beside the store, so that they can be changed while the service runs."""

import json
import secrets
import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from itsdangerous import BadData, URLSafeTimedSerializer

from doings.core.errors import InputError, blaming, refuse_newer
from doings.io.writing import atomic
from doings.server.store.database import folder_or_default

Role = Literal["view", "manage"]
FILE, VERSION = "logins.json", 1
SHORTEST_PASSWORD, LONGEST_NAME = 10, 64
SESSION_SECONDS = 30 * 24 * 3600
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # OWASP's setting that suits a small box


class Login(NamedTuple):
    name: str
    role: Role
    hash: str
    key: str
    """Signs its sessions, so a new password ends them."""

    def session(self) -> str:
        return URLSafeTimedSerializer(self.key).dumps(self.name)


class Logins:
    def __init__(self, folder: str | Path | None = None) -> None:
        self.path = folder_or_default(folder) / FILE

    @property
    def in_use(self) -> bool:
        """Removing the last login leaves the page shut, not open."""
        return self.path.exists()

    def all(self) -> list[Login]:
        if not self.in_use:
            return []
        with blaming(self.path):
            try:
                data = json.loads(self.path.read_text("utf-8-sig"))
                refuse_newer(data["version"], VERSION)
                return [Login(**entry) for entry in data["logins"]]
            except (ValueError, LookupError, TypeError) as error:
                raise InputError("is damaged; delete it and add the logins again") from error

    def add(self, name: str, password: str, role: Role = "view") -> None:
        """A name that is there already gets the new password and role."""
        name = " ".join(name.split())
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise InputError(f"a login needs a name of up to {LONGEST_NAME} characters")
        if role not in ("view", "manage"):
            raise InputError("the role must be view or manage")
        if len(password) < SHORTEST_PASSWORD:
            raise InputError(f"a password must be at least {SHORTEST_PASSWORD} characters long")
        self._write([*self._without(name), Login(name, role, _HASHER.hash(_bytes(password)), secrets.token_hex(32))])

    def remove(self, name: str) -> None:
        if len(others := self._without(name)) == len(self.all()):
            raise InputError(f"there is no login '{name}'")
        self._write(others)

    def check(self, name: str, password: str) -> Login | None:
        """An unknown name takes as long to refuse as a wrong password."""
        login = next((login for login in self.all() if folded(login.name) == folded(name)), None)
        with suppress(VerificationError, InvalidHashError):
            _HASHER.verify(login.hash if login else _nobody(), _bytes(password))
            return login
        return None

    def holder(self, session: str) -> Login | None:
        for login in self.all() if session else ():
            with suppress(BadData):
                URLSafeTimedSerializer(login.key).loads(session, SESSION_SECONDS)
                return login
        return None

    def _without(self, name: str) -> list[Login]:
        return [login for login in self.all() if folded(login.name) != folded(name)]

    def _write(self, logins: list[Login]) -> None:
        with blaming(self.path.parent):
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with atomic(self.path, private=True) as draft:
            draft.write_text(json.dumps({"version": VERSION, "logins": [login._asdict() for login in logins]}), "utf-8")


def folded(name: str) -> str:
    """Phones add a capital and a space."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _bytes(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")


@cache
def _nobody() -> str:
    return _HASHER.hash(secrets.token_hex())
