"""The service and its HTTP server, until a signal stops them."""

import asyncio
import logging
import signal
import socket

from fastapi import FastAPI

from doings.live.service import Service
from doings.service.app import server


def run(service: Service, app: FastAPI, listener: socket.socket) -> None:
    async def both() -> None:
        async with service.running():
            await server(app).serve([listener])

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("doings").setLevel(logging.INFO)
    # The server raises its signal again as it ends, which must not cut short the goodbyes to the broker.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    with service.store:
        asyncio.run(both())
