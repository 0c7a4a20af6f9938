"""Words for people, in their language. Files, entity states and the command line stay English.

Write a whole sentence with named placeholders, so that a translator can reorder it:
`_("No sign of life since {time}.").format(time=...)`.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime, time
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

LANGUAGES = ("en", "de", "nl", "fr", "es", "it")
CATALOGUES = Path(__file__).parents[1] / "locale"

_language = ContextVar("language", default="en")


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Use `language`, such as de or de-AT, inside. One that doings does not speak is English."""
    code = language[:2].lower()
    token = _language.set(code if code in LANGUAGES else "en")
    try:
        yield
    finally:
        _language.reset(token)


def current_language() -> str:
    return _language.get()


def _(message: str) -> str:
    return _translations(_language.get()).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translations(_language.get()).ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for translation. Pass it through `_` where it is shown."""
    return message


class Term(str):
    """A room, object or activity. A catalogue may give its article in brackets, as in `[der]Herd`.

    A translation puts the article in with `{thing:the}`, or `{thing:The}` to open a sentence, and inflects it by
    naming those that change: `{thing:the,der=den}`.
    """

    article = ""

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        wanted, *changes = spec.split(",")
        article = dict(change.split("=") for change in changes).get(self.article, self.article)
        phrase = article + self if article.endswith("'") else f"{article} {self}".lstrip()
        return phrase[:1].upper() + phrase[1:] if wanted == "The" else phrase


def spoken_term(term: str) -> Term:
    """A term in the current language. A name of the household's own stays as it is."""
    english = term.replace("_", " ")
    translated = _(english) if english else ""
    found = re.fullmatch(r"\[(.+?)\](.+)", translated) if translated != english else None
    spoken = Term(found[2] if found else translated)
    spoken.article = found[1] if found else ""
    return spoken


def time_of_day(moment: datetime | time) -> str:
    return f"{moment:%H:%M}"


def day_name(day: date, year: bool = False) -> str:
    """'Mon 6 Jan', or its like in the current language."""
    if _language.get() == "en":  # spares a short command the loading of Babel
        return f"{day:%a} {day.day} {day:%b}" + f" {day.year}" * year
    from babel.dates import format_skeleton

    return format_skeleton("yMMMEd" if year else "MMMEd", datetime.combine(day, time()), locale=_language.get())


def long_day(day: date, skeleton: str = "yMMMMd") -> str:
    """'6 January 2025', or with the skeleton yMMMM 'January 2025'."""
    if _language.get() == "en":
        return f"{day.day} " * skeleton.endswith("d") + f"{day:%B %Y}"
    from babel.dates import format_skeleton

    return format_skeleton(skeleton, datetime.combine(day, time()), locale=_language.get())


def number(value: float) -> str:
    if _language.get() == "en":
        return f"{value:,.10g}"
    from babel.numbers import format_decimal

    return format_decimal(value, locale=_language.get())


@cache
def _translations(language: str) -> NullTranslations:
    path = CATALOGUES / f"{language}.po"
    if not path.exists():
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    write_mo(compiled, read_po(io.BytesIO(path.read_bytes())))
    compiled.seek(0)
    return GNUTranslations(compiled)
