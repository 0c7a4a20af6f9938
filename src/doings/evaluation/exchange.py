"""Folds out, and predictions back in, for a method that runs elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from doings.core.clock import NEVER, SECOND
from doings.core.errors import InputError, warn
from doings.core.spans import OTHER, UNKNOWN, Labels, Timeline
from doings.evaluation import protocols
from doings.evaluation.recordings import Recording, file_name
from doings.io import writing


@dataclass(frozen=True)
class Predictions:
    """Half-open `start,end,activity` spans, with a `home` column where there are several homes."""

    spans: Labels | Timeline

    def of(self, home: str, labels: Labels, alone: bool) -> Timeline:
        frame = self.spans.frame
        if column := next((name for name in frame.columns if name.lower() == "home"), None):
            frame = frame.filter(pl.col(column).cast(pl.String) == home)
        elif not alone:
            raise InputError("needs a column 'home', since there are several homes", self.spans.source)
        if strange := sorted(set(frame.to_series(2)) - {*labels.label, OTHER, UNKNOWN}):
            warn(f"no label of {home} is called {', '.join(strange[:5])}, so those predictions count as wrong")
        closed = frame.filter(pl.col("end") > pl.col("start")).with_columns(pl.col("end") - 1)
        return Labels(closed, self.spans.zone, self.spans.source).to_timeline()


def export(recordings: Sequence[Recording], split: str, folder: Path) -> pl.DataFrame:
    """Write each home as plain files, and `folds.csv`, which says what each fold may learn from and must predict."""
    rows = [row for recording in recordings for row in _roles(recording, recordings, split)]
    for recording in recordings:
        place = folder / file_name(recording.name)
        writing.write(recording.events, place / "events.csv")
        writing.write(recording.labels, place / "activities.csv")
        writing.write_home(recording.home, place / "home.toml")
    folds = pl.concat(rows)
    writing.write(folds, folder / "folds.csv")
    return folds


def _roles(recording: Recording, everyone: Sequence[Recording], split: str) -> list[pl.DataFrame]:
    tables = []
    for number, (start, end) in enumerate(protocols.tested_spans(recording, split).tolist(), 1):
        if split == "home":
            lessons = [(other, -NEVER, NEVER) for other in everyone if other.events is not recording.events]
        else:
            lessons = [(recording, -NEVER, start), (recording, end, NEVER)]
        for role, parts in (("train", lessons), ("test", [(recording, start, end)])):
            tables += [_row(f"{recording.name}/{number}", role, *part) for part in parts]
    return tables


def _row(fold: str, role: str, recording: Recording, start: int, end: int) -> pl.DataFrame:
    """Nothing if the span is outside the log. Its times are text, since homes' zones differ."""
    time = recording.events.time
    span = Timeline.from_rows([(int(time[0]), int(time[-1]) + SECOND, "")]).between(start, end)
    span = replace(span, frame=span.frame.filter(pl.col("start") < pl.col("end")), zone=recording.events.zone)
    names = {"fold": fold, "role": role, "home": recording.name, "folder": file_name(recording.name)}
    return writing.as_text(span).with_columns(**{k: pl.lit(v) for k, v in names.items()}).select(*names, "start", "end")
