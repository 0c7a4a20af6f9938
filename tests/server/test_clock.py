"""A machine whose clock jumps."""

import asyncio
import logging
import time

import pytest

from doings.core.clock import DAY, HOUR, MINUTE, SECOND, parse_instant
from doings.pipeline.messages import CARER
from doings.pipeline.notice_kinds import URGENT
from doings.server import privacy
from doings.server.clocks import Clock
from doings.server.opening import open_engine
from doings.server.status import iso
from doings.server.store import misdated
from tests.server import homes
from tests.server.homes import Dial
from tests.server.servers import Doings, eventually

NOON = homes.days(1, 3)[-1][0] // DAY * DAY + DAY + 11 * HOUR
READINGS = [reading for reading in homes.days(1, 4) if reading[0] < NOON - HOUR] + homes.a_meal_then_the_sofa(NOON)
YEARS = 730 * DAY


def wait(service, duration=0):
    service.clock.time += duration
    service.tick(service.clock.passed())


def jump(service, error, lasting):
    service.clock.error = error
    wait(service)
    wait(service, lasting)


def started(service):
    async def run():
        async with service.running():
            pass

    service.tasks.clear()
    asyncio.run(run())
    return service


def sensed(service):
    return [reading for reading in homes.stored(service.store.folder) if reading[1] != "*"]


def urgent(service):
    return [message for message in service.messages.between(NOON, audience=CARER) if message.kind in URGENT]


@pytest.fixture
def service(start):
    service = start(homes.home(care=True), clock=Dial(NOON))
    service.engine.record(READINGS)
    service.questions.correct(NOON - DAY, NOON - DAY + HOUR, "working")
    return service


def restart(start, now, error=0):
    return started(start(homes.home(care=True), clock=Dial(now, error)))


@pytest.mark.parametrize("error", [YEARS, DAY, -DAY])
def test_a_short_jump_moves_nothing_and_misdates_no_reading(service, error):
    said = service.messages.between()
    jump(service, error, 3 * SECOND)
    service.engine.record([(service.clock.wall(), "fridge", "ON")])
    jump(service, 0, 5 * MINUTE)
    assert service.engine.now == service.clock.passed()
    assert service.engine.status().last_sign == (NOON + 3 * SECOND, "fridge")
    assert (service.messages.between(), service.engine.status().state.label) == (said, "active")


def test_a_jump_that_holds_is_an_outage_not_stillness(service, caplog):
    with caplog.at_level(logging.WARNING):
        jump(service, 9 * HOUR, 3 * MINUTE)
    assert service.engine.now > NOON + 9 * HOUR
    assert service.history.said("state", NOON + MINUTE, NOON + 9 * HOUR).label.to_list() == ["unknown"]
    assert urgent(service) == []
    assert "jumped by 32400 seconds" in caplog.text


@pytest.mark.parametrize("error", [YEARS, DAY, -DAY])
def test_stillness_is_noticed_after_a_jump_that_held_and_back(service, error):
    jump(service, error, 3 * MINUTE)
    privacy.expire(service.engine)
    jump(service, 0, 3 * MINUTE)
    assert (sensed(service), len(service.history.answers())) == (READINGS, 1)
    assert service.engine.status().connected
    for _ in range(20):
        wait(service, HOUR)
    assert urgent(service)


def test_readings_of_a_false_future_are_kept_but_never_count(service, start):
    jump(service, 3 * HOUR, 3 * MINUTE)
    false = [(service.stamp(), "fridge", "ON"), (service.stamp(), "fridge", "OFF")]
    service.engine.record(false)
    service = restart(start, NOON + 10 * MINUTE)
    for _ in range(5):
        wait(service, HOUR)
    assert service.engine.record(false) == 0  # as a recorder with the same clock would offer them again
    service.engine.reconsider()
    assert service.engine.status().last_sign[0] <= NOON
    assert (sensed(service), misdated.readings(service.store)) == (READINGS, false)


def test_a_store_in_the_future_recovers_and_expires_nothing(service, start, caplog):
    service.engine.record([(NOON + YEARS, "fridge", "ON")])
    privacy.expire(service.engine)
    service = restart(start, NOON + HOUR)
    privacy.expire(service.engine)
    assert (sensed(service), len(service.history.answers())) == (READINGS, 1)
    assert service.engine.record([(NOON + HOUR + SECOND, "fridge", "ON")]) == 1
    assert service.engine.status().last_sign == (NOON + HOUR + SECOND, "fridge")
    assert "setting 1 later readings aside" in caplog.text


@pytest.mark.parametrize("error", [-50 * MINUTE, -NOON + DAY], ids=["last saved time", "1970"])
@pytest.mark.parametrize("paused", [False, True])
def test_a_start_with_the_clock_behind_loses_nothing_once_it_is_set(service, start, error, paused):
    if paused:
        service.pause()
    said = service.history.said("activity", end=NOON - HOUR).frame
    messages = service.messages.between(end=NOON)
    service = restart(start, NOON + MINUTE, error)
    assert service.engine.record([(service.stamp(), "kettle", "2000")]) == (not paused)
    jump(service, 0, 3 * MINUTE)
    assert (sensed(service), len(service.history.answers()), service.engine.paused) == (READINGS, 1, paused)
    assert service.history.said("activity", end=NOON - HOUR).frame.equals(said)
    assert service.messages.between(end=NOON) == messages
    wait(service, SECOND)
    assert service.engine.now == service.clock.passed()


def test_keeping_for_ever_overflows_nothing(start):
    home = homes.home()
    service = start(home.model_copy(update={"live": home.live.model_copy(update={"keep_days": 999_999_999})}))
    service.engine.record(READINGS)
    privacy.expire(service.engine)
    assert sensed(service) == READINGS


_WITH_A_SETTABLE_CLOCK = """import pathlib, runpy, sys, time
error, true = pathlib.Path(sys.argv.pop(1)), time.time_ns
time.time_ns = lambda: true() + 1000 * int(error.read_text() or 0)
runpy.run_module("doings", run_name="__main__")"""


def test_the_command_survives_a_short_jump_and_a_start_in_the_future(tmp_path):
    now = Clock.wall()
    readings = homes.a_meal_then_the_sofa(now - MINUTE)
    engine = open_engine(tmp_path / "store", homes.home(care=True))
    with engine.store:
        engine.record(readings)
    error = tmp_path / "error"
    served = Doings(tmp_path)
    served.command[1:3] = "-c", _WITH_A_SETTABLE_CLOCK, str(error)

    def seconds_behind():
        return (Clock.wall() - parse_instant(served.get("status")["now"], "UTC")) / SECOND

    error.write_text(str(DAY))
    with served:
        eventually(lambda: seconds_behind() < -3600)
        error.write_text("0")
        served.stop(kill=True)
        served.start()
        eventually(lambda: 0 < seconds_behind() < 5)
        error.write_text(str(YEARS))
        time.sleep(2)
        assert 0 < seconds_behind() < 60
        error.write_text("0")
        assert served.post("events", {"time": iso(Clock.wall(), "UTC"), "sensor": "bed", "value": "ON"})["stored"]
        assert served.get("status")["last_sign"]["sensor"] == "bed"
    assert [reading for reading in homes.stored(served.data) if reading[1] not in ("*", "bed")] == readings
    assert "following the clock" in served.log.read_text()
