"""A simulated home that has been running for two weeks, and goes on."""

from datetime import timedelta

from doings.core.clock import to_datetime
from doings.home.home import Home
from doings.server.clocks import Clock
from doings.server.opening import open_engine
from doings.server.service import Service
from doings.simulation.household import simulate

DAYS_BEHIND = 14
DAYS_AHEAD = 46
CARE = {"care": True, "prompting": {"reminders": [{"at": at, "object": "pill_box"} for at in ("09:30", "22:30")]}}


def demo_service(folder: str, speed: float) -> Service:
    clock = Clock(speed)
    start = to_datetime(clock.now(), None).date() - timedelta(DAYS_BEHIND)
    home, events, *_ = simulate(DAYS_BEHIND + DAYS_AHEAD, start=start, task_errors=0.1, machines=True)
    service = Service(open_engine(folder, Home.from_data(home.to_data() | CARE)), clock)

    def catch_up() -> None:
        now = service.now()
        service.engine.record(events.between(service.engine.now + 1, now + 1).rows(), now)

    service.is_complete = True
    service.every(0.2, catch_up)
    catch_up()
    return service
