"""The page shows a week at a time, so that it is no slower with a year stored."""

from datetime import date, timedelta
from typing import NamedTuple

from doings.server.web.site import Call

DAYS = 7


class Week(NamedTuple):
    first: date
    last: date
    start: int
    end: int
    earlier: date | None
    """The last day of the week before, if anything is stored from then."""
    later: date | None


def week_of(call: Call, until: date | None) -> Week:
    """The week that ends on `until`, or as near to that as anything is stored."""
    times = call.times
    oldest = times.local(min(call.service.history.first_time() or call.now, call.now)).date()
    last = max(min(until or times.today, times.today), oldest)
    first = last - timedelta(DAYS - 1)
    earlier = first - timedelta(1) if oldest < first else None
    later = last + timedelta(DAYS) if last < times.today else None
    return Week(first, last, times.midnight(first), times.midnight(last + timedelta(1)), earlier, later)
