"""What people say was really going on: answers, corrections, and the activities that they typed."""

from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from doings.core.clock import HOUR, NEVER
from doings.core.errors import InputError
from doings.core.language import _
from doings.core.spans import OTHER, UNKNOWN
from doings.home.activity_names import title_of
from doings.server.web.handling import PageRoute
from doings.server.web.site import Call, Manager, Number, Reply, Text

LONG_CORRECTION = 12 * HOUR  # longer than a night's sleep
FAR_FROM_SPAN = 3 * HOUR  # moving an edge further is likelier a wrong day or hour than meant

Instant = Annotated[int | None, Field(ge=0, lt=NEVER // 16)]
router = APIRouter(route_class=PageRoute)


class CorrectionForm(BaseModel):
    """The `span_` fields are those of the span that was chosen, as it was shown."""

    start: datetime
    end: datetime
    activity: str = ""
    """Blank where only the times were changed."""
    resident: str = ""
    span_start: Instant = None
    span_end: Instant = None
    span_activity: str = ""


@router.post("/corrections")
async def correct(call: Manager, form: CorrectionForm) -> Reply:
    questions = call.service.questions
    name = questions.name_of(form.activity.strip() or form.span_activity)
    start = _edge(call, form.start, form.span_start)
    end = _edge(call, form.end, form.span_end)
    call.check_order(start, end)
    if start > call.now:
        raise InputError(_("{time} has not come yet.").format(time=call.times.dated(start)))
    if start < (oldest := call.service.history.first_time() or call.now) and start != form.span_start:
        refusal = _("{time} is before anything was recorded. The record starts on {first}.")
        raise InputError(refusal.format(time=call.times.dated(start), first=call.times.dated(oldest)))
    span = call.times.span(start, min(end, call.now))
    shown = (form.span_start or start, form.span_end or end)
    if end - start > LONG_CORRECTION or max(shown[0] - start, end - shown[1]) > FAR_FROM_SPAN:
        call.confirm(_("Mark all of this time as “{activity}”?").format(activity=title_of(name)), _("Mark it"), [span])
    is_retimed = name == form.span_activity
    answer = questions.correct(start, end, name, form.resident or None, shown if is_retimed else None)
    said = _("{span} is now “{activity}”.").format(span=span, activity=title_of(name))
    return call.done(said, partial(questions.withdraw, answer))


@router.post("/questions/{question}")
async def answer(call: Manager, question: Number, activity: Text) -> Reply:
    questions = call.service.questions
    asked = questions.get(question)
    if asked.answer and activity.strip() and asked.answer != questions.name_of(activity):
        conflict = _("Someone else has just answered “{activity}”.").format(activity=title_of(asked.answer))
        call.confirm(conflict, _("Save mine"))
    given = questions.answer(question, activity)
    if given is None:
        return call.done(_("The question is skipped."), partial(questions.reopen, question))
    said = _("{span} is now “{activity}”.").format(
        span=call.times.span(asked.start, asked.end), activity=title_of(questions.name_of(activity))
    )
    return call.done(said, partial(questions.withdraw, given))


@router.post("/answers/{answer}/remove")
async def withdraw(call: Manager, answer: Number) -> Reply:
    questions = call.service.questions
    withdrawn = questions.withdraw(answer)
    return call.done(_("Taken back. doings no longer learns from it."), partial(questions.restore, withdrawn))


@router.post("/activities/rename")
async def rename(call: Manager, activity: Text, name: Text) -> Reply:
    questions = call.service.questions
    name = questions.name_of(name, but_for=activity)
    titles = {"old": title_of(activity), "new": title_of(name)}
    if name != activity and name in activity_names(call):
        call.confirm(_("There is a “{new}” already. Make “{old}” a part of it?").format(**titles), _("Merge them"))
    renamed = questions.rename(activity, name)
    return call.done(_("“{old}” is now “{new}”.").format(**titles), partial(questions.restore, renamed))


@router.post("/activities/remove")
async def remove(call: Manager, activity: Text) -> Reply:
    questions = call.service.questions
    title = title_of(activity)
    call.confirm(_("Remove “{activity}”, and take back each answer that names it?").format(activity=title), _("Remove"))
    removed = questions.remove(activity)
    return call.done(_("“{activity}” is removed.").format(activity=title), partial(questions.restore, removed))


def activity_names(call: Call) -> list[str]:
    """Those to choose from, in the order of their titles. One that was typed is there before any refit."""
    names = {*call.engine.models.activities, *call.service.questions.typed()} - {OTHER, UNKNOWN}
    return [*sorted(names, key=title_of), OTHER]


def _edge(call: Call, typed: datetime, exact: int | None) -> int:
    """A time that was left as it was shown stands for the span's own edge, to the microsecond."""
    shown = exact and call.times.local(exact).replace(second=0, microsecond=0, tzinfo=None)
    return exact if exact and shown == typed else call.instant(typed)
