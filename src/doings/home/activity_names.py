"""What people's own names for activities and states plainly mean, in the built-in names."""

import re
from functools import lru_cache

from doings.core.language import _, spoken_term
from doings.core.spans import OTHER, UNKNOWN

COMING_HOME = "coming_home"

_PATTERNS = {  # of the words in a name; the first that fits wins, so Bed_Toilet_Transition is toileting
    UNKNOWN: r"^unknown$",
    OTHER: r"^(other|other activity|idle|none)$",
    "active": r"^active$",
    "cleaning": r"clean(ing)?(?! teeth)|housekeeping|housework|vacuum\w*|wash\w* bathtub",
    "toileting": r"toilet\w*|wc|loo|bathroom",
    "washing_dishes": r"dishes|dishwash\w+|washing up",
    "taking_medication": r"medic(ation|ine)s?|meds|pills?",
    "sleeping": r"a?sleep(ing)?|nap(ping)?|(to|in) bed|^bed$",
    COMING_HOME: r"(enter|return|arriv|com)\w* (home|house)|^entering$",
    "away": r"away|^leav(e|ing)$|leav(e|ing) (the )?(home|house)|(go|going|step) out|out of (home|house)",
    "cooking": r"cook(ing)?|meal prep\w*|(prep\w*|mak(e|ing)) (an? )?(meal|breakfast|lunch|dinner|supper|food|snack)",
    "eating": r"eat(ing)?|meals?|breakfast|lunch|dinner|supper|snack",
    "bathing": r"bath(e|ing)?|shower(ing)?",
    "grooming": r"groom(ing)?|hygiene|teeth|shav(e|ing)",
    "dressing": r"(un)?dress(ing|ed)?",
    "relaxing": r"relax(ing)?|tv|television|read(ing)?|spare time",
    "working": r"work(ing)?|study(ing)?",
    "laundry": r"laundry",
    "putting_away_groceries": r"groceries",
}


@lru_cache(maxsize=1024)
def plain_meaning(name: str) -> str | None:
    """'Sleeping_in_Bed', 'go-to-bed' and the state 'asleep' all mean sleeping. None where it is not plain."""
    words = re.sub(r"put\w* away|take away|work\w* out|^not .*", "", " ".join(words_of(name)).lower())
    return next((meaning for meaning, pattern in _PATTERNS.items() if re.search(rf"\b({pattern})\b", words)), None)


def title_of(name: str) -> str:
    """A name for people to read, in their language. Sensors see a pill box open, never a pill swallowed."""
    if plain_meaning(name) == "taking_medication":
        own = [word for word in words_of(name) if not re.match(r"tak|took|med|pill", word, re.I)]
        return _("Pill box opened ({which})").format(which=" ".join(own)) if own else _("Pill box opened")
    text = spoken_term(name)
    return text[:1].upper() + text[1:]


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
