"""What is known of rooms, objects and activities: the reasoned ontology, with a home's own additions."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from doings.core.spans import OTHER, UNKNOWN
from doings.core.tracker import Data
from doings.home.settings.knowledge import Activity
from doings.home.words import Mention, folded, lexicon, mentions, words_of

if TYPE_CHECKING:
    from doings.home.home import Home

ONTOLOGY = files(__package__) / "ontology.ttl"
REASONED = files(__package__) / "ontology.json"
_AS_ROOMS = {"toilet": "toilet_room", "bathtub": "bathroom", "shower": "bathroom"}
"""Words such as 'toilet' and 'bath' name both an object and a room."""


@cache
def shipped() -> Data:
    """The built-in ontology after reasoning: its `things` and `activities` by name."""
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
    """What tells it from the home's other rooms or objects. True synonyms share it."""
    kinds: tuple[str, ...] = ()
    """All that it is in the ontology's terms, narrowest first."""

    def __bool__(self) -> bool:
        return bool(self.name)

    def is_a(self, *kinds: str) -> bool:
        return any(kind in self.kinds for kind in kinds)


class Vocabulary:
    """Resolves words. `root` says whether a word is meant as a room, an object, an alarm or an operation."""

    def __init__(self, home: "Home") -> None:
        own = home.model_dump(mode="json", exclude_defaults=True, include={"knowledge", "activities"})
        self.things = merged(shipped()["things"], own.get("knowledge", {}).get("things", {}))
        self._terms = {name: term for term, thing in self.things.items() for name in thing.get("also_called", ())}
        self._terms |= {term: term for term in self.things}
        self._languages = frozenset([home.language[:2].lower()])
        self._concepts: dict[tuple[str, str], Concept] = {}
        activities = merged(shipped()["activities"] if home.knowledge.builtin else {}, own.get("activities", {}))
        activities.pop(UNKNOWN, None)
        activities = {OTHER: activities.pop(OTHER, {})} | activities
        self.activities = {name: Activity.model_construct(**entry) for name, entry in activities.items()}

    def concept(self, name: str | None, root: str = "object") -> Concept:
        """What a word means. An unknown name is its own kind, and then of the kind that its words mention."""
        if not name:
            return Concept()
        if (name, root) not in self._concepts:
            known = self._canonical(name, root)
            kinds = [self.term(name, root)]
            if not known and (within := self._within(name, root)):
                kinds.append(within)
            for term in kinds:
                parents = map(self.term, self.things.get(term, {}).get("is_a", ()))
                kinds += [parent for parent in parents if parent not in kinds]
            self._concepts[name, root] = Concept(known or name, tuple(kinds))
        return self._concepts[name, root]

    def term(self, name: str, root: str = "object") -> str:
        """The ontology's class for a room or an object, or failing that the name itself."""
        term = self._canonical(name, root) or name
        if term not in self.things:
            term = lexicon().broader.get(term, term)
        return _AS_ROOMS.get(term, term) if root == "room" else term

    def kinds(self, name: str | None, root: str = "object") -> tuple[str, ...]:
        """All that a room or object is, narrowest first."""
        return self.concept(name, root).kinds

    def among(self, kinds: tuple[str, ...], names: Iterable[str], root: str = "object") -> bool:
        """Whether something of these `kinds` is one of the things named."""
        return any(self.term(name, root) in kinds for name in names)

    def room_of(self, kinds: tuple[str, ...]) -> str | None:
        """The room in which an object of these kinds usually is."""
        return next(filter(None, (self.things.get(kind, {}).get("room") for kind in kinds)), None)

    def main_object(self, found: Sequence[Mention]) -> Concept:
        """The object that a name is about: the longest phrase, then the last. A fridge door is a fridge."""
        rooms = {(mention.start, mention.end) for mention in found if mention.group == "room"}
        objects = [
            mention
            for mention in found
            if mention.group == "object"
            and (mention.start, mention.end) not in rooms  # the porte du bureau is no desk
            and self.concept(mention.term).is_a("object")  # and the guest bathroom is no guest
        ]
        best = max(objects, key=lambda each: (each.term != "door", each.end - each.start, each.start), default=None)
        return self.concept(best.term) if best else Concept()

    def rooms_in(self, found: Sequence[Mention]) -> list[Concept]:
        """The rooms that a name mentions, in order. Words such as 'toilet' count where no room is named outright."""
        terms = [mention.term for mention in found if mention.group == "room"]
        terms = terms or [mention.term for mention in found if mention.term in _AS_ROOMS]
        return [self.concept(term, "room") for term in terms]

    def _canonical(self, name: str, root: str) -> str | None:
        """The one name that a word shares with its true synonyms, if it is known."""
        term = self._terms.get(name)
        if term is None:
            by_group = lexicon().whole_names.get(folded(name), {})
            term = by_group.get(root) or by_group.get("object") or by_group.get("room")
        return _AS_ROOMS.get(term, term) if term and root == "room" else term

    def _within(self, name: str, root: str) -> str | None:
        """The class that an unknown name mentions: upstairs_bedroom_2 is a bedroom."""
        parts = name.split("_")
        phrases = ("_".join(parts[i : i + n]) for n in (3, 2, 1) for i in range(len(parts) - n, -1, -1))
        own = (self._terms[phrase] for phrase in phrases if phrase in self._terms)
        for term in own:
            if term not in shipped()["things"] and root in self.kinds(term, root):
                return term
        found = mentions(words_of(name), self._languages)
        if root == "object":
            concepts = [self.main_object(found)]
        elif root == "room":
            concepts = self.rooms_in(found)[::-1]
        else:
            concepts = [self.concept(mention.term) for mention in found if mention.group == root]
        return next((concept.kinds[0] for concept in concepts if concept), None)
