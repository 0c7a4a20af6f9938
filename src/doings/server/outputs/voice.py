"""Questions and prompts, to the resident's phone or aloud. Each goes out at most once."""

import asyncio
import re
from typing import Any

from doings.core.clock import to_datetime
from doings.core.errors import DoingsError
from doings.home.settings.live import Live
from doings.pipeline.messages import Message
from doings.server.connections.home_assistant import HomeAssistant
from doings.server.learning.questions import Question
from doings.server.service import Service

QUESTION, PROMPT = "question", "prompt"
HARMLESS = (
    "sleeping", "away", "cooking", "eating", "washing_dishes", "relaxing", "working", "cleaning", "laundry",
    "putting_away_groceries",
)  # fmt: skip
"""The only activities that a locked screen may name. One that a household made up could be anything."""


class Voice:
    def __init__(self, service: Service, client: HomeAssistant) -> None:
        self.service, self.client = service, client

    @property
    def settings(self) -> Live:
        return self.service.engine.home.live

    async def on_connect(self) -> None:
        try:
            await self.client.call("subscribe_events", self._answered, event_type="mobile_app_notification_action")
        except DoingsError as error:
            self.service.complain(f"{error}; answers from a phone need an administrator's token")

    async def ask(self, question: Question) -> None:
        """One that is likely about something private is left to the page."""
        settings, zone = self.settings, self.service.engine.home.timezone
        if question.choices[0] not in (*HARMLESS, "other"):
            return
        start, end = (f"{to_datetime(edge, zone):%H:%M}" for edge in (question.start, question.end))
        text = f"What were you doing {f'at {start}' if start == end else f'from {start} to {end}'}?"
        if settings.notify:
            action = f"{settings.topic}_answer_{question.id}_"
            choices = [choice for choice in question.choices if choice in HARMLESS][:2]  # Android shows three buttons
            actions = [{"action": action + choice, "title": _said(choice).capitalize()} for choice in choices]
            actions.append({"action": action, "title": "Something else", "behavior": "textInput"})
            await self._notify(text, QUESTION, question.id, actions=actions)
        if settings.satellite:
            await self._ask_aloud(question, text)

    async def prompt(self, message: Message) -> bool:
        """Say it by every channel that works; give whether there is any."""
        settings, act = self.settings, self.client.act
        sends = [self._notify(message.discreet, PROMPT, message.id)] if settings.notify else []
        if settings.satellite:
            sends.append(act("assist_satellite.announce", entity_id=settings.satellite, message=message.text))
        elif settings.speaker and settings.tts:
            speech = {"media_player_entity_id": settings.speaker, "message": message.text}
            sends.append(act("tts.speak", respond=False, entity_id=settings.tts, cache=False, **speech))
        errors = [r for r in await asyncio.gather(*sends, return_exceptions=True) if isinstance(r, Exception)]
        for error in errors:
            if len(errors) == len(sends):
                raise error
            self.service.complain(error)
        return bool(sends)

    def showing(self, what: str) -> int | None:
        """The id of the question or prompt that is on the phone, which may date from before a restart."""
        return self.service.store.get(f"showing_{what}") if self.settings.notify else None

    async def withdraw(self, what: str) -> None:
        await self._notify("clear_notification", what, None)

    async def _notify(self, text: str, what: str, shown: int | None, **data: Any) -> None:
        data |= {"tag": f"{self.settings.topic}_{what}", "visibility": "private"}
        await self.client.act(self.settings.notify or "", message=text, data=data)
        self.service.store.set(f"showing_{what}", shown)

    async def _ask_aloud(self, question: Question, text: str) -> None:
        names = [name for name in self.service.engine.models.activities if name.replace("_", "").isalnum()]
        answers = [{"id": name, "sentences": [f"[I was] {_said(name)}"]} for name in names]
        asking = {"entity_id": self.settings.satellite, "question": text, "answers": answers}
        reply = await self.client.act("assist_satellite.ask_question", respond=True, **asking)
        if heard := reply["response"].get("id"):  # anything else that was said may not be an answer at all
            self.service.questions.answer(question.id, heard)

    def _answered(self, event: dict[str, Any]) -> None:
        data = event["data"]
        if chosen := re.fullmatch(rf"{self.settings.topic}_answer_(\d{{1,15}})_(\w*)", str(data.get("action"))):
            try:
                self.service.questions.answer(int(chosen[1]), chosen[2] or str(data.get("reply_text") or ""))
            except DoingsError as error:
                self.service.complain(error)


def _said(activity: str) -> str:
    return activity.replace("_", " ")
