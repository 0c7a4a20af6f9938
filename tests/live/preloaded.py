"""Imported once by the process that the service is forked from, so that a hundred starts are quick.

Nothing here may use Polars, whose threads do not survive a fork; that is why the home has no time zone.
"""

import doings.serving
from doings.cli import build
from doings.live.compiling import rehearse
from doings.live.models import Models

build()
rehearse(Models.of(doings.Home.from_data({"sensors": {"fridge": {"object": "fridge"}}})))
