from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from doings.cli.options import load_home
from doings.cli.output import deliver
from doings.core.errors import InputError, needing_extra

if TYPE_CHECKING:
    from doings.hub.database import Database

app = Typer()
hub = Typer(invoke_without_command=True)
app.add_typer(hub, name="hub", rich_help_panel="Sharing")

Address = Annotated[
    str | None,
    Option(
        "--database",
        envvar="DOINGS_HUB_DATABASE",
        metavar="URL",
        help="An SQLite file, or postgresql://user@host/name; by default a file in your data folder.",
    ),
]
Names = Annotated[list[str] | None, Option(metavar="WORD", help="A word to add; give it again for more.")]


@hub.callback()
def serve(
    context: Context,
    database: Address = None,
    host: Annotated[str, Option(help="Homes elsewhere need HTTPS, from a proxy in front.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8098,
    support: Annotated[float | None, Option(help="The least support of an item in an update.")] = None,
    homes: Annotated[int | None, Option(help="The fewest different homes behind an item.")] = None,
    quorum: Annotated[float | None, Option(help="The least share of the homes heard behind an item.")] = None,
    cap: Annotated[float | None, Option(help="The most answers that a home counts for, on one event type.")] = None,
    neighbours: Annotated[int | None, Option(help="How many of the most similar homes are heard.")] = None,
    home_rate: Annotated[int, Option(min=2, help="Calls an hour, for each home.")] = 60,
    address_rate: Annotated[int, Option(min=2, help="Calls a minute, for each client address.")] = 600,
) -> None:
    """Run the server through which homes pool their answers."""
    context.obj = database
    if context.invoked_subcommand:
        return
    with needing_extra("hub"):
        from doings.activities.knowledge.feedback import Policy
        from doings.http.app import start_logging
        from doings.hub import server

    start_logging()
    policy = Policy.of(support=support, homes=homes, quorum=quorum, cap=cap, neighbours=neighbours)
    with _opened(context, database) as opened:
        server.serve(server.application(opened, policy, home_rate, address_rate), host, port)


@hub.command()
def invite(
    context: Context,
    database: Address = None,
    count: Annotated[int, Option(min=1, max=10_000)] = 1,
    days: Annotated[int, Option(min=1, max=365, help="How long it stays good.")] = 7,
) -> None:
    """Print an invitation, with which one home can join."""
    with _opened(context, database) as opened:
        for _ in range(count):
            print(opened.invite(days))


@hub.command()
def words(
    context: Context,
    database: Address = None,
    room: Names = None,
    thing: Annotated[list[str] | None, Option("--object", metavar="WORD", help="Likewise.")] = None,
    activity: Names = None,
    home: Annotated[Path | None, Option(help="Add every room, object and activity of this home.toml.")] = None,
) -> None:
    """Add to the shared vocabulary, and list what it has beyond the built-in words."""
    import polars as pl

    from doings.activities.knowledge.feedback import Words
    from doings.api.collaboration import words_of
    from doings.home.settings import as_term

    given = {"rooms": room, "objects": thing, "activities": activity}
    more = Words.of((kind, as_term(name)) for kind, names in given.items() for name in names or ())
    if plan := load_home(home):
        more |= words_of(plan)
    with _opened(context, database) as opened:
        opened.extend(more)
        added = (opened.vocabulary() - Words.builtin()).listed()
    deliver(pl.DataFrame(added, {"kind": pl.String, "word": pl.String}, orient="row"), None)


@hub.command()
def homes(context: Context, database: Address = None) -> None:
    """List the homes by number, with how many items each has sent."""
    import polars as pl

    with _opened(context, database) as opened:
        deliver(pl.DataFrame([*opened.homes().items()], {"home": pl.Int64, "items": pl.Int64}, orient="row"), None)


@hub.command()
def remove(context: Context, home: Annotated[int, Argument(min=1, max=2**31 - 1)], database: Address = None) -> None:
    """Delete a home, its token and all that it sent."""
    with _opened(context, database) as opened:
        if not opened.remove(home):
            raise InputError(f"there is no home {home}; doings hub homes lists them")


def _opened(context: Context, address: str | None) -> "Database":
    """`--database` may stand before or after the subcommand, and either way comes before the environment's."""
    with needing_extra("hub"):
        from doings.hub.database import Database

    source = context.get_parameter_source("database")
    return Database(address if source and source.name == "COMMANDLINE" else context.obj)
