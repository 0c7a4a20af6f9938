"""The command line: a thin layer over the Python API.

Each module in `commands` has an `app` with its commands. They import the numeric stack inside their functions, so
that `doings --help` is quick.
"""

import gc
import sys
import warnings
from importlib import import_module

import typer

from doings.core.errors import DoingsError, DoingsWarning

# In the order of the help.
COMMANDS = (
    "demo simulate files activities questions occupancy rooms notices report tasks motion serve logins share hub "
    "evaluate windows imbalance collaboration"
)


def build() -> typer.Typer:
    app = typer.Typer(
        help="What is happening at home, from ordinary sensors.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they would print local variables, tokens among them
    )
    for name in COMMANDS.split():
        app.add_typer(import_module(f"doings.cli.commands.{name}").app)
    return app


def main(arguments: list[str] | None = None) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("default", DoingsWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
        try:
            build()(arguments, prog_name="doings")
        except DoingsError as error:
            print(f"error: {error}", file=sys.stderr)
            sys.exit(2)


def run() -> None:
    """The program. Collecting garbage among the libraries' many objects would be a fifth of a short run."""
    gc.set_threshold(200_000)
    try:
        main()
    finally:
        gc.freeze()
