"""The words for rooms, objects, alarms and devices in nine languages, and how to find them in a name.

They are data, in words.csv. A row is a term, its group, the things that are `narrower` than it, and its true synonyms
in each language. A narrower thing keeps a name of its own but counts as the row's term: oatmeal is food. A word that
ends in ? means something else in another language, so inside a longer name it counts only where its own is spoken.
The groups are `room`, `object`, `alarm`, `cue` (what a device is) and `stem` (how words for medicine begin).
"""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

Phrase = tuple[str, ...]

_LETTERS = str.maketrans({"ł": "l", "ø": "o", "æ": "ae", "œ": "oe"})
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CONNECTIVES = re.compile("a|d|das?|de|degli|dei|del|della|delle|des|di|dos?|du|l|la|le|los|na|of|the")
_JOINTS = ("", "s", "n", "en", "et", "met", "na")
"""What may follow a word inside a compound or at its end: Küche-n-fenster, lamp-s, sovrum-met."""
_SHORTEST_PART = 3
_SHORTEST_CUE_PART = 5  # or bedding would be a bed and a ding
_SHORTEST_LONE_PART = 6
"""A word this long is recognised in a compound whose other part is unknown. Shorter ones turn up by chance."""
_LONGEST_COMPOUND = 40
_LONGEST_PHRASE = 3


class Sense(NamedTuple):
    """One meaning of a word."""

    group: str
    term: str
    language: str
    is_ambiguous: bool


class Mention(NamedTuple):
    """A term that a name mentions, in its words from `start` up to `end`."""

    group: str
    term: str
    start: int
    end: int
    language: str


class Lexicon:
    """The contents of words.csv."""

    def __init__(self) -> None:
        self.broader: dict[str, str] = {}
        """The term that each narrower thing counts as."""
        self.synonyms: dict[tuple[str, str], list[str]] = defaultdict(list)
        """The words for each group and term, as written."""
        self.whole_names: dict[str, dict[str, str]] = defaultdict(dict)
        """The term that a name means, by its folded text and then by group."""
        self.senses: dict[Phrase, list[Sense]] = defaultdict(list)
        lines = (files(__package__) / "words.csv").read_text("utf-8").splitlines()
        for row in csv.DictReader(lines, delimiter=";", restval=""):
            term = row.pop("term")
            group = row.pop("group")
            for word in filter(None, row.pop("narrower").split(",")):
                narrower = word.replace(" ", "_")
                self.broader[narrower] = term
                self._add(word, group, narrower, "en")
            if group not in ("cue", "stem"):
                self._add(term.replace("_", " "), group, term, "en")
            for language, words in row.items():
                for word in filter(None, words.split(",")):
                    self._add(word, group, term, language)
        self.known_words = frozenset(word for phrase in self.senses for word in phrase)
        self.compound_parts = {"cam", "kamer", "zimmer"}
        for (word, *more), senses in self.senses.items():
            is_long = len(word) >= _SHORTEST_CUE_PART
            if not more and any((is_long or sense.group != "cue") and not sense.is_ambiguous for sense in senses):
                self.compound_parts.add(word)

    def _add(self, word: str, group: str, term: str, language: str) -> None:
        self.synonyms[group, term].append(word.removesuffix("?"))
        if group == "stem":
            return
        spellings = {word, word.lower().translate(_SPELLED_OUT)} if language == "de" else {word}
        for text in map(folded, spellings):
            self.whole_names[text].setdefault(group, term)
            phrase = tuple(part for part in text.split() if not _CONNECTIVES.fullmatch(part))
            self.senses[phrase].append(Sense(group, term, language, word.endswith("?")))


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def folded(text: str) -> str:
    """Lower-case words and numbers with no accents and one space between: "Porte d'entrée" is "porte d entree"."""
    text = text.casefold()
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.translate(_LETTERS))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text))


def words_of(text: str) -> Phrase:
    """The words of a name, folded, with compounds taken apart and numbers and connectives left out."""
    return tuple(word for chunk in re.split(r"[\s_.]+", text) for word in _words_of_chunk(chunk))


@lru_cache(maxsize=16384)
def mentions(words: Phrase, languages: frozenset[str] = frozenset()) -> tuple[Mention, ...]:
    """The terms that these words mention, in order. `languages` are those whose ambiguous words count.

    A longer phrase hides those within it, so a coffee table is not coffee. Only a room shows through an object's
    name, since a kitchen table is in the kitchen.
    """
    senses = lexicon().senses
    found: list[Mention] = []
    for length in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
        longer = tuple(found)
        for start in range(len(words) - length + 1):
            end = start + length
            for sense in _in_use(senses.get(words[start:end], ()), languages):
                hiding = {other.group for other in longer if other.start <= start and end <= other.end}
                if not hiding or (sense.group == "room" and hiding == {"object"}):
                    found.append(Mention(sense.group, sense.term, start, end, sense.language))
    return tuple(sorted(found, key=lambda mention: mention.start))


def names_medicine(text: str) -> bool:
    """Whether a name or a sentence speaks of medicine, in any of the languages."""
    return bool(_medicine_pattern().search(folded(text)))


@cache
def _medicine_pattern() -> re.Pattern[str]:
    stems = [folded(stem) for stem in lexicon().synonyms["stem", "medicine"]]
    anywhere = [stem for stem in stems if len(stem) >= _SHORTEST_LONE_PART]
    return re.compile(rf"\b(?!pillow|pillar|compressor)({'|'.join(stems)})|\B({'|'.join(anywhere)})")


def _in_use(senses: Iterable[Sense], languages: frozenset[str]) -> Iterable[Sense]:
    """In an Italian home a camera is a bedroom, and nothing else."""
    if not senses:
        return ()
    local = [sense for sense in senses if sense.is_ambiguous and sense.language in languages]
    return local or [sense for sense in senses if not sense.is_ambiguous]


@lru_cache(maxsize=16384)
def _words_of_chunk(chunk: str) -> Phrase:
    whole = folded(chunk)
    if whole in lexicon().known_words:
        return (whole,)
    words = folded(_CAMEL_CASE.sub(" ", chunk)).split()
    return tuple(
        part for word in words if not (word.isdigit() or _CONNECTIVES.fullmatch(word)) for part in _parts(word)
    )


@lru_cache(maxsize=16384)
def _parts(word: str) -> Phrase:
    """A compound's known parts: kuchenfenster is kuche and fenster. Any other word stays whole."""
    if word in lexicon().known_words or len(word) > _LONGEST_COMPOUND:
        return (word,)
    if parts := next(_coverings(word), None):
        return parts
    known = lexicon().compound_parts
    for length in range(len(word) - _SHORTEST_PART, _SHORTEST_LONE_PART - 1, -1):
        if word[-length:] in known:
            return word[:-length], word[-length:]
        if word[:length] in known:
            return word[:length], word[length:]
    return (word,)


def _coverings(word: str) -> Iterator[Phrase]:
    """Each way to spell a word from known parts, the longest first part first."""
    known = lexicon().compound_parts
    for length in range(len(word), _SHORTEST_PART - 1, -1):
        if word[:length] in known:
            # After a short word most endings would be chance: a kitten is no kit, a carpet no car.
            for joint in _JOINTS if length > _SHORTEST_PART else _JOINTS[:2]:
                if word[length:] == joint:
                    yield (word[:length],)
                elif word.startswith(joint, length) and len(word) > 2 * _SHORTEST_PART:
                    yield from ((word[:length], *rest) for rest in _coverings(word[length + len(joint) :]))
