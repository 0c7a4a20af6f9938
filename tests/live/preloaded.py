"""Imported once by the process that the service is forked from, so that a hundred starts are quick.

Nothing here may use Polars, whose threads do not survive a fork; that is why the home has no time zone.
"""

import doings
import doings.serving
from doings.cli import build
from doings.live.followers import FOLLOWERS
from doings.live.models import Models
from doings.live.watch import Watch

build()
_home = doings.Home.from_data({"sensors": {"fridge": {"object": "fridge"}}})
Watch(Models.of(_home), FOLLOWERS).update(doings.Events.from_rows([(0, "fridge", "on")]), 10**9)
