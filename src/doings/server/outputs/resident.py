"""When to trouble the resident: a few questions at good moments, and prompts once they are turned on."""

import json

from doings.core.clock import DAY, HOUR, MINUTE, NEVER, is_within, to_datetime
from doings.core.spans import OTHER
from doings.pipeline.messages import RESIDENT, Message
from doings.server.learning import worker as apart
from doings.server.learning.questions import Question, choose_a_question
from doings.server.outputs.entities import FRESH_FOR
from doings.server.outputs.voice import PROMPT, QUESTION, Voice
from doings.server.service import Service

AT_LEISURE = ("relaxing", OTHER)
SETTLED = 3 * MINUTE  # `other` is also the walk from one task to the next
WAKING_DAY = 12 * HOUR
LOOK_EVERY = 15 * MINUTE


class Asker:
    def __init__(self, service: Service, voice: Voice | None) -> None:
        self.service, self.engine, self.voice = service, service.engine, voice
        self._looked = -NEVER

    async def poll(self) -> None:
        if self.voice and not self.voice.client.connected:
            return
        if self.voice and self.voice.showing(QUESTION) not in (None, *(q.id for q in self.service.questions.open())):
            await self.voice.withdraw(QUESTION)
        if self.engine.now < self._looked + LOOK_EVERY or not (self.is_free() and self._is_due()):
            return
        self._looked = self.engine.now
        if (question := await self._choose()) and self.voice:
            await self.voice.ask(question)

    def is_free(self) -> bool:
        """Awake, at home, alone and doing nothing much, outside quiet hours."""
        status, home = self.engine.status(), self.engine.home
        if status.state.label != "active" or status.activity.label not in AT_LEISURE or status.visiting:
            return False
        quiet = is_within(status.now, home.prompting.quiet_hours, home.timezone)
        cued = any(m.outcome is None for m in self.service.messages.between(status.now - HOUR, audience=RESIDENT))
        return not (quiet or cued) and status.now >= max(status.state.time, status.activity.time) + SETTLED

    def _is_due(self) -> bool:
        """Within the day's budget, and spread over the day. A model that was given learns nothing from answers."""
        now, home = self.engine.now, self.engine.home
        times = [question.time for question in self.service.questions.between(now - DAY - HOUR)]
        today = [to_datetime(time, home.timezone).date() for time in times].count(
            to_datetime(now, home.timezone).date()
        )
        budget = 0 if self.engine.store.get("given_model") else home.live.questions_per_day
        return today < budget and now >= max(times, default=-NEVER) + WAKING_DAY // (budget + 1)

    async def _choose(self) -> Question | None:
        models = self.engine.models
        chosen = models.activity and await apart.run(choose_a_question, self.engine.store)
        if not (chosen and self.is_free() and self.engine.models is models):
            return None
        return self.service.questions.ask(*json.loads(chosen))


class Courier:
    """Takes stored prompts to the resident, noting each before it goes, so that none can go twice."""

    def __init__(self, service: Service, voice: Voice | None) -> None:
        self.service, self.messages, self.voice = service, service.messages, voice

    async def poll(self) -> None:
        shown = self.voice.showing(PROMPT) if self.voice and self.voice.client.connected else None
        if self.voice and shown and not self.messages.is_open(shown):
            await self.voice.withdraw(PROMPT)
        for message in self.messages.waiting(RESIDENT):
            if not self.service.engine.prompts_on:
                self._note(message, "trial")
            elif message.outcome or message.time < self.service.now() - FRESH_FOR:
                self._note(message, "too late")
            elif not self.voice:
                self._note(message, "event only")
            elif self.voice.client.connected:
                self._note(message, "failed")
                self._note(message, "sent" if await self.voice.prompt(message) else "event only")

    def _note(self, message: Message, delivery: str) -> None:
        with self.service.engine.changing(checkpoint=False):
            self.messages.delivered(message, delivery)
