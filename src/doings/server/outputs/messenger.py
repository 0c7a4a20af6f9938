"""Takes questions, prompts and check-ins to the resident's phone, and says them aloud. Each goes out at most once."""

import asyncio
import re
from collections.abc import Awaitable
from typing import Any

from doings.core.clock import HOUR, MINUTE, to_datetime
from doings.core.language import _, speaking, spoken_term, time_of_day
from doings.core.spans import OTHER
from doings.home.activity_names import title_of
from doings.home.settings.live import Live
from doings.pipeline.followers import care_of
from doings.pipeline.messages import Message
from doings.pipeline.notice_kinds import CHECK_IN
from doings.server.clocks import Clock
from doings.server.connections import companion
from doings.server.connections.home_assistant import HomeAssistant, HomeAssistantError
from doings.server.learning.questions import Question
from doings.server.outputs.reach import ResidentChannels, refresh_channels
from doings.server.service import Service

# The phone shows one notification of each sort at a time: these two, and CHECK_IN.
QUESTION = "question"
PROMPT = "prompt"
LIFETIMES = {QUESTION: HOUR, PROMPT: 5 * MINUTE, CHECK_IN: 5 * MINUTE}
"""How long each waits for a phone that is offline. A cue that came later could bring on a second dose."""
FINE = "fine"
HELP = "help"
HARMLESS = (
    "sleeping", "away", "cooking", "eating", "washing_dishes", "relaxing", "working", "cleaning", "laundry",
    "putting_away_groceries",
)  # fmt: skip
"""The only activities that a locked screen may name. One that a household made up could be anything."""


