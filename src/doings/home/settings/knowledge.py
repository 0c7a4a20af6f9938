from typing import Annotated

from pydantic import Field

from doings.home.settings import Section, Term

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Hour = Annotated[int, Field(ge=0, le=24)]


class Activity(Section):
    """Under a built-in name, lists add to what is known of that activity and numbers replace it."""

    uses: tuple[Term, ...] = ()
    rooms: tuple[Term, ...] = ()
    needs: tuple[Term, ...] = ()
    """Where the home senses any of these objects, the activity uses at least one."""
    may_use: tuple[Term, ...] = ()
    may_happen_in: tuple[Term, ...] = ()
    follows: tuple[Term, ...] = ()
    minutes: tuple[Positive, Positive] | None = None
    """The lengths between which most instances lie."""
    still_minutes: Positive | None = None
    times_a_day: Positive | None = None
    hours: tuple[Hour, Hour] | None = None


class Thing(Section):
    """A kind of room or object."""

    is_a: tuple[Term, ...] = ()
    also_called: tuple[Term, ...] = ()
    room: Term | None = None


class Knowledge(Section):
    builtin: bool = True
    ontology: str | None = None
    """An OWL file that extends the built-in one."""
    things: dict[Term, Thing] = Field(default_factory=dict)
