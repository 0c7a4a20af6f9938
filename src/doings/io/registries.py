"""Home Assistant's .storage folder, which knows each entity's room and the home's time zone and language."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from doings.core.errors import InputError
from doings.io import homeassistant
from doings.io.clues import Clue
from doings.io.files import File
from doings.io.typed import parse_json


@dataclass(frozen=True)
class Registries:
    folder: Path | None

    @classmethod
    def find(cls, named: str | Path | None, log: Path | None) -> Self:
        """In the folder that the user named, or else beside the log if they are there."""
        root = Path(named) if named else log.parent if log and log.is_file() else None
        places = [root / name for name in (".storage", "storage", ".")] if root else []
        folder = next((place for place in places if (place / "core.entity_registry").is_file()), None)
        if named and not folder:
            raise InputError("no core.entity_registry is there; name Home Assistant's .storage folder", named)
        return cls(folder)

    @property
    def timezone(self) -> str | None:
        return self._data("config").get("time_zone")

    @property
    def language(self) -> str | None:
        return str(self._data("config").get("language") or "") or None

    def describe(self, states: homeassistant.Entries) -> dict[str, Clue]:
        """What the registries and these states say of each entity."""
        try:
            devices = self._data("device_registry")
            return homeassistant.describe(
                states,
                self._data("entity_registry").get("entities", ()),
                [*devices.get("devices", ()), *devices.get("child_devices", ())],
                self._data("area_registry").get("areas", ()),
                self._data("floor_registry").get("floors", ()),
            )
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError("these are not Home Assistant's registries", self.folder) from error

    def _data(self, name: str) -> dict[str, Any]:
        if not (self.folder and (path := self.folder / f"core.{name}").is_file()):
            return {}
        return parse_json(File(path, {})).get("data", {})