class ResidentMessenger:
    """Speaks the home's language, by the channels that are available at the time."""

    def __init__(self, service: Service, client: HomeAssistant) -> None:
        self.service = service
        self.client = client
        client.listen(companion.ACTION_EVENT, self.on_button)

    @property
    def settings(self) -> Live:
        return self.service.engine.home.live

    async def ask(self, question: Question) -> None:
        """Ask what she was doing. A question that is likely about something private is left to the page."""
        if question.choices[0] not in (*HARMLESS, OTHER):
            return
        home = self.service.engine.home
        usable = await refresh_channels(self.settings, self.client)
        with speaking(home.language):
            start = time_of_day(to_datetime(question.start, home.timezone))
            end = time_of_day(to_datetime(question.end, home.timezone))
            moment = _("What were you doing at {start}?")
            span = _("What were you doing from {start} to {end}?")
            text = (moment if start == end else span).format(start=start, end=end)
            if usable.phone:
                await self._notify(text, QUESTION, question.id, actions=self._choices(question))
            if usable.satellite:
                names = [name for name in self.service.engine.models.activities if name.replace("_", "").isalnum()]
                answers = {name: [_("[I was] {activity}").format(activity=spoken_term(name))] for name in names}
                if activity := await self._ask_aloud(text, answers):
                    self.service.questions.answer(question.id, activity)

    async def prompt(self, message: Message) -> bool:
        """Give a prompt, or ask whether she is all right, by phone and aloud; give whether either took it."""
        usable = await refresh_channels(self.settings, self.client)
        with speaking(self.service.engine.home.language):
            attempts = [self._succeeds(self._show(message))] if usable.phone else []
            return any(await asyncio.gather(self._say(message, usable), *attempts))

    async def check_channels(self) -> None:
        """Keep up to date what the page says of reaching the resident."""
        if self.client.connected:
            await refresh_channels(self.settings, self.client)
            if self.client.actions is None:
                await self.client.read_actions()

    def showing(self, sort: str) -> int | None:
        """The id of what is on the phone, which may date from before a restart."""
        return self.service.store.get(f"showing_{sort}") if self.settings.notify else None

    async def withdraw(self, sort: str) -> None:
        data = companion.notification(f"{self.settings.topic}_{sort}")
        await self.client.act(self.settings.notify or "", message=companion.CLEAR, data=data)
        self.service.store.set(f"showing_{sort}", None)

    def on_button(self, data: dict[str, Any]) -> None:
        """Someone pressed a button of a notification."""
        topic = self.settings.topic
        action = str(data.get("action"))
        if chosen := re.fullmatch(rf"{topic}_answer_(\d{{1,15}})_(\w*)", action):
            self.service.questions.answer(int(chosen[1]), chosen[2] or str(data.get("reply_text") or ""))
        elif chosen := re.fullmatch(rf"{topic}_{CHECK_IN}_({FINE}|{HELP})", action):
            self._tell_care(chosen[1])

    def _choices(self, question: Question) -> list[dict[str, str]]:
        action = f"{self.settings.topic}_answer_{question.id}_"
        likeliest = [choice for choice in question.choices if choice in HARMLESS][:2]  # Android shows three buttons
        buttons = [{"action": action + choice, "title": title_of(choice)} for choice in likeliest]
        return [*buttons, {"action": action, "title": _("Something else"), "behavior": "textInput"}]

    async def _show(self, message: Message) -> None:
        if message.kind == CHECK_IN:
            titles = {FINE: _("I am fine"), HELP: _("I need help")}
            action = f"{self.settings.topic}_{CHECK_IN}_"
            buttons = [{"action": action + answer, "title": title} for answer, title in titles.items()]
            await self._notify(message.discreet, CHECK_IN, message.id, actions=buttons)
        else:
            await self._notify(message.discreet, PROMPT, message.id)

    async def _notify(self, text: str, sort: str, shown: int | None, **extras: Any) -> None:
        data = companion.notification(f"{self.settings.topic}_{sort}")
        data |= companion.expiring(Clock.wall(), LIFETIMES[sort]) | extras
        await self.client.act(self.settings.notify or "", message=text, data=data)
        self.service.store.set(f"showing_{sort}", shown)

    async def _say(self, message: Message, usable: ResidentChannels) -> bool:
        """By the satellite, or failing that the speaker."""
        if usable.satellite and await self._succeeds(self._say_by_satellite(message)):
            return True
        settings = self.settings
        speech = {"entity_id": settings.tts, "media_player_entity_id": settings.speaker, "message": message.text}
        return usable.speaker and await self._succeeds(self.client.act("tts.speak", False, cache=False, **speech))

    async def _say_by_satellite(self, message: Message) -> None:
        if message.kind != CHECK_IN:
            await self.client.act("assist_satellite.announce", entity_id=self.settings.satellite, message=message.text)
            return
        # Translators: what she may reply to "Are you all right?", divided by |. Words in [brackets] may be left out.
        fine = _("yes [thank you]|[yes] I am fine [thank you]|[yes] I'm fine [thank you]|[yes] I'm all right")
        needs_help = _("no|[no] help [me]|[no] I need help|[no] I have fallen|[no] I've fallen")
        if answer := await self._ask_aloud(message.text, {FINE: fine.split("|"), HELP: needs_help.split("|")}):
            self._tell_care(answer)

    async def _ask_aloud(self, text: str, answers: dict[str, list[str]]) -> str | None:
        """The key of the answer that was heard. Anything else that was said may not be an answer at all."""
        expected = [{"id": key, "sentences": sentences} for key, sentences in answers.items()]
        asking = {"entity_id": self.settings.satellite, "question": text, "answers": expected}
        try:
            reply = await self.client.act("assist_satellite.ask_question", respond=True, **asking)
        except HomeAssistantError as error:
            if error.key == "no_answer":
                return None
            raise
        return reply["response"].get("id")

    async def _succeeds(self, attempt: Awaitable[object]) -> bool:
        try:
            await attempt
        except HomeAssistantError as error:
            self.service.complain(error)
            return False
        return True

    def _tell_care(self, answer: str) -> None:
        engine = self.service.engine
        if care := care_of(engine.pipeline):
            with engine.changing():
                care.answer(is_fine=answer == FINE)
