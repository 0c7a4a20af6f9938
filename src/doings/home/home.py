"""A home: its zone, who lives there, and what each sensor is."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, field_validator, model_validator

from doings.core.errors import InputError, blaming
from doings.home.catalogue import Catalogue
from doings.home.settings import Section
from doings.home.settings.carers import Carers
from doings.home.settings.knowledge import Activity, Knowledge
from doings.home.settings.live import Live
from doings.home.settings.occupancy import Occupancy
from doings.home.settings.prompting import Prompting
from doings.home.settings.sensors import SensorSettings
from doings.home.settings.sharing import Sharing

VERSION = 1
_UNLISTED = SensorSettings.model_construct()


class Home(Section):
    """The home file. `catalogue` resolves its sensors."""

    version: int = VERSION
    name: str = "Home"
    timezone: str | None = None
    language: str = "en"
    """Of prompts, questions and notices."""
    residents: PositiveInt = 1
    pets: bool = False
    care: bool = False
    unsensed_exits: bool = False
    heartbeat_minutes: PositiveFloat | None = None
    """The longest that a working source goes without any reading. Longer is an outage."""
    sensors: dict[str, SensorSettings] = Field(default_factory=dict)
    activities: dict[str, Activity] = Field(default_factory=dict)
    knowledge: Knowledge = Field(default_factory=Knowledge.model_construct)
    occupancy: Occupancy = Field(default_factory=Occupancy.model_construct)
    prompting: Prompting = Field(default_factory=Prompting.model_construct)
    live: Live = Field(default_factory=Live.model_construct)
    carers: Carers = Field(default_factory=Carers.model_construct)
    sharing: Sharing = Field(default_factory=Sharing.model_construct)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with blaming(path):
            try:
                text = Path(path).read_text("utf-8-sig").replace("\xa0", " ")
                home = cls.from_data(tomllib.loads(text), text)
            except UnicodeError as error:
                raise InputError("save it as UTF-8, which TOML always is; --encoding is for logs and tables") from error
            except tomllib.TOMLDecodeError as error:
                raise InputError(f"not valid TOML: {error}") from error
        if not home.knowledge.ontology:
            return home
        beside = {"ontology": str(Path(path).resolve().parent / home.knowledge.ontology)}
        return home.model_copy(update={"knowledge": home.knowledge.model_copy(update=beside)})

    @classmethod
    def from_data(cls, data: dict[str, Any], text: str = "") -> Self:
        """Validate; `text` is the file that `data` came from, in which to find the line at fault."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
            keys = [str(key) for key in fault["loc"]]
            cause = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
            cause = ": ".join(filter(None, (".".join(keys), cause.removeprefix("Value error, "))))
            raise InputError(cause, line=_line_of(keys, text)) from error

    def to_data(self) -> dict[str, Any]:
        return {"version": VERSION} | self.model_dump(mode="json", exclude_defaults=True)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        vars(copy).pop("catalogue", None)
        return copy

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self)

    @property
    def is_described(self) -> bool:
        return any(sensor.room or sensor.object for sensor in self.sensors.values())

    def sensor(self, name: str) -> SensorSettings:
        """A sensor's entry as the file gives it. `catalogue` says what it means."""
        return self.sensors.get(name, _UNLISTED)

    def describe(self, name: str) -> str:
        """A sensor in plain words: 'the fridge', 'the kitchen', or failing those its name."""
        sensor = self.catalogue[name]
        thing = sensor.object or sensor.room
        return f"the {thing.name.replace('_', ' ')}" if thing else sensor.name

    @field_validator("version")
    @classmethod
    def _not_newer(cls, version: int) -> int:
        if version > VERSION:
            raise ValueError("written by a newer doings; upgrade to open it")
        return version

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        try:
            return zone and ZoneInfo(zone).key
        except (KeyError, ValueError, OSError):
            if known := {name.lower(): name for name in available_timezones()}.get(str(zone).lower().replace(" ", "_")):
                return known
            raise ValueError(f"unknown time zone '{zone}'; use a name such as Europe/Amsterdam") from None

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        names = Counter(alias for name, sensor in self.sensors.items() for alias in {name, *sensor.aliases})
        if shared := [name for name, count in names.items() if count > 1]:
            raise ValueError(f"'{shared[0]}' names two sensors")
        return self


def _line_of(keys: list[str], text: str) -> int | None:
    position = None
    for key in keys:
        if found := re.compile(rf"(?<![\w-]){re.escape(key)}[\"']?\s*[=.\]]", re.I).search(text, position or 0):
            position = found.start()
    return None if position is None else text.count("\n", 0, position) + 1
