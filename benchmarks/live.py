"""`doings serve` as a whole process beside a real Mosquitto: latency, a burst, memory, and a year of use."""

import json
import queue
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from pathlib import Path

import numpy as np
import psutil

import doings
from benchmarks.measure import Figure, process, seconds
from doings.core.clock import DAY, SECOND, to_datetime
from doings.io.writing import write_home
from doings.server.learning.fitting import LEARNS_FROM
from doings.server.opening import open_engine
from doings.server.store.database import Store
from doings.simulation.household import Simulation
from tests.server.servers import MOSQUITTO, Doings, Mosquitto, Server, eventually, free_port

BURST = 100_000

# The peer: it commits each event as durably as doings does, and echoes it.
_BARE = """import json, socket, sqlite3, sys
from paho.mqtt import client as paho
db = sqlite3.connect(sys.argv[1])
db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE events (time, sensor, value)")
def received(client, _, message):
    with db:
        db.execute("INSERT INTO events VALUES (:time, :sensor, :value)", json.loads(message.payload))
    client.publish("bare/state", message.payload)
client = paho.Client(paho.CallbackAPIVersion.VERSION2)
client.on_message = received
client.connect("127.0.0.1", int(sys.argv[2]))
client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
client.subscribe("bare/events", 1)
ready = socket.create_server(("127.0.0.1", int(sys.argv[3])))
client.loop_forever()"""

_REFIT = """import sys
from doings.server.learning import fitting
from doings.server.store.database import Store
fitting.refit(Store(sys.argv[1], write=False))"""


def run(scratch: Path) -> Iterator[Figure]:
    if not MOSQUITTO:
        raise FileNotFoundError("Mosquitto is not installed")
    world = doings.simulate(366, seed=7)
    write_home(world.home, scratch / "home.toml")

    def serve(name: str, *options: str) -> Doings:
        (scratch / name).mkdir()
        return Doings(scratch / name, "--recorded", "--home", scratch / "home.toml", *options)

    with Mosquitto(scratch) as broker:
        doings.Model.from_knowledge(world.home).save(scratch / "fixed.doings")
        with serve("latency", "--mqtt", broker.url, "--model", scratch / "fixed.doings") as service:
            yield _latency(service, broker, world, scratch)
        with serve("burst", "--mqtt", broker.url) as service:
            yield from _burst(service, broker, world.events[:BURST])
    with serve("year") as service:
        yield from _year(service, world.events)
        yield _forgetting(service, world.events)
    yield from chatty_meter(scratch / "chatty", world)


