"""The live service with its sources, outputs and HTTP server, until a signal stops them."""

import asyncio
import gc
import logging
import signal
import socket
import threading
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from doings.core.errors import InputError, needing_extra
from doings.core.folders import data_folder
from doings.home.home import Home
from doings.pipeline.model import Model
from doings.server.clocks import Clock
from doings.server.learning import compiling
from doings.server.memory import return_large_blocks
from doings.server.opening import open_engine
from doings.server.service import Service

with needing_extra("serve"):
    from fastapi import FastAPI

    from doings.http.app import listen, server, start_logging, url_of
    from doings.http.tokens import read_secret
    from doings.server import wiring
    from doings.server.web import app as web
    from doings.server.web.access import Access

ADMINISTRATORS_SECONDS = 5  # how soon a change of role in Home Assistant holds here

log = logging.getLogger(__name__)


def serve(
    home: Home | None = None,
    model: Model | None = None,
    *,
    home_assistant: str | None = None,
    mqtt: str | None = None,
    data: str | Path | None = None,
    host: str = "127.0.0.1",
    port: int = 8099,
    demo: bool = False,
    speed: float = 30,
    recorded: bool = False,
) -> None:
    """Run live until interrupted. `home_assistant` and `mqtt` are addresses; secrets come from the environment.

    `data` is the store's folder. `demo` plays a simulated home, `speed` times faster than life, and keeps nothing.
    With `recorded`, time moves only as the events say.
    """
    if demo and (home or model or data or home_assistant or mqtt or recorded):
        raise InputError("--demo plays a home of its own, so it takes no home, model, store or source")
    access = Access(read_secret("DOINGS_TOKEN"), wiring.is_app())
    access.check(host)
    start_logging()
    return_large_blocks()
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        if demo:
            from doings.server.sources.demo import demo_service

            service = demo_service(stack.enter_context(TemporaryDirectory()), speed)
        else:
            folder = data_folder(data)
            compiling.prepare(folder)
            service = Service(open_engine(folder, home, model), None if recorded else Clock())
        stack.enter_context(service.store)
        wiring.connect(service, home_assistant, mqtt)
        if access.ingress and (home_assistant_client := service.home_assistant):
            service.every(ADMINISTRATORS_SECONDS, lambda: access.learn_administrators(home_assistant_client))
        application = web.application(service, access)
        log.info("doings is at %s", url_of(host, listener))
        if threading.current_thread() is threading.main_thread():
            # The server raises its signal again as it ends, which must not cut short the goodbyes to the broker.
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, lambda *_: None))
        gc.freeze()  # or a full collection would now and then hold up an event while it walks every library
        asyncio.run(_run(service, application, listener))


async def _run(service: Service, application: FastAPI, listener: socket.socket) -> None:
    async with service.running():
        await server(application).serve([listener])
