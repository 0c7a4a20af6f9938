"""The options that say how to read a file, declared once for every command that reads one."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from doings.core.errors import InputError
from doings.io.options import DateOrder, Format

_PANEL = "Reading files"


def _option(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel=_PANEL, show_default=False)


def _options(
    format: Annotated[Format | None, _option("The log's format, if its content does not show it.")] = None,
    encoding: Annotated[str | None, _option("The files' encoding, if not UTF-8.")] = None,
    date_order: Annotated[DateOrder | None, _option("How to read a date such as 01/02/2025.")] = None,
    column: Annotated[
        list[str] | None, _option("An unusual column name: time=Zeit.", "--column", "--columns", metavar="ROLE=NAME")
    ] = None,
    state: Annotated[
        list[str] | None, _option("An unusual state word: auf=on.", "--state", "--states", metavar="WORD=STATE")
    ] = None,
    label_map: Annotated[
        list[str] | None, _option("Rename or merge activities: OLD=NEW, or a from,to table.", metavar="OLD=NEW|FILE")
    ] = None,
    strict: Annotated[bool, _option("Refuse a file rather than repair or skip a line.", "--strict")] = False,
) -> dict[str, Any]:
    in_file = label_map and len(label_map) == 1 and ("=" not in label_map[0] or Path(label_map[0]).is_file())
    return {
        "format": format,
        "encoding": encoding,
        "date_order": date_order,
        "columns": _pairs(column, "--column"),
        "states": _pairs(state, "--state"),
        "label_map": label_map[0] if label_map and in_file else _pairs(label_map, "--label-map"),
        "strict": strict or None,
    }


def _pairs(texts: list[str] | None, option: str) -> dict[str, str] | None:
    """From `a=b` given several times, or `a=b,c=d`."""
    pairs = [pair.partition("=") for text in texts or () for pair in re.split(r",(?=[^,]*=)", text)]
    if odd := [left for left, sign, _ in pairs if not sign]:
        raise InputError(f"{option} takes pairs such as a=b, not '{odd[0]}'")
    return {left.strip(): right.strip() for left, _, right in pairs} or None


def keep_apart(inputs: Iterable[object], *outputs: Path | None) -> None:
    """A slip of the hand must not replace a log or a file of answers with a result."""
    taken = [path.resolve() for path in inputs if isinstance(path, Path) and path.is_file()]
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError("writing here would replace a file that is being read or written", path)
        taken.append(path.resolve())


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options. It receives them as `reading`, to pass to `read_events(**reading)`."""
    own = inspect.signature(command)
    shared = inspect.signature(_options).parameters

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        given = _options(**{name: arguments.pop(name) for name in shared})
        inputs = (value if isinstance(value, list) else [value] for name, value in arguments.items() if name != "out")
        keep_apart(chain.from_iterable(inputs), arguments.get("out"))
        command(reading={name: value for name, value in given.items() if value is not None}, **arguments)

    parameters = [p for p in (*own.parameters.values(), *shared.values()) if p.name != "reading"]
    signature = own.replace(parameters=[p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    with_options.__signature__ = signature  # type: ignore[attr-defined]
    with_options.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_options
