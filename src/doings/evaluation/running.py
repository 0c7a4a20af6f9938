"""Every method on every home. A home that fails is reported, and what an earlier run finished is not done again."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from doings.core.errors import DoingsError, warn
from doings.core.progress import track
from doings.evaluation import manifest, protocols, provenance
from doings.evaluation.cache import ScoreCache
from doings.evaluation.options import EvaluationOptions
from doings.evaluation.predictions import Predictions
from doings.evaluation.recordings import Recording, digest
from doings.evaluation.results import Evaluation
from doings.evaluation.scoring import Scorecard
from doings.evaluation.supervision import split_supervision
from doings.evaluation.trials import MethodTrial, TrialKey
from doings.pipeline import registry
from doings.pipeline.model import Model

Outcomes = Iterator[tuple[MethodTrial, Scorecard | Exception]]


def in_process(trials: Iterable[MethodTrial]) -> Outcomes:
    for trial in trials:
        try:
            yield trial, trial.run()
        except Exception as error:
            yield trial, error


@dataclass
class EvaluationRun:
    """Plans the trials, takes those that it can from the cache, and gathers the rest as they finish."""

    homes: Mapping[str, Callable[[], Recording]]
    """Each is read only when its turn comes."""
    methods: Mapping[str, Any]
    options: EvaluationOptions
    cache: ScoreCache
    cards: dict[TrialKey, Scorecard | None] = field(init=False, default_factory=dict)
    errors: dict[str, Exception] = field(init=False, default_factory=dict)
    hashes: dict[str, dict[str, str]] = field(init=False, default_factory=dict)
    reused: int = field(init=False, default=0)

    def finish(self, execute: Callable[[Iterable[MethodTrial]], Outcomes], request: dict[str, Any]) -> Evaluation:
        """`request` is what the manifest needs to ask for the same again."""
        for trial, outcome in execute(self._unfinished()):
            if isinstance(outcome, Exception):
                self.errors.setdefault(f"{trial.key.method} on {trial.key.home}", outcome)
                continue
            self.cards[trial.key] = outcome
            self.cache.put(trial, outcome)
        cards = {key: card for key, card in self.cards.items() if card is not None}
        if not any(key.split == self.options.split and not key.days for key in cards):
            raise next(iter(self.errors.values()))
        failures = {name: _one_line(error) for name, error in self.errors.items()}
        for name, cause in failures.items():
            warn(f"{name} was left out: {cause}")
        record = manifest.of(request, self._versions(), self.hashes, Evaluation(self.options, cards, failures))
        return Evaluation(self.options, cards, failures, record, self.reused)

    def _unfinished(self) -> Iterator[MethodTrial]:
        everyone = list(self._recordings()) if self.options.split == "home" else []
        for recording in track(everyone, "Homes") or self._recordings():
            # Another resident's labels on the same log would give the answers away.
            others = tuple(other for other in everyone if other.hashes["events"] != recording.hashes["events"])
            try:
                trials = list(self._trials(recording, others))
            except DoingsError as error:
                self.errors[recording.name] = error
                continue
            for trial in track(trials, "Methods") if len(self.homes) == 1 else trials:
                self.cards[trial.key] = self.cache.get(trial)
                if self.cards[trial.key] is None:
                    yield trial
                else:
                    self.reused += 1

    def _recordings(self) -> Iterator[Recording]:
        for name in track(self.homes, "Homes"):
            try:
                whole = self.homes[name]()
            except Exception as error:
                self.errors[name] = error
                continue
            for recording in whole.by_resident() if self.options.residents else [whole]:
                self.hashes[recording.name] = dict(recording.hashes)
                yield recording

    def _trials(self, recording: Recording, others: tuple[Recording, ...]) -> Iterator[MethodTrial]:
        options = self.options
        extras: list[tuple[str, int | None]] = [(protocols.SHUFFLED, None)] * options.shuffled
        if options.curve:
            most = protocols.training_days(recording)
            extras += [("time", days) for days in sorted({most, *(2**n for n in range(most.bit_length()))})]
        for name, method in self.methods.items():
            keys = [TrialKey(recording.name, name, options.split)]
            if isinstance(method, Predictions):
                method = method.of(recording, alone=len(self.homes) == 1)
                self.hashes[recording.name] |= {f"predictions in {name}": digest(method.timeline)}
            elif not isinstance(method, Model):
                keys += [keys[0]._replace(repeat=repeat) for repeat in range(1, options.seeds)]
                if split_supervision(method)[1].is_full:
                    keys += [TrialKey(recording.name, name, split, days) for split, days in extras]
            for key in keys:
                yield MethodTrial(key, recording, method, options.online, options.seed + key.repeat, others)

    def _versions(self) -> dict[str, str]:
        """With those of the packages that a user's estimators, or the LSTM, come from."""
        own = [each for each in self.methods.values() if registry.is_own(each)]
        modules = [method if isinstance(method, str) else type(method).__module__ for method in own]
        packages = sorted({module.replace(":", ".").partition(".")[0] for module in modules} - {"doings", "sklearn"})
        packages += ["torch"] * any(each.startswith("lstm") for each in self.methods.values() if isinstance(each, str))
        return self.cache.versions | {package: provenance.version_of(package) for package in packages}


def _one_line(error: Exception) -> str:
    text = " ".join(str(error).split())
    return text if isinstance(error, DoingsError) else f"{type(error).__name__}: {text}"
