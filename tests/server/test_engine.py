import asyncio
import random
import time

import pytest

import doings
from doings.core.clock import DAY, HOUR, MINUTE, SECOND
from doings.pipeline.messages import CARER, RESIDENT
from doings.pipeline.notice_kinds import URGENT
from doings.server import engine as engine_module
from doings.server import wiring
from doings.server.clocks import Clock
from doings.server.outputs.resident import PromptSender
from doings.server.service import GRACE_SECONDS
from doings.server.store.database import StoreError
from tests import support
from tests.server import homes
from tests.server.homes import Dial

ZONE = homes.home().timezone
REMINDING = homes.home(prompting={"reminders": [{"at": "19:00", "message": "Time to ring Anna."}]})


def at(time):
    return support.at(time, ZONE)


def output(service):
    tracks = [service.history.said(track).frame.rows() for track in ("activity", "state")]
    return tracks, [message._replace(id=None) for message in service.messages.between()]


def test_it_says_what_a_replay_says(start, model):
    service, readings = start(model=model), homes.days(11, 12)
    for first in range(0, len(readings), 7):
        service.engine.record(readings[first : first + 7])
    replayed = model.recognize(doings.Events.from_rows(readings, ZONE), online=True)
    assert service.history.said("activity").frame.equals(replayed.frame)


def test_a_restart_at_any_event_changes_nothing_and_repeats_no_reminder(start, monkeypatch):
    monkeypatch.setattr(engine_module, "CHECKPOINT_EVERY", 150)
    readings, unbroken = homes.days(1, 1), start(REMINDING, name="unbroken")
    unbroken.engine.record(readings, at("2025-01-07 00:00"))
    reminded = next(row for row, reading in enumerate(readings) if reading[0] > at("19:00"))
    cuts = sorted({*random.Random(0).sample(range(len(readings)), 25), *range(reminded - 2, reminded + 3)})
    for first, last in zip([0, *cuts], [*cuts, len(readings)], strict=True):
        broken = start(REMINDING)
        broken.engine.record(readings[first:last])
    broken.engine.record([], at("2025-01-07 00:00"))
    assert output(broken) == output(unbroken)
    assert [message.text for message in broken.messages.between(audience=RESIDENT)] == ["Time to ring Anna."]


def test_new_models_repeat_no_reminder(start):
    service = start(REMINDING)
    service.engine.record(homes.a_meal_then_the_sofa(at("19:01")))
    service.engine.set_home(REMINDING.model_copy(update={"sensors": dict(reversed(REMINDING.sensors.items()))}))
    service.engine.record([], at("19:20"))
    assert len(service.messages.between(audience=RESIDENT)) == 1


def test_a_restart_reads_only_the_events_since_the_checkpoint(start, monkeypatch):
    before = start()
    before.engine.record(homes.days(1, 3))
    status = before.engine.status()
    monkeypatch.delattr("doings.server.store.readings.Readings.readings")
    assert start().engine.status() == status


def test_an_event_costs_the_store_as_little_after_a_year_as_on_the_first_day(start):
    def cost(service, day):
        steps, readings = [], [(time + day * DAY, *rest) for time, *rest in homes.days(1, 1)[:300]]
        service.engine.record([], readings[0][0])  # past any refit of presence, which reads the last weeks
        service.store.db.set_progress_handler(lambda: steps.append(1), 10)
        for reading in readings:
            service.engine.record([reading])
            asyncio.run(PromptSender(service, None).poll())
        service.store.db.set_progress_handler(None, 0)
        return len(steps), len(service.store.value("SELECT archive FROM checkpoint"))

    service, thinned = start(REMINDING), homes.days(1, 1)[::21]
    service.engine.record([(time - DAY, *rest) for time, *rest in homes.days(1, 1) * 2])
    first = cost(service, 0)
    service.engine.record([(time + day * DAY, *rest) for day in range(1, 364) for time, *rest in thinned])
    asyncio.run(PromptSender(service, None).poll())
    last = cost(service, 364)
    assert last[0] == pytest.approx(first[0], rel=0.5)
    assert last[1] < 5 * first[1]  # it holds what was learned from the last weeks


def test_events_that_queue_while_the_loop_is_held_up_are_not_late(start, monkeypatch):
    monkeypatch.setattr("doings.server.service.TICK_SECONDS", 0.01)
    service = start(clock=(dial := Dial(at("12:00"))))
    service.engine.record(homes.a_meal_then_the_sofa(at("12:00")))

    async def hold_up():
        async with service.running():
            await asyncio.sleep(0)
            dial.time = at("12:01")
            time.sleep(0.02)
            for _ in range(5):  # the turns of the loop that a message needs to get from its socket to the engine
                await asyncio.sleep(0)
            service.engine.record([(at("12:00:10"), "fridge", "ON")])

    asyncio.run(hold_up())
    assert service.engine.late_events == 0


