"""How things stand now."""

from collections.abc import Sequence

import numpy as np

from doings.core.clock import NEVER
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Change
from doings.core.tracker import Tracker
from doings.core.tracks import ACTIVITY, ALONE, INDOORS, STATE, VISIT, WHEREABOUTS
from doings.presence.signs import Origin

_TROUBLE = {Op.LOST.value: "unavailable", Op.STUCK.value: "stuck"}


class Present(Tracker):
    """Each track's latest span, the last sign of life that was no visitor's or pet's, and the sensors in trouble."""

    STATE = ("current", "last_sign", "trouble")

    def __init__(self) -> None:
        at_first = {ACTIVITY: UNKNOWN, STATE: UNKNOWN, VISIT: ALONE, WHEREABOUTS: INDOORS}
        self.current: dict[str, Sequence] = {
            track: Change(-NEVER, label, 1.0, "nothing sensed yet") for track, label in at_first.items()
        }
        self.last_sign: Sequence | None = None
        self.trouble: dict[str, str] = {}

    def update(self, operations: Operations, changes: dict[str, list[Change]], origin: np.ndarray) -> None:
        """`origin` is that of each operation, as presence gives it."""
        for row in np.flatnonzero(origin >= Origin.ARRIVAL)[-1:]:
            self.last_sign = int(operations.time[row]), operations.sensors[operations.sensor[row]]
        if len(operations):
            self._note_trouble(operations)
        for track, news in changes.items():
            for change in news:
                if track not in self.current or change.label != self.current[track][1]:
                    self.current[track] = change

    def _note_trouble(self, operations: Operations) -> None:
        if self.trouble or operations.op.max() >= Op.LOST.value:
            codes, rows = np.unique(operations.sensor[::-1], return_index=True)
            for code, op in zip(codes.tolist(), operations.op[::-1][rows].tolist(), strict=True):
                if op in _TROUBLE:
                    self.trouble[operations.sensors[code]] = _TROUBLE[op]
                elif code >= 0:
                    self.trouble.pop(operations.sensors[code], None)
