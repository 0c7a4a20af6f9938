"""What commands check and guess before they start."""

from doings.core.errors import InputError, warn
from doings.core.events import WHOLE_HOME, Events
from doings.home.home import Home


def home_or_guess(home: Home | None, events: Events, online: bool = False) -> Home:
    """With no home, what the sensors' names suggest. Not online, where a guess from the whole log would look ahead."""
    if home:
        require_daily_life(events, home)
        return home
    guess = _guess(events)
    require_daily_life(events, guess)
    if online or not guess.is_described:
        return Home()
    warn("with no home file, rooms and objects are guessed from the sensors' names; doings init drafts one to correct")
    return guess


def require_daily_life(events: Events, home: Home | None) -> None:
    """Refuse a log that has only machines in it, since any timeline of it would be made up."""
    catalogue = (home or _guess(events)).catalogue
    names = [name for name in events.sensors if name != WHOLE_HOME]
    if names and not any(catalogue[name].shows_daily_life for name in names):
        raise InputError(
            f"nothing in this log can show daily life: it has only sensors such as {', '.join(sorted(names)[:3])}, "
            "which can change with nobody there or which the home leaves out. It takes a motion sensor, a door contact "
            "or the like; if there is one, describe it in the home file",
            events.source,
        )


def _guess(events: Events) -> Home:
    from doings.io.drafting import draft

    return draft({}, events).home