def test_a_damaged_checkpoint_is_made_again(start):
    before = start()
    before.engine.record(homes.days(1, 2))
    before.store.write("UPDATE checkpoint SET archive = x'00'")
    status, said = before.engine.status(), output(before)
    after = start()
    assert (after.engine.status(), output(after)) == (status, said)


def test_overlapping_imports_leave_no_duplicates(start):
    service, readings = start(), doings.simulate(15, seed=2).events.rows()
    service.engine.record([reading for reading in readings if reading[0] < at("2025-01-16 00:00")])
    service.engine.record([reading for reading in readings if reading[0] >= at("2025-01-11 00:00")])
    assert service.history.events().rows() == readings


def test_equal_readings_that_come_together_both_count(start):
    service, readings = start(), [(at("09:00"), "fridge", value) for value in ("ON", "OFF", "ON")]
    assert [service.engine.record(readings), service.engine.record(readings)] == [3, 0]


def test_late_events_change_hindsight_and_the_state_from_now_on(start):
    service = start()
    service.engine.record(homes.a_meal_then_the_sofa(at("12:00")), at("12:30"))
    said = service.history.said("activity", end=at("12:30")).frame
    service.engine.record([(at("12:20"), "sofa", "OFF"), (at("12:22"), "bathroom_motion", "ON")])
    assert start().engine.status().last_sign[1] != "bathroom_motion"
    service = start()
    service.engine.reconsider()
    assert service.engine.status().last_sign == (at("12:22"), "bathroom_motion")
    assert service.history.said("activity", end=at("12:30")).frame.equals(said)


def test_a_full_disk_is_a_clear_error_and_loses_nothing_acknowledged(start):
    service, unbroken = start(), start(name="unbroken")
    service.engine.record(homes.days(1, 1))
    service.store.db.execute(f"PRAGMA max_page_count = {service.store.value('PRAGMA page_count')}")
    with pytest.raises(StoreError, match="disk is full"):
        service.engine.record(homes.days(2, 3))
    assert "disk is full" in service.engine.status().fault
    assert service.store.value("PRAGMA integrity_check") == "ok"
    assert homes.stored(service.store.folder) == homes.days(1, 1)

    service.store.db.execute("PRAGMA max_page_count = 1000000")
    service.engine.record(homes.days(2, 3))
    unbroken.engine.record(homes.days(1, 3))
    assert (output(service), service.engine.status().fault) == (output(unbroken), None)


def test_the_hours_lost_to_a_full_disk_are_an_outage_not_stillness(start):
    service = start(homes.home(care=True))
    service.engine.record(homes.a_meal_then_the_sofa(at("12:00")))
    service.store.db.execute(f"PRAGMA max_page_count = {service.store.value('PRAGMA page_count')}")
    with pytest.raises(StoreError):
        service.engine.record([reading for reading in homes.days(1, 1) if at("12:05") < reading[0] < at("21:00")])
    assert service.engine.status().fault_since == at("12:00")
    service.store.db.execute("PRAGMA max_page_count = 1000000")
    service.tick(at("21:00"))
    assert service.history.said("state", at("13:00"), at("21:00")).label.to_list() == ["unknown"]
    assert not [message for message in service.messages.between() if message.kind in URGENT]


def test_a_fault_in_a_tracker_loses_no_event(start, monkeypatch):
    service = start()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(service.engine.pipeline, "update", lambda *_: 1 / 0)
        service.engine.record([(at("09:00"), "fridge", "ON")])
    service.engine.record([(at("09:01"), "fridge", "OFF")])
    assert len(service.history.events()) == 2


def test_listeners_hear_only_what_is_on_disk(start):
    service, seen = start(), []
    service.engine.listeners.append(lambda _: seen.append(homes.stored(service.store.folder)))
    service.engine.record(readings := [(at("09:00"), "fridge", "ON")])
    assert seen == [readings]


def test_an_override_holds_until_its_time_or_until_the_sensors_change_their_mind(start):
    engine = start().engine
    engine.record(homes.a_meal_then_the_sofa(at("12:00")))
    engine.override("away", until=at("12:05"))
    engine = start().engine
    engine.adopt(engine.models)
    assert engine.status().state.label == "away"
    engine.record([(at("12:06"), "living_room_motion", "ON")])
    assert engine.status().state[:2] == (at("12:05"), "active")

    engine.override("away")
    engine.record([reading for reading in homes.days(1, 2) if at("18:00") < reading[0] < at("2025-01-07 04:00")])
    assert (engine.status().override, engine.status().state.label) == (None, "asleep")
    with pytest.raises(doings.InputError, match="one of active"):
        engine.override("dancing")


