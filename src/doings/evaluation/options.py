"""What an evaluation is asked to do."""

from typing import Self

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt, ValidationError

from doings.core.errors import InputError
from doings.evaluation.protocols import DESCRIPTIONS, SHUFFLED_FOLDS, Split


class EvaluationOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    split: Split = "time"
    online: bool = False
    shuffled: bool = False
    curve: bool = False
    residents: bool = False
    seed: NonNegativeInt = 0
    seeds: PositiveInt = 1
    """How many times to train each method, with `seed` and those after it."""

    @classmethod
    def checked(cls, **given: object) -> Self:
        try:
            options = cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{fault['loc'][0]}: {fault['msg'].lower()}") from error
        if options.curve and options.split != "time":
            raise InputError("a learning curve needs the split by time")
        return options

    def describe(self) -> str:
        seeds = f"seeds {self.seed} to {self.seed + self.seeds - 1}" if self.seeds > 1 else f"seed {self.seed}"
        lines = [
            f"Protocol: {DESCRIPTIONS[self.split]}; {'online' if self.online else 'with hindsight'}; {seeds}.",
            "No true boundaries are given. Unlabelled time is the class 'other'.",
            "Where labels overlap, the one that started last wins"
            + ("; each resident is scored apart." if self.residents else "."),
            "Not scored: days with no event, and silences of over 20 hours that no label explains.",
        ]
        leak = f"Shuffled: events dealt at random into {SHUFFLED_FOLDS} folds. Neighbours leak, so it overstates."
        return "\n".join(lines + [leak] * self.shuffled)
