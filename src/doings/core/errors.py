"""One family of exceptions. Each message is one line that a user can act on."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class DoingsError(Exception):
    """Something the user can put right. The command line prints it and exits with status 2."""


class InputError(DoingsError):
    def __init__(self, cause: str, file: object = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause = cause
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(str(part) for part in (self.file, self.line and f"line {self.line}") if part)
        return f"{place}: {self.cause}" if place else self.cause


class DoingsWarning(UserWarning):
    """The result stands, but the user should know something about it."""


def warn(message: str) -> None:
    warnings.warn(message, DoingsWarning, stacklevel=3)


def refuse_newer(version: int, newest: int, file: object = None) -> None:
    """`version` is that of something stored, and `newest` the last that this code knows."""
    if version > newest:
        raise InputError("written by a newer doings; upgrade to open it", file)


@contextmanager
def blaming(file: object) -> Iterator[None]:
    """Name `file` in any input or system error raised inside that names none."""
    try:
        yield
    except InputError as error:
        error.file = error.file or file
        raise
    except OSError as error:
        raise InputError((error.strerror or str(error)).lower(), file) from error


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'run pip install ".[{extra}]" in the doings folder'
        raise DoingsError(
            f"this needs the '{extra}' extra ({error.name or 'a library'} is missing): {advice}"
        ) from error
