"""Phones and watches. Wherever a recording is asked for, a path or a pandas or Polars frame will do."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import polars as pl

from doings.core.clock import DAY, SECOND
from doings.core.errors import InputError, warn
from doings.core.progress import track
from doings.core.spans import Labels, Timeline
from doings.io import archive
from doings.io.options import ReadOptions
from doings.motion import reading as readers
from doings.motion import training, windows
from doings.motion.recognizer import MotionRecognizer
from doings.motion.recording import MotionRecording, activities_at

if TYPE_CHECKING:
    from doings.motion.evaluation import MotionScores

__all__ = ["Model", "Recording", "evaluate", "features", "read", "recognize", "train"]

_PART = "motion"
_VERSION = 1


class MotionModel(MotionRecognizer):
    """A recogniser that can be saved, and that reads its own recordings."""

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with archive.opened(path) as parts:
            return cls.from_data(parts[_PART].readable(_VERSION))

    def save(self, path: str | Path) -> None:
        archive.save({_PART: archive.Part(_VERSION, self.to_data())}, path)

    def recognize(self, recording: Any, **options: Unpack[ReadOptions]) -> Timeline:
        return super().recognize(read(recording, **options))


Model = MotionModel
Recording = MotionRecording


def read(source: Any, labels: Labels | None = None, **options: Unpack[ReadOptions]) -> MotionRecording:
    """One recording. `labels` replace any that it holds."""
    first, *others = _read_all(source, labels, options)
    if others:
        raise InputError(f"holds {len(others) + 1} recordings, from {first.source} on; give one at a time")
    return first


def features(
    recording: Any,
    seconds: float | None = 5,
    step: float | None = None,
    *,
    groups: Collection[str] | None = None,
    labels: Labels | None = None,
    **options: Unpack[ReadOptions],
) -> pl.DataFrame:
    """A row for each window of `seconds`, begun every `step` seconds; with no length, for each labelled segment."""
    if unknown := set(groups or ()) - set(windows.GROUPS):
        raise InputError(f"'{unknown.pop()}' is not one of {', '.join(windows.GROUPS)}")
    if not all(0.001 <= span <= DAY / SECOND for span in (seconds, step) if span is not None):
        raise InputError("a window and its step must each last from a millisecond to a day")
    recording = read(recording, labels, **options)
    if seconds is not None:
        spans = windows.sliding(recording, seconds, step or seconds)
    elif len(recording.labels):
        spans = recording.labels.start, recording.labels.end
    else:
        raise InputError("has no labelled segments", recording.source)
    return windows.table(recording, *spans, set(groups or windows.GROUPS))


def train(recordings: Any, labels: Labels | None = None, *, seed: int = 0, **options: Unpack[ReadOptions]) -> Model:
    """Learn from the labelled parts of one recording, a list of them, or a folder."""
    return Model(**vars(training.fit(_read_all(recordings, labels, options), seed)))


def recognize(recording: Any, model: Model | str | Path, **options: Unpack[ReadOptions]) -> Timeline:
    return (model if isinstance(model, Model) else Model.load(model)).recognize(recording, **options)


def evaluate(
    people: Any,
    labels: Labels | None = None,
    *,
    model: Model | None = None,
    folds: int = 4,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> "MotionScores":
    """Cross-validate by person, or score a `model`.

    `people` maps names to their recordings, or is a list with a file or folder for each, or one folder of those.
    """
    from doings.motion import evaluation as scoring

    labelled = {}
    for person, recordings in _by_person(people, labels, options).items():
        if own := [recording for recording in recordings if len(recording.labels)]:
            labelled[person] = own
        else:
            warn(f"{person} has no labels, and is left out")
    return scoring.with_model(labelled, model) if model else scoring.by_person(labelled, folds, seed)


def _by_person(people: Any, labels: Labels | None, options: ReadOptions) -> dict[str, list[MotionRecording]]:
    if isinstance(people, Mapping):
        return {str(name): _read_all(own, labels, options) for name, own in people.items()}
    sources = list(people) if isinstance(people, list | tuple) else [people]
    found: dict[str, list[MotionRecording]] = {}
    if len(sources) == 1 and readers.is_collection(sources[0]):
        sources = readers.entries(Path(sources[0]))
    for nth, source in enumerate(track(sources, "Reading"), 1):
        name = str(source) if isinstance(source, str | Path) else getattr(source, "source", None) or f"person {nth}"
        for recording in _read_all(source, labels, options):
            found.setdefault(recording.person or name, []).append(recording)
    return found


def _read_all(sources: Any, labels: Labels | None, options: ReadOptions) -> list[MotionRecording]:
    if isinstance(sources, list | tuple):
        return [each for source in track(sources, "Reading") for each in _read_all(source, labels, options)]
    found = [sources] if isinstance(sources, MotionRecording) else readers.read_recordings(sources, **options)
    return found if labels is None else [_with_labels(recording, labels) for recording in found]


def _with_labels(recording: MotionRecording, labels: Labels) -> MotionRecording:
    spans = labels.in_zone(recording.zone).to_timeline()
    return replace(recording, frame=recording.frame.with_columns(activity=activities_at(spans, recording.time)))
