"""Sent is not delivered: confirmations, fall-backs, and word of a service that cannot work."""

import asyncio
from functools import partial

import pytest

from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.errors import InputError
from doings.server.notices.delivery import carer_warnings, delivery_lines
from doings.server.notices.desk import Desk
from doings.server.notices.watchdog import ping
from doings.server.outputs.messenger import ResidentMessenger
from doings.server.outputs.resident import PromptSender
from doings.server.store.database import StoreError
from tests.server import homes
from tests.server.phones import StandInClient
from tests.server.web.flats import at, cared_for, getting_up, uses

FALL = getting_up("01:59") + uses("02:00 bathroom_motion")


@pytest.fixture
def phones(flat):
    """Two carers, each with the companion app."""
    flat.service.home_assistant = StandInClient()
    flat.desk = Desk(flat.service)
    for name in ("son", "daughter"):
        flat.desk.book.add_carer(name, f"notify.{name}")
    return flat.service.home_assistant


def fall(flat):
    """Play a fall until its notice has been sent; give the notice."""
    flat.engine.record(FALL)
    while not any(notice.is_urgent for notice in flat.notices()):
        wait(flat, 5)
    return urgent(flat)


def urgent(flat):
    return next(notice for notice in flat.notices() if notice.is_urgent)


def wait(flat, minutes, readings=()):
    flat.live(readings, until=flat.engine.now + minutes * MINUTE, every=min(minutes, 5) * MINUTE)


def get_up(flat):
    later = flat.engine.now - at("05:00") + MINUTE
    steps = uses("05:00 hall_motion bedroom_motion hall_motion kitchen_motion")
    wait(flat, 5, [(time + later, sensor, value) for time, sensor, value in steps])


def confirm(phones, call):
    phones.fire("mobile_app_notification_received", tag=call[1]["data"]["tag"])


def lines(notice):
    return " ".join(line.text for line in delivery_lines(notice, lambda _: "then"))


def test_an_urgent_notice_sounds_on_a_silenced_phone_and_waits_for_one_that_is_offline(flat, phones):
    notice = fall(flat)
    [(_, sent)] = phones.calls
    data = sent["data"]
    assert (data["channel"], data["priority"], data["push"]["sound"]["critical"]) == ("alarm_stream", "high", 1)
    assert "ttl" not in data
    assert lines(notice) == "Sent to son then. Whether it arrived is not known."
    confirm(phones, phones.calls[0])
    assert lines(urgent(flat)) == "Sent to son then. Their phone confirmed it then."
    phones.press(phones.calls[0], "I have seen this")
    wait(flat, 30)
    assert (len(phones.calls), urgent(flat).seen.name) == (1, "son")


@pytest.mark.parametrize("confirms", [True, False])
def test_the_next_carer_is_told_early_if_a_phone_that_confirms_does_not(flat, phones, confirms):
    asyncio.run(flat.desk.dispatcher.test())
    confirm(phones, next(call for call in phones.calls if call[0] == "notify.son"))
    phones.calls.clear()
    fall(flat)
    if confirms:
        confirm(phones, phones.calls[0])
    wait(flat, 3)
    assert [action for action, _ in phones.calls] == ["notify.son"] + ["notify.daughter"] * (not confirms)
    warnings = carer_warnings(flat.desk.book.carers(), flat.notices(), flat.engine.now)
    assert warnings == ["The phone of son has not confirmed the last notice."] * (not confirms)


def test_word_that_it_is_over_is_retried_and_its_failure_shown(flat, phones):
    notice = fall(flat)
    phones.failing = {"notify.son"}
    get_up(flat)
    assert "son has not heard that it is over" in lines(urgent(flat))
    phones.failing = set()
    wait(flat, 15)
    over = [data for _, data in phones.calls if data["message"].startswith("This notice is over")]
    assert [(notice.message.discreet in data["message"], "channel" in data["data"]) for data in over] == [(True, False)]
    assert "not heard" not in lines(urgent(flat))


def test_in_sight_again_is_no_all_clear(flat, phones):
    notice = fall(flat)
    flat.engine.record([(flat.engine.now + 1, "*", "unavailable")])
    wait(flat, 60)
    flat.engine.record([(flat.engine.now + 1, "*", "available"), (flat.engine.now + 2, "fridge", "OFF")])
    wait(flat, 5)
    over = next(data["message"] for _, data in phones.calls if data["message"].startswith("This notice is over"))
    assert over.endswith(f"Another still stands: “{notice.message.discreet}”")


def test_on_a_full_disk_escalation_goes_on_and_is_stored_afterwards(flat, phones, monkeypatch):
    def refuse(*_):
        raise StoreError("the disk is full")

    fall(flat)
    with monkeypatch.context() as full:
        full.setattr(flat.service.store, "write", refuse)
        for minutes in range(1, 23):
            full.setattr(flat.service, "now", partial(int, flat.engine.now + minutes * MINUTE))
            asyncio.run(flat.desk.dispatcher.poll())
    assert [action for action, _ in phones.calls] == ["notify.son", "notify.son", "notify.daughter"]
    asyncio.run(flat.desk.dispatcher.poll())
    assert flat.service.store.rows("SELECT carer, times FROM sendings") == [("son", 2), ("daughter", 1)]


