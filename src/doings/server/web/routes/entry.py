"""What belongs to no tab: logging in and out, undo, the style and script, and an address that leads nowhere."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from doings.core.language import _
from doings.server.web.gate import COOKIE
from doings.server.web.handling import PageRoute
from doings.server.web.logins import SESSION_SECONDS
from doings.server.web.rendering import ASSETS, asset, render
from doings.server.web.site import Anyone, Reply, Text, Viewer

router = APIRouter(route_class=PageRoute)


@router.get("/page.{kind}")
async def page_asset(kind: Literal["css", "js"]) -> Response:
    name = f"page.{kind}"
    return Response(asset(name), media_type=ASSETS[name], headers={"Cache-Control": "max-age=31536000, immutable"})


@router.get("/login")
async def login_form(site: Anyone, request: Request) -> Response:
    if site.gate.who(request):
        return RedirectResponse("./", 303)
    return render("login", has_logins=bool(site.gate.logins.all()))


@router.post("/login")
async def log_in(site: Anyone, request: Request, name: Text, password: Text) -> Response:
    login = await site.gate.log_in(request, name, password)
    reply = JSONResponse({"go": "./"})
    secure = request.headers.get("origin", "").startswith("https:")
    # With no path, the cookie belongs to whatever prefix the page is under.
    reply.set_cookie(COOKIE, login.session(), SESSION_SECONDS, path=None, secure=secure, httponly=True, samesite="lax")
    return reply


@router.post("/logout")
async def log_out(site: Anyone, request: Request) -> Response:
    site.gate.log_out(request)
    reply = JSONResponse({"go": "login"})
    reply.set_cookie(COOKIE, "", 0, path=None, httponly=True)
    return reply


@router.post("/undo")
async def undo(call: Viewer, key: Text) -> Reply:
    call.site.undo_log.run(key)
    return call.done(_("Undone."))


@router.get("/{name}")
async def no_such_page(call: Viewer, name: str) -> Response:
    raise HTTPException(404, _("There is no page at this address."))
