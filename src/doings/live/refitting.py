"""When to refit: each night, and soon after answers, late events or a change to the home."""

import asyncio
import os
import sys
import time
from contextlib import suppress

from doings.core.clock import HOUR, NEVER, to_datetime
from doings.core.errors import DoingsError
from doings.live import privacy
from doings.live.engine import Engine
from doings.live.learning import Learned

NIGHT_ENDS = 3 * HOUR
FIRST_SECONDS = 5  # for the sources to catch up
SETTLING_SECONDS = 20  # answers come in runs
REST = 10  # times as long as a refit took, lest a source that is always late keep a core busy
RETRY_SECONDS = 600


class Refitter:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.store = engine, engine.store
        self._not_before, self._lock = time.monotonic() + FIRST_SECONDS, asyncio.Lock()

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
            before, wanted, day = self._models_id(), self.store.get("refits_wanted", 0), self._day()
            output = await self._run()
            if self._models_id() != before:  # the home changed or something was forgotten meanwhile
                return
            with self.engine.changing():
                if output:
                    models, hindsight, until, ill = Learned.unpack(output)
                    self.engine.history.revise(hindsight, until)
                    self.engine.adopt(models)
                    self.engine.watch.present.trouble = ill | self.engine.watch.present.trouble
                self.store.set("refits_done", wanted)
                self.store.set("refitted_day", day)

    async def _run(self) -> bytes:
        environment = {
            name: value for name, value in os.environ.items() if "TOKEN" not in name and "PASSWORD" not in name
        }
        pipe = asyncio.subprocess.PIPE
        command = sys.executable, "-P", "-m", "doings.live.learning", str(self.store.folder)
        process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe, env=environment)
        try:
            output, errors = await process.communicate()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        if process.returncode:
            cause = (errors.decode(errors="replace").strip().splitlines() or ["it was killed"])[-1]
            raise DoingsError(f"refitting failed, so the models stay as they are: {cause}")
        return output

    def _models_id(self) -> int:
        return self.store.value("SELECT max(id) FROM models")

    def _day(self) -> int:
        return to_datetime(self.engine.now - NIGHT_ENDS, self.engine.home.timezone).toordinal()
