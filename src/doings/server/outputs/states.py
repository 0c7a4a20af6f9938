"""Our entities in a home with no broker: states set through Home Assistant's API, and events on its bus.

Such a state would stand for ever if doings were killed. So each is set again every minute, which renews its
`last_reported` and writes no row in the recorder, and its attribute `expires_after` says how old that may get.
"""

import asyncio
import time
from contextlib import suppress
from typing import Any

from doings.core.errors import DoingsError
from doings.core.events import UNAVAILABLE
from doings.server.connections.home_assistant import HomeAssistant
from doings.server.engine import EngineUpdate
from doings.server.outputs.entities import CONTROLS, MAKER, EntityValues, control, is_sensing
from doings.server.service import Service
from doings.server.sources.readings import as_value

RETRY_SECONDS = 5
RENEW_SECONDS = 60
EXPIRES_AFTER_SECONDS = 300
_READ_ONLY = {"select": "sensor", "switch": "binary_sensor"}


class StateWriter:
    """States set this way cannot be controls, so the event `doings_set` stands in for those."""

    def __init__(self, service: Service, client: HomeAssistant) -> None:
        self.service = service
        self.client = client
        self.topic = service.engine.home.live.topic
        self.values = EntityValues(service)
        self._sent: dict[str, tuple[str, dict[str, Any]]] = {}
        self._renewed = -float("inf")
        self._events: list[tuple[str, dict[str, Any]]] = []
        self._news = asyncio.Event()
        service.engine.listeners.append(self._listen)
        service.tasks.append(self.run)
        service.every(RENEW_SECONDS / 4, self._news.set)
        client.on_connect.append(self._on_connect)
        client.listen(f"{self.topic}_set", self._control)

    async def run(self) -> None:
        try:
            while True:
                await self._news.wait()
                self._news.clear()
                try:
                    await self._publish()
                except Exception as error:
                    self.service.complain(error)
                    await asyncio.sleep(RETRY_SECONDS)
                    self._news.set()
        finally:
            with suppress(DoingsError):
                for entity_id, (_, attributes) in self._sent.items():
                    await self.client.set_state(entity_id, UNAVAILABLE, attributes)

    async def _on_connect(self) -> None:
        """Our states do not outlive a restart of Home Assistant."""
        self._renewed = -float("inf")
        self._news.set()

    def _listen(self, update: EngineUpdate) -> None:
        if self.client.connected:
            self._events += self.values.events(update)
            self._news.set()

    async def _publish(self) -> None:
        events = self._events
        self._events = []
        if not self.client.connected:
            return
        began = time.monotonic()
        is_renewal = began >= self._renewed + RENEW_SECONDS
        states = self._states()
        for entity_id, state in states.items():
            if is_renewal or state != self._sent.get(entity_id):
                await self.client.set_state(entity_id, *state)
                self._sent[entity_id] = state
        for entity_id in self._sent.keys() - states.keys():
            await self.client.remove_state(entity_id)
            del self._sent[entity_id]
        if is_renewal:
            self._renewed = began
        for key, data in events:
            await self.client.call("fire_event", event_type=f"{self.topic}_{key}", event_data=data)

    def _states(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """The state and attributes of each entity, by its id."""
        status = self.service.engine.status()
        self.values.changed(status)
        states = {}
        for key, shown in self.values.shown.items():
            entity = self.values.entities[key]
            attributes = shown | entity.config | {"attribution": MAKER}
            attributes |= {"friendly_name": f"Doings {entity.name}", "expires_after": EXPIRES_AFTER_SECONDS}
            value = attributes.pop("value") or "unknown"
            if entity.is_sensed and not is_sensing(status):
                value = UNAVAILABLE
            states[f"{_READ_ONLY.get(entity.platform, entity.platform)}.{self.topic}_{key}"] = value, attributes
        return states

    def _control(self, data: dict[str, Any]) -> None:
        for key in data.keys() & CONTROLS:
            control(self.service, key, as_value(data[key]))
