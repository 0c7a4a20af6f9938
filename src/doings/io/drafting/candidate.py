"""A sensor that is being drafted: all that is known of it, and what has been decided."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from doings.home.catalogue import Group
from doings.home.vocabulary import Concept
from doings.io.clues import Clue, Entity
from doings.io.drafting.integrations import sort_of
from doings.io.drafting.names import Name, NameReader, main_room


@dataclass
class Decision:
    group: Group
    reason: str
    kind: str | None = None
    object: Concept = field(default_factory=Concept)
    guessed: tuple[str, ...] = ()
    """The fields that its owner should check."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Any other keys of its entry in the home file."""


class Candidate:
    """Names are read only when a rule asks, since most of a large home's entities are settled by their class."""

    def __init__(self, name: str, clue: Clue, values: list[str], reader: NameReader) -> None:
        """`values` are some of those that it reports."""
        self.name = name
        self.clue = clue
        self.values = values
        self.reader = reader
        self.entity = clue.entity or Entity("")
        self.integration = sort_of(self.entity.integration)

    @cached_property
    def full_name(self) -> Name:
        """What its owner calls it: its device's name and its own, or failing those its id."""
        if not self.clue.entity:
            return self.reader.read(f"{self.clue.device} {self.name} {self.clue.words}")
        return self.reader.read(f"{self.clue.device} {self._own_text}") if self._is_named else self.id

    @cached_property
    def own_name(self) -> Name:
        """What tells it from the other entities of its device."""
        return self.reader.read(self._own_text) if self._own_text else self.full_name

    @cached_property
    def id(self) -> Name:
        """Its entity id, which may hold an older name or a better one."""
        return self.reader.read(self.name.partition(".")[2]) if self.clue.entity else self.full_name

    @cached_property
    def model(self) -> Name:
        return self.reader.read(self.clue.model, True)

    @cached_property
    def cues(self) -> frozenset[str]:
        return self.full_name.cues | self.id.cues

    @cached_property
    def object(self) -> Concept:
        return self.full_name.object or self.id.object

    @cached_property
    def area(self) -> Concept:
        """The kind of room that its area is."""
        return self.reader.room(self.clue.room)

    @cached_property
    def named_room(self) -> Concept:
        return main_room(self.full_name.rooms or self.id.rooms)

    @cached_property
    def room(self) -> Concept:
        return self.area or self.named_room

    @cached_property
    def is_outdoors(self) -> bool:
        """Its area, its floor or its name is outdoors."""
        floor = self.reader.room(self.entity.floor)
        has_cue = "outdoor" in self.cues or "outdoor" in self.reader.read(self.clue.room or "").cues
        return has_cue or any(place.is_a("outdoors") for place in (self.area, self.named_room, floor))

    def concept(self, term: str) -> Concept:
        return self.reader.vocabulary.concept(term)

    @property
    def _is_named(self) -> bool:
        return bool(self.clue.device or self.entity.name)

    @cached_property
    def _own_text(self) -> str:
        return self.entity.name.removeprefix(self.clue.device).strip()
