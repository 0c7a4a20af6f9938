"""The sections of home.toml, a file each."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator


def as_term(text: object) -> Any:
    """'Living room', as people type it, is the term living_room."""
    return re.sub(r"[\s-]+", "_", text.strip().lower()) if isinstance(text, str) else text


Term = Annotated[str, BeforeValidator(as_term)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, table: object) -> object:
        return {as_term(key): value for key, value in table.items()} if isinstance(table, dict) else table
