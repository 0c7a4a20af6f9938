"""Phones, a speaker and a voice satellite. Each action lists the calls made to it in a state."""

from homeassistant.core import SupportsResponse

ACTIONS = (
    "notify.phone",
    "notify.carer",
    "notify.watchdog",
    "tts.speak",
    "assist_satellite.announce",
    "assist_satellite.ask_question",
)


async def async_setup(hass, _config):
    async def note(call):
        entity = f"stand_ins.{call.domain}_{call.service}"
        earlier = state.attributes["calls"] if (state := hass.states.get(entity)) else []
        hass.states.async_set(entity, len(earlier) + 1, {"calls": [*earlier, dict(call.data)]})
        return {"id": "cooking", "sentence": "I was cooking"} if call.return_response else None

    for action in ACTIONS:
        hass.services.async_register(*action.split("."), note, supports_response=SupportsResponse.OPTIONAL)
    hass.states.async_set("assist_satellite.kitchen", "idle")
    return True
