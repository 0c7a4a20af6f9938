"""The stored questions, and what people answered or corrected."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from doings.core.clock import NEVER
from doings.server.store.database import Store


class Question(NamedTuple):
    id: int
    start: int
    end: int
    evidence: str
    choices: list[str]
    """The likeliest activities first."""
    time: int
    answer: str | None
    """Empty where it was skipped."""


class Answer(NamedTuple):
    """One span of an answer or a correction. All the spans of one share its id."""

    id: int
    start: int
    end: int
    activity: str
    resident: str | None = None
    question: int | None = None
    disowned: bool = False
    """The span was not this activity, and nobody said what it was."""


class Answers:
    def __init__(self, store: Store) -> None:
        self.store = store

    def between(self, start: int = -NEVER, end: int = NEVER) -> list[Answer]:
        """The spans that touch this time, in the order in which they were given."""
        rows = self.store.rows("SELECT * FROM answers WHERE end > ? AND start < ? ORDER BY id, start", start, end)
        return [Answer(*row) for row in rows]

    def activities(self) -> list[str]:
        return [row[0] for row in self.store.rows("SELECT DISTINCT activity FROM answers WHERE NOT disowned")]

    def new_id(self) -> int:
        """Ids are never used again, so that an answer that was withdrawn can be put back in its place."""
        number = self.store.get("last_answer", 0) + 1
        self.store.set("last_answer", number)
        return number

    def replace(self, old: Iterable[Answer], new: Iterable[Answer]) -> None:
        """Delete the answers that `old` is part of, and store `new`. Their questions follow suit."""
        for span in old:
            self.store.write("DELETE FROM answers WHERE id = ?", span.id)
            self.set_reply(span.question, None)
        for span in new:
            self.store.write("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", *span)
            self.set_reply(span.question, span.activity)

    def add_question(self, start: int, end: int, evidence: str, choices: Sequence[str], time: int) -> int:
        sql = "INSERT INTO questions VALUES (NULL, ?, ?, ?, ?, ?, NULL)"
        return self.store.write(sql, start, end, evidence, json.dumps(list(choices)), time).lastrowid or 0

    def questions(self, start: int = -NEVER, end: int = NEVER) -> list[Question]:
        """Those that were asked in this time."""
        rows = self.store.rows("SELECT * FROM questions WHERE time >= ? AND time < ? ORDER BY time", start, end)
        return [_question(row) for row in rows]

    def question(self, number: int) -> Question | None:
        rows = self.store.rows("SELECT * FROM questions WHERE id = ?", number) if 0 < number < NEVER else []
        return _question(rows[0]) if rows else None

    def set_reply(self, question: int | None, reply: str | None) -> None:
        self.store.write("UPDATE questions SET answer = ? WHERE id = ?", reply, question)


def _question(row: tuple) -> Question:
    return Question(*row)._replace(choices=json.loads(row[4]))
