"""The record of a run: what was asked, of which data and which code, and what came out."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator

from doings.core.errors import InputError, blaming, refuse_newer
from doings.evaluation.options import EvaluationOptions
from doings.evaluation.results import Evaluation
from doings.io.options import ReadOptions

VERSION = 2  # adds models and seeds


class EvaluationRequest(BaseModel):
    """The arguments of `evaluate`. Files are absolute paths; what was given as an object is None."""

    homes: list[str] | None
    labels: str | None
    home: dict[str, Any] | None
    methods: dict[str, str]
    """By the name in the tables, the method as it was written."""
    predictions: list[str]
    models: list[str] = []
    reading: dict[str, Any]

    @field_validator("reading")
    @classmethod
    def _only_reading(cls, reading: dict[str, Any]) -> dict[str, Any]:
        """A file must not choose where the work runs or what is written."""
        if reading.keys() - ReadOptions.__annotations__:
            raise ValueError("not a reading option")
        return reading


class Manifest(BaseModel):
    version: int
    versions: dict[str, str]
    request: EvaluationRequest
    options: EvaluationOptions
    data: dict[str, dict[str, str]]
    scores: list[dict[str, Any]]
    failures: dict[str, str]

    @classmethod
    def load(cls, path: str | Path) -> "Manifest":
        with blaming(path):
            try:
                data = json.loads(Path(path).read_text("utf-8-sig"))
                refuse_newer(data["version"], VERSION)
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
        recorded = self.scores[0].keys() if self.scores else ()  # a later doings may have more measures
        if [{name: row.get(name) for name in recorded} for row in again["scores"]] != self.scores:
            yield "the scores are not what the manifest records"


def of(request: dict[str, Any], versions: dict[str, str], hashes: dict, outcome: Evaluation) -> dict[str, Any]:
    """The manifest of a finished run, as JSON data."""
    return Manifest(
        version=VERSION,
        versions=versions,
        request=EvaluationRequest(**request),
        options=outcome.options,
        data=hashes,
        scores=outcome.to_polars().to_dicts(),
        failures=outcome.failures,
    ).model_dump(mode="json")
