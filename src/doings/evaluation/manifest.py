"""The record of a run: what was asked, of which data and which code, and what came out."""

import hashlib
import json
import platform
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from doings.core.errors import InputError, blaming
from doings.evaluation.options import Options
from doings.evaluation.results import Evaluation
from doings.evaluation.trials import Trial
from doings.methods.activities import registry

VERSION = 1
_LIBRARIES = ("doings", "numpy", "numba", "polars", "scikit-learn", "scipy")


class Request(BaseModel):
    """The arguments of `evaluate`. Files are absolute paths; what was given as an object is None."""

    homes: list[str] | None
    labels: str | None
    home: dict[str, Any] | None
    methods: list[str]
    predictions: list[str]
    reading: dict[str, Any]


class Manifest(BaseModel):
    version: int
    versions: dict[str, str]
    request: Request
    options: Options
    data: dict[str, dict[str, str]]
    scores: list[dict[str, Any]]
    failures: dict[str, str]

    @classmethod
    def load(cls, path: str | Path) -> "Manifest":
        with blaming(path):
            try:
                data = json.loads(Path(path).read_text("utf-8-sig"))
                if data["version"] > VERSION:
                    raise InputError("written by a newer doings; upgrade to open it")
                return cls.model_validate(data)
            except (ValidationError, ValueError, LookupError, TypeError) as error:
                raise InputError("damaged, or not the manifest of an evaluation") from error

    def changes(self, again: dict[str, Any]) -> Iterator[str]:
        """How a later run's manifest differs from this one."""
        for name, hashes in self.data.items():
            if parts := [part for part, value in hashes.items() if again["data"].get(name, {}).get(part) != value]:
                yield f"the data of {name} is not what the manifest records: {', '.join(parts)}"
        if moved := [name for name, value in self.versions.items() if again["versions"].get(name) != value]:
            yield f"these versions are not what the manifest records: {', '.join(moved)}"
        if again["scores"] != self.scores:
            yield "the scores are not what the manifest records"


def of(request: dict[str, Any], options: Options, hashes: dict, outcome: Evaluation) -> dict[str, Any]:
    return Manifest(
        version=VERSION,
        versions=versions(),
        request=Request(**request),
        options=options,
        data=hashes,
        scores=outcome.to_polars().to_dicts(),
        failures=outcome.failures,
    ).model_dump(mode="json")


@cache
def versions() -> dict[str, str]:
    """`code` is a hash of doings' own source, which tells apart two checkouts of one version."""
    sources = sorted(path for path in Path(__file__).parents[1].rglob("*.*") if "__pycache__" not in path.parts)
    code = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    found = {name: metadata.version(name) for name in _LIBRARIES}
    return found | {
        "code": code,
        "python": platform.python_version(),
        "machine": f"{sys.platform} {platform.machine()}",
    }


def fingerprint(trial: Trial) -> str | None:
    """Everything that a trial's scores depend on. None for a user's own code, whose changes cannot be seen."""
    if registry.is_own(trial.method) and not (isinstance(trial.method, str) and trial.method.startswith("sklearn.")):
        return None
    data = [recording.hashes for recording in (trial.recording, *trial.others)]
    return hashlib.sha256(json.dumps([versions(), data, trial.key[1:], trial.online, trial.seed]).encode()).hexdigest()
