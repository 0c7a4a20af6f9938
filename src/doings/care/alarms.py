"""The watch on alarms: smoke, gas, leaks, falls and calls for help."""

from collections.abc import Iterator

from doings.care import kinds
from doings.care.situation import Situation
from doings.care.watch import PendingNotice, Watch
from doings.core.clock import MINUTE, NEVER
from doings.core.language import N_, _, spoken_term
from doings.core.operations import Op
from doings.home.catalogue import Sensor

SAME_ALARM = 10 * MINUTE  # one that sounds again within this is not told twice, and has not stopped
_SENTENCES = {
    "smoke_alarm": N_("The smoke alarm went off at {time}."),
    "gas_alarm": N_("The gas alarm went off at {time}."),
    "carbon_monoxide_alarm": N_("The carbon monoxide alarm went off at {time}."),
    "leak_alarm": N_("A water leak was sensed at {time}."),
    "fall_alarm": N_("A fall was sensed at {time}."),
    "help_button": N_("The help button was pressed at {time}."),
}


class AlarmWatch(Watch):
    """A fall or a call for help is over only when a carer says so: its sensor resets by itself within seconds."""

    KINDS = frozenset((kinds.ALARM, kinds.HELP))
    STATE = ("sounded", "called")

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self.sounded: dict[str, list[int]] = {}
        """When each alarm last began and stopped. While it sounds, it stops NEVER."""
        self.called = -NEVER
        """When the resident last answered that they need help."""

    def see(self, instant: int, sensor: Sensor, op: int, level: float) -> None:
        began, stopped = self.sounded.get(sensor.name, (-NEVER, -NEVER))
        if op in (Op.ON, Op.PULSE) or (op == Op.STATE and level == 1):
            is_new = instant > (stopped if op == Op.STATE else min(stopped, began)) + SAME_ALARM
            self.sounded[sensor.name] = [instant if is_new else began, instant if op == Op.PULSE else NEVER]
        elif op in (Op.OFF, Op.STATE) and stopped == NEVER:
            self.sounded[sensor.name] = [began, instant]

    def pending(self, now: int) -> Iterator[PendingNotice]:
        for name, (began, _stopped) in self.sounded.items():
            if began == now:
                yield self._notice(self.home.catalogue[name], now)
        if self.called == now:
            text = _("The resident asked for help at {time}.").format(time=self.situation.spoken(now, now))
            yield PendingNotice(now, kinds.HELP, now, text, text)

    def ending(self, notice: PendingNotice, now: int) -> str | None:
        if notice.kind == kinds.ALARM and now >= self.sounded[notice.sensor][1] + SAME_ALARM:
            return _("The alarm has stopped.")
        return None

    def _notice(self, sensor: Sensor, now: int) -> PendingNotice:
        known = (sentence for kind, sentence in _SENTENCES.items() if sensor.object.is_a(kind))
        discreet = _(next(known, N_("An alarm went off at {time}."))).format(time=self.situation.spoken(now, now))
        where = _("Room: {room}.").format(room=spoken_term(sensor.room.name)) if sensor.room else ""
        kind = kinds.HELP if sensor.object.is_a("fall_alarm", "help_button") else kinds.ALARM
        return PendingNotice(now, kind, now, f"{discreet} {where}".strip(), discreet, sensor=sensor.name)
