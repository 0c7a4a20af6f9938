"""The HTTP API. Handlers are async so that they run on the engine's thread."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, Request, Response

from doings.core.clock import DAY, to_instant
from doings.core.errors import InputError
from doings.core.tracks import ACTIVITY, STATE
from doings.home.home import Home
from doings.http.app import create_app
from doings.server import privacy
from doings.server.service import Service
from doings.server.sources import readings
from doings.server.status import iso

MAX_BODY = 2 * 2**20
RATE = "6000/minute"
REFUSALS_SHOWN = 20
_TIMES = ("start", "end", "time", "outcome_time", "since")

When = Annotated[datetime, Body(embed=True)]
Switch = Annotated[bool, Body(embed=True)]
Name = Annotated[str, Body(embed=True)]


def application(service: Service, admit: Callable[..., Any]) -> FastAPI:
    app = create_app("doings", max_body=MAX_BODY, rate=RATE)
    for routes in (_reading, _telling, _managing):
        app.include_router(routes(service), prefix="/api", dependencies=[Depends(admit)])
    return app


def _instant(service: Service, moment: datetime) -> int:
    return to_instant(moment, service.engine.home.timezone)


def _reading(service: Service) -> APIRouter:
    router = APIRouter()
    engine = service.engine

    async def period(start: datetime | None = None, end: datetime | None = None) -> tuple[int, int]:
        """By default, the last day."""
        last = _instant(service, end) if end else service.now() + 1
        return _instant(service, start) if start else last - DAY, last

    def plain(row: dict[str, Any]) -> dict[str, Any]:
        return row | {name: iso(row[name], engine.home.timezone) for name in _TIMES if name in row}

    Period = Annotated[tuple[int, int], Depends(period)]

    @router.get("/status")
    async def status() -> dict:
        return engine.status().to_data(engine.home.timezone)

    @router.get("/timeline")
    async def timeline(span: Period, track: str = ACTIVITY, online: bool = False) -> list:
        if track not in (ACTIVITY, STATE, *service.history.tracks()):
            raise InputError(f"there is no track {track[:64]!r}; /api/status lists them")
        spans = (service.history.said if online else service.history.timeline)(track, *span)
        return [plain(row) for row in spans.frame.to_dicts()]

    @router.get("/messages")
    async def messages(span: Period) -> list:
        return [plain(message._asdict()) for message in service.messages.between(*span)]

    @router.get("/questions")
    async def questions() -> list:
        return [plain(question._asdict()) for question in service.questions.open()]

    @router.get("/home")
    async def home() -> dict:
        return engine.home.to_data()

    return router


def _telling(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/events")
    async def events(request: Request) -> dict:
        """The reply comes once the events are on disk."""
        found, refused = readings.parse(readings.decode(await request.body()), service)
        if refused and not found:
            raise InputError(refused[0])
        stamped = [(service.stamp() if time is None else time, name, value) for time, name, value in found]
        refused_before = service.engine.intake.refused
        stored = service.engine.record(stamped)
        over_limit = service.engine.intake.refused - refused_before
        why = ["there are too many sensor names; a new sensor is recorded only if the home lists it"] * bool(over_limit)
        return {
            "stored": stored,
            "skipped": len(found) - stored - over_limit,
            "refused": len(refused) + over_limit,
            "why": why + refused[:REFUSALS_SHOWN],
        }

    @router.post("/questions/{question}")
    async def answer(question: int, activity: Name) -> None:
        service.questions.answer(question, activity)

    @router.post("/corrections")
    async def correct(start: When, end: When, activity: Name, resident: Annotated[str | None, Body()] = None) -> dict:
        return {"id": service.questions.correct(_instant(service, start), _instant(service, end), activity, resident)}

    @router.delete("/corrections/{answer}")
    async def withdraw(answer: int) -> None:
        service.questions.withdraw(answer)

    @router.post("/visits")
    async def visit(start: When, end: When) -> dict:
        return {"id": service.engine.mark_visit(_instant(service, start), _instant(service, end))}

    @router.post("/override")
    async def override(state: Name, until: Annotated[datetime | None, Body()] = None) -> None:
        service.engine.override(None if state == "auto" else state, _instant(service, until) if until else None)

    return router


def _managing(service: Service) -> APIRouter:
    router = APIRouter()

    @router.put("/home")
    async def set_home(data: dict[str, Any]) -> None:
        home = Home.from_data(data)
        if home.knowledge.ontology:
            raise InputError("knowledge.ontology names a file, so it can be set only in home.toml")
        service.engine.set_home(home)

    @router.post("/prompts")
    async def prompts(on: Switch) -> None:
        service.engine.allow_prompts(on)

    @router.post("/pause")
    async def pause(on: Switch) -> None:
        (service.pause if on else service.resume)()

    @router.post("/forget")
    async def forget(start: When, end: When) -> dict:
        """The reply gives the span that was forgotten, which stops at the present."""
        first, last = await service.forget_while_serving(_instant(service, start), _instant(service, end))
        return {"start": iso(first, service.engine.home.timezone), "end": iso(last, service.engine.home.timezone)}

    @router.post("/refit")
    async def refit() -> None:
        await service.refitter.refit()

    @router.get("/export")
    async def export() -> Response:
        return await exported(service)

    return router


async def exported(service: Service) -> Response:
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "doings.zip"
        await asyncio.to_thread(privacy.export, service.store.folder, path)
        headers = {"Content-Disposition": f"attachment; filename={path.name}", "Cache-Control": "no-store"}
        return Response(path.read_bytes(), media_type="application/zip", headers=headers)
