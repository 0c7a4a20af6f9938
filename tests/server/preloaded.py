"""Imported once by the process that the service is forked from, so that a hundred starts are quick.

Nothing here may run Polars, whose threads do not survive a fork: so the home has no time zone and no recogniser.
"""

import uvicorn.protocols.http.auto  # noqa: F401

import doings.server.main
from doings.cli import build
from doings.pipeline.models import Models
from doings.server.learning.compiling import rehearse

build()
rehearse(Models(doings.Home.from_data({"sensors": {"fridge": {"object": "fridge"}}}), None))
