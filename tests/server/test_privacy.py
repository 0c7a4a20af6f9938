import asyncio
import random
import re
import zipfile

import pytest

import doings
from doings.core.clock import DAY, HOUR, NEVER, SECOND
from doings.pipeline.messages import CARER, Message, Outcome
from doings.pipeline.models import packed
from doings.pipeline.notice_kinds import URGENT
from doings.server import privacy
from doings.server.learning.fitting import learn
from doings.server.store.database import Store
from doings.server.store.history import History
from tests import support
from tests.server import homes

START, END = (support.at(f"2025-01-{day} 00:00", homes.home().timezone) for day in ("09", "16"))


def open_urgent(service):
    return [each for each in service.messages.between() if each.kind in URGENT and not each.outcome]


def contents(folder):
    return b"".join(file.read_bytes() for file in folder.iterdir())


def test_a_forgotten_week_is_gone_and_the_model_never_saw_it(start):
    service, innocent = start(), start(name="innocent")
    service.engine.record([*homes.days(1, 13), (START + DAY, "guest_toothbrush", "ON")])
    innocent.engine.record([*homes.days(1, 3), (START, "*", "unknown")])
    innocent.engine.record(homes.days(11, 13))
    service.questions.correct(START + DAY, START + DAY + HOUR, "entertaining")
    for each in (service, innocent):
        each.questions.correct(START - 5 * HOUR, START - 4 * HOUR, "working")
    service.engine.adopt(learn(service.store).models)
    assert b"guest_toothbrush" in contents(service.store.folder)

    service.forget(START, END)
    assert service.engine.record(homes.days(4, 10)) == 0
    assert "entertaining" not in service.engine.models.activities
    assert not any(word in contents(service.store.folder) for word in (b"guest_toothbrush", b"entertaining"))
    assert homes.stored(service.store.folder) == homes.stored(innocent.store.folder)
    assert service.history.timeline("state", START, END).label.to_list() == ["unknown"]
    assert service.messages.between(START, END) == []
    assert packed(learn(service.store).models.to_parts()) == packed(learn(innocent.store).models.to_parts())


def test_a_refit_serves_events_meanwhile_and_is_dropped_if_something_was_forgotten(start):
    service = start()
    service.engine.record(homes.days(1, 5))

    async def refit_while(act):
        refit = asyncio.create_task(service.refitter.refit())
        await asyncio.sleep(0.05)
        act()
        assert not refit.done()
        await refit

    asyncio.run(refit_while(lambda: service.forget(START, START + DAY)))
    assert service.engine.models.tasks == ()
    asyncio.run(refit_while(lambda: service.engine.record(homes.days(6, 6))))
    assert service.engine.now == homes.days(6, 6)[-1][0]


def test_nothing_is_recorded_while_paused_even_by_a_later_import(start):
    service = start()
    service.engine.record(homes.days(1, 1))
    service.pause()
    service = start()
    assert service.engine.record(homes.days(2, 2), homes.days(3, 3)[0][0]) == 0
    assert (service.engine.status().paused, service.engine.status().state.label) == (True, "unknown")
    service.resume()
    assert service.engine.record(homes.days(2, 3)) == len(homes.days(3, 3))
    assert service.engine.status().state.label != "unknown"


def test_an_ignored_sensor_is_not_recorded(start):
    service = start(homes.home(sensors={"toilet": {"kind": "ignored", "aliases": ["flush"]}, "bed": {"object": "bed"}}))
    service.engine.record([(START, sensor, "ON") for sensor in ("toilet", "flush", "bed")])
    assert homes.stored(service.store.folder) == [(START, "bed", "ON")]


def test_old_data_expires(start):
    service = start(homes.home(live={"keep_days": 2}))
    service.engine.record(homes.days(1, 5))
    service.questions.correct(START - 2 * DAY, START - DAY, "working")
    privacy.expire(service.engine)
    cutoff = service.engine.now - 2 * DAY
    assert homes.stored(service.store.folder) == [reading for reading in homes.days(1, 5) if reading[0] >= cutoff]
    assert service.history.said("state").start[0] == cutoff
    assert (len(service.history.answers()), service.messages.between(end=cutoff)) == (0, [])


def test_backup_export_and_forget_from_the_command_line(start, cli, tmp_path):
    service = start()
    service.engine.record(homes.days(1, 2))
    data, copy = ("--data", service.store.folder), ("--data", tmp_path / "copy")
    assert cli("export", *data, "--out", tmp_path / "all.zip").status == 0
    assert cli("backup", *data, "--out", tmp_path / "copy" / "doings.db").status == 0
    assert {(tmp_path / name).stat().st_mode & 0o077 for name in ("all.zip", "copy/doings.db")} == {0}
    zipfile.ZipFile(tmp_path / "all.zip").extractall(tmp_path / "all")
    model = doings.Model.load(tmp_path / "all" / "model.doings")
    replayed = model.recognize(doings.read_events(tmp_path / "all" / "events.csv", model.home), online=True)
    assert replayed.frame.equals(service.history.said("activity").frame)

    span = "--start", "2025-01-01", "--end", "2025-01-07"
    assert "in use" in cli("forget", *data, *span).err
    assert "holds no store" in cli("forget", "--data", tmp_path / "typo", *span).err
    assert "is no time" in cli("forget", *copy, "--start", "monday", "--end", "2025-01-07").err
    assert cli("forget", *copy, *span).status == 0
    assert [reading for reading in homes.stored(tmp_path / "copy") if reading[1] != "*"] == homes.days(2, 2)


