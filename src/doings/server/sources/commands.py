"""Tells the changes that Home Assistant commanded from those made by hand, by their contexts."""

from collections import deque
from typing import Any

from doings.core.clock import MINUTE, NEVER
from doings.core.state_values import automated
from doings.io.homeassistant import COMMANDED
from doings.server.store.database import Store

CALLS_KEPT = 1000  # an entity takes on a call's context for only five seconds
METER_LAG = 2 * MINUTE  # many plugs report their power once a minute


class CommandTracker:
    """Marks what an automation, a script or an app did, and the power that a plug then draws."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.meters: dict[str, list[str]] = {}
        """For each plug's switch, the power sensors on the same device."""
        self._calls: deque[str] = deque(maxlen=CALLS_KEPT)
        self._contexts: dict[str, dict[str, str | None]] = {}
        self._switched: dict[str, int] = {}
        """When the plug of each meter was last switched on by a command."""
        self._ever = set(store.get("commanded", []))

    def on_call(self, event: dict[str, Any]) -> None:
        """Note an action's context. That of an automation with a time trigger has neither a parent nor a user."""
        self._calls.append(event["context"]["id"])

    def on_context(self, entity: str, context: str | dict[str, str | None], is_whole: bool) -> None:
        """Take in a compressed state's context: only its id where it is text, and in a change only what differs."""
        fields: dict[str, str | None] = {"id": context} if isinstance(context, str) else context
        self._contexts[entity] = fields if is_whole else self._contexts.get(entity, {}) | fields

    def mark(self, time: int, entity: str, value: str) -> str:
        """The value to store for a change that has just come."""
        context = self._contexts.get(entity, {})
        is_switch = entity.partition(".")[0] in COMMANDED
        if is_switch and (context.get("parent_id") or context.get("user_id") or context.get("id") in self._calls):
            meters = self.meters.get(entity, []) if value == "on" else []
            self._switched |= dict.fromkeys(meters, time)
            if not self._ever >= {entity, *meters}:
                self.store.set("commanded", sorted(self._ever | {entity, *meters}))
                self._ever |= {entity, *meters}
            return automated(value)
        return automated(value) if time <= self._switched.get(entity, -NEVER) + METER_LAG else value

    def mark_past(self, entity: str, value: str) -> str:
        """The history gives no contexts, so there an entity that has ever been commanded proves nothing."""
        return automated(value) if entity in self._ever else value
