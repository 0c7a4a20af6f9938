"""One colour and bar height for each activity, in charts, reports and pages.

Hues follow Okabe and Ito's colour-blind safe set: warm for food, blue for washing. Since not everyone can tell sixteen
colours apart, height differs too: brief activities are tall, and long ones low.
"""

from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

from doings.core.spans import OTHER, UNKNOWN
from doings.home.activity_names import plain_meaning


class Look(NamedTuple):
    light: str
    dark: str
    height: float
    """Its share of a day's row."""


_LOOKS = {
    "sleeping": Look("#3b3f8f", "#5d63c9", 0.72),
    "away": Look("#b9c0c9", "#566070", 0.3),
    "active": Look("#e69f00", "#f0b030", 0.72),
    "relaxing": Look("#a3d9c5", "#2f7563", 0.52),
    "working": Look("#00876a", "#62cfae", 0.72),
    "cooking": Look("#e69f00", "#f0b030", 1.0),
    "eating": Look("#c44e00", "#e8702a", 0.72),
    "washing_dishes": Look("#e8d53a", "#f5ec86", 0.52),
    "putting_away_groceries": Look("#8a6d00", "#a88c2a", 0.3),
    "toileting": Look("#3fa9ee", "#8fd3ff", 1.0),
    "bathing": Look("#0067a5", "#2f95d6", 0.72),
    "grooming": Look("#9ccdf0", "#c9e4f7", 0.52),
    "dressing": Look("#cc79a7", "#dc93bb", 0.52),
    "taking_medication": Look("#1b1b1f", "#ffffff", 1.0),
    "cleaning": Look("#882255", "#c4568d", 0.72),
    "laundry": Look("#aa4499", "#cf7cc2", 0.3),
    OTHER: Look("#e3e1da", "#343943", 0.3),
    UNKNOWN: Look("#77777d", "#9a9aa2", 0.1),
}
_SPARE = [
    Look(light, dark, height)
    for height in (1.0, 0.52, 0.3, 0.72)
    for light, dark in (
        ("#8f7ee0", "#b3a6f5"), ("#7d8a1e", "#b0bd4a"), ("#b0416b", "#ee8aae"), ("#2a9d9a", "#5fd0cc"),
        ("#7a4a2b", "#c08f6b"),
    )
]  # fmt: skip


def looks(names: Iterable[str]) -> dict[str, Look]:
    """Each name's look, in legend order: that of the built-in activity which it means, or if taken a spare one."""
    place: dict[str | None, float] = {meaning: rank for rank, meaning in enumerate(_LOOKS)}
    unfamiliar = place[OTHER] - 0.5
    ordered = sorted(set(names), key=lambda name: (place.get(plain_meaning(name), unfamiliar), len(name), name))
    free = dict(_LOOKS)
    spare = cycle(_SPARE)
    return {name: free.pop(meaning) if (meaning := plain_meaning(name)) in free else next(spare) for name in ordered}
