"""What every handler needs: the service, the person who asks, and ways to ask back and to answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any

from fastapi import Body, Depends, HTTPException, Request
from fastapi import Path as InPath
from fastapi.responses import HTMLResponse

from doings.core.clock import NEVER
from doings.core.errors import InputError
from doings.core.language import _, time_of_day
from doings.home.home import Home
from doings.server.notices.desk import Desk
from doings.server.notices.verdict import blindness
from doings.server.service import Service
from doings.server.web.gate import Gate, Person
from doings.server.web.preview import CarePreview
from doings.server.web.rendering import render
from doings.server.web.times import HomeTime
from doings.server.web.undo import Undo, UndoLog

Reply = dict[str, str]
"""What a form gets back: what is `said`, a key for `undo`, and an address to `go` to, each only if there is one."""


@dataclass(frozen=True)
class Site:
    service: Service
    desk: Desk
    gate: Gate
    preview: CarePreview
    undo_log: UndoLog = field(default_factory=UndoLog)


class Call:
    """One request by someone who has been let in. `answers` are theirs to the questions of `choose`."""

    def __init__(self, site: Site, person: Person, answers: Mapping[str, str]) -> None:
        self.site = site
        self.service = site.service
        self.engine = site.service.engine
        self.desk = site.desk
        self.person = person
        self.now = site.service.now()
        self.times = HomeTime(self.home.timezone, self.now)
        self._answers = answers

    @property
    def home(self) -> Home:
        return self.engine.home

    def choose(self, question: str, options: Sequence[str], details: Sequence[str] = ()) -> int:
        """The place of the option that the person chose. Call it before changing anything.

        Until they have chosen, the request ends here, and the page asks and sends it again. An answer holds only
        for the very words that were shown, so a question that has changed meanwhile is asked anew.
        """
        key = sha256(repr((question, options, details)).encode()).hexdigest()[:12]
        if self._answers.get(key, "") not in map(str, range(len(options))):
            raise HTTPException(409, {"question": question, "details": details, "options": options, "key": key})
        return int(self._answers[key])

    def confirm(self, question: str, go_on: str, details: Sequence[str] = ()) -> None:
        self.choose(question, [go_on], details)

    def instant(self, typed: datetime) -> int:
        """Of a time on the home's clocks. If they showed it twice, the person is asked which they mean."""
        instants = self.times.instants(typed)
        if len(instants) == 1:
            return instants[0]
        question = _("The clocks go back on {day}, so {time} comes twice. Which do you mean?")
        options = [_("The first, {time}"), _("The second, {time}")]
        chosen = self.choose(
            question.format(day=self.times.day(typed.date()), time=time_of_day(typed)),
            [option.format(time=self.times.hour(instant)) for option, instant in zip(options, instants, strict=True)],
        )
        return instants[chosen]

    def check_order(self, start: int, end: int) -> None:
        if end <= start:
            refusal = _("The end ({end}) must come after the start ({start}).")
            raise InputError(refusal.format(start=self.times.dated(start), end=self.times.dated(end)))

    def span(self, start: datetime, end: datetime) -> tuple[int, int]:
        edges = self.instant(start), self.instant(end)
        self.check_order(*edges)
        return edges

    def done(self, said: str, undo: Undo | None = None) -> Reply:
        """`said` tells what changed."""
        return {"said": said} | ({"undo": self.site.undo_log.keep(undo)} if undo else {})

    def page(self, name: str, **context: Any) -> HTMLResponse:
        return render(
            name,
            call=self,
            times=self.times,
            home=self.home,
            status=self.engine.status(),
            blindness=blindness(self.service),
            waiting=[notice for notice in self.desk.book.recent(self.now) if notice.is_waiting],
            **context,
        )


async def _site(request: Request) -> Site:
    return request.app.state.site


async def _viewer(request: Request) -> Call:
    site: Site = request.app.state.site
    if person := site.gate.who(request):
        return Call(site, person, request.query_params)
    if request.method == "GET":
        raise HTTPException(303, headers={"Location": "login"})  # relative, to stay under any prefix
    raise HTTPException(401, _("You are no longer logged in, so this was not saved. Log in, and try again."))


async def _manager(request: Request) -> Call:
    call = await _viewer(request)
    if not call.person.manages:
        raise HTTPException(403, _("You can view this home, but only someone who manages it can do this."))
    return call


Anyone = Annotated[Site, Depends(_site)]
Viewer = Annotated[Call, Depends(_viewer)]
Manager = Annotated[Call, Depends(_manager)]

Number = Annotated[int, InPath(ge=0, lt=NEVER)]
Text = Annotated[str, Body(embed=True, max_length=2000)]
Switch = Annotated[bool, Body(embed=True)]
Moment = Annotated[datetime, Body(embed=True)]
