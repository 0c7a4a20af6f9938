"""What every handler needs: the service, the person who asks, and a way to answer."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Annotated, Any

from fastapi import Body, Depends, HTTPException, Request
from fastapi import Path as InPath
from fastapi.responses import HTMLResponse

from doings.core.clock import NEVER, to_datetime, to_instant
from doings.core.errors import InputError
from doings.home.home import Home
from doings.insights.measures import day_name
from doings.server.notices.desk import Desk
from doings.server.notices.verdict import blindness
from doings.server.service import Service
from doings.server.web.gate import Gate, Person
from doings.server.web.rendering import render

_YEARS = range(1990, 2200)


@dataclass(frozen=True)
class Site:
    service: Service
    desk: Desk
    gate: Gate


class Call:
    """One request by someone who has been let in."""

    def __init__(self, site: Site, person: Person) -> None:
        self.service, self.engine, self.desk, self.person = site.service, site.service.engine, site.desk, person
        self.logins, self.now = site.gate.logins, site.service.now()

    @property
    def home(self) -> Home:
        return self.engine.home

    @property
    def today(self) -> date:
        return self.local(self.now).date()

    def local(self, instant: int) -> datetime:
        return to_datetime(instant, self.home.timezone)

    def instant(self, moment: datetime | date) -> int:
        """Of a time on the home's clocks, or of a date's midnight."""
        if moment.year not in _YEARS:
            raise InputError(f"the year {moment.year} looks like a slip")
        moment = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
        return to_instant(moment, self.home.timezone)

    def when(self, instant: int) -> str:
        """'14:05' today, and otherwise with its day."""
        local = self.local(instant)
        days_ago = (self.today - local.date()).days
        day = "yesterday" if days_ago == 1 else day_name(local.date())
        return f"{local:%H:%M}" if not days_ago else f"{day}, {local:%H:%M}"

    def at(self, instant: int) -> str:
        """As `when`, within a sentence."""
        when = self.when(instant)
        return f"at {when}" if when[0].isdigit() else when.replace(",", " at")

    def change_home(self, data: dict[str, Any]) -> None:
        try:
            home = Home.from_data(data)
        except InputError as error:  # the path of a setting in a home file means nothing beside a form
            raise InputError(
                re.sub(r"^prompting\.reminders\.\d+: |^(carers|live|prompting)\.", "", str(error))
            ) from error
        self.engine.set_home(home)

    def page(self, name: str, **context: Any) -> HTMLResponse:
        notices = self.desk.book.recent(self.now)
        return render(
            name,
            call=self,
            home=self.home,
            status=self.engine.status(),
            blindness=blindness(self.service),
            waiting=[notice for notice in notices if notice.is_waiting],
            **context,
        )


async def _site(request: Request) -> Site:
    return request.app.state.site


async def _viewer(request: Request) -> Call:
    site: Site = request.app.state.site
    if person := site.gate.who(request):
        return Call(site, person)
    if request.method == "GET":
        raise HTTPException(303, "log in first", {"Location": "login"})  # relative, to stay under any prefix
    raise HTTPException(401, "log in first")


async def _manager(request: Request) -> Call:
    if not (call := await _viewer(request)).person.manages:
        raise HTTPException(403, "your login can view, but not change this")
    return call


Anyone = Annotated[Site, Depends(_site)]
Viewer = Annotated[Call, Depends(_viewer)]
Manager = Annotated[Call, Depends(_manager)]

Number = Annotated[int, InPath(ge=0, lt=NEVER)]
Text = Annotated[str, Body(embed=True, max_length=2000)]
Switch = Annotated[bool, Body(embed=True)]
Moment = Annotated[datetime, Body(embed=True)]
