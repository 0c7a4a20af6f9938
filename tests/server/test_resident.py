"""What reaches the resident, and what is published."""

import asyncio
import json
import re
import time
from bisect import bisect
from collections import Counter
from types import SimpleNamespace

import pytest

from doings.core.clock import DAY, HOUR, MINUTE, to_datetime
from doings.pipeline.messages import RESIDENT, Message
from doings.server.learning.fitting import learn
from doings.server.outputs.entities import entities_of
from doings.server.outputs.messenger import ResidentMessenger
from doings.server.outputs.publisher import Publisher
from doings.server.outputs.reach import resident_reach
from doings.server.outputs.resident import PromptSender, QuestionScheduler
from doings.server.outputs.states import StateWriter
from tests import support
from tests.server import homes
from tests.server.phones import StandInClient

ZONE = homes.home().timezone
LIVE = {"notify": "notify.phone", "speaker": "media_player.kitchen", "tts": "tts.piper"}
PRIVATE = re.compile("toilet|bath|shower|pill|medic|dose|dialysis", re.I)


def stand_in_broker(publish):
    return SimpleNamespace(topic="doings", connected=True, on_link=[], publish=publish)


def through(service, readings, step):
    """Play readings, yielding every `step` of stream time."""
    for now in range(readings[0][0], readings[-1][0], step):
        service.engine.record(readings[bisect(readings, (now - step,)) : bisect(readings, (now,))], now)
        yield now


def test_questions_keep_to_the_budget_and_to_free_moments(start, in_process):
    service = start(homes.home(live=LIVE | {"questions_per_day": 2}, prompting={"quiet_hours": ["21:00", "07:00"]}))
    client = StandInClient()
    asker = QuestionScheduler(service, ResidentMessenger(service, client))
    for _ in through(service, homes.days(1, 3), 10 * MINUTE):
        asyncio.run(asker.poll())
    asked = service.questions.between()
    assert max(Counter(to_datetime(question.time, ZONE).date() for question in asked).values()) == 2
    for question in asked:
        assert service.history.said("state", question.time, question.time + 1).label[0] == "active"
        assert service.history.said("activity", question.time, question.time + 1).label[0] in ("relaxing", "other")
        assert 7 <= to_datetime(question.time, ZONE).hour < 21
    assert not PRIVATE.search(json.dumps(client.calls))


@pytest.mark.parametrize(
    ("choices", "sent"), [(["cooking", "taking_medication", "toileting"], 1), (["toileting"], 0), (["dialysis"], 0)]
)
def test_a_locked_screen_names_nothing_private(start, choices, sent):
    service = start(homes.home(live=LIVE))
    client = StandInClient()
    question = service.questions.ask(0, MINUTE, "sensed at the toilet and the pill box", choices)
    asyncio.run(ResidentMessenger(service, client).ask(question))
    assert len(client.calls) == sent
    assert not PRIVATE.search(json.dumps(client.calls))


@pytest.mark.parametrize(
    ("on", "until", "delivery"), [(False, "12:31", "trial"), (True, "12:31", "sent"), (True, "12:45", "too late")]
)
def test_prompts_are_only_recorded_until_turned_on_and_never_given_late(start, on, until, delivery):
    home = homes.home(live=LIVE, prompting={"reminders": [{"at": "12:30", "object": "pill_box"}]})
    service = start(home)
    client = StandInClient()
    published = []
    Publisher(service, stand_in_broker(lambda topic, *_, **__: published.append(topic)))
    service.engine.allow_prompts(on)
    service.engine.record([(support.at("00:00", ZONE), "pill_box", "OFF"), (support.at("05:00", ZONE), "bed", "OFF")])
    service.engine.record(homes.a_meal_then_the_sofa(support.at("12:29", ZONE)), support.at(until, ZONE))
    for _ in range(2):
        service = start(home)
        asyncio.run((courier := PromptSender(service, ResidentMessenger(service, client))).poll())
    assert [message.delivery for message in service.messages.between(audience=RESIDENT)] == [delivery]
    assert [action for action, _ in client.calls] == ["tts.speak", "notify.phone"] * (delivery == "sent")
    assert published.count("doings/prompt") == (delivery == "sent")
    assert not PRIVATE.search(json.dumps(client.calls[1:]))

    service.engine.record([(support.at("12:50", ZONE), "pill_box", "ON")], support.at("12:51", ZONE))
    asyncio.run(courier.poll())
    assert [message.outcome for message in service.messages.between(audience=RESIDENT)] == ["done"]
    assert any(data["message"] == "clear_notification" for _, data in client.calls) == (delivery == "sent")


