"""The carers, and what came of each notice."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from doings.core.clock import NEVER
from doings.core.errors import InputError
from doings.pipeline import notice_kinds as kinds
from doings.pipeline.messages import CARER, Message
from doings.server.store.database import Store
from doings.server.store.messages import SETTLES_WITHIN, Messages

SENT, FAILED, PAGE_ONLY, TRIAL, TOO_LATE = "sent", "failed", "page only", "trial", "too late"
LONGEST_NAME, MOST_CARERS = 64, 20

_STEPS = (
    """
    CREATE TABLE carers (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, address TEXT NOT NULL);
    CREATE TABLE sendings (
        message INTEGER, carer TEXT, times INTEGER NOT NULL, time INTEGER NOT NULL, error TEXT,
        told_over INTEGER NOT NULL, PRIMARY KEY (message, carer)
    );
    CREATE TABLE acknowledgements (message INTEGER PRIMARY KEY, name TEXT NOT NULL, time INTEGER NOT NULL);
    CREATE TRIGGER notice_forgotten AFTER DELETE ON messages BEGIN
        DELETE FROM sendings WHERE message = old.id;
        DELETE FROM acknowledgements WHERE message = old.id;
    END;
    """,
)


class Carer(NamedTuple):
    id: int
    name: str
    address: str
    """A Home Assistant action or a webhook's URL, which is as secret as a password."""

    @property
    def has_webhook(self) -> bool:
        return not self.address.startswith("notify.")

    @property
    def channel(self) -> str:
        """The address as it may be shown."""
        return f"a webhook at {urlsplit(self.address).hostname}" if self.has_webhook else self.address


class Sending(NamedTuple):
    """One notice to one carer."""

    carer: str
    times: int = 0
    time: int = -NEVER
    """When it last got through."""
    error: str | None = None
    """Why the last try failed."""
    told_over: bool = False


class Acknowledgement(NamedTuple):
    name: str
    time: int


class Notice(NamedTuple):
    message: Message
    sendings: dict[str, Sending]
    seen: Acknowledgement | None

    @property
    def is_urgent(self) -> bool:
        return self.message.kind in kinds.URGENT

    @property
    def is_waiting(self) -> bool:
        """For someone to acknowledge it."""
        message = self.message
        return not (self.seen or message.outcome or message.kind in kinds.UNASKING or self._is_held)

    @property
    def is_ongoing(self) -> bool:
        """Acknowledged or not, the sensors still show it."""
        return self.message.kind in kinds.WATCHED and not self.message.outcome

    @property
    def _is_held(self) -> bool:
        return self.message.delivery in (TRIAL, TOO_LATE) or (
            self.message.delivery is None and self.message.kind not in kinds.PAST_TRIAL
        )

    def to(self, carer: Carer) -> Sending:
        return self.sendings.get(carer.name, Sending(carer.name))


class Book:
    def __init__(self, store: Store) -> None:
        store.migrate("notices", _STEPS)
        self.store, self.messages = store, Messages(store)

    def carers(self) -> list[Carer]:
        """In the order in which they are told."""
        return [Carer(*row) for row in self.store.rows("SELECT * FROM carers ORDER BY id")]

    def add_carer(self, name: str, address: str) -> None:
        """A name that is there already gets the new address, and keeps its place."""
        name, address, carers = " ".join(name.split()), address.strip(), self.carers()
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise InputError(f"a carer needs a name of up to {LONGEST_NAME} characters")
        if not (re.fullmatch(r"notify\.[a-z0-9_]+", address) or is_url(address)):
            raise InputError("give a Home Assistant action such as notify.mobile_app_pixel, or a webhook's address")
        if len(carers) >= MOST_CARERS and all(carer.name != name for carer in carers):
            raise InputError(f"there can be at most {MOST_CARERS} carers")
        self.store.write(
            "INSERT INTO carers VALUES (NULL, ?1, ?2) ON CONFLICT DO UPDATE SET address = ?2", name, address
        )

    def remove_carer(self, carer: int) -> None:
        self.store.write("DELETE FROM carers WHERE id = ?", carer)

    @property
    def page_address(self) -> str:
        """Where a tap on a notification leads."""
        return self.store.get("page_address", "")

    @page_address.setter
    def page_address(self, address: str) -> None:
        if address.strip() and not is_url(address.strip()):
            raise InputError("the page's address must start with https:// or http://")
        self.store.set("page_address", address.strip())

    def between(self, start: int, end: int = NEVER) -> list[Notice]:
        messages = self.messages.between(start, end, CARER)
        within = "WHERE message IN (SELECT id FROM messages WHERE time >= ? AND time < ?)"
        seen = {row[0]: row[1:] for row in self.store.rows(f"SELECT * FROM acknowledgements {within}", start, end)}
        sendings: dict[int | None, dict[str, Sending]] = {message.id: {} for message in messages}
        for message, *sending in self.store.rows(f"SELECT * FROM sendings {within} ORDER BY rowid", start, end):
            sendings[message][sending[0]] = Sending(*sending)
        return [Notice(m, sendings[m.id], Acknowledgement(*seen[m.id]) if m.id in seen else None) for m in messages]

    def recent(self, now: int) -> list[Notice]:
        """Those that can still be open."""
        return self.between(now - SETTLES_WITHIN)

    def acknowledge(self, message: int, name: str, now: int) -> None:
        """The first to do so is the one who is remembered."""
        if not self.store.rows("SELECT 1 FROM messages WHERE id = ? AND audience = ?", message, CARER):
            raise InputError(f"there is no notice {message}")
        self.store.write("INSERT OR IGNORE INTO acknowledgements VALUES (?, ?, ?)", message, name, now)

    def note(self, message: Message, sending: Sending) -> None:
        """It may have been forgotten while it was on its way."""
        with self.store.transaction():
            sql = "REPLACE INTO sendings SELECT id, ?, ?, ?, ?, ? FROM messages WHERE id = ?"
            self.store.write(sql, *sending, message.id)
            sent = self.store.value("SELECT max(times) FROM sendings WHERE message = ?", message.id)
            self.messages.delivered(message, SENT if sent else FAILED)


def is_url(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and " " not in address
    except ValueError:
        return False
