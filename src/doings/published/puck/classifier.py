"""The classifier: from a step's attributes to whether that step needs a prompt."""

from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
import polars as pl

from doings.core.errors import InputError
from doings.core.tracker import Data
from doings.numeric.trees import Trees, grow_forest, grow_tree

Balance = Literal["none", "costs", "puck", "racog", "wracog", "clusbus"]
BALANCES: tuple[Balance, ...] = get_args(Balance)
CATEGORIES = ("activity", "step", "previous_step", "next_step")
NOT_ATTRIBUTES = ("run", "start", "end", "prompt")
_STEP = ["activity", "step"]
_ARRIVAL = ["activity", "step", "previous_step"]


class StepClassifier(NamedTuple):
    numbers: list[str]
    """The names of the numeric attributes."""
    categories: dict[str, list[str]]
    """The values of each categorical attribute."""
    usual: list[dict]
    """A row for each step and predecessor: that predecessor's share, and the step's median numbers. Empty for
    PUCK's own tree."""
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
        if balance not in ("none", "costs"):
            rows, needed = _sampler(balance, seed).fit_resample(rows, needed)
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


def _sampler(balance: Balance, seed: int) -> Any:
    from doings import imbalance

    return {
        "puck": imbalance.PuckSMOTE(match=_STEP, random_state=seed),
        "racog": imbalance.RACOG(random_state=seed),
        "wracog": imbalance.WRACOG(random_state=seed),
        "clusbus": imbalance.ClusBUS(),
    }[balance]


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
