"""Too many names, and meters that never stop talking."""

import zipfile

import numpy as np
import pytest
from fastapi.testclient import TestClient

import doings
from doings.core.clock import HOUR, NEVER, SECOND, to_datetime
from doings.core.events import MAX_SENSORS
from doings.core.operations import Op
from doings.server.thinning import thinned_events
from doings.server.web import api
from doings.stream.cleaning import clean
from tests.server import homes

DAY_ONE = homes.days(1, 1)
START = DAY_ONE[0][0]


def test_one_request_cannot_pass_the_limit_of_names_or_shut_out_a_listed_sensor(start, cli, tmp_path, caplog):
    service = start()
    client = TestClient(api.application(service, lambda: None))
    time = to_datetime(START, "UTC").isoformat()
    reply = client.post("/api/events", json=[{"time": time, "sensor": f"s{n}", "value": "on"} for n in range(6_000)])
    assert reply.json()["stored"] + reply.json()["refused"] == 6_000
    assert "too many sensor names" in reply.json()["why"][0]
    assert "too many sensor names" in caplog.text
    assert service.engine.status().refused_sensors == reply.json()["refused"]

    sensors = homes.home().to_data()["sensors"] | {"new_door": {"kind": "contact", "object": "fridge"}}
    service.engine.set_home(homes.home(sensors=sensors))
    assert service.engine.record([(START + HOUR, "new_door", "ON"), (START + HOUR, "bed", "ON")]) == 2
    assert service.engine.status().last_sign[0] == START + HOUR
    assert len(service.engine.latest) < MAX_SENSORS
    doings.export(tmp_path / "all.zip", service.store.folder)
    zipfile.ZipFile(tmp_path / "all.zip").extract("events.csv", tmp_path)
    assert cli("inspect", tmp_path / "events.csv").status == 0


def chatty(sensor, scale):
    """Six hours of a reading each second: standby, with uses of a few seconds up to half an hour."""
    random = np.random.default_rng(0)
    watts = random.uniform(0, 4, 6 * 3600)
    for first, seconds in ((1_000, 3), (4_000, 180), (4_300, 60), (9_000, 1_800)):
        watts[first : first + seconds] = random.normal(1_900, 40, seconds)
    return [(START + 7 * HOUR + second * SECOND, sensor, f"{level / scale:.4f}") for second, level in enumerate(watts)]


@pytest.mark.parametrize(("unit", "scale"), [(None, 1), ("kW", 1_000)])
def test_a_chatty_meter_is_thinned_and_shows_the_same_uses(start, unit, scale):
    plug = {"kind": "power", "room": "kitchen", "object": "toaster", "unit": unit}
    home = homes.home(sensors=homes.home().to_data()["sensors"] | {"plug": plug})
    readings = sorted(DAY_ONE + chatty("plug", scale), key=lambda reading: reading[0])
    service = start(home)
    for first in range(0, len(readings), 997):
        service.engine.record(readings[first : first + 997])
    stored = service.history.events()
    assert len(stored) < len(DAY_ONE) + 400
    assert service.engine.record(readings) == 0

    def uses(events):
        operations = clean(events, home)
        operations = operations[operations.op != Op.LEVEL]
        return [column.tolist() for column in (operations.time, operations.sensor, operations.op, operations.is_sign)]

    assert uses(stored) == uses(doings.Events.from_rows(readings, home.timezone))


def test_what_an_older_release_stored_is_thinned_only_as_it_is_learned_from(start):
    service = start()
    readings = chatty("kettle", 1)
    with service.store.transaction():
        service.history.add(readings, -NEVER)
        service.store.set("unthinned_until", readings[-1][0] + 1)
    assert len(thinned_events(service.history, service.engine.home.catalogue, START)) < 400
    assert service.history.events().rows() == readings


def test_pulses_written_as_numbers_are_not_thinned(start):
    assert start().engine.record([(START + second * SECOND, "unlisted", "1") for second in range(5)]) == 5
