"""The recognisers by name. They load on demand, since some bring large libraries."""

from pkgutil import resolve_name

from doings.activities.recognizer import Recognizer
from doings.core.errors import InputError

DEFAULT = "doings"
KNOWLEDGE = "knowledge"
NECTAR = "nectar"
UNSUPERVISED = (KNOWLEDGE, NECTAR)
"""The methods that work from the home file, with no labels."""

PARTS = {
    # The last two are the default's parts of release 0.1.0, which are migrated as they load.
    **dict.fromkeys(["activities", "network", "knowledge"], "activities.default:ActivityRecognizer"),
    "residents": "activities.residents:ResidentsRecognizer",
    "windows": "published.classic.windowed:WindowRecognizer",
    "tapia": "published.classic.tapia:TapiaRecognizer",
    "hmm": "published.classic.hmm:HmmRecognizer",
    "slices": "published.classic.slice_forest:SliceForestRecognizer",
    "lstm": "published.classic.lstm:LstmRecognizer",
    "nectar": "published.nectar.recognizer:NectarRecognizer",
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
"""The supervised baselines. Each takes settings in brackets, as in `tree(max_depth=3)`."""

METHODS = {DEFAULT: "activities", KNOWLEDGE: "activities", NECTAR: "nectar"} | CLASSIC
"""What `--method` takes, and the kind that it makes."""


def for_part(part: str) -> type[Recognizer]:
    return resolve_name(f"doings.{PARTS[part]}")


def for_method(method: object) -> type[Recognizer]:
    if is_own(method):
        return for_part("windows")
    name = str(method).partition("(")[0].strip()
    if name in (DEFAULT, KNOWLEDGE) and name != method:
        raise InputError(f"the method '{name}' takes no settings")
    if name in METHODS:
        return for_part(METHODS[name])
    raise InputError(f"no method is called '{name}'; choose from {', '.join(METHODS)}, or give module:Class")


def is_own(method: object) -> bool:
    """Whether it is a researcher's own estimator: the object itself, or `module:Class`."""
    return not isinstance(method, str) or ":" in method.partition("(")[0]
