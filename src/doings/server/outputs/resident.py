"""When to trouble the resident: a few questions at good moments, and prompts once they are turned on."""

import json

from doings.core.clock import DAY, HOUR, MINUTE, NEVER, is_within, to_datetime
from doings.core.spans import OTHER
from doings.pipeline.messages import RESIDENT, Message
from doings.pipeline.notice_kinds import CHECK_IN
from doings.server.learning import worker
from doings.server.learning.questions import Question, choose_a_question
from doings.server.outputs.entities import FRESH_FOR
from doings.server.outputs.messenger import PROMPT, QUESTION, ResidentMessenger
from doings.server.outputs.reach import named_channels
from doings.server.service import Service
from doings.server.store.notices import EVENT_ONLY, FAILED, SENT, TOO_LATE, TRIAL

AT_LEISURE = ("relaxing", OTHER)
SETTLED = 3 * MINUTE  # `other` is also the walk from one task to the next
WAKING_DAY = 12 * HOUR
LOOK_EVERY = 15 * MINUTE


class QuestionScheduler:
    """Chooses when to ask what. With no messenger, questions wait on the page."""

    def __init__(self, service: Service, messenger: ResidentMessenger | None) -> None:
        self.service = service
        self.engine = service.engine
        self.messenger = messenger
        self._looked = -NEVER

    async def poll(self) -> None:
        messenger = self.messenger
        if messenger and not messenger.client.connected:
            return
        if messenger and messenger.showing(QUESTION) not in (None, *(q.id for q in self.service.questions.open())):
            await messenger.withdraw(QUESTION)
        if self.engine.now < self._looked + LOOK_EVERY or not (self._is_free() and self._is_due()):
            return
        self._looked = self.engine.now
        if (question := await self._choose()) and messenger:
            await messenger.ask(question)

    def _is_free(self) -> bool:
        """Awake, at home, alone and doing nothing much, outside quiet hours."""
        status = self.engine.status()
        home = self.engine.home
        if status.state.label != "active" or status.activity.label not in AT_LEISURE or status.visiting:
            return False
        quiet = is_within(status.now, home.prompting.quiet_hours, home.timezone)
        cued = any(m.outcome is None for m in self.service.messages.between(status.now - HOUR, audience=RESIDENT))
        return not (quiet or cued) and status.now >= max(status.state.time, status.activity.time) + SETTLED

    def _is_due(self) -> bool:
        """Within the day's budget, and spread over the day. A model that was given learns nothing from answers."""
        now = self.engine.now
        home = self.engine.home
        times = [question.time for question in self.service.questions.between(now - DAY - HOUR)]
        today = to_datetime(now, home.timezone).date()
        asked_today = sum(to_datetime(time, home.timezone).date() == today for time in times)
        budget = 0 if self.engine.store.get("given_model") else home.live.questions_per_day
        return asked_today < budget and now >= max(times, default=-NEVER) + WAKING_DAY // (budget + 1)

    async def _choose(self) -> Question | None:
        models = self.engine.models
        chosen = models.activity and await worker.run(choose_a_question, self.engine.store)
        if not (chosen and self._is_free() and self.engine.models is models):
            return None
        return self.service.questions.ask(*json.loads(chosen))


class PromptSender:
    """Takes stored prompts and check-ins to the resident. Each is noted before it goes, so that none can go twice."""

    def __init__(self, service: Service, messenger: ResidentMessenger | None) -> None:
        self.service = service
        self.messages = service.messages
        self.messenger = messenger

    async def poll(self) -> None:
        engine = self.service.engine
        messenger = self.messenger
        for message in self.messages.waiting(RESIDENT):
            if not (engine.prompts_on or message.kind == CHECK_IN):
                self._note(message, TRIAL)
            elif message.outcome or message.time < self.service.now() - FRESH_FOR:
                self._note(message, TOO_LATE)
            elif not (messenger and any(named_channels(engine.home.live))):
                self._note(message, EVENT_ONLY)
            elif messenger.client.connected:
                self._note(message, FAILED)
                if await messenger.prompt(message):
                    self._note(message, SENT)
        for sort in (PROMPT, CHECK_IN):
            shown = messenger and messenger.client.connected and messenger.showing(sort)
            if messenger and shown and not self.messages.is_open(shown):
                await messenger.withdraw(sort)

    def _note(self, message: Message, delivery: str) -> None:
        with self.service.engine.changing(checkpoint=False):
            self.messages.delivered(message, delivery)