def chatty_meter(folder: Path, world: Simulation) -> Iterator[Figure]:
    """The television's plug reports a noisy level each second, for as many days as a refit reads."""
    random = np.random.default_rng(0)
    plug = [(at, float(value)) for at, sensor, value in world.events.rows() if sensor == "tv" and value[0].isdigit()]
    changes, watts = np.array(plug).T
    first = int(world.events.time[0])
    engine = open_engine(folder / "store", world.home)
    with engine.store:
        for start in range(first, first + LEARNS_FROM, DAY):
            times = np.arange(start, start + DAY, SECOND)
            levels = watts[np.searchsorted(changes, times, "right") - 1] * random.normal(1, 0.05, len(times))
            chatter = zip(times.tolist(), repeat("tv"), (f"{level:.1f}" for level in levels.tolist()))
            others = (reading for reading in world.events.between(start, start + DAY).rows() if reading[1] != "tv")
            engine.record([*others, *chatter])
        kept = len(engine.history.events(sensors=["tv"]))
    size = (folder / "store" / "doings.db").stat().st_size / 2**20
    detail = f"{kept:,} of {LEARNS_FROM // SECOND:,} readings; the store takes {size:.0f} MB"
    yield Figure("share stored of a plug that reports each second", kept / (LEARNS_FROM // SECOND), detail=detail)
    with Doings(folder, "--recorded") as service:
        yield _while_refitting(service)


def _while_refitting(service: Doings) -> Figure:
    """Each process's own memory, and once the code of the libraries that they share, sampled every 10 ms."""
    (refit := threading.Thread(target=service.post, args=("refit",))).start()
    peak = (0.0, 0.0)
    while refit.is_alive():
        with suppress(OSError, IndexError):  # the worker has just ended
            pids = [service.process.pid, *(child.pid for child in psutil.Process(service.process.pid).children())]
            shared = max(_megabytes(pid, "RssFile") for pid in pids)
            peak = max(peak, (shared + sum(_megabytes(pid, "RssAnon") for pid in pids), shared))
        time.sleep(0.01)
    detail = f"{peak[1]:.0f} MB of it is the code of libraries"
    return Figure("peak memory of the service and its refit with that plug, MB", peak[0], None, 450, detail)


def _forgetting(service: Doings, events: doings.Events) -> Figure:
    end = int(events.time[-1]) - 5 * DAY
    span = {"start": to_datetime(end - 7 * DAY, "UTC").isoformat(), "end": to_datetime(end, "UTC").isoformat()}
    (forgetting := threading.Thread(target=service.post, args=("forget", span))).start()
    waits = []
    while forgetting.is_alive():
        waits.append(seconds(lambda: service.get("status"), 1))
        time.sleep(0.02)
    return Figure("longest wait for a reply while a week of a year is forgotten, s", max(waits), None, 1)


def _latency(service: Doings, broker: Mosquitto, world: Simulation, scratch: Path) -> Figure:
    """Timed on each event that, alone in its instant, changes the activity; the events between are sent untimed."""
    events = world.events.between(end=int(world.events.time[0]) + 12 * DAY)
    changes = doings.recognize(events, home=world.home, online=True).start
    _, firsts, counts = np.unique(events.time, return_index=True, return_counts=True)
    rows = firsts[(counts == 1) & np.isin(events.time[firsts], changes)]
    heard = queue.SimpleQueue()
    times = {"doings": [], "bare": []}
    sent = 0
    port = free_port()
    bare = Server([sys.executable, "-c", _BARE, scratch / "bare.db", broker.port, port], port, scratch / "bare.log")
    with bare, broker.client("doings/activity", "bare/state") as client:
        client.on_message = lambda *_: heard.put(time.perf_counter())
        for row in rows.tolist():
            service.post("events", _as_json(events[sent:row]))
            sent = row + 1
            event = json.dumps(_as_json(events[row : row + 1])[0])
            for name, taken in times.items():
                time.sleep(0.005)
                while not heard.empty():
                    heard.get()
                began = time.perf_counter()
                client.publish(f"{name}/events", event, qos=1)
                with suppress(queue.Empty):  # a change of the same instant may have undone it
                    taken.append(heard.get(timeout=0.25 if taken else 5) - began)
    ours, theirs = (np.percentile(taken, (99, 50)) * 1000 for taken in times.values())
    ratio = float(ours[0] / theirs[0])
    detail = f"{ours[0]:.2f} ms against {theirs[0]:.2f} ms; medians {ours[1]:.2f} and {theirs[1]:.2f}"
    detail += f"; {len(times['doings'])} of {len(rows)} events"
    return Figure("event to published state, 99th percentile, over a bare program", ratio, None, 3, detail)


def _burst(service: Doings, broker: Mosquitto, events: doings.Events) -> Iterator[Figure]:
    payloads = [json.dumps(event) for event in _as_json(events)]
    with broker.client("doings/status") as client, Store(service.data, write=False) as store:
        eventually(lambda: client.heard)
        began = time.perf_counter()
        for number, payload in enumerate(payloads):
            sent = client.publish("doings/events", payload, qos=1)
            if number % 20_000 == 0:  # the publisher has only 65,535 message ids
                sent.wait_for_publish()
        with suppress(AssertionError):
            eventually(lambda: store.value("SELECT max(id) FROM events") == len(events))
        detail = f"{len(events):,} MQTT messages in {time.perf_counter() - began:.1f} s"
        yield Figure(
            "events lost in a burst", len(events) - store.value("SELECT count(*) FROM events"), None, 0, detail
        )
    yield _peak(service, "in that burst")


def _year(service: Doings, events: doings.Events) -> Iterator[Figure]:
    first = int(events.time[0])
    marks = {}
    for day in range(365):
        today = _as_json(events.between(first + day * DAY, first + (day + 1) * DAY))
        if day in (0, 30, 364):
            service.post("events", today[:100])
            if day:
                service.post("refit")
            marks[day] = _each(service, today[100:600]), _megabytes(service.process.pid, "VmRSS")
            today = today[600:]
        if day == 364:
            (refit := threading.Thread(target=service.post, args=("refit",))).start()
            during = _each(service, today[:300])
            refit.join()
        else:
            service.post("events", today)
        if day in (6, 364):
            peak = _peak(service, "over the year")
            marks[f"restart {day}"] = min(_restart(service) for _ in range(3))
    early, _ = marks[0]
    _, month = marks[30]
    late, year = marks[364]
    for what, taken in (("day 365", late), ("day 365, while refitting,", during)):
        detail = f"{taken * 1000:.2f} ms against {early * 1000:.2f} ms, through HTTP"
        yield Figure(f"time per event on {what} over day 1", taken / early, None, 1.5, detail)
    yield Figure("memory on day 365 over day 31", year / month, None, 1.1, f"{year:.0f} MB against {month:.0f} MB")
    yield peak
    cost = process(sys.executable, "-c", _REFIT, service.data)
    yield Figure("peak memory of the process that refits, MB", cost.megabytes, detail=f"for {cost.seconds:.1f} s")
    week = marks["restart 6"]
    whole = marks["restart 364"]
    detail = f"{whole:.2f} s against {week:.2f} s of CPU"
    yield Figure("restart with a year over a week", whole / week, None, 1.2, detail)


def _peak(service: Doings, when: str) -> Figure:
    detail = f"{_megabytes(service.process.pid, 'RssFile'):.0f} MB of it is the code of libraries, mapped from disk"
    return Figure(f"peak memory {when}, MB", _megabytes(service.process.pid, "VmHWM"), None, 250, detail)


def _restart(service: Doings) -> float:
    """The CPU seconds from a start after a kill to the first reply."""
    service.stop(kill=True)
    return sum(psutil.Process(service.start().process.pid).cpu_times()[:2])


def _each(service: Doings, events: list[dict]) -> float:
    return float(np.median([seconds(lambda event=event: service.post("events", event), 1) for event in events]))


def _as_json(events: doings.Events) -> list[dict]:
    return [{"time": to_datetime(t, "UTC").isoformat(), "sensor": s, "value": v} for t, s, v in events.rows()]


def _megabytes(pid: int, field: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1024
