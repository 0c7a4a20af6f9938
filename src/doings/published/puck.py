"""PUCK's step classifier: a row of attributes for each step of a task, and whether that step needs a prompt."""

from typing import Literal, NamedTuple, Self, get_args

import numpy as np
import polars as pl

from doings.core.clock import MINUTE, SECOND
from doings.core.errors import InputError
from doings.core.operations import Op, Operations
from doings.core.spans import Labels
from doings.core.tracker import Data
from doings.home.home import Home
from doings.numeric.trees import Trees, grow_forest, grow_tree

Balance = Literal["none", "costs", "puck", "racog"]
BALANCES: tuple[Balance, ...] = get_args(Balance)
CATEGORIES = ("activity", "step", "previous_step", "next_step")
NOT_ATTRIBUTES = ("run", "start", "end", "prompt")
_STEP = ["activity", "step"]
_ARRIVAL = ["activity", "step", "previous_step"]
NEW_RUN_AFTER = 30 * MINUTE
_ANSWERS = dict.fromkeys(("1", "true", "yes", "prompt"), True) | dict.fromkeys(
    ("", "0", "false", "no", "no-prompt"), False
)


def attributes(operations: Operations, steps: Labels, home: Home, hindsight: bool = False) -> pl.DataFrame:
    """Each row is known once its step ends, but for `next_step`, which only `hindsight` adds."""
    frame = _annotated(steps)
    start = pl.col("start")
    end = pl.col("end")
    step = pl.col("step")
    signs = operations[operations.op <= Op.LEVEL]
    first = np.searchsorted(signs.time, frame["start"])
    last = np.searchsorted(signs.time, frame["end"], "right")
    rooms = np.array([home.sensor(name).room or "" for name in signs.sensors], str)[signs.sensor]
    so_far = {
        room: np.append(0, np.cumsum(rooms == room))
        for room in sorted({s.room or "" for s in home.sensors.values()} - {""})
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
        pl.Series("sensors", [len(set(signs.sensor[a:b].tolist())) for a, b in zip(first, last, strict=True)]),
        *(pl.Series(f"in_{room}", counts[last] - counts[first]) for room, counts in so_far.items()),
        pl.col("^prompt$"),
    )  # fmt: skip


def _annotated(steps: Labels) -> pl.DataFrame:
    """With no `run` column, a run ends where the activity changes or nothing is marked for half an hour."""
    frame = steps.frame.rename(lambda name: name.strip().lower()).sort("start", maintain_order=True)
    if "step" not in frame.columns or not len(frame):
        raise InputError("it needs rows of start, end, activity and step, and for training prompt", steps.source)
    frame = frame.with_columns(_typed(name).str.to_lowercase() for name in _STEP)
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


class StepClassifier(NamedTuple):
    numbers: list[str]
    categories: dict[str, list[str]]
    usual: list[dict]
    """For each step, and each that came before it: how often, and its usual numbers. Empty for PUCK's own tree."""
    trees: Trees

    @classmethod
    def fit(cls, table: pl.DataFrame, balance: Balance = "costs", forest: bool = True, seed: int = 0) -> Self:
        """PUCK grows one tree on the attributes. The `forest` also sees how far each lies from its step's usual."""
        if balance not in BALANCES:
            raise InputError(f"no balance called '{balance}'; choose from {', '.join(BALANCES)}")
        if "prompt" not in table.columns or not 2 <= table["prompt"].sum() <= len(table) - 2:
            raise InputError("the prompt column needs at least two steps with a prompt and two without")
        rows = table.drop(NOT_ATTRIBUTES, strict=False)
        needed = table["prompt"].to_numpy().astype(int)
        categories = {name: sorted(set(rows[name])) for name in CATEGORIES if name in rows.columns}
        numbers = [name for name in rows.columns if name not in categories]
        usual = _usual(rows.filter(needed == 0), numbers) if forest else []
        if balance in ("puck", "racog"):
            from doings.imbalance import RACOG, PuckSMOTE

            sampler = RACOG() if balance == "racog" else PuckSMOTE(match=["activity", "step"])
            rows, needed = sampler.set_params(random_state=seed).fit_resample(rows, needed)
        # Leaves must hold several rows, or they are pure and no cost can move them.
        settings = {
            "class_weight": "balanced" if balance == "costs" else None,
            "min_samples_leaf": max(2, round(len(table) ** 0.5 / 4)),
        }
        encoded = _encoded(rows, numbers, categories, usual)
        return cls(
            numbers, categories, usual, (grow_forest if forest else grow_tree)(encoded, needed, 2, seed, **settings)
        )

    def score(self, table: pl.DataFrame) -> np.ndarray:
        """Above a half means prompt. Costs and resampling inflate it, so it is no probability."""
        if missing := [name for name in (*self.numbers, *self.categories) if name not in table.columns]:
            raise InputError(f"the steps lack {missing[0]}, which the classifier was trained on")
        return self.trees(_encoded(table, self.numbers, self.categories, self.usual))[:, 1]

    def to_data(self) -> Data:
        return self._asdict() | {"trees": self.trees.to_data()}

    @classmethod
    def from_data(cls, data: Data) -> Self:
        return cls(data["numbers"], data["categories"], data["usual"], Trees.from_data(data["trees"]))


def _usual(rows: pl.DataFrame, numbers: list[str]) -> list[dict]:
    share = pl.len().over(_ARRIVAL) / pl.len().over(_STEP)
    usual = rows.select(*_ARRIVAL, pl.col(numbers).median().over(_STEP), share.alias("share"))
    return usual.unique(_ARRIVAL, maintain_order=True).to_dicts()


def _encoded(
    table: pl.DataFrame, numbers: list[str], categories: dict[str, list[str]], usual: list[dict]
) -> np.ndarray:
    values = table.select(numbers).to_numpy()
    columns = [values, *((table[name] == value).to_numpy() for name, known in categories.items() for value in known)]
    if usual:
        known = pl.DataFrame(usual)
        typical = table.select(_STEP).join(known.unique(_STEP), _STEP, "left", maintain_order="left")
        arrival = table.select(_ARRIVAL).join(known, _ARRIVAL, "left", maintain_order="left")
        departure = np.arcsinh(values) - np.arcsinh(typical.select(numbers).to_numpy())
        columns += [np.nan_to_num(departure), arrival["share"].fill_null(0).to_numpy()]
    return np.column_stack(columns)
