"""What is known of rooms, objects and activities: the reasoned ontology, with a home's own additions."""

import json
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from doings.core.spans import OTHER, UNKNOWN
from doings.core.tracker import Data
from doings.home.settings.knowledge import Activity

if TYPE_CHECKING:
    from doings.home.home import Home

ONTOLOGY, REASONED = (files(__package__) / name for name in ("ontology.ttl", "ontology.json"))
_AS_ROOMS = {"toilet": "toilet_room", "bathtub": "bathroom", "shower": "bathroom", "food_cupboard": "pantry"}
"""Words such as 'toilet' and 'bath' name both an object and a room."""


@cache
def shipped() -> Data:
    return json.loads(REASONED.read_bytes())


def merged(base: Data, extra: Data) -> Data:
    """Two tables of things or of activities as one. Lists of terms add up; anything else in `extra` replaces."""
    tables = dict(base)
    for name, entry in extra.items():
        known = base.get(name, {})
        lists = {
            key: [*known[key], *entry[key]]
            for key in entry
            if key not in ("hours", "minutes") and isinstance(known.get(key), list)
        }
        tables[name] = known | entry | {key: list(dict.fromkeys(terms)) for key, terms in lists.items()}
    return tables


class Concept(NamedTuple):
    """A room or an object, resolved. It is false where the home file names none."""

    name: str = ""
    """What tells it from the home's other rooms or objects."""
    kinds: tuple[str, ...] = ()
    """All that it is in the ontology's terms, narrowest first."""

    def __bool__(self) -> bool:
        return bool(self.name)

    def is_a(self, *kinds: str) -> bool:
        return any(kind in self.kinds for kind in kinds)


class Vocabulary:
    def __init__(self, home: "Home") -> None:
        own = home.to_data()
        self.things = merged(shipped()["things"], own.get("knowledge", {}).get("things", {}))
        self._names = {name: term for term, thing in self.things.items() for name in thing.get("also_called", ())}
        self._names |= {term: term for term in self.things}
        activities = merged(shipped()["activities"] if home.knowledge.builtin else {}, own.get("activities", {}))
        activities.pop(UNKNOWN, None)
        activities = {OTHER: activities.pop(OTHER, {})} | activities
        self.activities = {name: Activity.model_construct(**entry) for name, entry in activities.items()}

    def term(self, name: str, root: str = "object") -> str:
        """The ontology's word for a room or an object, or failing that the name itself."""
        term = self._names.get(name, name)
        return _AS_ROOMS.get(term, term) if root == "room" else term

    def kinds(self, name: str | None, root: str = "object") -> tuple[str, ...]:
        """All that a room or object is, narrowest first. An unknown name is of the kind that its words name."""
        found = [self.term(name, root)] if name else []
        if name and name not in self._names:
            found += self._within(name, root)[:1]
        for term in found:
            found += [kind for kind in map(self.term, self.things.get(term, {}).get("is_a", ())) if kind not in found]
        return tuple(found)

    def concept(self, name: str | None, root: str = "object") -> Concept:
        return Concept(name or "", self.kinds(name, root))

    def among(self, kinds: tuple[str, ...], names: Iterable[str], root: str = "object") -> bool:
        return any(self.term(name, root) in kinds for name in names)

    def room_of(self, kinds: tuple[str, ...]) -> str | None:
        return next(filter(None, (self.things.get(kind, {}).get("room") for kind in kinds)), None)

    def _within(self, name: str, root: str) -> list[str]:
        """The known terms among a name's words, longest and then last first: upstairs_bedroom_2 is a bedroom."""
        words = re.findall(r"[^\W\d_]+", name)
        phrases = ("_".join(words[i : i + n]) for n in (3, 2, 1) for i in range(len(words) - n, -1, -1))
        terms = [self.term(form, root) for p in phrases for form in (p, p.removesuffix("s")) if form in self._names]
        fitting = [term for term in terms if root in self.kinds(term, root)]
        return sorted(fitting, key=lambda term: term == "door")  # a fridge_door is a fridge
