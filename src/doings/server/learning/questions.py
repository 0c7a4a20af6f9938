"""Questions, and what people answer or correct. Each answer trains the next model."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from doings.activities.questions import choose_questions
from doings.core.clock import DAY, HOUR, NEVER
from doings.core.errors import InputError
from doings.core.spans import UNKNOWN, Labels
from doings.home.settings import as_term
from doings.pipeline.models import Models, unpacked
from doings.server.engine import Engine
from doings.server.store.database import Store
from doings.server.store.history import History
from doings.stream.cleaning import Cleaner

REMEMBERED = 3 * HOUR  # what is older is not asked about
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


def choose_a_question(store: Store) -> bytes:
    """The recent span that is most worth asking about, as JSON for `Questions.ask`; or nothing."""
    with store.transaction():
        history, now = History(store), History(store).now
        models, events = Models.from_parts(unpacked(history.models)), history.events(now - 7 * DAY)
        spans = [
            *store.rows("SELECT start, end FROM questions WHERE time >= ?", now - DAY),
            *history.answers(now - DAY).frame.select("start", "end").rows(),
            *history.visits(now - DAY).frame.select("start", "end").rows(),
        ]
    if not models.activity:
        return b""
    home, recognizer = models.home, models.activity.recognizer
    taken = Labels.from_rows([(start, end, "") for start, end in spans], home.timezone)
    budget = len(taken) + 1  # the asker keeps the day's count, in which corrections and visits have no part
    chosen = choose_questions(Cleaner(home).update(events, now), recognizer, home, budget, taken, now - REMEMBERED)
    if not len(chosen):
        return b""
    best = chosen.frame.sort("entropy").row(-1, named=True)
    guesses = [best[name] for name in ("guess_1", "guess_2", "guess_3") if best[name]]
    return json.dumps([best["start"], best["end"] + 1, best["evidence"], guesses]).encode()


def _question(row: tuple) -> Question:
    return Question(*row)._replace(choices=json.loads(row[4]))
