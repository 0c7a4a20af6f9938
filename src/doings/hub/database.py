"""All that a hub knows. Each call is one transaction, committed before it returns."""

import hashlib
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pydantic_core import from_json
from sqlalchemy import Connection, case, delete, insert, select, update
from sqlalchemy.exc import SQLAlchemyError

from doings.activities.knowledge.feedback import Feedback, Policy, Update, Words, nearest, personalise
from doings.core.errors import DoingsError, InputError
from doings.hub.engines import engine_for, migrate
from doings.hub.tables import columns, homes, invitations, words

HOUR_SECONDS = 3600


class DatabaseError(DoingsError):
    """Its message may name the database's host, so it is for the operator alone."""


class Database:
    def __init__(self, address: str | Path | None = None) -> None:
        """An SQLite file, or a URL such as postgresql://user@host/name. Its tables are made or brought up to date."""
        self.engine = engine_for(address)
        with self._transaction() as db:
            migrate(db)

    def invite(self, days: float = 7) -> str:
        """A code with which one home can enrol, once."""
        code = _secret()
        now = time.time()
        with self._transaction() as db:
            db.execute(delete(invitations).where(invitations.c.expires <= now))
            db.execute(insert(invitations).values(code_hash=_hashed(code), expires=int(now + days * 24 * HOUR_SECONDS)))
        return code

    def enrol(self, code: str) -> str | None:
        """The new home's token, if the invitation is good."""
        token = _secret()
        good = (invitations.c.code_hash == _hashed(code), invitations.c.expires > time.time())
        with self._transaction() as db:
            if not db.execute(delete(invitations).where(*good)).rowcount:
                return None
            db.execute(insert(homes).values(token_hash=_hashed(token), hour=0, calls=0, item_count=0))
        return token

    def home_of(self, token: str) -> int | None:
        with self._transaction() as db:
            return db.scalar(select(homes.c.id).where(homes.c.token_hash == _hashed(token)))

    def count_call(self, home: int) -> int:
        """How many calls a home has made in this hour, through any hub, with this one."""
        hour = int(time.time() // HOUR_SECONDS)
        counting = update(homes).values(hour=hour, calls=case((homes.c.hour == hour, homes.c.calls + 1), else_=1))
        with self._transaction() as db:
            return db.scalar(counting.where(homes.c.id == home).returning(homes.c.calls)) or 0

    def keep(self, home: int, feedback: Feedback) -> bool:
        """Replace all that a home sent before, so that sending twice counts once. False if the home has left."""
        if unshared := (feedback.words() - self.vocabulary()).listed():
            raise InputError(f"'{unshared[0][1]}' is not among the shared {unshared[0][0]}")
        with self._transaction() as db:
            return db.execute(update(homes).where(homes.c.id == home).values(columns(feedback))).rowcount > 0

    def feedback(self, home: int) -> Feedback | None:
        with self._transaction() as db:
            text = db.scalar(select(homes.c.feedback).where(homes.c.id == home))
        return Feedback.model_validate_json(text) if text else None

    def update_for(self, home: int, policy: Policy) -> Update:
        """The home's personalised update. Every profile is compared, but only the nearest homes' items are read."""
        if not (own := self.feedback(home)):
            return Update()
        others = select(homes.c.id, homes.c.outline).where(homes.c.id != home, homes.c.item_count > 0)
        with self._transaction() as db:
            rows = db.execute(others.order_by(homes.c.id)).all()
        heard = nearest(own.profile.outline(), ((key, from_json(text)) for key, text in rows), policy)
        with self._transaction() as db:
            texts = db.scalars(select(homes.c.feedback).where(homes.c.id.in_(heard)).order_by(homes.c.id)).all()
        return personalise(own.profile, [Feedback.model_validate_json(text) for text in texts], policy)

    def remove(self, home: int) -> bool:
        """Delete a home with its token and all that it sent."""
        with self._transaction() as db:
            return db.execute(delete(homes).where(homes.c.id == home)).rowcount > 0

    def homes(self) -> dict[int, int]:
        """How many items each home has sent."""
        with self._transaction() as db:
            return dict(db.execute(select(homes.c.id, homes.c.item_count).order_by(homes.c.id)).all())

    def vocabulary(self) -> Words:
        with self._transaction() as db:
            rows = db.execute(select(words)).all()
        return Words.builtin() | Words.of(rows)

    def extend(self, more: Words) -> None:
        if new := (more - self.vocabulary()).listed():
            with self._transaction() as db:
                db.execute(insert(words), [{"kind": kind, "word": word} for kind, word in new])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        try:
            with self.engine.begin() as db:
                yield db
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise DatabaseError(f"{self.engine.url.database}: the database cannot be used: {cause}") from error


def _secret() -> str:
    return secrets.token_hex(24)


def _hashed(secret: str) -> str:
    """SHA-256. Secrets are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