def test_an_empty_store_exports(start, tmp_path):
    privacy.export(start(doings.Home()).store.folder, tmp_path / "all.zip")
    assert "events.csv" in zipfile.ZipFile(tmp_path / "all.zip").namelist()


def test_no_stale_copy_of_a_forgotten_row_is_left_inside_a_page(start):
    service = start(doings.Home())
    readings = [(START + n * SECOND, "s" * (3 + n * 7 % 27), f"secret{n:05}") for n in range(20_000)]
    random.Random(0).shuffle(readings)
    with service.store.transaction():
        service.history.add(readings, -NEVER)
    service.engine.record([], START + DAY)
    for first in range(0, 20_000, 2_000):
        service.forget(START + first * SECOND, START + (first + 1_000) * SECOND)
    found = {int(number) for number in re.findall(rb"secret(\d{5})", contents(service.store.folder))}
    assert found == {n for n in range(20_000) if n % 2_000 >= 1_000}


def test_forgetting_during_an_export_waits_for_it_without_holding_up_the_service(start):
    service = start()
    service.engine.record([*homes.days(1, 2), (START - 2 * DAY, "guest_toothbrush", "ON")])

    async def forget_while_reading(reader):
        with reader.transaction():
            History(reader).events()
            erased = asyncio.create_task(service.forget_while_serving(START - 2 * DAY, START - 2 * DAY + HOUR))
            while not (service.history.gaps() or erased.done()):
                await asyncio.sleep(0.05)
            assert not erased.done()
            assert service.engine.record(homes.days(3, 3)[:5]) == 5
        await erased

    with Store(service.store.folder, write=False) as reader:
        asyncio.run(forget_while_reading(reader))
        assert b"guest_toothbrush" not in contents(service.store.folder)


def test_a_message_goes_with_the_day_that_it_describes(start):
    service = start()
    service.engine.record(homes.days(1, 5))
    daily = [Message(day + 9 * HOUR, CARER, "daily", "daily", "", since=day - DAY) for day in (START, START + DAY)]
    service.messages.add(daily)
    service.forget(START - DAY, START - HOUR)
    assert [message.time for message in service.messages.between(audience=CARER)] == [daily[1].time]


def test_a_visit_and_a_correction_that_cross_the_edges_are_trimmed_and_no_undo_brings_them_back(start):
    service = start()
    service.engine.record(homes.days(1, 5))
    service.engine.mark_visit(START - HOUR, START + HOUR)
    undo = service.questions.withdraw(service.questions.correct(START - HOUR, START + 3 * HOUR, "working"))
    service.forget(START, START + 2 * HOUR)
    service.questions.restore(undo)
    assert [visit[1:] for visit in service.history.marked_visits()] == [(START - HOUR, START)]
    spans = service.history.answers().to_timeline().frame.select("start", "end").rows()
    assert spans == [(START - HOUR, START), (START + 2 * HOUR, START + 3 * HOUR)]


def test_after_forgetting_today_the_state_is_unknown_until_a_sensor_is_used(start):
    afternoon = START + 15 * HOUR
    service = start(homes.home(care=True))
    service.engine.record([reading for reading in homes.days(1, 4) if reading[0] < afternoon], afternoon)
    assert service.forget(START, END) == (START, afternoon + 1)
    service = start(homes.home(care=True))
    service.was_blind(afternoon + 2, afternoon + HOUR)
    service.engine.record([], afternoon + 2 * HOUR)
    assert (service.engine.status().state.label, service.engine.connected) == ("unknown", True)
    assert service.history.timeline("activity", START).label.unique().to_list() == ["unknown"]
    assert not [message for message in service.messages.between(START) if message.kind in URGENT]
    service.engine.record(homes.a_meal_then_the_sofa(afternoon + 3 * HOUR))
    assert service.engine.status().state.label == "active"


def test_a_notice_that_is_not_over_neither_lapses_nor_expires(start):
    service = start(homes.home(live={"keep_days": 2}))
    service.messages.add([Message(START - 30 * DAY, CARER, "still", "still", "")])
    service.engine.record(homes.days(1, 5))
    privacy.expire(service.engine)
    assert len(open_urgent(service)) == 1
    service.messages.add([Outcome(service.engine.now, "still", "Over.")])
    assert open_urgent(service) == []


@pytest.mark.parametrize("span", [(START - DAY, START), (START, END)], ids=["yesterday", "today"])
def test_forgetting_while_serving_ends_as_forgetting_at_once_does(start, span):
    readings = homes.days(1, 4)
    services = [start(homes.home(care=True), name=name) for name in ("serving", "at once")]
    for service in services:
        service.engine.record(readings[:-300])
        service.engine.mark_visit(START - HOUR, START + HOUR)
    serving, at_once = services

    async def forget_and_serve():
        forgetting = asyncio.create_task(serving.forget_while_serving(*span))
        await asyncio.sleep(0)
        assert (serving.engine.record(readings[-300:-200]), serving.history.gaps()) == (100, [])
        return await forgetting

    forgotten = asyncio.run(forget_and_serve())
    at_once.engine.record(readings[-300:-200])
    at_once.forget(*forgotten)
    for service in services:
        service.engine.record(readings[-200:], readings[-1][0] + DAY)
    assert serving.engine.status() == at_once.engine.status()
    assert serving.messages.between() == at_once.messages.between()
    assert serving.history.said("state").frame.equals(at_once.history.said("state").frame)
