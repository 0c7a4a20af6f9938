"""What a sensor's names say: its room, its object, and cues to what device it is."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from doings.home.home import Home
from doings.home.settings import as_term
from doings.home.vocabulary import Concept
from doings.home.words import Mention, Phrase, lexicon, mentions, words_of

_DOOR_OR_WINDOW = re.compile(r"(?i)(door|window)[\s_]*(?:/|&|and|or|-)?[\s_]*(?!\1)(door|window)")
"""Makers call a contact this, which says nothing of what it is on."""
_ROOMS_TO_TELL_A_LANGUAGE = 2


class Name(NamedTuple):
    """One name, read."""

    words: Phrase
    rooms: tuple[Concept, ...]
    objects: tuple[Concept, ...]
    object: Concept
    """The one that the name is about."""
    cues: frozenset[str]
    head: frozenset[str]
    """The cues and the alarm that it ends with, rooms and words such as 'sensor' aside."""
    is_understood: bool
    """Every word of it is known."""


class NameReader:
    """Reads the names of one home, in the languages that it speaks."""

    def __init__(self, names: Iterable[str], language: str | None) -> None:
        self.vocabulary = Home().catalogue.vocabulary
        self._languages = _languages_of(names) | {(language or "en")[:2].lower()}
        self.read = lru_cache(maxsize=None)(self._read)

    def room(self, area: str | None) -> Concept:
        """The kind of room that an area's name gives, if any."""
        if not area:
            return Concept()
        whole = self.vocabulary.concept(as_term(area), "room")
        if whole.is_a("room") and whole.kinds[0] in self.vocabulary.things:
            return whole
        return main_room(self.read(area).rooms)

    def _read(self, text: str, is_english: bool = False) -> Name:
        words = words_of(_DOOR_OR_WINDOW.sub(" contact ", text))
        found = mentions(words, frozenset() if is_english else self._languages)
        known = {index for mention in found for index in range(mention.start, mention.end)}
        objects = tuple(self.vocabulary.concept(mention.term) for mention in found if mention.group == "object")
        main = self.vocabulary.main_object(found)
        if main.is_a("door"):  # the entrance closet's door is a closet
            main = next((thing for thing in objects if thing.is_a("cupboard", "clothes_store")), main)
        return Name(
            words=words,
            rooms=tuple(self.vocabulary.rooms_in(found)),
            objects=objects,
            object=main,
            cues=frozenset(mention.term for mention in found if mention.group in ("cue", "alarm")),
            head=_head(found, len(words)),
            is_understood=len(known) == len(words),
        )


def main_room(rooms: tuple[Concept, ...]) -> Concept:
    """The first room named, except that a bedroom's bathroom is a bathroom and the kitchen's terrace is outdoors."""
    within = (room for room in rooms if room.is_a("washroom", "outdoors", "dressing_room"))
    return next(within, rooms[0]) if rooms else Concept()


def _head(found: tuple[Mention, ...], length: int) -> frozenset[str]:
    for mention in sorted(found, key=lambda mention: -mention.end):
        if mention.end < length:
            break
        last = [other for other in found if other.end == length]
        if terms := {other.term for other in last if other.group in ("cue", "alarm")} - {"filler", "room_name"}:
            return frozenset(terms)
        if all(other.group == "object" for other in last):
            break
        length = min(other.start for other in last)
    return frozenset()


def _languages_of(names: Iterable[str]) -> frozenset[str]:
    """The languages in which these names mention several rooms."""
    rooms = defaultdict(set)
    for word in {word for name in set(names) for word in words_of(name)}:
        for sense in lexicon().senses.get((word,), ()):
            if sense.group == "room" and not sense.is_ambiguous:
                rooms[sense.language].add(sense.term)
    return frozenset(language for language, found in rooms.items() if len(found) >= _ROOMS_TO_TELL_A_LANGUAGE)
