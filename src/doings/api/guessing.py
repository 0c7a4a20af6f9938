"""For a first try, before there is a home file."""

from doings.core.errors import warn
from doings.core.events import Events
from doings.home.home import Home


def home_or_guess(home: Home | None, events: Events, online: bool = False) -> Home:
    """With no home, what the sensors' names suggest. Not online, where a guess from the whole log would look ahead."""
    if home or online:
        return home or Home()
    from doings.io.drafting import draft

    guess = draft({}, events).home
    if not guess.is_described:
        return Home()
    warn("with no home file, rooms and objects are guessed from the sensors' names; doings init drafts one to correct")
    return guess
