"""Finished scores, each kept under a hash of everything that it depends on."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from doings.core.errors import InputError, warn
from doings.evaluation import provenance
from doings.evaluation.scoring import Scorecard
from doings.evaluation.trials import MethodTrial
from doings.io import archive
from doings.pipeline import registry

VERSION = 1


@dataclass
class ScoreCache:
    """With no `folder`, nothing is kept."""

    folder: Path | None
    versions: dict[str, str] = field(default_factory=lambda: provenance.versions() | provenance.platform_names())

    def get(self, trial: MethodTrial) -> Scorecard | None:
        if not (path := self._path(trial)):
            return None
        try:
            with archive.opened(path) as parts:
                return Scorecard.from_data(parts["scorecard"].readable(VERSION))
        except InputError:  # not there, or damaged: it is worked out again
            return None

    def put(self, trial: MethodTrial, card: Scorecard) -> None:
        # Modules load on first use and workers start late, so what ran may be newer than the run's start.
        if not (path := self._path(trial)) or provenance.versions().items() - self.versions.items():
            return
        try:
            archive.save({"scorecard": archive.Part(VERSION, vars(card))}, path)
        except InputError as error:
            warn(f"scores are not being kept in {self.folder}: {error.cause}")
            self.folder = None

    def _path(self, trial: MethodTrial) -> Path | None:
        """None where a change could go unseen, as in a user's own code."""
        method = trial.method
        if not isinstance(method, str) or (registry.is_own(method) and not method.startswith("sklearn.")):
            return None
        if not self.folder or self.versions["code"] == provenance.EDITED:
            return None
        data = [recording.hashes for recording in (trial.recording, *trial.others)]
        causes = [self.versions, data, method, trial.key.split, trial.key.days, trial.online, trial.seed]
        causes += [provenance.version_of("torch")] * method.startswith("lstm")
        return self.folder / f"{hashlib.sha256(json.dumps(causes).encode()).hexdigest()}.scores"
