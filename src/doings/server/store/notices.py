"""The carers, and what came of each notice."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from doings.core.clock import DAY, MINUTE, NEVER
from doings.core.errors import InputError
from doings.core.language import _
from doings.pipeline import notice_kinds as kinds
from doings.pipeline.messages import CARER, Message
from doings.server.store.database import Store, StoreError
from doings.server.store.messages import Messages

# The values of `Message.delivery`.
SENT = "sent"
FAILED = "failed"
PAGE_ONLY = "page only"
EVENT_ONLY = "event only"
TRIAL = "trial"
TOO_LATE = "too late"

RECENT = 7 * DAY
CONFIRMS_WITHIN = 2 * MINUTE  # a phone that is online takes seconds
LONGEST_NAME = 64
MOST_CARERS = 20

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
    """
    ALTER TABLE carers ADD COLUMN confirms INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE sendings ADD COLUMN received INTEGER;
    ALTER TABLE sendings ADD COLUMN awaited INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX messages_by_outcome ON messages (audience, outcome_time, kind);
    CREATE TABLE normal_waits (message INTEGER PRIMARY KEY, wait TEXT NOT NULL);
    CREATE TRIGGER normal_wait_forgotten AFTER DELETE ON messages BEGIN
        DELETE FROM normal_waits WHERE message = old.id;
    END;
    """,
)


class Carer(NamedTuple):
    id: int
    name: str
    address: str
    """A Home Assistant action or a webhook's URL, which is as secret as a password."""
    confirms: bool = False
    """Their phone has confirmed a notice before, so it can be expected to."""

    @property
    def has_webhook(self) -> bool:
        return not self.address.startswith("notify.")

    @property
    def channel(self) -> str:
        """The address as it may be shown."""
        if self.has_webhook:
            return _("a webhook at {host}").format(host=urlsplit(self.address).hostname)
        return self.address


class Sending(NamedTuple):
    """One notice to one carer."""

    carer: str
    times: int = 0
    time: int = -NEVER
    """When Home Assistant or the webhook last accepted it."""
    error: str | None = None
    """Why the last try failed."""
    told_over: bool = False
    received: int | None = None
    """When the phone last confirmed it."""
    awaited: bool = False
    """The phone should confirm the last sending, and has not."""

    def is_lost(self, now: int) -> bool:
        """Whether the phone's confirmation is overdue."""
        return bool(self.awaited) and now >= self.time + CONFIRMS_WITHIN


class Acknowledgement(NamedTuple):
    name: str
    """Empty where the page has no logins."""
    time: int


class Notice(NamedTuple):
    """A message for carers, with its sendings by carer's name."""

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
    def is_open(self) -> bool:
        return self.is_waiting or self.is_ongoing

    @property
    def can_be_normal(self) -> bool:
        """Whether a carer may answer that it is normal for the resident."""
        return self.message.kind in kinds.CAN_BE_NORMAL

    @property
    def _is_held(self) -> bool:
        return self.message.delivery in (TRIAL, TOO_LATE) or (
            self.message.delivery is None and self.message.kind not in kinds.PAST_TRIAL
        )

    def to(self, carer: Carer) -> Sending:
        return self.sendings.get(carer.name, Sending(carer.name))


