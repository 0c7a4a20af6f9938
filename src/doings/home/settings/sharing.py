from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from doings.home.settings import Section, Term, as_term

Age = Literal["under_40", "40_to_64", "65_and_over"]


class Sharing(Section):
    """What a home tells a hub. Whether it tells anything is not here, since a model holds its home."""

    never: tuple[Term, ...] = ()
    """Activities, rooms and objects of which nothing is sent."""
    age: Annotated[Age | None, BeforeValidator(as_term)] = None
    out_by_day: bool | None = None
    every_hours: float = Field(24, ge=1, allow_inf_nan=False)
