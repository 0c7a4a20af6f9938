"""Home Assistant's websocket, and the one call that it lacks."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import SecretStr
from websockets import WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from doings.core.clock import SECOND, to_instant
from doings.core.errors import DoingsError, InputError
from doings.server.clocks import Clock

PATIENCE_SECONDS = 90
LARGEST_MESSAGE = 64 * 2**20


class HomeAssistantError(DoingsError):
    def __str__(self) -> str:
        return f"Home Assistant: {super().__str__()}"


class HomeAssistant:
    def __init__(self, url: str, token: SecretStr) -> None:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in url
        except ValueError:
            valid = False
        if not valid:
            raise InputError("Home Assistant's address must look like http://homeassistant.local:8123")
        # An address copied from the browser ends in the path of some dashboard.
        root, self._path = ("/core", "/websocket") if parts.hostname == "supervisor" else ("", "/api/websocket")
        self.url, self._token = f"{parts.scheme}://{parts.netloc}{root}", token
        self._socket: ClientConnection | None = None
        self._ids = itertools.count(1)
        self._replies: dict[int, asyncio.Future] = {}
        self._handlers: dict[int, Callable[[Any], None]] = {}
        self._http: httpx.AsyncClient | None = None
        self.sessions = 0
        self.skew = 0
        """Roughly how far its clock is ahead of ours."""

    @property
    def connected(self) -> bool:
        return self._socket is not None

    @asynccontextmanager
    async def session(self) -> AsyncIterator[asyncio.Task]:
        """Connect, and give the task that reads; it ends with the connection."""
        address = f"ws{self.url.removeprefix('http')}{self._path}"
        try:
            async with connect(address, max_size=LARGEST_MESSAGE, proxy=None, compression=None) as socket:
                await asyncio.wait_for(self._log_in(socket), PATIENCE_SECONDS)
                self._socket, self.sessions = socket, self.sessions + 1
                reader = asyncio.create_task(self._read(socket))
                try:
                    yield reader
                finally:
                    reader.cancel()
                    await asyncio.gather(reader, return_exceptions=True)
        except (OSError, WebSocketException) as error:
            cause = str(error) or "no answer"
            raise HomeAssistantError(f"no connection to {self.url}: {cause}; trying again") from error
        finally:
            self._socket, self._handlers = None, {}

    async def call(self, command: str, on_event: Callable[[Any], None] | None = None, **fields: Any) -> Any:
        """Send a command and give its result. `on_event` gets what a subscription brings, and must be quick."""
        if self._socket is None:
            raise HomeAssistantError("not connected")
        number = next(self._ids)
        self._replies[number] = reply = asyncio.get_running_loop().create_future()
        if on_event:
            self._handlers[number] = on_event
        try:
            await self._socket.send(json.dumps({"id": number, "type": command, **fields}))
            message = await asyncio.wait_for(reply, PATIENCE_SECONDS)
        except (TimeoutError, WebSocketException) as error:
            raise HomeAssistantError(f"no reply to {command}") from error
        finally:
            del self._replies[number]
        if "error" in message:
            raise HomeAssistantError(f"{command} failed: {message['error']['message']}")
        return message.get("result")

    async def act(self, action: str, respond: bool = False, **data: Any) -> Any:
        """Perform an action, such as notify.mobile_app_pixel."""
        domain, _, name = action.partition(".")
        return await self.call("call_service", domain=domain, service=name, service_data=data, return_response=respond)

    async def set_state(self, entity: str, state: str, attributes: dict[str, Any]) -> None:
        headers = {"Authorization": f"Bearer {self._token.get_secret_value()}"}
        self._http = self._http or httpx.AsyncClient(headers=headers, trust_env=False)
        try:
            body = {"state": state, "attributes": attributes}
            reply = await self._http.post(f"{self.url}/api/states/{entity}", json=body)
        except httpx.HTTPError as error:
            raise HomeAssistantError(f"could not set our states: {type(error).__name__}") from None
        if reply.is_error:
            raise HomeAssistantError(f"refused our states ({reply.status_code}); they need an administrator's token")

    async def _log_in(self, socket: ClientConnection) -> None:
        if socket.response and (date := socket.response.headers.get("Date")):
            self.skew = min(to_instant(parsedate_to_datetime(date), "UTC") + SECOND - Clock.wall(), 0)
        await socket.recv()
        await socket.send(json.dumps({"type": "auth", "access_token": self._token.get_secret_value()}))
        if json.loads(await socket.recv())["type"] != "auth_ok":
            raise HomeAssistantError("the token was refused; make a long-lived access token on your profile page")

    async def _read(self, socket: ClientConnection) -> None:
        try:
            async for frame in socket:
                message = json.loads(frame)
                if message["type"] == "event":
                    if handler := self._handlers.get(message["id"]):
                        handler(message["event"])
                elif (reply := self._replies.get(message["id"])) and not reply.done():
                    reply.set_result(message)
        finally:
            self._socket = None
            for reply in self._replies.values():
                if not reply.done():
                    reply.set_result({"error": {"message": "the connection closed"}})
