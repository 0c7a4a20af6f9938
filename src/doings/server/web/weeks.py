"""The page shows a week at a time, so that it is no slower with a year stored."""

from datetime import date, timedelta
from typing import NamedTuple

from doings.core.clock import NEVER
from doings.server.web.site import Call

DAYS = 7


class Week(NamedTuple):
    first: date
    last: date
    earlier: date | None
    """The last day of the week before, if anything is stored from then."""
    later: date | None


def week_of(call: Call, until: date | None) -> Week:
    began = call.service.store.value("SELECT min(time) FROM events") or NEVER
    oldest = call.local(min(began, call.now)).date()
    last = max(min(until or call.today, call.today), oldest)
    first = last - timedelta(DAYS - 1)
    earlier = first - timedelta(1) if oldest < first else None
    return Week(first, last, earlier, last + timedelta(DAYS) if last < call.today else None)
