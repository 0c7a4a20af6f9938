"""The recognisers by name. They load on demand, since some bring large libraries."""

from pkgutil import resolve_name

from doings.activities.recognizer import Recognizer
from doings.core.errors import InputError

DEFAULT = "doings"
KNOWLEDGE = "knowledge"

PARTS = {
    "network": "activities.trained:TrainedRecognizer",
    "knowledge": "activities.guided:GuidedRecognizer",
    "windows": "published.classic.windowed:WindowRecognizer",
    "tapia": "published.classic.tapia:TapiaRecognizer",
    "hmm": "published.classic.hmm:HmmRecognizer",
    "slices": "published.classic.slice_forest:SliceForestRecognizer",
    "lstm": "published.classic.lstm:LstmRecognizer",
}
"""The part of a model file that holds each kind of recogniser, and its class."""

CLASSIC = {
    **dict.fromkeys(["tree", "forest", "forest-decay", "forest-mutual", "forest-dynamic", "forest-context"], "windows"),
    **dict.fromkeys(["bayes", "sarkar-jm", "sarkar-dirichlet", "long", "yang"], "windows"),
    "tapia": "tapia",
    **dict.fromkeys(["hmm-raw", "hmm-change", "hmm-last"], "hmm"),
    "forest-slices": "slices",
    "lstm": "lstm",
}
"""The published methods. Each takes settings in brackets, as in `tree(max_depth=3)`."""

METHODS = {DEFAULT: "network", KNOWLEDGE: "knowledge"} | CLASSIC
"""What `--method` takes, and the kind that it makes."""


def for_part(part: str) -> type[Recognizer]:
    return resolve_name(f"doings.{PARTS[part]}")


def for_method(method: object) -> type[Recognizer]:
    if is_own(method):
        return for_part("windows")
    name = str(method).partition("(")[0].strip()
    if part := METHODS.get(str(method)) or CLASSIC.get(name):
        return for_part(part)
    if name in METHODS:
        raise InputError(f"the method '{name}' takes no settings")
    raise InputError(f"no method is called '{name}'; choose from {', '.join(METHODS)}, or give module:Class")


def is_own(method: object) -> bool:
    """Whether it is a researcher's own estimator: the object itself, or `module:Class`."""
    return not isinstance(method, str) or ":" in method.partition("(")[0]
