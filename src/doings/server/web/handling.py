"""What holds for every route of the page: it speaks the browser's language, and refuses in words."""

import re
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute

from doings.core.errors import DoingsError, InputError
from doings.core.language import LANGUAGES, _, speaking
from doings.server.web.rendering import render


class PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_in_words(request: Request) -> Response:
            with speaking(language_of(request)):
                try:
                    return await handle(request)
                except RequestValidationError as error:
                    return refusal(request, 422, _unreadable(request, error))
                except DoingsError as error:
                    return refusal(request, 400 if isinstance(error, InputError) else 503, str(error))
                except HTTPException as error:
                    if request.method != "GET" or error.status_code < 400:
                        raise
                    return refusal(request, error.status_code, error.detail)

        return handle_in_words


def language_of(request: Request) -> str:
    """The browser's first language that doings speaks, or else the home's. Browsers list theirs best first."""
    wanted = re.findall(r"(?:^|,)\s*([a-z]+)", request.headers.get("accept-language", "").lower())
    return next((code for code in wanted if code in LANGUAGES), request.app.state.site.service.engine.home.language)


def refusal(request: Request, status: int, why: str) -> Response:
    """A page for someone who followed an address, and data for a form."""
    if request.method != "GET":
        return JSONResponse({"detail": why}, status)
    page = render("refused", why=why)
    page.status_code = status
    return page


def _unreadable(request: Request, error: RequestValidationError) -> str:
    fault = error.errors()[0]
    if request.method == "GET":
        return _("There is no page at this address.")
    if "date" in fault["type"]:
        return _("Give a whole date and time for both the start and the end.")
    if fault["type"] == "string_too_long":
        return _("That text is too long.")
    return _("The form could not be read. Load the page again, and try once more.")
