"""Our entities in a home with no broker: states set through the API, and events on its bus."""

import asyncio
from contextlib import suppress
from typing import Any

from doings.core.errors import DoingsError
from doings.core.events import UNAVAILABLE
from doings.server.connections.home_assistant import HomeAssistant
from doings.server.engine import Update
from doings.server.outputs import entities
from doings.server.outputs.entities import CONTROLS, ENTITIES, SENSED, Values
from doings.server.service import Service
from doings.server.sources.readings import as_value

RETRY_SECONDS = 5


class States:
    def __init__(self, service: Service, client: HomeAssistant) -> None:
        self.service, self.client, self.values = service, client, Values(service)
        self._sent: dict[str, tuple[str, dict[str, Any]]] = {}
        self._events: list[tuple[str, dict[str, Any]]] = []
        self._news = asyncio.Event()
        service.engine.listeners.append(self._listen)
        service.tasks.append(self.run)

    async def on_connect(self) -> None:
        """States set this way do not outlive its restart. They cannot be controls either, so an event stands in."""
        self._sent.clear()
        self._news.set()
        try:
            await self.client.call("subscribe_events", self._control, event_type=f"{self._topic}_set")
        except DoingsError as error:
            self.service.complain(f"{error}; without a broker, doings needs an administrator's token")

    async def run(self) -> None:
        try:
            while True:
                await self._news.wait()
                self._news.clear()
                try:
                    await self._publish(self.service.engine.connected)
                except Exception as error:
                    self.service.complain(error)
                    await asyncio.sleep(RETRY_SECONDS)
                    self._news.set()
        finally:
            with suppress(DoingsError):
                for key in SENSED if self._sent else ():
                    await self._set(key, UNAVAILABLE, {})

    @property
    def _topic(self) -> str:
        return self.service.engine.home.live.topic

    def _listen(self, update: Update) -> None:
        if self.client.connected:
            self._events += self.values.events(update)
            self._news.set()

    async def _publish(self, available: bool) -> None:
        events, self._events = self._events, []
        if not self.client.connected:
            return
        self.values.changed(self.service.engine.status())
        for key, shown in self.values.shown.items():
            attributes = dict(shown)
            value = attributes.pop("value") or "unknown"
            await self._set(key, value if available or key not in SENSED else UNAVAILABLE, attributes)
        for key, data in events:
            await self.client.call("fire_event", event_type=f"{self._topic}_{key}", event_data=data)

    async def _set(self, key: str, value: str, attributes: dict[str, Any]) -> None:
        platform, name, config = ENTITIES[key]
        if self._sent.get(key) != (value, attributes):
            domain = {"select": "sensor", "switch": "binary_sensor"}.get(platform, platform)
            described = attributes | config | {"friendly_name": f"Doings {name.lower()}"}
            await self.client.set_state(f"{domain}.{self._topic}_{key}", value, described)
            self._sent[key] = value, attributes

    def _control(self, event: dict[str, Any]) -> None:
        for key in event["data"].keys() & CONTROLS:
            try:
                entities.control(self.service, key, as_value(event["data"][key]))
            except DoingsError as error:
                self.service.complain(error)
