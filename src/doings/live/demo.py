"""A simulated home that has been running for two weeks, and goes on."""

from datetime import timedelta

from doings.core.clock import to_datetime
from doings.core.events import Events
from doings.live.clocks import Clock
from doings.live.history import Reading
from doings.live.service import Service
from doings.simulation.household import Simulation, simulate

DAYS_BEHIND, DAYS_AHEAD = 14, 46


def demo_world(clock: Clock) -> Simulation:
    start = to_datetime(clock.now(), None).date() - timedelta(DAYS_BEHIND)
    return simulate(DAYS_BEHIND + DAYS_AHEAD, start=start, task_errors=0.1)


def play(service: Service, events: Events) -> None:
    def catch_up() -> None:
        service.engine.record(readings_of(events.between(service.engine.now + 1, service.now())))

    catch_up()
    service.every(0.2, catch_up)


def readings_of(events: Events) -> list[Reading]:
    columns = events.time.tolist(), events.sensor.tolist(), events.value.tolist()
    return [(time, events.sensors[sensor], events.values[value]) for time, sensor, value in zip(*columns, strict=True)]
