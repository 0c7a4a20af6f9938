"""States in. After any disconnect the recorder fills the gap, so that nothing it holds is lost or doubled."""

import asyncio
import logging
import re
import time
from datetime import datetime
from typing import Any

from doings.core.clock import DAY, MINUTE, NEVER, SECOND, to_instant
from doings.core.events import UNAVAILABLE
from doings.io.drafting import draft
from doings.io.homeassistant import describe
from doings.server.clocks import Clock
from doings.server.connections.home_assistant import HomeAssistant, HomeAssistantError
from doings.server.service import Service
from doings.server.sources.discovery import welcome
from doings.server.status import iso

IMPORTS = 30 * DAY
RECORDER_LAG_SECONDS = 10  # it commits every five
REVIEW_SECONDS = 600
ENTITY_ID = re.compile(r"(?!.*__)[a-z][a-z0-9_]*(?<!_)\.(?!_)[a-z0-9_]+(?<!_)")
_NAME = "Home Assistant"

log = logging.getLogger(__name__)


class Source:
    def __init__(self, service: Service, client: HomeAssistant) -> None:
        self.service, self.engine, self.client = service, service.engine, client
        self._entities: list[str] = []
        self._pushed: list[dict[str, Any]] = []
        self._news = asyncio.Event()
        service.is_complete = True
        service.source_is(_NAME, up=False)
        service.tasks.append(self.run)

    async def run(self) -> None:
        wait = 1.0
        while True:
            began = time.monotonic()
            try:
                async with self.client.session() as reader:
                    await self._follow(reader)
            except Exception as error:
                self.service.complain(error)
            self.service.source_is(_NAME, up=False)
            wait = 1.0 if time.monotonic() - began > 30 else min(wait * 1.5, 15)
            await asyncio.sleep(wait)

    async def _follow(self, reader: asyncio.Task) -> None:
        """Until the connection ends, or other entities are wanted, or a pause begins or ends."""
        engine, began = self.engine, await self._survey()
        self._set_skew(self.client.skew)
        listed, paused = engine.models.listed, engine.paused
        self._entities, self._pushed = sorted(filter(ENTITY_ID.fullmatch, listed)), []
        if self._entities:
            await self.client.call("subscribe_entities", self._push, entity_ids=self._entities)
        for hook in self.client.on_connect:
            await hook()
        since = await self._catch_up(began)
        self.service.source_is(_NAME, up=True)
        log.info("following %d entities of Home Assistant", len(self._entities))
        review = time.monotonic() + RECORDER_LAG_SECONDS
        reader.add_done_callback(lambda _: self._news.set())
        while True:
            self._news.clear()
            pushed, self._pushed = self._pushed, []
            self._take(pushed)
            if reader.done() or paused != engine.paused or listed != engine.models.listed:
                return
            if time.monotonic() > review:
                since, review = await self._review(since), time.monotonic() + REVIEW_SECONDS
            timer = asyncio.get_running_loop().call_later(1, self._news.set)
            await self._news.wait()
            timer.cancel()

    def _push(self, event: dict[str, Any]) -> None:
        self._pushed.append(event)
        self._news.set()

    async def _survey(self) -> int:
        """Draft the home from the registries; give the time at which Home Assistant started."""
        states, config = await self.client.call("get_states"), await self.client.call("get_config")
        registries = [await self.client.call(f"config/{name}_registry/list") for name in ("entity", "device", "area")]
        self.client.states = {state["entity_id"]: state["state"] for state in states}
        ours = f".{self.engine.home.live.topic}_"
        theirs = [state for state in states if ours not in state["entity_id"]]
        welcome(self.engine, draft(describe(theirs, *registries), timezone=config["time_zone"]).home)
        born = [datetime.fromisoformat(state["last_changed"]) for state in states]
        return to_instant(min(born), "UTC") if born else -NEVER

    async def _catch_up(self, began: int) -> int:
        """Import what the recorder has that we lack; give the time from which its last rows may still be missing."""
        engine, cursor, now = self.engine, self.engine.store.get("home_assistant", {}), self.service.now()
        late, imported = engine.late_events, set(self._entities) <= set(cursor.get("entities", ()))
        since = max(cursor.get("until", -NEVER) if imported else -NEVER, now - IMPORTS)
        if engine.now > -NEVER and engine.connected and engine.now < began:  # as after a power cut
            await self._backfill(since, began)
            self.service.was_blind(engine.now + 1, began - 1)
            since = began
        await self._backfill(since, now)
        if not imported:
            engine.want_refit()
        if engine.late_events > late:
            engine.reconsider()
        return max(since, now - MINUTE)

    async def _review(self, since: int) -> int:
        """Fetch what the recorder had not yet written when we caught up, and note how far we are."""
        until = self.service.now() - RECORDER_LAG_SECONDS * SECOND // 2
        if since > -NEVER:
            await self._backfill(since, until)
        else:
            await self._survey()
        self.engine.store.set("home_assistant", {"entities": self._entities, "until": until - MINUTE})
        return -NEVER

    async def _backfill(self, start: int, end: int) -> None:
        previous = {name: value for name, (last, value) in self.engine.latest.items() if last < start}
        for first in range(start, end, DAY) if self._entities else ():
            # The recorder leaves out both ends, and stamps the state that held at the start with that time.
            reply = await self.client.call(
                "history/history_during_period",
                start_time=iso(first - SECOND, "UTC"),
                end_time=iso(min(first + DAY, end) + SECOND, "UTC"),
                entity_ids=self._entities,
                minimal_response=True,
                no_attributes=True,
            )
            readings = []
            for entity, states in reply.items():
                for state in states:
                    at, value = _instant(state), state["s"] or UNAVAILABLE
                    if at < first:
                        previous.setdefault(entity, value)
                    elif at < min(first + DAY, end) and value != previous.get(entity):  # a restart repeats states
                        readings.append((at, entity, value))
                        previous[entity] = value
            self.engine.record(readings)

    def _take(self, events: list[dict[str, Any]]) -> None:
        latest, readings, found = dict(self.engine.latest) if events else {}, [], {}
        for entity, state, whole in (item for event in events for item in _states(event)):
            at, value = _instant(state) if state else self.service.now(), state["s"] if state else UNAVAILABLE
            last, known = latest.get(entity, (-NEVER, None))
            if value == known or at < last:
                continue
            if whole and at < self.engine.now:
                found[entity] = value
                continue
            found.pop(entity, None)
            latest[entity] = at, value
            readings.append((at, entity, value))
            if state and not whole:
                self._set_skew(at - Clock.wall())
        if readings or found:
            self.engine.record(readings)
            self.engine.record([reading for state in found.items() for reading in self.service.found(*state)])

    def _set_skew(self, skew: int) -> None:
        if abs(skew) > DAY:
            raise HomeAssistantError("its clock and ours differ by more than a day; put the wrong one right")
        if self.service.clock:
            self.service.clock.skew = skew


def _states(event: dict[str, Any]) -> list[tuple[str, dict[str, Any] | None, bool]]:
    """Each entity whose state was given whole, changed, or removed. A change of attributes alone is none of these."""
    changed = ((entity, change.get("+", {})) for entity, change in event.get("c", {}).items())
    return [
        *((entity, state, True) for entity, state in event.get("a", {}).items()),
        *((entity, state, False) for entity, state in changed if "s" in state),
        *((entity, None, False) for entity in event.get("r", ())),
    ]


def _instant(state: dict[str, Any]) -> int:
    return round((state.get("lc") or state["lu"]) * SECOND)
