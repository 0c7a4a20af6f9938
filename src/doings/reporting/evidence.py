"""Why a span is what it is, in the reader's language. The record keeps its evidence in English, as files do."""

import re

from doings.core.language import N_, _, current_language, spoken_term

_MARKS = {  # as the server marks spans
    "paused": N_("recording was paused"),
    "forgotten": N_("forgotten on request"),
    "answered": N_("someone said so"),
    "disowned": N_("someone shortened the span that was here"),
}


def evidence_in_words(evidence: str) -> str:
    """In another language than English, only the places are told, and evidence that names none is left out."""
    if evidence in _MARKS:
        return _(_MARKS[evidence])
    if current_language() == "en":
        return evidence
    if sensed := re.fullmatch("sensed at (.+)", evidence):
        return _("sensed: {places}").format(places=_places(sensed[1]))
    if quiet := re.match("quiet .*?after (the [^,;]+)", evidence):
        return _("quiet, last sensed: {place}").format(place=_places(quiet[1]))
    return ""


def _places(phrase: str) -> str:
    """'the fridge, the sink and the hall' as a bare list."""
    return ", ".join(spoken_term(place.removeprefix("the ")) for place in re.split(", | and ", phrase))
