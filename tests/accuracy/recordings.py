"""The public homes, each cut into its first two thirds of days and the rest."""

from functools import cache
from typing import NamedTuple

import numpy as np

import doings
from doings.core import clock
from doings.core.clock import DAY
from tests import support


class Recording(NamedTuple):
    home: doings.Home
    events: doings.Events
    past: doings.Events
    future: doings.Events
    labels: doings.Labels


@cache
def recording(name, labels):
    support.require(support.SHARED.is_dir(), "the real recordings are not beside this checkout")
    folder = support.SHARED / "homes" / name
    home = doings.Home.load(folder / "home.toml")
    events = doings.read_events(folder / "events.csv", home)
    day = clock.wall_times(events.time, events.zone) // DAY
    days = np.unique(day)
    cut = int(np.searchsorted(day, days[len(days) * 2 // 3]))
    return Recording(home, events, events[:cut], events[cut:], doings.read_labels(folder / f"{labels}.csv", home))
