"""Which of the resident's phone, voice satellite and speaker can be used now.

Home Assistant performs an action on an unavailable entity without complaint, so its state has to be looked at.
"""

from typing import NamedTuple

from doings.core.events import UNAVAILABLE
from doings.core.language import _
from doings.home.settings.live import Live
from doings.server.connections.home_assistant import HomeAssistant
from doings.server.service import Service


class ResidentChannels(NamedTuple):
    phone: bool
    satellite: bool
    speaker: bool


class Reach(NamedTuple):
    can_reach: bool
    sentence: str
    """How prompts reach the resident, or why they do not."""


def named_channels(settings: Live) -> ResidentChannels:
    return ResidentChannels(bool(settings.notify), bool(settings.satellite), bool(settings.speaker and settings.tts))


def usable_channels(settings: Live, client: HomeAssistant) -> ResidentChannels:
    """As Home Assistant last reported them."""

    def is_available(*entities: str | None) -> bool:
        return all(client.states.get(entity or "", UNAVAILABLE) != UNAVAILABLE for entity in entities)

    phone = bool(settings.notify) and (client.actions is None or settings.notify in client.actions)
    return ResidentChannels(phone, is_available(settings.satellite), is_available(settings.speaker, settings.tts))


async def refresh_channels(settings: Live, client: HomeAssistant) -> ResidentChannels:
    """Ask Home Assistant which can be used."""
    for entity in filter(None, (settings.satellite, settings.speaker, settings.tts)):
        await client.read_state(entity)
    return usable_channels(settings, client)


def resident_reach(service: Service) -> Reach:
    settings = service.engine.home.live
    client = service.home_assistant
    if not client:
        return Reach(False, _("Nothing can reach the resident: doings was started without Home Assistant."))
    if not any(named_channels(settings)):
        return Reach(False, _("Nothing can reach the resident: no phone, voice satellite or speaker is set up."))
    if not client.connected:
        return Reach(False, _("Nothing can reach the resident: the connection to Home Assistant is lost."))
    usable = usable_channels(settings, client)
    if usable.satellite or usable.speaker:
        both = _("The resident is reached aloud and by phone.")
        return Reach(True, both if usable.phone else _("The resident is reached aloud."))
    if usable.phone:
        return Reach(True, _("The resident is reached by phone only."))
    return Reach(False, _("Nothing can reach the resident: what is set up for that is unavailable in Home Assistant."))
