"""A client of Home Assistant's websocket API, and of the REST calls that it lacks."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import SecretStr
from websockets import WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from doings.core.clock import SECOND, to_instant
from doings.core.errors import DoingsError, InputError
from doings.core.events import UNAVAILABLE
from doings.server.clocks import Clock

PATIENCE_SECONDS = 90
LARGEST_MESSAGE = 64 * 2**20
_NOT_A_PHONE = {"notify.send_message", "notify.persistent_notification"}


class HomeAssistantError(DoingsError):
    """It cannot be reached, or refused a command."""

    def __init__(self, cause: str, key: str | None = None) -> None:
        super().__init__(cause)
        self.key = key
        """Home Assistant's own name for the error, which is the same in every language."""

    def __str__(self) -> str:
        return f"Home Assistant: {super().__str__()}"


class HomeAssistant:
    """`complain` logs a trouble that must not end the connection."""

    def __init__(self, url: str, token: SecretStr, complain: Callable[[Exception | str], None]) -> None:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in url
        except ValueError:
            valid = False
        if not valid:
            raise InputError("Home Assistant's address must look like http://homeassistant.local:8123")
        # An address copied from the browser ends in the path of some dashboard.
        is_supervisor = parts.hostname == "supervisor"
        self.url = f"{parts.scheme}://{parts.netloc}{'/core' if is_supervisor else ''}"
        self._path = "/websocket" if is_supervisor else "/api/websocket"
        self._token = token
        self._complain = complain
        self._socket: ClientConnection | None = None
        self._ids = itertools.count(1)
        self._replies: dict[int, asyncio.Future] = {}
        self._handlers: dict[int, Callable[[Any], None]] = {}
        self._http: httpx.AsyncClient | None = None
        self.on_connect: list[Callable[[], Awaitable[None]]] = []
        """Each is run at the start of every session."""
        self.skew = 0
        """Roughly how far its clock is ahead of ours."""
        self.states: dict[str, str] = {}
        """Each entity's state when it was last asked for."""
        self.actions: set[str] | None = None
        """The actions that it offers, such as notify.mobile_app_pixel; None until `read_actions` has asked."""
        for event_type in ("service_registered", "service_removed"):
            self.listen(event_type, self._forget_actions)

    @property
    def connected(self) -> bool:
        return self._socket is not None

    def choices(self, domain: str) -> list[str]:
        """The notify actions, or the entities of another domain, that a setting could name."""
        names = (self.actions or set()) - _NOT_A_PHONE if domain == "notify" else self.states
        return sorted(name for name in names if name.startswith(f"{domain}."))

    def listen(self, event_type: str, handler: Callable[[dict[str, Any]], None], whole: bool = False) -> None:
        """Give `handler` the data, or the `whole`, of each such event in every session. Call this before the service
        runs."""
        self.on_connect.append(partial(self._subscribe, event_type, handler, whole))

    async def _subscribe(self, event_type: str, handler: Callable[[dict[str, Any]], None], whole: bool) -> None:
        def handle(event: dict[str, Any]) -> None:
            try:
                handler(event if whole else event["data"])
            except Exception as error:
                self._complain(error)

        try:
            await self.call("subscribe_events", handle, event_type=event_type)
        except HomeAssistantError as error:
            self._complain(f"{error}; hearing of {event_type} needs an administrator's token")

    @asynccontextmanager
    async def session(self) -> AsyncIterator[asyncio.Task]:
        """Connect, and give the task that reads; it ends with the connection."""
        address = f"ws{self.url.removeprefix('http')}{self._path}"
        try:
            async with connect(address, max_size=LARGEST_MESSAGE, proxy=None, compression=None) as socket:
                await asyncio.wait_for(self._log_in(socket), PATIENCE_SECONDS)
                self._socket = socket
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
            self._socket = None
            self._handlers = {}
            self.actions = None

    async def call(self, command: str, on_event: Callable[[Any], None] | None = None, **fields: Any) -> Any:
        """Send a command and give its result. `on_event` gets what a subscription brings, and must be quick."""
        if self._socket is None:
            raise HomeAssistantError("not connected")
        number = next(self._ids)
        reply = asyncio.get_running_loop().create_future()
        self._replies[number] = reply
        if on_event:
            self._handlers[number] = on_event
        try:
            await self._socket.send(json.dumps({"id": number, "type": command, **fields}))
            message = await asyncio.wait_for(reply, PATIENCE_SECONDS)
        except (TimeoutError, WebSocketException) as error:
            raise HomeAssistantError(f"no reply to {command}") from error
        finally:
            del self._replies[number]
        if refusal := message.get("error"):
            key = refusal.get("translation_key") or refusal.get("code")
            raise HomeAssistantError(f"{command} failed: {refusal['message']}", key)
        return message.get("result")

    async def act(self, action: str, respond: bool = False, **data: Any) -> Any:
        """Perform an action, such as notify.mobile_app_pixel."""
        domain, _, name = action.partition(".")
        return await self.call("call_service", domain=domain, service=name, service_data=data, return_response=respond)

    async def read_actions(self) -> None:
        offered = await self.call("get_services")
        self.actions = {f"{domain}.{name}" for domain, names in offered.items() for name in names}

    def _forget_actions(self, _data: dict[str, Any]) -> None:
        self.actions = None

    async def read_state(self, entity: str) -> None:
        """Bring `states` up to date for one entity. One that does not exist is unavailable."""
        reply = await self._request("GET", f"states/{entity}")
        self.states[entity] = reply.json()["state"] if reply.is_success else UNAVAILABLE

    async def set_state(self, entity: str, state: str, attributes: dict[str, Any]) -> None:
        reply = await self._request("POST", f"states/{entity}", {"state": state, "attributes": attributes})
        if reply.is_error:
            raise HomeAssistantError(f"refused our states ({reply.status_code}); they need an administrator's token")

    async def remove_state(self, entity: str) -> None:
        await self._request("DELETE", f"states/{entity}")

    async def _request(self, method: str, path: str, body: object = None) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self._token.get_secret_value()}"}
        self._http = self._http or httpx.AsyncClient(headers=headers, trust_env=False)
        try:
            return await self._http.request(method, f"{self.url}/api/{path}", json=body)
        except httpx.HTTPError as error:
            raise HomeAssistantError(f"no reply about {path}: {type(error).__name__}") from None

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
