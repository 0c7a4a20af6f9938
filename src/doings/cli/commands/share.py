from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from doings.cli.options import HomeFile, ModelFile, ModelOut, load_home, load_model
from doings.cli.output import tell
from doings.core.errors import needing_extra

if TYPE_CHECKING:
    from doings.hub.membership import Membership

app = Typer()
share = Typer(help="Pool this home's answers with others', through a hub.", no_args_is_help=True)
app.add_typer(share, name="share", rich_help_panel="Sharing")

Data = Annotated[
    Path | None, Option(envvar="DOINGS_STORE", help="The folder of serve; by default in your data folder.")
]


@share.command()
def join(
    url: Annotated[str, Argument(help="The hub's address.")],
    invitation: Annotated[str, Option(prompt=True, envvar="DOINGS_HUB_INVITATION", help="From the hub's operator.")],
    data: Data = None,
) -> None:
    """Enrol at a hub. Nothing about the home is sent, and sharing stays off."""
    _membership(data).join(url, invitation)
    tell("joined; sharing is off. See what it would send with doings share show, then: doings share on")


@share.command()
def show(model: ModelFile = None, home: HomeFile = None, data: Data = None) -> None:
    """Print exactly what would be sent: for a model, for a home with no answers, or else for serve."""
    membership = _membership(data)
    if model or home:
        source = load_model(model, load_home(home))
    else:
        with needing_extra("serve"):
            from doings.server.learning.sharing import model_in
        source = model_in(membership.path.parent)
    print(membership.outgoing(source).model_dump_json(indent=2))
    state = "on" if membership.sharing else "off"
    tell(f"sharing with {membership.url} is {state}" if membership.joined else "no hub has been joined")


@share.command()
def on(data: Data = None) -> None:
    """Let sync, and serve on its schedule, send."""
    _membership(data).turn(True)
    tell("sharing is on")


@share.command()
def off(data: Data = None) -> None:
    """Send no more."""
    _membership(data).turn(False)
    tell("sharing is off; the hub keeps what it has until doings share withdraw")


@share.command()
def sync(out: ModelOut, model: ModelFile = None, home: HomeFile = None, data: Data = None) -> None:
    """Send a model's feedback, and write the model with the other homes' update."""
    from doings.api.collaboration import sharing_recognizer

    membership = _membership(data)
    before = load_model(model, load_home(home))
    after = membership.sync(before)
    after.save(out)
    tell(f"sent {sum(map(len, membership.outgoing(before).items.values()))} items to {membership.url}")
    recognizer = sharing_recognizer(after)
    tell(f"the update changes {len(recognizer.beliefs.given)} event types")
    if recognizer.beliefs.given and recognizer.taught:
        tell(f"for its full effect, train again with --shared {out}")


@share.command()
def words(data: Data = None) -> None:
    """Accept the words that the hub's operator has added since this home joined, and list them."""
    for kind, word in _membership(data).accept_words().listed():
        print(f"{kind}: {word}")


@share.command()
def withdraw(data: Data = None) -> None:
    """Have the hub delete all that this home sent, and leave it."""
    _membership(data).withdraw()
    tell("withdrawn")


def _membership(folder: Path | None) -> "Membership":
    with needing_extra("serve"):
        from doings.hub.membership import Membership

    return Membership(folder)
