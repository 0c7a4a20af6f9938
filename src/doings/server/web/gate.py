"""Who is at the page, and what they may do."""

import asyncio
from typing import NamedTuple

from fastapi import HTTPException, Request

from doings.core.errors import InputError
from doings.core.language import _
from doings.http.limits import Allowance
from doings.http.tokens import unauthorized
from doings.server.web.access import Access, is_local
from doings.server.web.logins import Login, Logins, Role, folded

COOKIE = "doings_session"
OWN_HEADER = "x-doings"


class Person(NamedTuple):
    name: str
    """Empty where nothing tells who it is."""
    role: Role
    logged_in: bool = False

    @property
    def manages(self) -> bool:
        return self.role == "manage"


class Gate:
    def __init__(self, access: Access, logins: Logins) -> None:
        self.access = access
        self.logins = logins
        self._tries_from = Allowance("30/minute")
        self._tries_as = Allowance("10 per 5 minutes")
        self._hashing = asyncio.Lock()

    async def log_in(self, request: Request, name: str, password: str) -> Login:
        self._tries_from.spend(request.client.host if request.client else "")
        self._tries_as.spend(folded(name))
        async with self._hashing:  # each takes its own 19 MB
            if login := await asyncio.to_thread(self.logins.check, name, password):
                return login
        raise InputError(_("that name and password do not match"))

    def log_out(self, request: Request) -> None:
        self.logins.end(request.cookies.get(COOKIE, ""))

    def who(self, request: Request) -> Person | None:
        """Until there is a login or a token, whoever sits at this machine manages the page."""
        access = self.access
        if access.by_ingress(request):
            name = request.headers.get("x-remote-user-display-name", "").encode("latin-1").decode(errors="replace")
            return Person(name, "manage" if access.by_administrator(request) else "view")
        if access.by_token(request):
            return Person("", "manage")
        if login := self.logins.holder(request.cookies.get(COOKIE, "")):
            return Person(login.name, login.role, logged_in=True)
        is_open = not (access.token or access.ingress or self.logins.in_use)
        return Person("", "manage") if is_open and is_local(request) else None

    async def admit_program(self, request: Request) -> None:
        """The API's guard. It is no way round the logins, even through a proxy that looks like this machine."""
        if not (self.access.by_token(request) or self.access.by_ingress(request)) and self.logins.in_use:
            raise unauthorized()
        await self.access.admit(request)


async def from_own_page(request: Request) -> None:
    """Refuse cross-site requests: another site's form cannot add a header, and CORS never lets its script."""
    if request.method != "GET" and OWN_HEADER not in request.headers:
        raise HTTPException(403, _("this must come from the page itself"))
