"""What a timeline says about someone's days: figures by day, the routine, what changed, and what goes with what."""

from doings.insights.changes import headline, notices
from doings.insights.correlation import correlate
from doings.insights.days import daily
from doings.insights.measures import MEASURES
from doings.insights.reading import read_values, read_visits
from doings.insights.usual import routine

__all__ = ["MEASURES", "correlate", "daily", "headline", "notices", "read_values", "read_visits", "routine"]
