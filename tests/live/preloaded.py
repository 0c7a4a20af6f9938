"""Imported once by the process that the service is forked from, so that a hundred starts are quick.

Nothing here may run Polars, whose threads do not survive a fork: so the home has no time zone and no recogniser.
"""

import uvicorn.protocols.http.auto  # noqa: F401

import doings.serving
from doings.cli import build
from doings.live.compiling import rehearse
from doings.live.models import Models

build()
rehearse(Models(doings.Home.from_data({"sensors": {"fridge": {"object": "fridge"}}}), None))
