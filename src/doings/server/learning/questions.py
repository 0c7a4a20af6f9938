"""Questions, and what people answer or correct. Each answer trains the next model, and each can be taken back."""

import json
from collections.abc import Sequence

from doings.activities.questions import choose_questions
from doings.core.clock import DAY, HOUR, NEVER
from doings.core.errors import InputError
from doings.core.language import _, spoken_term
from doings.core.spans import OTHER, UNKNOWN, Labels
from doings.core.tracks import VISIT
from doings.home.activity_names import title_of
from doings.home.settings import as_term
from doings.server.engine import Engine
from doings.server.store import erasing
from doings.server.store.answers import Answer, Answers, Question
from doings.server.store.archives import Archives
from doings.server.store.database import Store
from doings.server.store.history import FORGOTTEN, History
from doings.stream.cleaning import Cleaner

REMEMBERED = 3 * HOUR  # what is older is not asked about
OPEN_FOR = DAY  # after which nobody remembers
LONGEST_NAME = 64

Undo = list[Answer]
"""The answers as they were before a change, for `Questions.restore`."""


class Questions:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.answers = Answers(engine.store)

    def between(self, start: int = -NEVER, end: int = NEVER) -> list[Question]:
        """Those that were asked in this time."""
        return self.answers.questions(start, end)

    def open(self) -> list[Question]:
        return [question for question in self.between(self.engine.now - OPEN_FOR) if question.answer is None]

    def get(self, question: int) -> Question:
        if found := self.answers.question(question):
            return found
        raise InputError(_("there is no question {number}").format(number=question))

    def ask(self, start: int, end: int, evidence: str, choices: Sequence[str]) -> Question:
        with self.engine.changing(checkpoint=False):
            return self.get(self.answers.add_question(start, end, evidence, choices, self.engine.now))

    def answer(self, question: int, activity: str) -> int | None:
        """Give the answer's id. Any name will do, and a blank one skips the question. It replaces an earlier answer."""
        asked = self.get(question)
        earlier = [span for span in self.answers.between(asked.start, asked.end) if span.question == question]
        if not activity.strip():
            with self.engine.changing(checkpoint=False):
                self.answers.set_reply(question, earlier[0].activity if earlier else "")
            return None
        name = self.name_of(activity)
        if earlier and earlier[0].activity == name:
            return earlier[0].id
        return self._add([Answer(0, asked.start, asked.end, name, question=question)], earlier)

    def reopen(self, question: int) -> None:
        """Undo the skipping of a question."""
        if self.get(question).answer == "":
            with self.engine.changing(checkpoint=False):
                self.answers.set_reply(question, None)

    def correct(
        self, start: int, end: int, activity: str, resident: str | None = None, shown: tuple[int, int] | None = None
    ) -> int:
        """Say what was really going on from `start` up to `end`, and give the correction's id.

        `shown` is the span that this activity had before. Whatever of it lies outside the new times is disowned.
        """
        name = self.name_of(activity)
        end = min(end, self.engine.now + 1)
        if end <= start:
            raise InputError(_("an answer must be about a span of time that has passed"))
        if resident is not None and not (0 < len(resident) <= LONGEST_NAME and resident.isprintable()):
            raise InputError(_("a resident needs a name of up to {count} characters").format(count=LONGEST_NAME))
        spans = [Answer(0, start, end, name, resident)]
        if shown:
            outside = (shown[0], min(shown[1], start)), (max(shown[0], end), min(shown[1], self.engine.now + 1))
            spans += [Answer(0, first, last, name, resident, disowned=True) for first, last in outside if first < last]
        return self._add(spans)

    def given(self, start: int = -NEVER, end: int = NEVER) -> list[Answer]:
        """The answers and corrections that touch this time, the newest first."""
        whole: dict[int, Answer] = {}
        for span in self.answers.between(start, end):
            if not span.disowned:  # forgetting may have cut it in two
                whole[span.id] = whole.get(span.id, span)._replace(end=span.end)
        return list(whole.values())[::-1]

    def withdraw(self, answer: int) -> Undo:
        """Take back an answer or a correction. Its question is open again."""
        spans = [span for span in self.answers.between() if span.id == answer]
        if not spans:
            raise InputError(_("that answer has been removed already"))
        return self._replace(spans, [])

    def typed(self) -> list[str]:
        """The activities that exist only because an answer names them."""
        return sorted(set(self.answers.activities()) - set(self._built_in()), key=str.casefold)

    def rename(self, old: str, new: str) -> Undo:
        """Give a typed activity another name. If an activity has that name already, the two become one."""
        spans = self._spans_of_typed(old)
        name = self.name_of(new, but_for=old)
        return self._replace(spans, [span._replace(activity=name) for span in spans])

    def remove(self, name: str) -> Undo:
        """Remove a typed activity, with every answer that names it."""
        return self._replace(self._spans_of_typed(name), [])

    def restore(self, before: Undo) -> None:
        """Undo `withdraw`, `rename` or `remove`. What has been forgotten since stays forgotten."""
        with self.engine.changing(checkpoint=False):
            self._replace(before, before)
            for gap in self.engine.history.gaps():
                if gap.kind == FORGOTTEN:
                    erasing.trim(self.engine.store, "answers", gap.start, gap.end)

    def name_of(self, text: str, but_for: str = "") -> str:
        """The name under which typed text is kept: that of a known activity which reads the same, or else its own."""
        words = text.split()
        name = "_".join(words)
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise InputError(_("an activity needs a name of up to {count} characters").format(count=LONGEST_NAME))
        if as_term(name) in (UNKNOWN, VISIT):
            raise InputError(_("'{name}' has a meaning of its own here, so it cannot be an activity").format(name=name))
        known = [each for each in (*self._built_in(), *self.answers.activities()) if each != but_for]
        for spelling in (str, spoken_term, title_of):
            for each in known:
                if as_term(spelling(each)) in (as_term(name), as_term(title_of(name))):
                    return each
        # A title begins with a capital anyway, and phones add one unasked.
        return name[0].lower() + name[1:] if words[0].istitle() else name

    def _built_in(self) -> list[str]:
        """The activities that there would be with no answers."""
        models = self.engine.models
        own = models.activities if self.engine.store.get("given_model") else ()
        return [*own, *self.engine.home.catalogue.vocabulary.activities, OTHER]

    def _spans_of_typed(self, name: str) -> list[Answer]:
        if name not in self.typed():
            raise InputError(_("there is no typed activity '{name}'").format(name=name))
        return [span for span in self.answers.between() if span.activity == name]

    def _add(self, spans: list[Answer], instead_of: Sequence[Answer] = ()) -> int:
        with self.engine.changing(checkpoint=False):
            number = self.answers.new_id()
            self._replace(list(instead_of), [span._replace(id=number) for span in spans])
        return number

    def _replace(self, old: list[Answer], new: list[Answer]) -> Undo:
        with self.engine.changing(checkpoint=False):
            self.answers.replace(old, new)
            self.engine.want_refit()
        return old


def choose_a_question(store: Store) -> bytes:
    """The recent span that is most worth asking about, as JSON for `Questions.ask`; or nothing."""
    with store.transaction():
        history = History(store)
        now = history.now
        models = Archives(store).models()
        events = history.events(now - 7 * DAY)
        spans = [
            *((question.start, question.end) for question in Answers(store).questions(now - DAY)),
            *history.answers(now - DAY).frame.select("start", "end").rows(),
            *history.visits(now - DAY).frame.select("start", "end").rows(),
        ]
    if not models.activity:
        return b""
    home = models.home
    taken = Labels.from_rows([(start, end, "") for start, end in spans], home.timezone)
    budget = len(taken) + 1  # the asker keeps the day's count, in which corrections and visits have no part
    operations = Cleaner(home).update(events, now)
    chosen = choose_questions(operations, models.activity.recognizer, home, budget, taken, now - REMEMBERED)
    if not len(chosen):
        return b""
    best = chosen.frame.sort("entropy").row(-1, named=True)
    guesses = [best[name] for name in ("guess_1", "guess_2", "guess_3") if best[name]]
    return json.dumps([best["start"], best["end"] + 1, best["evidence"], guesses]).encode()
