"""Events as JSON, from HTTP or MQTT: one object of `sensor`, `value` and perhaps `time`, or a list of them."""

import re
import unicodedata
from datetime import datetime
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, Field, ValidationError, model_validator
from pydantic_core import from_json

from doings.core.clock import DAY, MINUTE, NEVER, to_instant
from doings.core.errors import InputError
from doings.server.service import Service

LONGEST_TEXT = 255
Text = Annotated[str, Field(max_length=LONGEST_TEXT, pattern=r"^[^\x00-\x1f]*$")]


class Event(BaseModel, str_strip_whitespace=True, extra="allow"):
    sensor: Annotated[Text, Field(min_length=1, coerce_numbers_to_str=True)]
    value: Text | bool | int | float | None = ""
    time: datetime | None = None
    """ISO 8601, or seconds or milliseconds since 1970; by default, now."""

    @model_validator(mode="after")
    def _nothing_is_misnamed(self) -> Self:
        """Other keys, such as a battery level, are passed over, unless one may be the missing value or time."""
        for key in self.model_extra or ():
            if "value" not in self.model_fields_set or (self.time is None and re.search("time|date|^ts$", key, re.I)):
                raise InputError(f"has {key[:40]!r}; the keys are sensor, value and time")
        return self


class Parsed(NamedTuple):
    readings: list[tuple[int | None, str, str]]
    refused: list[str]


def decode(payload: bytes | bytearray) -> object:
    try:
        return from_json(payload.decode("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"not JSON: {error}") from error


def parse(data: object, service: Service) -> Parsed:
    """A faulty event is refused by itself, and the others stand."""
    parsed = Parsed([], [])
    now = service.now()
    zone = service.engine.home.timezone
    # One stamp from a wrong clock must not drag the stream years away.
    kept = service.engine.home.live.keep_days * DAY
    ahead = MINUTE if service.clock else kept
    anchor = None if not service.clock and service.engine.now == -NEVER else now
    for number, item in enumerate(data if isinstance(data, list) else [data], 1):
        try:
            event = Event.model_validate(item)
            time = None if event.time is None else to_instant(event.time, zone)
            if time is not None:
                time = service.engine.redate([(time, event.sensor, "")])[0][0]
            anchor = time if anchor is None else anchor
            if time is not None and anchor is not None and not -kept <= time - anchor <= ahead:
                raise InputError(f"{event.time} is {'in the future' if time > anchor else 'older than is kept'}")
            parsed.readings.append((time, unicodedata.normalize("NFC", event.sensor), as_value(event.value)))
        except ValidationError as error:
            fault = error.errors()[0]
            parsed.refused.append(f"event {number}: {': '.join([*map(str, fault['loc'][:1]), fault['msg']])}")
        except InputError as error:
            parsed.refused.append(f"event {number}: {error}")
    if service.clock and (times := [time for time, _, _ in parsed.readings if time is not None]):
        service.clock.allow_for(now - min(times))
    return parsed


def as_value(value: object) -> str:
    return (
        "unknown" if value is None else ("off", "on")[value] if isinstance(value, bool) else str(value)[:LONGEST_TEXT]
    )
