"""Bring each language's catalogue up to date with the source: `make messages`. New messages are left blank."""

import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po, write_po

from doings.core.language import CATALOGUES, LANGUAGES
from doings.home.vocabulary import shipped
from doings.home.words import lexicon

SOURCE = CATALOGUES.parent
TERMS = "home/words.csv"
_METHODS = [("**.py", "python"), ("**.html", "jinja2"), ("**.js", "jinja2")]
_JINJA = {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}
_HEADER = {
    "header_comment": "# Model-made, and not yet checked by a native speaker.",
    **dict.fromkeys(("project", "msgid_bugs_address", "last_translator", "language_team"), "doings"),
}


def in_source() -> Catalog:
    """Every marked message, and the name of every room, object and activity."""
    catalog = Catalog()
    options = {"**.html": _JINJA, "**.js": _JINJA}
    for file, _line, message, _comments, context in extract_from_dir(SOURCE, _METHODS, options, DEFAULT_KEYWORDS):
        catalog.add(message, locations=[(file, None)], context=context)
    named = [term for group, term in lexicon().synonyms if group in ("room", "object", "alarm")]
    for term in sorted({*named, *shipped()["things"], *shipped()["activities"]}):
        catalog.add(term.replace("_", " "), locations=[(TERMS, None)])
    return catalog


def path_of(language: str) -> Path:
    return CATALOGUES / f"{language}.po"


def load(language: str) -> Catalog:
    with path_of(language).open("rb") as file:
        return read_po(file, language)


def main() -> None:
    messages = in_source()
    CATALOGUES.mkdir(exist_ok=True)
    for language in sys.argv[1:] or LANGUAGES[1:]:
        known = load(language) if path_of(language).exists() else Catalog()
        catalog = Catalog(language, fuzzy=False, creation_date=known.creation_date, **_HEADER)
        for message in list(messages)[1:]:
            old = known.get(message.id)
            catalog.add(message.id, old.string if old else None, locations=message.locations)
        with path_of(language).open("wb") as file:
            write_po(file, catalog, width=120, include_lineno=False)


if __name__ == "__main__":
    main()
