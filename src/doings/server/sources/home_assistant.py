"""Home Assistant's states as readings. After any disconnect its recorder fills the gap, so that nothing it holds is
lost or doubled."""

import asyncio
import logging
import re
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from doings.core.clock import DAY, MINUTE, NEVER, SECOND
from doings.core.events import UNAVAILABLE
from doings.core.state_values import unmarked
from doings.server.clocks import Clock
from doings.server.connections.home_assistant import HomeAssistant, HomeAssistantError
from doings.server.service import Service
from doings.server.sources.commands import CommandTracker
from doings.server.sources.registries import survey
from doings.server.status import iso
from doings.server.store.history import Reading

IMPORTS = 30 * DAY
RECORDER_LAG_SECONDS = 10  # it commits every five
REVIEW_SECONDS = 600
RETRY_SECONDS = 30
SETTLE_SECONDS = 3  # a new device's entities are registered one by one, and get their states after that
ENTITY_ID = re.compile(r"(?!.*__)[a-z][a-z0-9_]*(?<!_)\.(?!_)[a-z0-9_]+(?<!_)")
_NAME = "Home Assistant"

log = logging.getLogger(__name__)


class _StateUpdate(NamedTuple):
    entity: str
    fields: dict[str, Any]
    """Of a compressed state: `s` is the state, `c` the context, and `lc` or `lu` the time."""
    is_whole: bool
    """It is the state as it stood when we subscribed, or that of a new entity, rather than a change."""