class NoticeStore:
    """The stored carers, sendings and acknowledgements."""

    def __init__(self, store: Store) -> None:
        store.migrate("notices", _STEPS)
        self.store = store
        self.messages = Messages(store)
        self._unsaved: dict[tuple[int | None, str], Sending] = {}
        """Sendings that a full disk refused, by message and carer, so that escalation goes on without it."""

    def carers(self) -> list[Carer]:
        """In the order in which they are told."""
        return [Carer(*row) for row in self.store.rows("SELECT id, name, address, confirms FROM carers ORDER BY id")]

    def add_carer(self, name: str, address: str) -> int:
        """Add one, to be told last; give the id."""
        name = " ".join(name.split())
        address = address.strip()
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise InputError(_("a carer needs a name of up to {count} characters").format(count=LONGEST_NAME))
        if not (re.fullmatch(r"notify\.[a-z0-9_]+", address) or is_url(address)):
            raise InputError(_("give a Home Assistant action such as notify.mobile_app_pixel, or a webhook's address"))
        return self._insert_carer(None, name, address, False)

    def remove_carer(self, carer: int) -> Carer:
        """Give what `restore_carer` needs to undo it."""
        removed = next((known for known in self.carers() if known.id == carer), None)
        if not removed:
            raise InputError(_("that carer has been removed already"))
        self.store.write("DELETE FROM carers WHERE id = ?", carer)
        return removed

    def restore_carer(self, carer: Carer) -> None:
        """Put a removed carer back in their place."""
        self._insert_carer(*carer)

    def _insert_carer(self, number: int | None, name: str, address: str, confirms: bool) -> int:
        carers = self.carers()
        if any(carer.name.casefold() == name.casefold() for carer in carers):
            refusal = _("there is a carer called {name} already; use another name, or remove that one first")
            raise InputError(refusal.format(name=name))
        if len(carers) >= MOST_CARERS:
            raise InputError(_("there can be at most {count} carers").format(count=MOST_CARERS))
        return (
            self.store.write("INSERT INTO carers VALUES (?, ?, ?, ?)", number, name, address, confirms).lastrowid or 0
        )

    @property
    def page_address(self) -> str:
        """Where a tap on a notification leads."""
        return self.store.get("page_address", "")

    @page_address.setter
    def page_address(self, address: str) -> None:
        self._set_address("page_address", address)

    @property
    def ping_address(self) -> str:
        """What is called each minute while doings works. It is as secret as a password."""
        return self.store.get("ping_address", "")

    @ping_address.setter
    def ping_address(self, address: str) -> None:
        self._set_address("ping_address", address)

    @property
    def ping_host(self) -> str:
        """The part of `ping_address` that may be shown."""
        return urlsplit(self.ping_address).hostname or ""

    def _set_address(self, setting: str, address: str) -> None:
        if address.strip() and not is_url(address.strip()):
            raise InputError(_("the address must start with https:// or http://"))
        self.store.set(setting, address.strip())

    def between(self, start: int, end: int = NEVER) -> list[Notice]:
        """The notices raised in a span, in order."""
        messages = self.messages.between(start, end, CARER)
        within = "WHERE message IN (SELECT id FROM messages WHERE time >= ? AND time < ?)"
        rows = self.store.rows(f"SELECT * FROM acknowledgements {within}", start, end)
        seen = {message: Acknowledgement(name, time) for message, name, time in rows}
        sendings: dict[int | None, dict[str, Sending]] = defaultdict(dict)
        for message, *sending in self.store.rows(f"SELECT * FROM sendings {within} ORDER BY rowid", start, end):
            sendings[message][sending[0]] = Sending(*sending)
        for (message, carer), unsaved in self._unsaved.items():
            sendings[message][carer] = unsaved
        return [Notice(message, sendings[message.id], seen.get(message.id)) for message in messages]

    def recent(self, now: int) -> list[Notice]:
        """Those of the last week, and every older urgent or watched one that was still open in that week."""
        start = now - RECENT
        lasting = kinds.WATCHED | kinds.URGENT
        sql = f"SELECT id, time FROM messages WHERE audience = ? AND kind IN ({', '.join('?' * len(lasting))})"
        rows = self.store.rows(f"{sql} AND outcome_time IS NULL", CARER, *lasting)
        rows += self.store.rows(f"{sql} AND outcome_time >= ?", CARER, *lasting, start)
        older = [self.notice(message) for message, time in sorted(rows) if time < start]
        return [notice for notice in older if notice.is_open or notice.message.outcome] + self.between(start)

    def notice(self, message: int) -> Notice:
        time = self.store.value("SELECT time FROM messages WHERE id = ? AND audience = ?", message, CARER)
        if time is None:
            raise InputError(_("there is no notice {number}").format(number=message))
        return next(notice for notice in self.between(time, time + 1) if notice.message.id == message)

    def acknowledge(self, message: int, name: str, now: int) -> None:
        """The first to do so is the one who is remembered."""
        self.notice(message)
        self.store.write("INSERT OR IGNORE INTO acknowledgements VALUES (?, ?, ?)", message, name, now)

    def unacknowledge(self, message: int) -> None:
        self.store.write("DELETE FROM acknowledgements WHERE message = ?", message)

    def normal_waits(self) -> dict[int, dict[str, Any]]:
        """What care is to learn from each notice that a carer called normal, by the notice's id."""
        rows = self.store.rows("SELECT message, wait FROM normal_waits ORDER BY message")
        return {message: json.loads(wait) for message, wait in rows}

    def set_normal_wait(self, message: int, wait: dict[str, Any] | None) -> None:
        """None takes it back."""
        if wait is None:
            self.store.write("DELETE FROM normal_waits WHERE message = ?", message)
        else:
            self.store.write("REPLACE INTO normal_waits VALUES (?, ?)", message, json.dumps(wait))

    def note(self, message: Message, sending: Sending) -> None:
        """Keep what came of a sending, unless its notice was forgotten while it was on its way."""
        self._unsaved[message.id, sending.carer] = sending
        self.save()

    def save(self) -> None:
        """Write the sendings that are not yet stored, if the disk now takes them."""
        if not self._unsaved:
            return
        with suppress(StoreError):
            with self.store.transaction():
                for (message, _carer), sending in self._unsaved.items():
                    sql = "REPLACE INTO sendings SELECT id, ?, ?, ?, ?, ?, ?, ? FROM messages WHERE id = ?"
                    self.store.write(sql, *sending, message)
                    sent = self.store.value("SELECT max(times) FROM sendings WHERE message = ?", message)
                    self.store.write("UPDATE messages SET delivery = ? WHERE id = ?", SENT if sent else FAILED, message)
            self._unsaved.clear()

    def received(self, message: Message, carer: Carer) -> int | None:
        """When a carer's phone last confirmed a notice."""
        return self.store.value("SELECT received FROM sendings WHERE message = ? AND carer = ?", message.id, carer.name)

    def confirm(self, notice: Notice, carer: Carer, now: int) -> None:
        """Note that a carer's phone has the notice."""
        self.note(notice.message, notice.to(carer)._replace(received=now, awaited=False))
        self.store.write("UPDATE carers SET confirms = 1 WHERE id = ?", carer.id)


def is_url(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and " " not in address
    except ValueError:
        return False