@pytest.mark.parametrize("by_phone", [False, True])
def test_a_visit_is_no_sign_of_life(start, by_phone):
    sensors = homes.home().to_data()["sensors"] | {"nurse": {"kind": "person", "object": "carer"}}
    service = start(homes.home(sensors=sensors))
    service.engine.record([(at("08:00"), "nurse", "not_home"), (at("08:00"), "bedroom_motion", "ON")])
    if not by_phone:
        service.engine.mark_visit(at("10:00"), at("11:00"))
    phone = [(at("10:00"), "nurse", "home"), (at("11:00"), "nurse", "not_home")] * by_phone
    service.engine.record([*phone, (at("10:30"), "kitchen_motion", "ON")], at("12:00"))
    assert service.engine.status().last_sign == (at("08:00"), "bedroom_motion")
    assert service.history.visits().frame.rows() == [(at("10:00"), at("11:00"), "visit")]


def test_a_lost_source_is_waited_for_and_then_is_an_outage(start, monkeypatch):
    service = start(clock=(dial := Dial(at("12:01"))))
    service.engine.record(homes.a_meal_then_the_sofa(at("12:00")))
    service.source_is("broker", up=False)
    service.tick(service.clock.passed())
    assert (service.engine.now, service.engine.status().connected) == (at("12:00"), True)
    with monkeypatch.context() as patch:
        patch.setattr("doings.server.service.GRACE_SECONDS", 0)
        service.tick(service.clock.passed())
    assert service.engine.status().state.label == "unknown"
    dial.time = at("12:10")
    service.tick(service.clock.passed())
    service.source_is("broker", up=True)
    service.tick(service.clock.passed())
    assert (service.engine.status().state.label, service.engine.status().connected) == ("active", True)


def test_no_dose_is_cued_after_the_service_was_down(start):
    home = homes.home(prompting={"reminders": [{"at": "12:30", "object": "pill_box"}]})
    service = start(home)
    service.engine.record(homes.a_meal_then_the_sofa(at("12:00")))
    service.was_blind(at("12:00") + 1, at("12:00") + 2 * GRACE_SECONDS * SECOND)
    service.engine.record([(at("12:25"), "kitchen_motion", "ON")], at("13:30"))
    assert [message.audience for message in service.messages.between() if message.kind == "dose"] == [CARER]


def test_transitions(start):
    service = start()
    service.engine.record(homes.days(1, 7))
    kinds = [message.kind for message in service.messages.between(audience="home")]
    moves = [kind for kind in kinds if kind != "night_trip"]
    assert set(moves[::2]) == {"left"}
    assert set(moves[1::2]) == {"came_home"}
    assert "night_trip" in kinds


def test_a_span_of_the_timeline_is_cut_from_the_whole_with_corrections_on_top(start):
    service = start()
    service.engine.record(homes.days(1, 3))
    noon = at("12:00") + DAY
    service.questions.correct(noon, noon + HOUR, "Reading")
    service.questions.correct(noon + 20 * MINUTE, noon + 2 * HOUR, "knitting")
    whole, part = service.history.timeline("activity"), service.history.timeline("activity", noon, noon + 5 * HOUR)
    assert part.frame[:, :3].equals(whole.between(noon, noon + 5 * HOUR).frame[:, :3])
    assert part.frame[:2, 1:3].rows() == [(noon + 20 * MINUTE, "reading"), (noon + 2 * HOUR, "knitting")]


def test_a_restart_keeps_edits_until_the_home_file_changes(start):
    start().engine.set_home(homes.home(name="Edited"))
    assert start().engine.home.name == "Edited"
    assert start(homes.home(name="Rewritten")).engine.home.name == "Rewritten"


def test_a_home_file_of_settings_alone_leaves_the_drafted_sensors(start):
    start(doings.Home()).engine.set_home(homes.home())
    home = start(doings.Home.from_data({"live": {"notify": "notify.phone"}})).engine.home
    assert (home.live.notify, home.timezone, "fridge" in home.sensors) == ("notify.phone", ZONE, True)


def test_a_home_with_no_zone_takes_that_of_the_machine(start, monkeypatch):
    monkeypatch.setattr(wiring, "get_localzone_name", lambda: "Asia/Tokyo")
    services = start(doings.Home(), clock=Clock(), name="bare"), start(clock=Clock())
    for service in services:
        wiring.connect(service)
    assert [service.engine.home.timezone for service in services] == ["Asia/Tokyo", ZONE]


def test_the_store_is_private_has_one_writer_and_refuses_the_future(start, tmp_path):
    store = start().store
    assert {path.stat().st_mode & 0o077 for path in (store.folder, *store.folder.iterdir())} == {0}
    with pytest.raises(doings.InputError, match="in use"):
        type(store)(store.folder)
    store.migrate("extra", ["CREATE TABLE a (x)"])
    with pytest.raises(doings.DoingsError):
        store.migrate("extra", ["CREATE TABLE a (x)", "CREATE TABLE b (x); NONSENSE"])
    with pytest.raises(StoreError, match="no such table"):
        store.rows("SELECT * FROM b")
    store.write("UPDATE versions SET version = 99")
    with pytest.raises(doings.InputError, match="newer doings"):
        start()
