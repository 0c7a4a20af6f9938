"""Whether all is well, in a few words. That takes sensors known to be alive, and a recent sign of life or a silence
that is explained."""

from typing import Literal, NamedTuple

from doings.core.clock import HOUR, MINUTE, NEVER
from doings.core.language import _, ngettext
from doings.core.spans import UNKNOWN
from doings.pipeline.followers import care_of
from doings.server.engine import Engine
from doings.server.service import Service
from doings.server.store.notices import Notice

BEHIND = 3 * MINUTE
# Sensors that have died look like a quiet home, so these hold whatever care has learned to expect.
LONGEST_UNHEARD_AWAKE = 3 * HOUR
LONGEST_UNHEARD = 12 * HOUR  # a long night, or a long day out


class Verdict(NamedTuple):
    tone: Literal["alarm", "heed", "unsure", "good", "plain"]
    words: str
    reason: str = ""
    """A sentence on why all is not known to be well, where no notice says so."""


def verdict(service: Service, notices: list[Notice]) -> Verdict:
    """The worst that can be said, given the recent notices."""
    waiting = [notice for notice in notices if notice.is_waiting]
    blind = blindness(service)
    if any(notice.is_urgent for notice in waiting):
        return Verdict("alarm", _("Please check now"))
    if any(notice.is_urgent and notice.is_ongoing for notice in notices):
        return Verdict("heed", _("Seen, but not over yet"))
    if blind:
        return Verdict("unsure", _("The home is out of sight"), blind)
    engine = service.engine
    if engine.home.care and (doubt := _doubt_of_sensors(engine) or _doubt_of_resident(engine)):
        return Verdict("unsure", _("Not sure that all is well"), doubt)
    if count := len(waiting):
        words = ngettext("{count} thing worth a look", "{count} things worth a look", count)
        return Verdict("heed", words.format(count=count))
    if any(notice.is_ongoing for notice in notices):
        return Verdict("heed", _("Seen, but not over yet"))
    return Verdict("good", _("All looks well")) if engine.home.care else Verdict("plain", _("Nothing to report"))


def blindness(service: Service) -> str | None:
    """Why the present is not known, if it is not."""
    status = service.engine.status()
    if status.fault:
        return _("Nothing is being recorded: {cause}").format(cause=status.fault)
    if status.paused:
        return _("Recording is paused, so nobody is being watched over.")
    if status.now == -NEVER:
        return _("No sensor has reported yet.")
    if not status.connected or service.now() > status.now + BEHIND * (service.clock.speed if service.clock else 1):
        return _("The connection to the sensors is lost.")
    return _("The sensors are not reporting.") if status.state.label == UNKNOWN else None


def _doubt_of_sensors(engine: Engine) -> str | None:
    """Why the sensors that would show life are not known to be alive, if they are not."""
    status = engine.status()
    catalogue = engine.home.catalogue
    heard = engine.last_heard()
    ill = {catalogue[name].name for name in status.trouble}
    proving = [sensor for sensor in catalogue if sensor.proves_life]
    watching = {sensor.name for sensor in [s for s in proving if s.senses_movement] or proving}
    if watching and 2 * len(watching & heard.keys() - ill) <= len(watching):
        return _("Half or more of the sensors that would show movement are not reporting.")
    times = [time for name, time in heard.items() if catalogue[name].proves_life]
    unheard = status.now - max(times, default=status.now)
    if unheard > (LONGEST_UNHEARD_AWAKE if status.state.label == "active" else LONGEST_UNHEARD):
        hours = unheard // HOUR
        words = ngettext(
            "Nothing has been sensed for {count} hour.", "Nothing has been sensed for {count} hours.", hours
        )
        return words.format(count=hours)
    return None


def _doubt_of_resident(engine: Engine) -> str | None:
    """Why the time since the last sign of life is not explained, if it is not."""
    care = care_of(engine.pipeline)
    if not care:
        return _("No sign of life has been seen yet.")
    silence = care.silence()
    return None if engine.now < silence.explained_until else silence.reason