def test_carers_hear_of_a_lasting_fault_and_of_its_end_with_no_store(flat, webhook, monkeypatch):
    def poll(minutes, fault):
        flat.engine.fault = fault
        monkeypatch.setattr(flat.service, "now", lambda: at("00:00") + minutes * MINUTE)
        asyncio.run(flat.desk.fault_reporter.poll())
        return sorted(webhook.told)

    webhook.reaches(flat, "first", "second")
    assert poll(0, None) == poll(1, "full") == poll(2, None) == poll(10, None) == []
    with monkeypatch.context() as broken:
        for method in ("rows", "write"):
            broken.setattr(flat.service.store, method, None)
        webhook.broken = {"second"}
        assert (poll(20, "full"), poll(21, "full")) == ([], ["first"])
        webhook.broken = set()
        assert poll(22, "full") == poll(60, "full") == ["first", "second"]
    assert all(body["urgent"] and "Nobody is being watched over" in body["message"] for _, body in webhook.heard)
    assert poll(66, None) == poll(6 * HOUR // MINUTE, None) == ["first", "first", "second", "second"]
    assert "recording again" in webhook.words[-1]


def test_the_ping_stops_when_nobody_could_be_told(flat, phones, webhook, monkeypatch):
    def answer(request):
        webhook.heard.append((request.path.rpartition("/")[2], None))
        request.send_response(204)
        request.end_headers()

    def is_pinged():
        webhook.heard.clear()
        asyncio.run(ping(flat.service, flat.desk.book))
        return webhook.told == ["alive"]

    monkeypatch.setattr(webhook.Handler, "do_GET", answer, raising=False)
    assert not is_pinged()
    flat.desk.book.ping_address = webhook.address("alive")
    assert is_pinged()
    phones.connected = False
    assert not is_pinged()
    phones.connected = True
    flat.engine.fault = "full"
    assert not is_pinged()


def test_a_second_carer_of_one_name_is_refused_and_a_removed_one_can_come_back(flat, phones):
    book = flat.desk.book
    before = book.carers()
    with pytest.raises(InputError, match="called Son already"):
        book.add_carer(" Son", "notify.other")
    book.restore_carer(book.remove_carer(before[0].id))
    assert book.carers() == before


def test_an_acknowledgement_with_no_login_names_nobody(flat, phones):
    flat.desk.book.acknowledge(fall(flat).message.id, "", flat.engine.now)
    assert lines(urgent(flat)).endswith("Marked as seen on the page then.")


def test_forgetting_a_day_deletes_the_next_mornings_message_about_it(flat):
    flat.engine.record([reading for reading in homes.days(9, 9) if reading[0] <= at("10:00")], at("10:00"))
    asyncio.run(flat.desk.daily.poll())
    flat.service.forget(at("12:00", 9), at("13:00", 9))
    assert "Meals at home" in flat.text("notices")
    flat.service.forget(at("12:00", 13), at("13:00", 13))
    assert "Meals at home" not in flat.text("notices")


def test_this_is_normal_for_her_ends_a_notice_and_can_be_taken_back(flat, phones, open_flat):
    notice = fall(flat)
    phones.press(phones.calls[0], "This is normal for them")
    wait(flat, 1)
    assert urgent(flat).message.outcome == "A carer says that this is normal."

    flat.service.forget(at("12:00", 9), at("13:00", 9))  # after which care starts afresh
    wait(flat, 1)
    wait(flat, 10)
    assert flat.desk.is_normal(notice)
    assert not any(notice.is_open for notice in flat.notices())

    flat.desk.mark_normal(notice.message.id, "son", normal=False)
    wait(flat, 1)
    assert [open_one.message.kind for open_one in flat.notices() if open_one.is_waiting] == [notice.message.kind]


def test_a_carer_can_close_a_notice_but_that_is_no_sign_of_life(flat, phones):
    flat.desk.close(fall(flat).message.id, "son")
    wait(flat, 1)
    assert not urgent(flat).is_open
    assert "All looks well" not in flat.text()


def ask_her_first(flat, phones, live):
    """Play a fall until she has been asked."""
    flat.engine.set_home(cared_for(live=live))
    sender = PromptSender(flat.service, ResidentMessenger(flat.service, phones))
    flat.engine.record(FALL, at("02:30"))
    while not phones.calls:
        wait(flat, 1)
        asyncio.run(sender.poll())
    return sender


@pytest.mark.parametrize("aloud", [True, False])
@pytest.mark.parametrize(("answer", "told"), [("fine", []), ("help", ["help"]), (None, ["long_bathroom"])])
def test_she_is_asked_first_and_her_answer_decides(flat, phones, aloud, answer, told):
    phones.heard = answer
    sender = ask_her_first(
        flat, phones, {"satellite": "assist_satellite.hall"} if aloud else {"notify": "notify.phone"}
    )
    assert phones.calls[0][0] == ("assist_satellite.ask_question" if aloud else "notify.phone")
    if answer and not aloud:
        phones.press(phones.calls[0], {"fine": "I am fine", "help": "I need help"}[answer])
    for _ in range(1 if answer == "help" else 7):
        wait(flat, 1)
        asyncio.run(sender.poll())
    assert [notice.message.kind for notice in flat.notices() if notice.sendings] == told
    assert aloud or answer == "help" or phones.calls[-1][1]["message"] == "clear_notification"


def test_a_call_for_help_stays_until_someone_has_seen_it(flat, phones):
    phones.heard = "help"
    ask_her_first(flat, phones, {"satellite": "assist_satellite.hall"})
    get_up(flat)
    flat.live(until=flat.engine.now + 9 * DAY, every=3 * DAY)
    [call] = [notice for notice in flat.desk.book.recent(flat.engine.now) if notice.message.kind == "help"]
    assert call.is_waiting
    assert call.to(flat.desk.book.carers()[1]).times
