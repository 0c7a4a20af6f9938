"""The two ways to a carer: a webhook, and a notify action of Home Assistant. Either may end on a locked screen, so
only a notice's discreet form goes."""

import asyncio
from typing import Any, NamedTuple

import httpx

from doings.core.errors import DoingsError
from doings.core.language import N_, _
from doings.server.connections import companion
from doings.server.connections.home_assistant import HomeAssistant
from doings.server.store.notices import Carer

PATIENCE_SECONDS = 15


class Notification(NamedTuple):
    """What one carer is sent."""

    title: str
    message: str
    urgent: bool
    tag: str
    """On a phone, a notification replaces the last one with its tag."""
    url: str


async def send(
    notification: Notification, carer: Carer, home_assistant: HomeAssistant | None, **extras: Any
) -> str | None:
    """Give why it failed, if it did, in words that hold no secret. `extras` are for the companion app.

    Success means only that it was accepted: Home Assistant does not say when a push fails.
    """
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            if carer.has_webhook:
                body = notification._asdict() | {"text": notification.message}  # chat services look for `text`
                await call_webhook("POST", carer.address, body)
            else:
                await _notify(notification, carer.address, home_assistant, extras)
    except TimeoutError:
        return N_("no answer")
    except DoingsError as error:
        return str(error)
    return None


async def call_webhook(method: str, address: str, body: object = None) -> None:
    """Its errors leave out the address, which is a secret."""
    try:
        async with (
            httpx.AsyncClient(trust_env=False, timeout=PATIENCE_SECONDS) as client,
            client.stream(method, address, json=body) as reply,
        ):
            if not reply.is_success:
                raise DoingsError(_("the webhook answered {status}").format(status=reply.status_code))
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
        raise DoingsError(N_("no connection to the webhook")) from None


async def _notify(
    notification: Notification, action: str, home_assistant: HomeAssistant | None, extras: dict[str, Any]
) -> None:
    if not home_assistant:
        raise DoingsError(N_("doings was started without Home Assistant"))
    data = companion.notification(notification.tag, notification.url) | extras
    if notification.urgent:
        data |= companion.sounding()
    await home_assistant.act(action, title=notification.title, message=notification.message, data=data)
