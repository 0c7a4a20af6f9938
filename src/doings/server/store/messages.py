"""The stored messages, and what came of each."""

from collections.abc import Iterable

from doings.core.clock import NEVER
from doings.pipeline.messages import CARER, HOME, RESIDENT, Message, Outcome
from doings.server.store.database import Store

_COLUMNS = ", ".join(Message._fields)
_INSERT = f"INSERT INTO messages ({_COLUMNS}) VALUES ({', '.join('?' * len(Message._fields))})"
IS_CURRENT = f"audience IN {HOME, RESIDENT, CARER}"  # any other audience marks a message as misdated


class Messages:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, said: Iterable[Message | Outcome]) -> list[Message | Outcome]:
        """Store messages and outcomes in order, and give them back with the messages' ids."""
        added: list[Message | Outcome] = []
        for item in said:
            if isinstance(item, Outcome):
                sql = "UPDATE messages SET outcome_time = ?, outcome = ? WHERE topic = ? AND outcome IS NULL"
                self.store.write(f"{sql} AND {IS_CURRENT}", item.time, item.outcome, item.topic)
                added.append(item)
            else:
                added.append(item._replace(id=self.store.write(_INSERT, *item).lastrowid))
        return added

    def between(self, start: int = -NEVER, end: int = NEVER, audience: str | None = None) -> list[Message]:
        return self._where("time >= ? AND time < ? AND audience = coalesce(?, audience)", start, end, audience)

    def waiting(self, audience: str) -> list[Message]:
        """Those that have not been delivered."""
        sql = f"SELECT {_COLUMNS} FROM messages WHERE audience = ? AND delivery IS NULL ORDER BY id"
        return [Message(*row) for row in self.store.rows(sql, audience)]

    def is_open(self, message: int) -> bool:
        return bool(self._where("id = ? AND outcome IS NULL", message))

    def delivered(self, message: Message, delivery: str) -> None:
        self.store.write("UPDATE messages SET delivery = ? WHERE id = ?", delivery, message.id)

    def _where(self, condition: str, *values: object) -> list[Message]:
        sql = f"SELECT {_COLUMNS} FROM messages WHERE {condition} AND {IS_CURRENT} ORDER BY time, id"
        return [Message(*row) for row in self.store.rows(sql, *values)]
