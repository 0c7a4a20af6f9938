"""Writing out the folds of an evaluation, for a method that runs elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from doings.core.clock import NEVER, SECOND
from doings.core.spans import Timeline
from doings.evaluation import protocols
from doings.evaluation.recordings import Recording, file_name
from doings.io import writing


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
            training = [(other, -NEVER, NEVER) for other in everyone if other.events is not recording.events]
        else:
            training = [(recording, -NEVER, start), (recording, end, NEVER)]
        for role, parts in (("train", training), ("test", [(recording, start, end)])):
            tables += [_row(f"{recording.name}/{number}", role, *part) for part in parts]
    return tables


def _row(fold: str, role: str, recording: Recording, start: int, end: int) -> pl.DataFrame:
    """Nothing if the span is outside the log. Its times are text, since homes' zones differ."""
    time = recording.events.time
    span = Timeline.from_rows([(int(time[0]), int(time[-1]) + SECOND, "")]).between(start, end)
    span = replace(span, frame=span.frame.filter(pl.col("start") < pl.col("end")), zone=recording.events.zone)
    names = {"fold": fold, "role": role, "home": recording.name, "folder": file_name(recording.name)}
    return writing.as_text(span).with_columns(**{k: pl.lit(v) for k, v in names.items()}).select(*names, "start", "end")
