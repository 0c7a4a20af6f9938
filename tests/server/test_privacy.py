import asyncio
import zipfile

import doings
from doings.core.clock import DAY, HOUR
from doings.pipeline.models import packed
from doings.server import privacy
from doings.server.learning.fitting import learn
from tests import support
from tests.server import homes

START, END = (support.at(f"2025-01-{day} 00:00", homes.home().timezone) for day in ("09", "16"))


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
