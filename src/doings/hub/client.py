"""Calls to a hub, whose replies are untrusted: each is limited in time and size, and validated."""

import asyncio
import json
from contextlib import suppress
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from doings.activities.knowledge.feedback import Feedback, Update, Words
from doings.core.errors import DoingsError, InputError
from doings.http.app import is_loopback
from doings.hub.protocol import MAX_REPLY, Enrolment

TIMEOUT_SECONDS = 20.0  # for a whole call
Reply = TypeVar("Reply", bound=BaseModel)


class HubError(DoingsError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, url: str, token: str = "") -> None:
        self.url = _checked(url)
        self.token = token

    async def enrol(self, invitation: str) -> str:
        return self._read(Enrolment, await self._call("POST", "homes", {"invitation": invitation})).token

    async def vocabulary(self) -> Words:
        return self._read(Words, await self._call("GET", "vocabulary"))

    async def send(self, feedback: Feedback) -> None:
        await self._call("PUT", "feedback", feedback.model_dump(mode="json"), 204)

    async def update(self) -> Update:
        return self._read(Update, await self._call("GET", "update"))

    async def withdraw(self) -> None:
        await self._call("DELETE", "home", expected=204)

    async def _call(self, method: str, path: str, data: Any = None, expected: int | None = None) -> bytes:
        headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {self.token}"} if self.token else {})
        body = b""
        secure = self.url.startswith("https:")
        try:
            async with (
                asyncio.timeout(TIMEOUT_SECONDS),
                # A proxy from the environment would see what plain HTTP carries.
                httpx.AsyncClient(timeout=None, trust_env=secure) as http,
                http.stream(method, f"{self.url}/v1/{path}", json=data, headers=headers) as reply,
            ):
                async for chunk in reply.aiter_raw():
                    if len(body := body + chunk) > MAX_REPLY:
                        raise HubError(f"{self.url}: the hub's reply is too long")
        except TimeoutError:
            raise HubError(f"{self.url}: the hub did not answer within {TIMEOUT_SECONDS:g} s") from None
        except httpx.HTTPError as error:
            raise HubError(f"{self.url}: cannot reach the hub: {_line(error) or type(error).__name__}") from error
        if not reply.is_success or expected not in (None, reply.status_code):
            raise HubError(f"{self.url}: {_refusal(reply.status_code, body)}", reply.status_code)
        return body

    def _read(self, kind: type[Reply], body: bytes) -> Reply:
        try:
            return kind.model_validate_json(body)
        except ValidationError:
            raise HubError(f"{self.url}: the reply is not that of a hub of this version of doings") from None


def _checked(url: str) -> str:
    """A hub's address in its plain form. One that would carry the token unencrypted is refused."""
    with suppress(httpx.InvalidURL, ValueError):
        parts = httpx.URL(url.strip())
        private = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.host))
        is_plain = parts.host and (parts.port or 0) < 2**16 and not (parts.userinfo or parts.query or parts.fragment)
        if private and is_plain:
            return str(parts).rstrip("/")
    raise InputError("a hub's address is https://HOST, or http://127.0.0.1:PORT on this machine")


def _refusal(status: int, body: bytes) -> str:
    if status == 401:
        return "the hub does not know this home's token"
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return f"the hub refused: {_line(json.loads(body)['detail'])}"
    return f"the reply is not a hub's (HTTP {status})"


def _line(text: object) -> str:
    """Untrusted text as one short printable line, for a terminal or a log."""
    return "".join(filter(str.isprintable, str(text)))[:200]
