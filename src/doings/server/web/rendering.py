"""The page's templates, style and script, over those of the report. Everything put into them is escaped."""

from functools import cache
from hashlib import sha256
from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader

from doings.core.language import _
from doings.reporting import rendering
from doings.reporting.evidence import evidence_in_words
from doings.server.notices.delivery import delivery_lines, outcome_sentence

ASSETS = {"page.css": "text/css", "page.js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def resident_title(name: str) -> str:
    """Labels often number their residents, and a bare number reads as nothing."""
    return _("Resident {number}").format(number=name) if name.isdigit() else _sentence(name)


@cache
def templates() -> Environment:
    shared = rendering.templates()
    own = shared.overlay(loader=ChoiceLoader([PackageLoader("doings.server.web"), PackageLoader("doings.reporting")]))
    own.auto_reload = False
    own.filters = shared.filters | {"sentence": _sentence, "resident": resident_title, "why": evidence_in_words}
    own.globals = shared.globals | {"delivery_lines": delivery_lines, "outcome_sentence": outcome_sentence}
    return own


@cache
def asset(name: str) -> str:
    """The style or the script. It is the same in every language, since its words come from the page."""
    return templates().get_template(name).render()


@cache
def _edition() -> str:
    """It changes with the assets, so that browsers may keep them."""
    return sha256("".join(map(asset, ASSETS)).encode()).hexdigest()[:12]


def render(name: str, **context: Any) -> HTMLResponse:
    text = templates().get_template(f"tabs/{name}.html").render(tab=name, edition=_edition(), **context)
    return HTMLResponse(text, headers=_HEADERS)
