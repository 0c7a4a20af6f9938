"""The hub's HTTP interface. No path names a home: the token alone says whose items are meant."""

import logging
import time
from importlib.resources import files
from typing import Annotated

from fastapi import Body, Depends, FastAPI, HTTPException, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.middleware.base import RequestResponseEndpoint

from doings.activities.knowledge.feedback import Feedback, Policy, Update, Words
from doings.http.app import create_app, listen, server, url_of
from doings.http.tokens import unauthorized
from doings.hub.database import HOUR_SECONDS, Database, DatabaseError
from doings.hub.protocol import MAX_BODY, Enrolment

log = logging.getLogger(__name__)


def serve(app: FastAPI, host: str = "127.0.0.1", port: int = 8098) -> None:
    """Run an `application` until interrupted."""
    with listen(host, port) as listener:
        log.info("the hub is at %s", url_of(host, listener))
        server(app).run([listener])


def application(
    database: Database, policy: Policy | None = None, home_rate: int = 60, address_rate: int = 600
) -> FastAPI:
    """A home may make `home_rate` calls an hour, and an address `address_rate` a minute."""
    app = create_app("doings hub", max_body=MAX_BODY, rate=f"{address_rate}/minute", openapi=True)
    _describe(app)

    def known(sent: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]) -> int:
        if not (sent and (home := database.home_of(sent.credentials))):
            raise unauthorized()
        return home

    def within_rate(home: Annotated[int, Depends(known)]) -> int:
        if database.count_call(home) > home_rate:
            wait = HOUR_SECONDS - int(time.time()) % HOUR_SECONDS
            refusal = f"over the limit of {home_rate} calls an hour for a home; try again in {wait} s"
            raise HTTPException(429, refusal, {"Retry-After": str(wait)})
        return home

    @app.post("/v1/homes", status_code=201)
    def enrol(invitation: Annotated[str, Body(embed=True, max_length=200)]) -> Enrolment:
        """Trade an invitation for a token, which is shown only this once."""
        if not (token := database.enrol(invitation.strip())):
            raise HTTPException(403, "this invitation is unknown, used or expired; ask the operator for another")
        return Enrolment(token=token)

    @app.get("/v1/vocabulary", dependencies=[Depends(within_rate)])
    def vocabulary() -> Words:
        """The only words that feedback may hold."""
        return database.vocabulary()

    @app.put("/v1/feedback", status_code=204)
    def send(feedback: Feedback, home: Annotated[int, Depends(within_rate)]) -> None:
        """Replace all that this home sent before. It is on disk when the reply comes."""
        if not database.keep(home, feedback):
            raise unauthorized()

    @app.get("/v1/feedback")
    def held(home: Annotated[int, Depends(within_rate)]) -> Feedback | None:
        """What the hub holds from this home."""
        return database.feedback(home)

    @app.get("/v1/update")
    def update(home: Annotated[int, Depends(within_rate)]) -> Update:
        """What several other homes agree on, for the event types of the profile that this home last sent."""
        return database.update_for(home, policy or Policy())

    @app.delete("/v1/home", status_code=204)
    def withdraw(home: Annotated[int, Depends(known)]) -> None:
        """Delete all that this home sent, and its token, so that no upload still on its way can bring it back."""
        database.remove(home)

    @app.middleware("http")
    async def name_the_limit(request: Request, call_next: RequestResponseEndpoint) -> Response:
        reply = await call_next(request)
        too_large = {"detail": f"over the limit of {MAX_BODY // 1024} KB for a request"}
        return JSONResponse(too_large, 413) if reply.status_code == 413 else reply

    @app.exception_handler(DatabaseError)
    async def unavailable(_: Request, error: DatabaseError) -> JSONResponse:
        log.error("%s", error)
        return JSONResponse({"detail": "the hub cannot use its database; try again later"}, 503)

    return app


def _describe(app: FastAPI) -> None:
    """The OpenAPI page, with scripts that the hub itself serves."""
    app.mount("/static", StaticFiles(directory=str(files("fastapi_offline") / "static")))

    @app.get("/", include_in_schema=False)
    @app.get("/docs", include_in_schema=False)
    def page() -> HTMLResponse:
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title=app.title,
            swagger_js_url="static/swagger-ui-bundle.js",
            swagger_css_url="static/swagger-ui.css",
            swagger_favicon_url="static/favicon.png",
            swagger_ui_parameters={"validatorUrl": None},
        )
