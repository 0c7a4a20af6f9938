import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, prompt

from doings.cli.commands.serve import Data
from doings.cli.output import tell
from doings.core.errors import needing_extra

if TYPE_CHECKING:
    from doings.server.web.logins import Logins

app = Typer()
logins = Typer(help="Who may open the page of serve. Changes apply at once.", no_args_is_help=True)
app.add_typer(logins, name="logins", rich_help_panel="Live")

Name = Annotated[str, Argument(help="The name to log in with.")]


class Role(StrEnum):
    view = "view"
    manage = "manage"


@logins.command()
def add(
    name: Name,
    role: Annotated[Role, Option(help="view sees and acknowledges; manage changes anything.")] = Role.view,
    data: Data = None,
) -> None:
    """Add a login, or replace its password and role. The password is asked for, or read from a pipe."""
    kept = _logins(data)
    was_open = not kept.in_use
    if sys.stdin.isatty():
        password = prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n").removeprefix("\ufeff")
    kept.add(name, password, "manage" if role is Role.manage else "view")
    tell(f"{name} can now log in and {role}; saved in {kept.folder}")
    if was_open:
        tell("from now on the page needs a login, and the API needs DOINGS_TOKEN, on this machine too")


@logins.command()
def remove(name: Name, data: Data = None) -> None:
    """Remove a login, and end its sessions."""
    _logins(data).remove(name)


@logins.command()
def off(data: Data = None) -> None:
    """Remove every login, and open the page again to whoever sits at this machine."""
    _logins(data).turn_off()


@logins.command("list")
def show(data: Data = None) -> None:
    """List the logins and their roles."""
    for login in _logins(data).all():
        print(f"{login.role:6}  {login.name}")


def _logins(data: Data) -> "Logins":
    with needing_extra("serve"):
        from doings.server.web.logins import Logins

    return Logins(data)
