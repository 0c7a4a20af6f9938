"""Kernels are compiled in a process apart: in the service, the compiler would hold up events and keep its memory."""

import asyncio
import logging
from importlib.metadata import version
from pathlib import Path

from doings.core.clock import HOUR
from doings.core.events import Events
from doings.core.home import Home
from doings.live import apart
from doings.live.followers import FOLLOWERS
from doings.live.models import Models
from doings.live.store import Store
from doings.live.watch import Watch

_SMALLEST_HOME = {"timezone": "UTC", "sensors": {"bed": {"kind": "pressure", "room": "bedroom", "object": "bed"}}}

log = logging.getLogger(__name__)


def prepare(folder: Path) -> None:
    """Before a store's first start, and its first after an upgrade."""
    with Store(folder) as store:
        if store.get("compiled_by") != (versions := [version("doings"), version("numba")]):
            log.info("getting ready; the first start can take a minute")
            asyncio.run(apart.run(compile_kernels, store, niceness=0))
            store.set("compiled_by", versions)


def compile_kernels(_: Store) -> bytes:
    rehearse(Models.of(Home.from_data(_SMALLEST_HOME)))
    return b""


def rehearse(models: Models) -> None:
    """Run these models, which leaves their kernels in the cache."""
    watch, sensors = Watch(models, FOLLOWERS), models.home.sensors
    readings = [(hour * HOUR, sensor, ("on", "off")[hour % 2]) for hour in range(4) for sensor in sensors]
    for some in (readings[:1], readings[1:], []):  # arrays of these lengths can differ in type
        watch.update(Events.from_rows(some, models.home.timezone))
