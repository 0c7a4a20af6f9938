"""A method as users write it: a name, and perhaps settings in brackets."""

import ast
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from doings.core.errors import InputError

Settings = TypeVar("Settings", bound=BaseModel)


def parse_method(method: str) -> tuple[str, dict[str, Any]]:
    """`tree(max_depth=3, weighting=decay)` gives the name and the settings. They are read, never run."""
    name, bracket, rest = method.partition("(")
    try:
        match ast.parse(f"call({rest if bracket else ')'}", mode="eval").body:
            case ast.Call(func=ast.Name(), args=[], keywords=keywords) if all(given.arg for given in keywords):
                return name.strip(), {str(given.arg): _value(given.value) for given in keywords}
    except (SyntaxError, ValueError, TypeError):
        pass
    raise InputError(f"cannot read the method '{method}'; write settings as in tree(max_depth=3, window=10)")


def checked_settings(kind: type[Settings], name: str, settings: dict[str, Any]) -> Settings:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"].lower()
        raise InputError(f"{name}: {fault['loc'][0]}: {cause}") from error


def _value(node: ast.expr) -> Any:
    """A bare word is text, since quotes are awkward in a shell."""
    return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)
