"""The Set-up tab, the home's settings, and turning care on."""

from datetime import timedelta
from typing import Annotated, Any

from babel import Locale
from fastapi import APIRouter, Body, Response

from doings.care import CHOICES, coverage
from doings.core.language import LANGUAGES, N_, _
from doings.pipeline.followers import care_of
from doings.presence import resident_names
from doings.server.outputs.reach import resident_reach
from doings.server.web import guide
from doings.server.web.editing import edited, in_words, read_edits, save, with_values
from doings.server.web.handling import PageRoute
from doings.server.web.rendering import resident_title
from doings.server.web.routes.sensors import sensor_lists
from doings.server.web.site import Manager, Reply, Switch

SETTINGS = {
    "name": N_("Name"),
    "timezone": N_("Time zone"),
    "language": N_("Language of prompts and notices"),
    "residents": N_("Residents"),
    "pets": N_("There are pets"),
    "unsensed_exits": N_("There is a way out with no sensor, such as a garden door"),
    "carers.tell": N_("How soon to tell"),
    "carers.watched": N_("Whom care watches"),
    "carers.up_by": N_("Not up by"),
    "carers.bathroom_minutes": N_("Most minutes in the bathroom"),
    "carers.still_hours": N_("Most hours of little movement"),
    "carers.night": N_("Night"),
    "carers.repeat_minutes": N_("Minutes until a notice is repeated"),
    "carers.daily_message": N_("Daily message at"),
    "prompting.quiet_hours": N_("Quiet hours"),
    "live.notify": N_("Phone"),
    "live.satellite": N_("Voice satellite"),
    "live.speaker": N_("Speaker"),
    "live.tts": N_("The speaker's voice"),
    "live.questions_per_day": N_("Questions a day"),
    "live.keep_days": N_("Days to keep"),
}
"""Those that the page may change, by their place in the home file, with their labels."""

router = APIRouter(route_class=PageRoute)


@router.get("/setup")
async def setup(call: Manager, find: str = "") -> Response:
    """`find` narrows the list of entities that were passed over."""
    care = care_of(call.engine.pipeline)
    home_assistant = call.service.home_assistant
    residents = resident_names(call.home)
    has_history = call.service.history.first_time() is not None
    return call.page(
        "setup",
        labels={name: _(label) for name, label in SETTINGS.items()},
        languages={code: Locale(code).languages[code].title() for code in LANGUAGES},
        step=guide.next_step(call),
        sensors=sensor_lists(call, find),
        find=find,
        tell_choices={choice: _(label) for choice, label in CHOICES.items()},
        has_history=has_history,
        previews=call.site.preview.get() if has_history else None,
        coverage=coverage(call.home),
        limits=care.limits_in_words() if care else [],
        watched_choices={"": _("Everyone who lives here")} | {name: resident_title(name) for name in residents},
        reach=resident_reach(call.service),
        entities=lambda domain: home_assistant.choices(domain) if home_assistant else [],
        book=call.desk.book,
        logins=call.site.gate.logins.all(),
    )


@router.post("/setup")
async def change_settings(call: Manager, form: dict[str, Any]) -> Reply:
    """The form holds only the fields that were changed, and under `was` what they showed before."""
    edits = read_edits(form, SETTINGS)
    home = edited(call, edits)
    if home.live.keep_days < call.home.live.keep_days:
        oldest = call.times.day(call.times.today - timedelta(home.live.keep_days))
        question = _("Delete everything from before {day} tonight, for good?").format(day=oldest)
        call.confirm(question, _("Keep less"))
    changes = "; ".join(f"{edit.label}: {in_words(edit.value)}" for edit in edits)
    return call.done(_("Saved. {changes}.").format(changes=changes), save(call.engine, home))


@router.post("/care")
async def switch_care(call: Manager, on: Switch) -> Reply:
    home = with_values(call.home, {("care",): on})
    if not on:
        effect = _("Nobody will be told of a long stillness, a late morning or a night exit.")
        call.confirm(_("Turn care off?"), _("Turn care off"), [effect])
        return call.done(_("Care is off."), save(call.engine, home))
    covered = coverage(home)
    details = [*covered.missing, *covered.residents]
    if not call.desk.book.carers():
        details.append(_("No carer is set up yet, so notices show on this page only."))
    if covered.trusted:
        trusted = ", ".join(sensor.name for sensor in covered.trusted)
        details.append(_("These sensors will count as signs of life: {sensors}.").format(sensors=trusted))
    call.confirm(_("Turn care on?"), _("Turn care on"), details)
    guide.finish(call, "care")
    reply = call.done(_("Care is on."), save(call.engine, home))
    following = guide.next_step(call)
    return reply | {"go": f"setup#{following}"} if following else reply


@router.post("/guide")
async def finish_step(call: Manager, step: Annotated[guide.Step, Body(embed=True)]) -> Reply:
    guide.finish(call, step)
    following = guide.next_step(call)
    return {"go": f"setup#{following}" if following else "./"}


@router.post("/guide/show")
async def show_guide(call: Manager, on: Switch) -> Reply:
    if on:
        guide.restart(call)
        return {"go": "setup#sensors"}
    guide.finish(call, *guide.STEPS)
    return call.done(_("The guide is put away. It can be started again at the foot of Set-up."))
