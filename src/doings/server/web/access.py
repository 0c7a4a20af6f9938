"""Who may call the service."""

from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from pydantic import SecretStr

from doings.core.errors import InputError
from doings.http.app import is_loopback
from doings.http.tokens import bears, unauthorized
from doings.server.connections.home_assistant import HomeAssistant, HomeAssistantError

INGRESS = "172.30.32.2"
SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Access:
    token: SecretStr | None = None
    ingress: bool = False
    """It runs as a Home Assistant app, whose ingress has already logged the user in."""
    administrators: set[str] = field(default_factory=set)
    """The ids of Home Assistant's administrators. Ingress says who calls, but not what they may do."""

    async def learn_administrators(self, home_assistant: HomeAssistant) -> None:
        """While Home Assistant cannot be asked, its last answer stands; before the first, nobody manages."""
        with suppress(HomeAssistantError):
            users = await home_assistant.call("config/auth/list")
            self.administrators.clear()
            self.administrators.update(
                user["id"] for user in users if user["is_owner"] or "system-admin" in user["group_ids"]
            )

    def check(self, host: str) -> None:
        """Refuse to listen where anyone could reach it."""
        if self.token and len(self.token) < SHORTEST_TOKEN:
            raise InputError(f"must be at least {SHORTEST_TOKEN} characters long", "DOINGS_TOKEN")
        if not (is_loopback(host) or self.token or self.ingress):
            raise InputError(f"listening on {host} needs a token: set DOINGS_TOKEN or DOINGS_TOKEN_FILE")

    def by_ingress(self, request: Request) -> bool:
        return self.ingress and request.client is not None and request.client.host == INGRESS

    def by_administrator(self, request: Request) -> bool:
        return self.by_ingress(request) and request.headers.get("x-remote-user-id") in self.administrators

    def by_token(self, request: Request) -> bool:
        return self.token is not None and bears(request, self.token)

    async def admit(self, request: Request) -> None:
        """A dependency: ingress, the token, or where there is none a program on this machine."""
        if self.by_administrator(request) or self.by_token(request):
            return
        if self.by_ingress(request):
            raise HTTPException(403, "only Home Assistant's administrators may use the API")
        if self.token or self.ingress:
            raise unauthorized()
        if not is_local(request):
            raise HTTPException(403, "without a token, only this machine may call, and not for another site")


def is_local(request: Request) -> bool:
    """From this machine: not through a proxy, nor from another site's page, nor by a name rebound to loopback."""
    headers = request.headers
    host = headers.get("host", "")
    try:
        named = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    return (
        request.client is not None
        and is_loopback(request.client.host)
        and is_loopback(named)
        and headers.get("origin", f"http://{host}") == f"http://{host}"
        and not any(name in headers for name in ("forwarded", "x-forwarded-for", "x-real-ip"))
    )