def cue(service, client, kind="reminder"):
    """Give the resident a prompt; give what is stored of its delivery."""
    service.home_assistant = client
    service.engine.record(homes.a_meal_then_the_sofa(support.at("12:29", ZONE)))
    service.engine.allow_prompts(kind != "check_in")
    service.messages.add([Message(service.now(), RESIDENT, kind, kind, "In full.", "Discreet.")])
    asyncio.run(PromptSender(service, ResidentMessenger(service, client)).poll())
    return service.messages.between(audience=RESIDENT)[-1].delivery


@pytest.mark.parametrize(
    ("unavailable", "failing", "spoken_by"),
    [
        ((), set(), ["assist_satellite.announce"]),
        (("assist_satellite.hall",), set(), ["tts.speak"]),
        ((), {"assist_satellite.announce"}, ["tts.speak"]),
        (("assist_satellite.hall", "media_player.kitchen"), set(), []),
    ],
)
def test_the_speaker_stands_in_for_the_satellite_and_nothing_unsaid_counts_as_sent(
    start, unavailable, failing, spoken_by
):
    service = start(homes.home(live=LIVE | {"notify": "notify.gone", "satellite": "assist_satellite.hall"}))
    client = StandInClient(unavailable)
    client.failing = failing
    assert cue(service, client) == ("sent" if spoken_by else "failed")
    assert [action for action, _ in client.calls] == spoken_by
    assert resident_reach(service).can_reach == bool(spoken_by)


def test_nothing_reaches_a_resident_without_home_assistant_or_a_channel(start):
    assert not resident_reach(start(homes.home(live=LIVE))).can_reach
    service = start(homes.home())
    assert cue(service, StandInClient()) == "event only"
    assert "no phone, voice satellite or speaker" in resident_reach(service).sentence


def test_a_prompt_wakes_the_phone_and_expires_within_minutes(start):
    client = StandInClient()
    cue(start(homes.home(live={"notify": "notify.phone"})), client)
    data = client.calls[0][1]["data"]
    assert (data["priority"], data["ttl"]) == ("high", 300_000)
    assert 290 < int(data["apns_headers"]["apns-expiration"]) - time.time() <= 300


def test_rooms_have_entities_and_residents_only_where_there_are_several(start):
    sensors = homes.home().to_data()["sensors"]
    sensors["bed"]["resident"] = "Zoë"
    sensors["sofa"]["resident"] = "李"
    alone = entities_of(homes.home(sensors=sensors))
    assert alone["kitchen_occupancy"].track == "room:kitchen"
    assert entities_of(homes.home(sensors=sensors, residents=2)).keys() - alone.keys() == {
        "zoe_state",
        "9cc12f70_state",
    }

    service = start()
    published = {}
    broker = stand_in_broker(lambda topic, payload, **_: published.update({topic: payload}))
    Publisher(service, broker).announce()
    assert published["homeassistant/device/doings_kitchen_occupancy/config"]
    service.engine.set_home(homes.home(sensors={n: s for n, s in sensors.items() if s.get("room") != "kitchen"}))
    assert not published["homeassistant/device/doings_kitchen_occupancy/config"]


def test_with_no_broker_unchanged_states_are_renewed_while_the_service_lives(start, monkeypatch):
    async def run_briefly():
        task = asyncio.create_task(writer.run())
        for _ in range(3):
            service.engine.allow_prompts(False)  # an update that changes nothing
            await asyncio.sleep(0.06)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)

    monkeypatch.setattr("doings.server.outputs.states.RENEW_SECONDS", 0.05)
    service = start()
    client = StandInClient()
    writer = StateWriter(service, client)
    asyncio.run(run_briefly())
    assert [state for entity, state in client.calls if entity.endswith("_pause")] == ["off"] * 3 + ["unavailable"]


def test_a_quiet_night_publishes_under_twenty_updates(start):
    service = start()
    published = []
    service.engine.record(homes.days(1, 9))
    service.engine.adopt(learn(service.store).models)
    Publisher(service, stand_in_broker(lambda *_, **__: published.append(service.now())))
    for _ in through(service, homes.days(10, 14), 2 * MINUTE):
        pass
    midnight = support.at("2025-01-16 00:00", ZONE)
    for night in range(midnight, midnight + 3 * DAY, DAY):
        assert sum(night <= at < night + 6 * HOUR for at in published) < 20
    assert len(published) > 100
