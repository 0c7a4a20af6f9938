"""PUCK's attributes of steps that someone has marked in a log."""

import numpy as np
import polars as pl

from doings.core.clock import MINUTE, SECOND
from doings.core.errors import InputError
from doings.core.operations import Op, Operations
from doings.core.spans import Labels
from doings.home.home import Home

NEW_RUN_AFTER = 30 * MINUTE
_YES = ("1", "true", "yes", "prompt")
_NO = ("", "0", "false", "no", "no-prompt")
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


def attributes(operations: Operations, steps: Labels, home: Home, hindsight: bool = False) -> pl.DataFrame:
    """Each row is known once its step ends, but for `next_step`, which only `hindsight` adds."""
    frame = _annotated(steps)
    start = pl.col("start")
    end = pl.col("end")
    step = pl.col("step")
    uses = operations[operations.op <= Op.LEVEL]
    first = np.searchsorted(uses.time, frame["start"])
    last = np.searchsorted(uses.time, frame["end"], "right")
    rooms = np.array([home.catalogue[name].room.name for name in uses.sensors], str)[uses.sensor]
    so_far = {
        room: np.append(0, np.cumsum(rooms == room))
        for room in sorted({sensor.room.name for sensor in home.catalogue} - {""})
    }
    return frame.select(
        "run", "start", "end", "activity", "step",
        step.shift(fill_value="").over("run").alias("previous_step"),
        *[step.shift(-1, fill_value="").over("run").alias("next_step")] * hindsight,
        ((end - start) / SECOND).alias("seconds"),
        ((start - start.first().over("run")) / SECOND).alias("elapsed"),
        ((start - end.shift().over("run")) / SECOND).fill_null(0).alias("gap"),
        step.is_first_distinct().cum_sum().over("run").alias("steps_visited"),
        pl.Series("events", last - first),
        pl.Series("sensors", [len(set(uses.sensor[a:b].tolist())) for a, b in zip(first, last, strict=True)]),
        *(pl.Series(f"in_{room}", counts[last] - counts[first]) for room, counts in so_far.items()),
        pl.col("^prompt$"),
    )  # fmt: skip


def _annotated(steps: Labels) -> pl.DataFrame:
    """With no `run` column, a run ends where the activity changes or nothing is marked for half an hour."""
    frame = steps.frame.rename(lambda name: name.strip().lower()).sort("start", maintain_order=True)
    if "step" not in frame.columns or not len(frame):
        raise InputError("it needs rows of start, end, activity and step, and for training prompt", steps.source)
    frame = frame.with_columns(_typed(name).str.to_lowercase() for name in ("activity", "step"))
    fresh = (pl.col("activity") != pl.col("activity").shift()) | (
        pl.col("start") - pl.col("end").shift() > NEW_RUN_AFTER
    )
    run = fresh.fill_null(True).cum_sum().cast(pl.String)
    if "run" in frame.columns:  # a spreadsheet often names a run on its first row alone
        run = _typed("run").replace("", None).forward_fill().fill_null(run)
    frame = frame.with_columns(run=run)
    if "prompt" not in frame.columns:
        return frame
    answers = frame["prompt"].cast(pl.String).fill_null("").str.strip_chars().str.to_lowercase()
    if strange := sorted(set(answers) - set(_ANSWERS)):
        raise InputError(f"prompt is '{strange[0]}'; write yes or no", steps.source)
    return frame.with_columns(answers.replace_strict(_ANSWERS))


def _typed(column: str) -> pl.Expr:
    """Text as it reads, whichever spaces and accents were typed."""
    return pl.col(column).cast(pl.String).fill_null("").str.normalize().str.replace_all(r"\s+", " ").str.strip_chars()
