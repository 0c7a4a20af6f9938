"""The two ways to a carer. Either may end on a locked screen, so only a notice's discreet form goes."""

import asyncio
from typing import Any, NamedTuple

import httpx

from doings.core.errors import DoingsError
from doings.server.connections.home_assistant import HomeAssistant
from doings.server.store.notices import Carer

PATIENCE_SECONDS = 15
_WAKING = {"priority": "high", "ttl": 0, "push": {"interruption-level": "time-sensitive"}}  # Android's, then iOS's


class Letter(NamedTuple):
    title: str
    message: str
    urgent: bool
    tag: str
    """On a phone, a letter replaces the last one with its tag."""
    url: str


async def send(letter: Letter, carer: Carer, home_assistant: HomeAssistant | None) -> str | None:
    """Give why it failed, if it did, in words that hold no secret."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await (
                _post(letter, carer.address) if carer.has_webhook else _notify(letter, carer.address, home_assistant)
            )
    except TimeoutError:
        return "no answer"
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
        return "no connection to the webhook"
    except DoingsError as error:
        return str(error)
    return None


async def _post(letter: Letter, address: str) -> None:
    body = letter._asdict() | {"text": letter.message}  # chat services look for `text`
    async with (
        httpx.AsyncClient(trust_env=False, timeout=None) as client,
        client.stream("POST", address, json=body) as reply,
    ):
        if not reply.is_success:
            raise DoingsError(f"the webhook answered {reply.status_code}")


async def _notify(letter: Letter, action: str, home_assistant: HomeAssistant | None) -> None:
    if not home_assistant:
        raise DoingsError("doings was started without Home Assistant")
    data: dict[str, Any] = {"tag": letter.tag, "visibility": "private"} | (_WAKING if letter.urgent else {})
    data |= {"url": letter.url, "clickAction": letter.url} if letter.url else {}
    await home_assistant.act(action, title=letter.title, message=letter.message, data=data)
