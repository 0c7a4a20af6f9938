"""Each language has every message, with the placeholders of the English."""

import re
from functools import cache
from string import Formatter

import pytest

from doings.core.language import LANGUAGES, speaking, spoken_term
from scripts import messages

in_source = cache(messages.in_source)
every_language = pytest.mark.parametrize("language", LANGUAGES[1:])


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def pairs(message):
    """Each translated form with its English. Some languages have a second plural, for millions."""
    english = forms(message.id)
    return [(english[min(number, 1)], text) for number, text in enumerate(forms(message.string))]


def marks(text):
    """Its placeholders, and whatever HTML would read: a page trusts its translations."""
    return set(re.findall(r'(?<=\{)\w+|%\(\w+\)\w|%%|</?\w+[^>]*>|[<"]', text))


@every_language
def test_no_message_is_missing_or_left_over(language):
    translated = {message.id for message in messages.load(language) if message.id and all(forms(message.string))}
    assert translated == {message.id for message in in_source() if message.id}, "run `make messages`, and translate"


@every_language
def test_placeholders_match(language):
    for message in list(messages.load(language))[1:]:
        for english, translated in pairs(message):
            assert marks(translated) == marks(english), translated


@every_language
def test_only_terms_have_articles(language):
    for message in list(messages.load(language))[1:]:
        is_term = {file for file, _ in message.locations} == {messages.TERMS}
        for english, translated in pairs(message):
            assert is_term or translated.startswith("[") <= english.startswith("["), translated
            for _, name, spec, _ in Formatter().parse(translated):
                if spec and f"{{{name}:{spec}}}" not in english:
                    assert name in ("thing", "room"), translated
                    assert re.fullmatch(r"[Tt]he(,[^=,]+=[^=,]+)*", spec), translated


def test_a_term_takes_the_article_that_its_sentence_needs():
    with speaking("de"):
        assert f"{spoken_term('stove')}; {spoken_term('stove'):The}" == "Herd; Der Herd"
        assert f"{spoken_term('stove'):the,der=den}" == "den Herd"
        assert f"{spoken_term('microwave'):the,der=den}" == "die Mikrowelle"
        assert f"{spoken_term('[my]own_thing'):the,der=den}" == "[my]own thing"
    with speaking("fr"):
        assert f"{spoken_term('sink'):the}" == "l'évier"
