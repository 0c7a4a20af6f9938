from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from doings.home.settings import Section


def _named(domain: str) -> object:
    return Field(pattern=rf"^{domain}\.[a-z0-9_]+$")


class Live(Section):
    """How `doings serve` listens and speaks. Addresses and tokens are not here, since a model holds its home."""

    notify: Annotated[str | None, _named("notify")] = None
    """The Home Assistant action that reaches the resident's phone, such as notify.mobile_app_pixel."""
    satellite: Annotated[str | None, _named("assist_satellite")] = None
    speaker: Annotated[str | None, _named("media_player")] = None
    tts: Annotated[str | None, _named("tts")] = None
    questions_per_day: NonNegativeInt = 3
    keep_days: PositiveInt = 400
    topic: str = Field("doings", pattern=r"^[a-z][a-z0-9_]*$")
    """The root of its MQTT topics, and the start of its entities' ids."""
    zigbee2mqtt_topic: str = Field("zigbee2mqtt", pattern=r"^[^#+]+$")
