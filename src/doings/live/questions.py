"""Questions, and what people answer or correct. Each answer trains the next model."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from doings.core.clock import DAY, NEVER
from doings.core.errors import InputError
from doings.core.settings import as_term
from doings.core.spans import UNKNOWN
from doings.live.engine import Engine

OPEN_FOR = DAY  # after which nobody remembers
LONGEST_NAME = 64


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


class Questions:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.store = engine, engine.store

    def between(self, start: int = -NEVER, end: int = NEVER) -> list[Question]:
        """Those that were asked in this time."""
        rows = self.store.rows("SELECT * FROM questions WHERE time >= ? AND time < ? ORDER BY time", start, end)
        return [_question(row) for row in rows]

    def open(self) -> list[Question]:
        return [question for question in self.between(self.engine.now - OPEN_FOR) if question.answer is None]

    def get(self, question: int) -> Question:
        if not (0 < question < NEVER and (rows := self.store.rows("SELECT * FROM questions WHERE id = ?", question))):
            raise InputError(f"there is no question {question}")
        return _question(rows[0])

    def ask(self, start: int, end: int, evidence: str, choices: Sequence[str]) -> Question:
        with self.engine.changing(checkpoint=False):
            row = start, end, evidence, json.dumps(list(choices)), self.engine.now
            asked = self.store.write("INSERT INTO questions VALUES (NULL, ?, ?, ?, ?, ?, NULL)", *row)
        return self.get(asked.lastrowid or 0)

    def answer(self, question: int, activity: str) -> None:
        """Any name will do, and a blank one skips the question."""
        asked = self.get(question)
        with self.engine.changing(checkpoint=False):
            self.store.write("UPDATE questions SET answer = ? WHERE id = ?", as_term(activity), question)
            if as_term(activity) not in ("", asked.answer):
                self.correct(asked.start, asked.end, activity)

    def correct(self, start: int, end: int, activity: str) -> None:
        """Say what was really going on from `start` up to `end`."""
        name, end = as_term(activity), min(end, self.engine.now + 1)
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name != UNKNOWN):
            raise InputError(f"an activity needs a name of up to {LONGEST_NAME} characters, other than '{UNKNOWN}'")
        if end <= start:
            raise InputError("an answer must be about a span of time that has passed")
        with self.engine.changing(checkpoint=False):
            self.store.write("INSERT INTO answers VALUES (NULL, ?, ?, ?)", start, end, name)
            self.engine.want_refit()


def _question(row: tuple) -> Question:
    return Question(*row)._replace(choices=json.loads(row[4]))
