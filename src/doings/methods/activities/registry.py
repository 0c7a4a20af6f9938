"""The recognisers by name. They load on demand, since some bring large libraries."""

from pkgutil import resolve_name

from doings.core.errors import InputError
from doings.methods.activities.recognizer import Recognizer

DEFAULT = "doings"
KNOWLEDGE = "knowledge"

PARTS = {
    "network": "trained:TrainedRecognizer",
    "knowledge": "guided:GuidedRecognizer",
}
"""The part of a model file that holds each kind of recogniser, and its class."""

METHODS = {DEFAULT: "network", KNOWLEDGE: "knowledge"}
"""What `--method` takes, and the kind that it makes."""


def for_part(part: str) -> type[Recognizer]:
    return resolve_name(f"{__package__}.{PARTS[part]}")


def for_method(method: str) -> type[Recognizer]:
    if method not in METHODS:
        raise InputError(f"no method is called '{method}'; choose from {', '.join(METHODS)}")
    return for_part(METHODS[method])
