"""The stored messages, and what came of each."""

from collections.abc import Iterable

from doings.core.clock import DAY, NEVER
from doings.pipeline.messages import Message, Outcome
from doings.server.store.database import Store

SETTLES_WITHIN = 7 * DAY


class Messages:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, said: Iterable[Message | Outcome]) -> list[Message | Outcome]:
        """Store messages and outcomes in order, and give them back with the messages' ids."""
        added: list[Message | Outcome] = []
        for item in said:
            if isinstance(item, Outcome):
                sql = "UPDATE messages SET outcome_time = ?1, outcome = ?3 WHERE topic = ?2 AND outcome IS NULL"
                self.store.write(f"{sql} AND time > ?1 - {SETTLES_WITHIN}", *item)
                added.append(item)
            else:
                sql = f"INSERT INTO messages ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                added.append(item._replace(id=self.store.write(sql, *item).lastrowid))
        return added

    def between(self, start: int = -NEVER, end: int = NEVER, audience: str | None = None) -> list[Message]:
        sql = f"SELECT {_COLUMNS} FROM messages WHERE time >= ? AND time < ? AND audience = coalesce(?, audience)"
        return [Message(*row) for row in self.store.rows(f"{sql} ORDER BY time, id", start, end, audience)]

    def waiting(self, audience: str) -> list[Message]:
        sql = f"SELECT {_COLUMNS} FROM messages WHERE audience = ? AND delivery IS NULL ORDER BY id"
        return [Message(*row) for row in self.store.rows(sql, audience)]

    def is_open(self, message: int) -> bool:
        return bool(self.store.rows("SELECT 1 FROM messages WHERE id = ? AND outcome IS NULL", message))

    def delivered(self, message: Message, delivery: str) -> None:
        self.store.write("UPDATE messages SET delivery = ? WHERE id = ?", delivery, message.id)


_COLUMNS = ", ".join(Message._fields)
