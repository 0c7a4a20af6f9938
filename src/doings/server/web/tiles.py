"""Did they sleep, eat and open the pill box? Last night, and today so far."""

import numpy as np

from doings.core.clock import DAY, MINUTE
from doings.core.events import Events
from doings.core.operations import Op
from doings.home.settings.prompting import names_medicine
from doings.insights.days import counted
from doings.insights.diary import Stretches
from doings.insights.measures import MEASURES, duration
from doings.reporting import trends
from doings.reporting.trends import Tile
from doings.server.notices.recent import Weeks, diary_of
from doings.server.web.site import Call
from doings.stream.cleaning import clean

TIMES_SHOWN = 4
_UNSEEN = "part of today was not seen"


def tiles(call: Call, weeks: Weeks | None) -> list[Tile]:
    midnight, found = call.instant(call.today), []
    if weeks:
        nightly = [name for name in weeks.days.columns if name in MEASURES and MEASURES[name].period == "night"]
        found += trends.tiles(weeks.days.select("date", *nightly), weeks.notices)
    if not (diary := diary_of(call.service.history, midnight, call.now + 1)):
        return found
    seen = int((diary.seen.end - diary.seen.start).sum())
    doubt = _UNSEEN if call.now - midnight - seen > 15 * MINUTE else None
    if weeks and "meals" in weeks.days.columns:
        found.append(_times(call, "Meals today", counted(diary)["meals"].start, doubt))
    if boxes := [
        n for n, s in call.home.sensors.items() if s.kind in ("contact", "item") and names_medicine(s.object or "")
    ]:
        offline = "its sensor may be out of order" if call.engine.status().trouble.keys() & boxes else None
        found.append(_times(call, "Pill box opened today", _openings(call, boxes, midnight), offline or doubt))
    if weeks and "hours_out" in weeks.days.columns:
        out = diary.meaning("away").joined(0)
        minutes = float((out.end - out.start).sum()) / MINUTE
        found.append(
            Tile("Out today", duration(minutes) if minutes else "Not yet", _at(call, out.start, "from"), doubt, False)
        )
    return found


def _times(call: Call, title: str, times: np.ndarray, doubt: str | None) -> Tile:
    return Tile(title, str(len(times)) if len(times) else "None seen", _at(call, times, "at"), doubt, False)


def _at(call: Call, times: np.ndarray, word: str) -> str:
    shown = ", ".join(map(call.when, times[-TIMES_SHOWN:].tolist()))
    return f"{'last ' * (len(times) > TIMES_SHOWN)}{word} {shown}" if shown else ""


def _openings(call: Call, boxes: list[str], midnight: int) -> np.ndarray:
    """From the sensors themselves: an opening that the recogniser missed could lead to a second dose."""
    names = [name for box in boxes for name in (box, *call.home.sensors[box].aliases)]
    sql = f"SELECT time, sensor, value FROM events WHERE time >= ? AND sensor IN ({', '.join('?' * len(names))})"
    readings = call.service.store.rows(f"{sql} ORDER BY time, id", midnight - DAY, *names)
    operations = clean(Events.from_rows(readings, call.home.timezone), call.home).between(midnight)
    times = operations.time[(operations.op == Op.ON) | (operations.op == Op.PULSE)]
    return Stretches(times, times).joined(10 * MINUTE).start