class HomeAssistantSource:
    """Follows the entities that the home lists, for as long as the service runs."""

    def __init__(self, service: Service, client: HomeAssistant) -> None:
        self.service = service
        self.engine = service.engine
        self.client = client
        self.commands = CommandTracker(service.store)
        self._entities: list[str] = []
        self._pushed: list[dict[str, Any]] = []
        self._news = asyncio.Event()
        self._next_survey = 0.0
        client.listen("entity_registry_updated", self._survey_soon)
        client.listen("call_service", self.commands.on_call, whole=True)
        service.is_complete = True
        service.source_is(_NAME, up=False)
        service.tasks.append(self.run)

    async def run(self) -> None:
        wait = 1.0
        while True:
            began = time.monotonic()
            try:
                async with self.client.session() as reader:
                    await self._follow_or_wait(reader)
            except Exception as error:
                self.service.complain(error)
            self.service.source_is(_NAME, up=False)
            wait = 1.0 if time.monotonic() - began >= RETRY_SECONDS else min(wait * 1.5, 15)
            await asyncio.sleep(wait)

    async def _follow_or_wait(self, reader: asyncio.Task) -> None:
        """If following fails, as on a full disk, stay connected until the next try, so that carers can be told."""
        try:
            await self._follow(reader)
        except Exception as error:
            self.service.complain(error)
            self.service.source_is(_NAME, up=False)
            await asyncio.wait([reader], timeout=RETRY_SECONDS)

    async def _follow(self, reader: asyncio.Task) -> None:
        """Until the connection ends, or other entities are wanted, or a pause begins or ends."""
        engine = self.engine
        for hook in self.client.on_connect:
            await hook()
        started = await self._survey()
        self._set_skew(self.client.skew)
        wanted = self._wanted()
        self._entities = sorted(filter(ENTITY_ID.fullmatch, engine.models.listed))
        self._pushed = []
        if self._entities:
            watched = sorted({*self._entities, *self.commands.meters})
            await self.client.call("subscribe_entities", self._push, entity_ids=watched)
        unwritten = await self._catch_up(started)
        self.service.source_is(_NAME, up=True)
        log.info("following %d entities of Home Assistant", len(self._entities))
        next_review = time.monotonic() + RECORDER_LAG_SECONDS
        reader.add_done_callback(lambda _: self._news.set())
        while True:
            self._news.clear()
            self._take_pushed()
            if reader.done() or wanted != self._wanted():
                return
            if unwritten is not None and time.monotonic() > next_review:
                await self._review(unwritten)
                unwritten = NEVER
                next_review = time.monotonic() + REVIEW_SECONDS
            if time.monotonic() > self._next_survey:
                await self._survey()
            timer = asyncio.get_running_loop().call_later(1, self._news.set)
            await self._news.wait()
            timer.cancel()

    def _wanted(self) -> tuple[object, ...]:
        """What the subscription depends on."""
        return self.engine.models.listed, self.engine.paused, self.commands.meters

    def _push(self, event: dict[str, Any]) -> None:
        self._pushed.append(event)
        self._news.set()

    def _survey_soon(self, _data: dict[str, Any]) -> None:
        self._next_survey = min(self._next_survey, time.monotonic() + SETTLE_SECONDS)

    async def _survey(self) -> int:
        """Give the time at which Home Assistant started."""
        self._next_survey = time.monotonic() + REVIEW_SECONDS
        found = await survey(self.engine, self.client)
        self.commands.meters = found.meters
        return found.started

    async def _catch_up(self, started: int) -> int | None:
        """Import what the recorder has that we lack. Give the time from which its last rows may still be unwritten,
        or None if there is no history to be had."""
        try:
            return await self._import(started)
        except HomeAssistantError as error:
            if error.key != "unknown_command":
                raise
        self.service.complain("Home Assistant's history integration is off, so no gap can be filled in")
        if self.engine.now > -NEVER and self.engine.connected:
            self.service.was_blind(self.engine.now + 1, self.service.now())
        return None

    async def _import(self, started: int) -> int:
        engine = self.engine
        now = self.service.now()
        cursor = engine.store.get("home_assistant", {})
        since = max(cursor.get("until", -NEVER), now - IMPORTS)
        late_before = engine.late_events
        if new := sorted(set(self._entities).difference(cursor.get("entities", ()))):
            await self._backfill(new, now - IMPORTS, since)
        if engine.now > -NEVER and engine.connected and engine.now < started:  # as after a power cut
            await self._backfill(self._entities, since, started)
            self.service.was_blind(engine.now + 1, started - 1)
            since = started
        await self._backfill(self._entities, since, now)
        if new:
            engine.want_refit()
        if engine.late_events > late_before:
            engine.reconsider()
        return max(since, now - MINUTE)

    async def _review(self, unwritten: int) -> None:
        """Fetch what the recorder had not yet written when we caught up, and note how far we are."""
        until = self.service.now() - RECORDER_LAG_SECONDS * SECOND // 2
        await self._backfill(self._entities, unwritten, until)
        self.engine.store.set("home_assistant", {"entities": self._entities, "until": until - MINUTE})

    async def _backfill(self, entities: list[str], start: int, end: int) -> None:
        previous = {name: unmarked(value) for name, (last, value) in self.engine.latest.items() if last < start}
        for first in range(start, end, DAY) if entities else ():
            last = min(first + DAY, end)
            # The recorder leaves out both ends, and stamps the state that held at the start with that time.
            reply = await self.client.call(
                "history/history_during_period",
                start_time=iso(first - SECOND, "UTC"),
                end_time=iso(last + SECOND, "UTC"),
                entity_ids=entities,
                minimal_response=True,
                no_attributes=True,
            )
            readings = []
            for entity, states in reply.items():
                for state in states:
                    at = _instant(state)
                    value = state["s"] or UNAVAILABLE
                    if at < first:
                        previous.setdefault(entity, value)
                    elif at < last and value != previous.get(entity):  # a restart repeats states
                        readings.append((at, entity, self.commands.mark_past(entity, value)))
                        previous[entity] = value
            self.engine.record(self._unstored(readings, first, last))

    def _unstored(self, readings: list[Reading], start: int, end: int) -> list[Reading]:
        """Without those that are stored with another mark, or under the id that their entity had before."""
        own_name = {
            name: sensor.name for sensor in self.engine.home.catalogue for name in (sensor.name, *sensor.aliases)
        }
        stored = {(at, own_name.get(name)) for rows in self.engine.history.readings(start, end) for at, name, _ in rows}
        return [reading for reading in readings if (reading[0], own_name.get(reading[1], "")) not in stored]

    def _take_pushed(self) -> None:
        events = self._pushed
        self._pushed = []
        latest: dict[str, tuple[int, str]] = {}
        readings = []
        found = {}
        for entity, fields, is_whole in _updates(events):
            if "c" in fields:
                self.commands.on_context(entity, fields["c"], is_whole)
            if "s" not in fields:  # only attributes changed
                continue
            value = fields["s"]
            at = _instant(fields) or self.service.now()
            marked = value if is_whole else self.commands.mark(at, entity, value)
            last, known = latest.get(entity) or self.engine.latest.get(entity, (-NEVER, ""))
            if entity not in self.engine.models.listed or value == unmarked(known) or at < last:
                continue
            if is_whole and at < self.engine.now:
                found[entity] = value
                continue
            found.pop(entity, None)
            latest[entity] = at, value
            readings.append((at, entity, self.commands.mark_past(entity, value) if is_whole else marked))
            if _instant(fields) and not is_whole:
                self._set_skew(at - Clock.wall())
        if readings or found:
            self.engine.record(readings)
            self.engine.record([reading for state in found.items() for reading in self.service.found(*state)])

    def _set_skew(self, skew: int) -> None:
        if abs(skew) > DAY:
            raise HomeAssistantError("its clock and ours differ by more than a day; put the wrong one right")
        if self.service.clock:
            self.service.clock.skew = skew


def _updates(events: list[dict[str, Any]]) -> Iterator[_StateUpdate]:
    """The additions, changes and removals in messages of `subscribe_entities`."""
    for event in events:
        yield from (_StateUpdate(entity, state, True) for entity, state in event.get("a", {}).items())
        yield from (_StateUpdate(entity, change.get("+", {}), False) for entity, change in event.get("c", {}).items())
        yield from (_StateUpdate(entity, {"s": UNAVAILABLE}, False) for entity in event.get("r", ()))


def _instant(state: dict[str, Any]) -> int:
    """0 where the state has no time."""
    return round((state.get("lc") or state.get("lu", 0)) * SECOND)
