"""The page of `doings serve` with a year stored, against the same page with only that year's last week."""

import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from fastapi.testclient import TestClient

import doings
from benchmarks.measure import Figure
from doings.core.clock import DAY, HOUR
from doings.server.notices.recent import REACH
from doings.server.opening import open_engine
from doings.server.service import Service
from doings.server.web.access import Access
from doings.server.web.app import application

TABS = {"Now": "", "Days": "days", "Notices": "notices", "Schedule": "schedule", "Set-up": "setup"}
ROUNDS = 25


def run(scratch: Path) -> Iterator[Figure]:
    world = doings.simulate(365, seed=7)
    home = doings.Home.from_data(world.home.to_data() | {"care": True})
    end = int(world.events.time[-1]) - 5 * HOUR

    def serve(days: int) -> TestClient:
        service = Service(open_engine(scratch / str(days), home), None)
        for start in range(end - days * DAY, end, 7 * DAY):
            service.engine.record(world.events.between(start, min(start + 7 * DAY, end)).rows())
        return TestClient(application(service, Access()), "http://localhost/", client=("127.0.0.1", 1))

    with serve(365) as year, serve(7) as week, serve(REACH // DAY + 7) as months:
        for title, tab in TABS.items():
            what = f"the {title} tab with a year stored over a week"
            yield _ratio(what, lambda client, tab=tab: client.get(tab).raise_for_status(), year, week)
        what = "Now straight after a correction, a year over the months that trends reach back"
        yield _ratio(what, _after_a_correction, year, months)
        sent = year.get("days").num_bytes_downloaded / 1000
        yield Figure("the Days tab as sent, kB", sent)


def _after_a_correction(client: TestClient) -> None:
    """This works out the usual figures afresh, from no further back than `REACH`."""
    client.app.state.site.service.engine.want_refit()
    client.get("").raise_for_status()


def _ratio(what: str, load: Callable[[TestClient], object], *clients: TestClient) -> Figure:
    """By processor time, and in turns, so that a busy machine slows both alike."""
    times: list[list[float]] = [[] for _ in clients]
    for _ in range(ROUNDS):
        for client, taken in zip(clients, times, strict=True):
            began = time.process_time()
            load(client)
            taken.append(time.process_time() - began)
    long, short = (statistics.median(taken) * 1000 for taken in times)
    return Figure(what, long / short, at_most=1.2, detail=f"{long:.1f} ms against {short:.1f} ms")
