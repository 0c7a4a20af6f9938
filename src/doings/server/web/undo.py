"""The last changes made on the page, each with the way to take it back."""

import secrets
from collections.abc import Callable

from doings.core.errors import InputError
from doings.core.language import _

MOST_KEPT = 100  # an undo is offered for moments only, so few are ever wanted

Undo = Callable[[], object]


class UndoLog:
    """Kept in memory. Only the browser that made a change is given its key."""

    def __init__(self) -> None:
        self._undos: dict[str, Undo] = {}

    def keep(self, undo: Undo) -> str:
        key = secrets.token_hex(16)
        self._undos[key] = undo
        if len(self._undos) > MOST_KEPT:
            del self._undos[next(iter(self._undos))]
        return key

    def run(self, key: str) -> None:
        if key not in self._undos:
            raise InputError(_("This can no longer be undone."))
        self._undos[key]()
        del self._undos[key]

    def clear(self) -> None:
        self._undos.clear()
