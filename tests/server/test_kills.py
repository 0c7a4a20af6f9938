"""A recorded week through the real command, killed a hundred times."""

import multiprocessing
import random
import threading
from contextlib import suppress

import httpx

from doings import Events, Timeline, occupancy
from doings.cli import main
from doings.core.clock import NEVER, SECOND, to_datetime
from doings.io.writing import write_home
from doings.pipeline.models import Models, unpacked
from doings.server.store.database import Store
from doings.server.store.history import History
from doings.server.store.messages import Messages
from tests.server import homes
from tests.server.servers import eventually, free_port

KILLS = 100
HOME = homes.home(prompting={"reminders": [{"at": "19:00", "message": "Time to ring Anna."}]})


def test_the_week_equals_a_replay_with_the_same_models_at_the_same_times(start, tmp_path):
    readings, chance, port = homes.days(1, 7), random.Random(1), free_port()
    write_home(HOME, tmp_path / "home.toml")
    command = f"serve --recorded --port {port} --data {tmp_path / 'served'} --home {tmp_path / 'home.toml'}".split()
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(["tests.server.preloaded"])
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/", trust_env=False, timeout=90)
    acknowledged = 0

    def is_up():
        with suppress(httpx.TransportError):
            return api.get("status").is_success

    def send(until):
        nonlocal acknowledged
        while acknowledged < until:
            batch = readings[acknowledged : min(acknowledged + chance.randint(1, 40), until)]
            events = [{"time": to_datetime(t, "UTC").isoformat(), "sensor": s, "value": v} for t, s, v in batch]
            api.post("events", json=events).raise_for_status()
            acknowledged += len(batch)

    for life, cut in enumerate([*sorted(chance.sample(range(len(readings)), KILLS)), len(readings)]):
        process = forks.Process(target=main, args=(command,))
        process.start()
        try:
            eventually(is_up)
            send(cut)
            if life in (30, 70):
                api.post("refit").raise_for_status()
            (killer := threading.Timer(chance.uniform(0, 0.01), process.kill)).start()
            with suppress(httpx.TransportError):
                send(min(cut + 100, len(readings)))
            killer.join()
        finally:
            process.kill()
            process.join()

    with Store(tmp_path / "served", write=False) as store:
        epochs = [
            (time, Models.from_parts(unpacked(blob))) for time, blob in store.rows("SELECT time, archive FROM models")
        ]
        said, messages = {t: History(store).said(t) for t in ("activity", "state")}, Messages(store).between()
    assert homes.stored(tmp_path / "served") == readings
    assert len(epochs) >= 3

    events = Events.from_rows(readings, HOME.timezone)
    stacked = Timeline.stack([models.activity.recognize(events, online=True).between(time) for time, models in epochs])
    expected = Timeline.from_changes(stacked.frame.drop("end").rows(), readings[-1][0] + SECOND, None)
    assert said["activity"].frame.equals(expected.frame)
    assert said["state"].frame.equals(occupancy(events, HOME, online=True).frame)

    unbroken = start(HOME)
    for time, models in [*epochs[1:], (NEVER, None)]:
        unbroken.engine.record([reading for reading in readings if reading[0] <= time])
        if models:
            unbroken.engine.adopt(models)
    assert sorted(message[:5] for message in messages) == sorted(m[:5] for m in unbroken.messages.between())
