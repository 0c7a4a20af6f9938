"""From a method's decisions to a timeline of states."""

from doings.core.clock import SECOND
from doings.core.errors import InputError, warn
from doings.core.events import Events
from doings.core.operations import Operations
from doings.core.spans import Change, Timeline
from doings.home.home import Home
from doings.presence import blind_spots
from doings.stream.cleaning import clean, require_use
from doings.stream.outages import OutageMask


def prepare(events: Events, home: Home) -> Operations:
    """Clean a log, and say what its sensors cannot show."""
    operations = clean(events, home)
    used = require_use(operations, events)
    if home.sensors and not home.sensors.keys() & set(used):
        raise InputError(f"shares no sensor with the home file; it has {', '.join(used[:3])}", events.source)
    for note in blind_spots(home):
        warn(note)
    return operations


def states(operations: Operations, changes: list[Change], online: bool) -> Timeline:
    """The timeline of a whole log, with its outages `unknown`."""
    masked = OutageMask(hindsight=not online).update(operations, changes)
    return Timeline.from_changes(masked, operations.now + SECOND, operations.zone, "state")
