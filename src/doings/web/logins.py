"""Logins to the page of `doings serve`."""

from doings.server.web.logins import Logins

__all__ = ["Logins"]
