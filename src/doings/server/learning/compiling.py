"""Kernels are compiled in a process apart: in the service, the compiler would hold up events and keep its memory."""

import asyncio
import logging
from importlib.metadata import version
from pathlib import Path

from doings.core.clock import HOUR
from doings.core.events import Events
from doings.home.home import Home
from doings.pipeline.followers import FOLLOWERS
from doings.pipeline.models import Models
from doings.pipeline.pipeline import Pipeline
from doings.server.learning import worker
from doings.server.store.database import Store

_SMALLEST_HOME = {
    "timezone": "UTC",
    "care": True,
    "sensors": {
        "bed": {"kind": "pressure", "room": "bedroom", "object": "bed"},
        "motion": {"kind": "motion", "room": "kitchen"},
    },
}

log = logging.getLogger(__name__)


def prepare(folder: Path) -> None:
    """Before a store's first start, and its first after an upgrade."""
    with Store(folder) as store:
        if store.get("compiled_by") != (versions := [version("doings"), version("numba")]):
            log.info("getting ready; the first start can take a minute")
            asyncio.run(worker.run(compile_kernels, store, niceness=0))
            store.set("compiled_by", versions)


def compile_kernels(_: Store) -> bytes:
    rehearse(Models.of(Home.from_data(_SMALLEST_HOME)))
    return b""


def rehearse(models: Models) -> None:
    """Run these models, which leaves their kernels in the cache."""
    pipeline = Pipeline(
        models.home, models.activity_tracker(), {name: make(models) for name, make in FOLLOWERS.items()}
    )
    sensors = models.home.sensors
    readings = [(hour * HOUR, sensor, ("on", "off")[hour % 2]) for hour in range(0, 36, 7) for sensor in sensors]
    for some in (readings[:1], readings[1:], []):  # arrays of these lengths can differ in type
        pipeline.update(Events.from_rows(some, models.home.timezone))
