"""Whatever befalls the store, what was not forgotten or expired is whole, and what was forgotten is nowhere."""

import asyncio
import copy
import os
import random
import re
import zipfile
from dataclasses import dataclass, field

import pytest
from fastapi.testclient import TestClient

import doings
from doings.core.clock import DAY, HOUR, MINUTE, NEVER, SECOND
from doings.pipeline.messages import CARER, Message
from doings.server import privacy
from doings.server.web.access import Access
from doings.server.web.app import application
from tests.server import homes

KEEP_DAYS = 3
HOME = homes.home(care=True, live={"keep_days": KEEP_DAYS})
START = homes.days(1, 1)[0][0]


@dataclass
class Expected:
    """Each reading, answer and message holds a word of its own, by which any copy of it can be found."""

    readings: list = field(default_factory=list)
    answers: list = field(default_factory=list)
    visits: list = field(default_factory=list)
    messages: list = field(default_factory=list)
    forgotten: set = field(default_factory=set)

    def words(self):
        return {row[-1] for rows in (self.readings, self.answers, self.messages) for row in rows}

    def forget(self, start, end):
        before = self.words()
        self.readings = [reading for reading in self.readings if not start <= reading[0] < end]
        self.answers = cut(self.answers, start, end)
        self.visits = cut(self.visits, start, end)
        self.messages = [row for row in self.messages if row[1] < start or row[0] >= end]
        self.forgotten |= before - self.words() - {"ON", "OFF"}


def cut(spans, start, end):
    parts = [((first, min(last, start), *rest), (max(first, end), last, *rest)) for first, last, *rest in spans]
    return [part for pair in parts for part in pair if part[0] < part[1]]


class Life:
    def __init__(self, start, scratch, seed):
        self.start = start
        self.scratch = scratch
        self.random = random.Random(seed)
        self.clock = homes.Dial(START)
        self.expected = Expected()
        self.backups = []
        self.count = 0
        self.name = "store"
        self.restart()

    def word(self):
        self.count += 1
        return f"secret{self.count:05}x"

    def span(self):
        """Some hours of the last two days."""
        start = max(self.service.engine.now - self.random.randrange(2 * DAY), START) - MINUTE
        return start, min(start + self.random.randrange(MINUTE, 12 * HOUR), self.service.engine.now)

    def wait(self, duration):
        self.clock.time += duration
        self.service.tick(self.clock.passed())

    def sense(self):
        readings = []
        for _ in range(self.random.randrange(1, 150)):
            self.clock.time += self.random.randrange(2 * SECOND, 15 * MINUTE)
            sensor = self.random.choice(["bed", "fridge", "hall_motion", "label"])
            value = self.word() if sensor == "label" else self.random.choice(["ON", "OFF"])
            readings.append((self.clock.time, sensor, value))
        self.random.shuffle(readings)
        for part in (readings[::2], readings[1::2]):  # the second half comes late
            assert self.service.engine.record(part) == len(part)
        self.expected.readings = sorted(self.expected.readings + readings)

    def answer(self):
        answer = (*self.span(), self.word())
        self.service.questions.correct(*answer)
        self.expected.answers.append(answer)

    def visit(self):
        self.expected.visits.append(self.span())
        self.service.engine.mark_visit(*self.expected.visits[-1])

    def tell(self):
        now = self.service.engine.now
        message = Message(now, CARER, "daily", "daily", self.word(), since=now - DAY)
        self.service.messages.add([message])
        self.expected.messages.append((message.since, now, message.text))

    def forget(self):
        self.expected.forget(*asyncio.run(self.service.forget_while_serving(*self.span())))
        self.check_nothing_forgotten_is_found()

    def jump(self):
        self.clock.error = self.random.choice([730 * DAY, DAY, -DAY, -3_650 * DAY])
        self.wait(SECOND)
        self.wait(self.random.choice([3 * SECOND, 3 * MINUTE]))
        if self.random.random() < 0.5:
            self.restart()
        self.expire()
        self.clock.error = 0
        self.wait(SECOND)
        self.wait(3 * MINUTE)
        self.wait(SECOND)

    def expire(self):
        privacy.expire(self.service.engine)

    def back_up(self):
        name = f"backup {self.word()}"
        doings.backup(self.scratch / name / "doings.db", self.service.store.folder)
        self.backups.append((name, copy.deepcopy(self.expected)))

    def restore(self):
        if self.backups:
            self.name, self.expected = self.backups.pop()
            self.restart()

    def restart(self):
        self.clock = homes.Dial(self.clock.time, self.clock.error)
        self.service = self.start(HOME, name=self.name, clock=self.clock)
        self.page = TestClient(application(self.service, Access()), "http://127.0.0.1", client=("127.0.0.1", 1))
        self.service.tasks.clear()

        async def run():
            async with self.service.running():
                pass

        asyncio.run(run())

    def check_the_rest_is_whole(self):
        history = self.service.history
        oldest = self.clock.time - KEEP_DAYS * DAY
        stored = [reading for reading in history.events(oldest).rows() if reading[1] != "*"]
        assert stored == [reading for reading in self.expected.readings if reading[0] >= oldest]
        answers = [(span.start, span.end, span.activity) for span in self.service.questions.answers.between()]
        visits = [visit[1:] for visit in history.marked_visits()]
        for found, expected in ((answers, self.expected.answers), (visits, self.expected.visits)):
            assert sorted(cut(found, -NEVER, oldest)) == sorted(cut(expected, -NEVER, oldest))
        told = [message.text for message in self.service.messages.between(oldest) if message.kind == "daily"]
        assert told == [text for _, time, text in self.expected.messages if time >= oldest]

    def check_nothing_forgotten_is_found(self):
        folder = self.service.store.folder
        doings.export(self.scratch / "all.zip", folder)
        with zipfile.ZipFile(self.scratch / "all.zip") as export:
            places = {name: export.read(name) for name in export.namelist()}
        places |= {file.name: file.read_bytes() for file in folder.iterdir()}
        places |= {tab: self.page.get(tab).raise_for_status().content for tab in ("/days", "/notices", "/api/messages")}
        for place, content in places.items():
            assert (
                not {word.decode() for word in re.findall(rb"secret\d{5}x", content.lower())} & self.expected.forgotten
            ), place


@pytest.mark.parametrize("seed", range(int(os.environ.get("DOINGS_TEST_SEEDS", 2))))
def test_any_order_of_events_answers_forgetting_jumps_backups_and_restarts(start, tmp_path, seed):
    life = Life(start, tmp_path, seed)
    steps = [life.sense, life.answer, life.visit, life.tell, life.forget] * 3
    steps += [life.sense, life.jump, life.expire, life.back_up, life.restore, life.restart] * 2
    life.random.shuffle(steps)
    for step in (life.sense, *steps):
        step()
        life.check_the_rest_is_whole()
    life.check_nothing_forgotten_is_found()
