"""When to refit: each night, and soon after answers, late events or a change to the home."""

import asyncio
import time

from doings.core.clock import HOUR, NEVER, to_datetime
from doings.server import privacy
from doings.server.engine import Engine
from doings.server.learning import fitting, worker

NIGHT_ENDS = 3 * HOUR
FIRST_SECONDS = 5  # for the sources to catch up
SETTLING_SECONDS = 20  # answers come in runs
REST = 10  # times as long as a refit took, lest a source that is always late keep a core busy
RETRY_SECONDS = 600


class Refitter:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.store = engine.store
        self._not_before = time.monotonic() + FIRST_SECONDS
        self._lock = asyncio.Lock()

    async def poll(self) -> None:
        engine = self.engine
        if engine.now == -NEVER or time.monotonic() < self._not_before:
            return
        nightly = self.store.get("refitted_day") != self._day()
        if nightly or self.store.get("refits_wanted", 0) != self.store.get("refits_done", 0):
            self._not_before = time.monotonic() + RETRY_SECONDS
            if nightly:
                privacy.expire(engine)
            began = time.monotonic()
            await self.refit()
            self._not_before = time.monotonic() + max(SETTLING_SECONDS, REST * (time.monotonic() - began))

    async def refit(self) -> None:
        async with self._lock:
            before = self.engine.archives.models_id
            wanted = self.store.get("refits_wanted", 0)
            day = self._day()
            output = await worker.run(fitting.refit, self.store)
            if self.engine.archives.models_id != before:  # the home changed or something was forgotten meanwhile
                return
            with self.engine.changing():
                if output:
                    models, hindsight, until, ill = fitting.Learned.unpack(output)
                    self.engine.history.revise(hindsight, until)
                    self.engine.adopt(models)
                    self.engine.pipeline.present.trouble = ill | self.engine.pipeline.present.trouble
                self.store.set("refits_done", wanted)
                self.store.set("refitted_day", day)

    def _day(self) -> int:
        return to_datetime(self.engine.now - NIGHT_ENDS, self.engine.home.timezone).toordinal()
