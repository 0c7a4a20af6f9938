"""Did they sleep, eat and open the pill box? Last night, and today so far."""

import numpy as np

from doings.core.clock import MINUTE
from doings.core.language import _
from doings.insights.days import CLOCK_CHANGE, counted
from doings.insights.diary import Intervals
from doings.insights.measures import MEASURES, duration
from doings.reporting import trends
from doings.reporting.trends import Tile
from doings.server.notices.recent import Weeks, diary_of
from doings.server.web.site import Call

TIMES_SHOWN = 4
ONE_OPENING = 10 * MINUTE  # lids that are lifted within this are one visit to the box
UNSEEN_WORTH_SAYING = 15 * MINUTE


def tiles(call: Call, weeks: Weeks | None) -> list[Tile]:
    found = _last_night(call, weeks) if weeks else []
    midnight = call.times.midnight(call.times.today)
    if not (diary := diary_of(call.service.history, midnight, call.now + 1)):
        return found
    unseen = call.now - midnight - int((diary.seen.end - diary.seen.start).sum())
    doubt = _("part of today was not seen") if unseen > UNSEEN_WORTH_SAYING else None
    if weeks and "meals" in weeks.days.columns:
        found.append(_count(call, _("Meals today"), counted(diary)["meals"].start, doubt))
    boxes = [sensor.name for sensor in call.home.catalogue if sensor.is_medicine and not sensor.senses_movement]
    if boxes:
        found.append(_pill_box(call, boxes, midnight, doubt))
    if weeks and "hours_out" in weeks.days.columns:
        out = diary.meaning("away").joined(0)
        minutes = float((out.end - out.start).sum()) / MINUTE
        left = _("left at {times}").format(times=_hours(call, out.start)) if minutes else ""
        found.append(Tile(_("Out today"), duration(minutes) if minutes else _("Not yet"), left, doubt, False))
    return found


def _last_night(call: Call, weeks: Weeks) -> list[Tile]:
    nightly = [name for name, measure in MEASURES.items() if measure.period == "night"]
    days = weeks.days.select(name for name in weeks.days.columns if name in ("date", CLOCK_CHANGE, *nightly))
    dated = MEASURES[nightly[0]].when(call.times.today)
    return [tile._replace(when=tile.when.replace(dated, _("last night"))) for tile in trends.tiles(days, weeks.notices)]


def _pill_box(call: Call, boxes: list[str], midnight: int, doubt: str | None) -> Tile:
    """From the sensors themselves: an opening that the recogniser missed could lead to a second dose."""
    uses = np.asarray(call.engine.uses(boxes, midnight, call.now + 1), np.int64)
    if call.engine.status().trouble.keys() & boxes:
        doubt = _("its sensor may be out of order")
    return _count(call, _("Pill box opened today"), Intervals(uses, uses).joined(ONE_OPENING).start, doubt)


def _count(call: Call, title: str, instants: np.ndarray, doubt: str | None) -> Tile:
    if not len(instants):
        return Tile(title, _("None seen"), "", doubt, False)
    return Tile(title, str(len(instants)), _("at {time}").format(time=_hours(call, instants)), doubt, False)


def _hours(call: Call, instants: np.ndarray) -> str:
    """The last few times of day."""
    hours = [call.times.hour(instant) for instant in instants[-TIMES_SHOWN:].tolist()]
    return ", ".join(["…", *hours] if len(instants) > TIMES_SHOWN else hours)
