"""How things stand now."""

from collections.abc import Sequence

import numpy as np

from doings.core.clock import NEVER
from doings.core.operations import Op, Operations
from doings.core.spans import UNKNOWN, Change
from doings.core.tracker import Tracker
from doings.core.tracks import ACTIVITY, ALONE, INDOORS, STATE, VISIT, WHEREABOUTS

_TROUBLE = {Op.LOST.value: "unavailable", Op.STUCK.value: "stuck"}


class Present(Tracker):
    """Each track's latest span, the resident's last sign of life, and the sensors in trouble."""

    STATE = ("current", "last_sign", "trouble")

    def __init__(self) -> None:
        at_first = {ACTIVITY: UNKNOWN, STATE: UNKNOWN, VISIT: ALONE, WHEREABOUTS: INDOORS}
        self.current: dict[str, Sequence] = {
            track: Change(-NEVER, label, 1.0, "nothing sensed yet") for track, label in at_first.items()
        }
        self.last_sign: Sequence | None = None
        self.trouble: dict[str, str] = {}

    def update(self, operations: Operations, changes: dict[str, list[Change]]) -> None:
        if len(operations):
            self._note_signs(operations, [self.current[VISIT], *changes[VISIT]])
            self._note_trouble(operations)
        for track, news in changes.items():
            for change in news:
                if track not in self.current or change.label != self.current[track][1]:
                    self.current[track] = change

    def _note_signs(self, operations: Operations, visits: list[Sequence]) -> None:
        for row in operations.is_sign.nonzero()[0][::-1]:
            time = int(operations.time[row])
            while len(visits) > 1 and visits[-1][0] > time:
                visits.pop()
            if visits[-1][1] == ALONE:
                self.last_sign = time, operations.sensors[operations.sensor[row]]
                return

    def _note_trouble(self, operations: Operations) -> None:
        if self.trouble or operations.op.max() >= Op.LOST.value:
            codes, rows = np.unique(operations.sensor[::-1], return_index=True)
            for code, op in zip(codes.tolist(), operations.op[::-1][rows].tolist(), strict=True):
                if op in _TROUBLE:
                    self.trouble[operations.sensors[code]] = _TROUBLE[op]
                elif code >= 0:
                    self.trouble.pop(operations.sensors[code], None)
