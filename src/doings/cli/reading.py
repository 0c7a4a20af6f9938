"""The options that say how to read a file, declared once for every command that reads one."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

_PANEL = "Reading files"


def _options(
    encoding: Annotated[str | None, Option(help="The files' encoding, if not UTF-8.", rich_help_panel=_PANEL)] = None,
) -> dict[str, Any]:
    return {"encoding": encoding}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options. It receives them as `reading`, to pass to `read_events(**reading)`."""
    own, shared = inspect.signature(command), inspect.signature(_options).parameters

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        given = _options(**{name: arguments.pop(name) for name in shared})
        command(reading={name: value for name, value in given.items() if value is not None}, **arguments)

    parameters = [p for p in (*own.parameters.values(), *shared.values()) if p.name != "reading"]
    signature = own.replace(parameters=[p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    with_options.__signature__ = signature  # type: ignore[attr-defined]
    with_options.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_options
