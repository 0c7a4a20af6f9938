"""Each change is said, asked about where it is large, and can be undone. No browser is used."""

import pytest

import doings
from doings.core.clock import HOUR, MINUTE, SECOND, to_datetime
from doings.server.clocks import Clock
from doings.server.learning.fitting import learn
from doings.server.web import guide
from tests.server.web.flats import BREAKFAST, TABS, at, cared_for, uses

HOUR_ON_THE_13TH = {"start": "2025-01-13T10:00", "end": "2025-01-13T11:00"}
EVERY_DAY = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def settings(flat):
    """All that a form can change."""
    service = flat.service
    return (
        flat.engine.home,
        flat.engine.prompts_on,
        flat.engine.paused,
        flat.desk.book.carers(),
        flat.desk.book.page_address,
        [visit[1:] for visit in service.history.marked_visits()],
        service.questions.given(),
        service.questions.open(),
    )


def chosen(flat, activity):
    """The correction form as a tap on the 13th's longest span of `activity` fills it."""
    frame = flat.service.history.timeline("activity", at("08:00", 13), at("00:00")).frame.filter(activity=activity)
    start, end = max(frame.select("start", "end").rows(), key=lambda span: span[1] - span[0])
    return {"start": typed(flat, start), "end": typed(flat, end)} | {
        "span_start": start,
        "span_end": end,
        "span_activity": activity,
    }


def typed(flat, instant):
    return f"{to_datetime(instant, flat.engine.home.timezone):%Y-%m-%dT%H:%M}"


def test_every_change_can_be_undone(flat):
    questions = flat.service.questions
    question = questions.ask(at("18:00", 13), at("18:20", 13), "the fridge", ["cooking"]).id
    answer = questions.correct(at("09:00", 13), at("09:30", 13), "Knitting")
    visit = flat.engine.mark_visit(at("23:30", 13), at("01:00"))
    carer = flat.desk.book.add_carer("son", "notify.phone")
    flat.desk.book.add_carer("daughter", "notify.tablet")
    flat.post("reminders", at="20:00", message="Tea", days=["mon"])
    changes = [
        ("corrections", HOUR_ON_THE_13TH | {"activity": "cleaning"}),
        (f"questions/{question}", {"activity": "cooking"}),
        (f"questions/{question}", {"activity": ""}),
        (f"answers/{answer}/remove", {}),
        ("activities/rename", {"activity": questions.typed()[0], "name": "Relaxing"}),
        ("activities/remove", {"activity": questions.typed()[0]}),
        ("reminders/remove", {"which": flat.engine.home.prompting.reminders[0].model_dump_json()}),
        ("reminders", {"at": "08:00", "object": "pill_box", "days": ["mon"]}),
        ("prompts", {"on": True}),
        (f"visits/{visit}/remove", {}),
        ("visits", HOUR_ON_THE_13TH),
        ("visits/now", {"on": False}),
        ("visits/now", {"on": True}),
        ("setup", {"name": "Flat 2", "carers.up_by": "09:30"}),
        ("care", {"on": False}),
        ("sensors", {"sensor": "tv", "room": "bedroom"}),
        ("carers", {"name": "niece", "address": "notify.watch"}),
        (f"carers/{carer}/remove", {}),
        ("carers/link", {"address": "https://example.org/"}),
        ("pause", {"on": True}),
    ]
    before = settings(flat)
    for path, values in changes:
        reply = flat.post(path, **values)
        assert settings(flat) != before, path
        flat.undo(reply)
        assert settings(flat) == before, path
        assert "no longer be undone" in flat.refusal("undo", key=reply["undo"])


def test_an_undo_leaves_what_others_have_changed_since(flat):
    renamed = flat.post("setup", name="Flat 2")
    late = flat.post("setup", **{"carers.up_by": "09:30"})
    flat.post("setup", **{"carers.up_by": "10:00"})
    flat.undo(renamed)
    assert "changed again" in flat.refusal("undo", key=late["undo"])
    assert (flat.engine.home.name, flat.engine.home.carers.up_by.hour) == ("Simulated flat", 10)


def test_saving_one_field_changes_no_other_and_a_conflict_is_asked_about(flat):
    flat.post("setup", **{"carers.night": ["23:00", "05:00"], "was": {"carers.night": ["00:00", "06:00"]}})
    assert (flat.asked, flat.engine.home.care) == ("", True)
    mine = {"carers.night": ["22:00", "06:00"], "was": {"carers.night": ["00:00", "06:00"]}}
    assert flat.client.post("setup", json=mine).status_code == 409
    assert flat.engine.home.carers.night[0].hour == 23
    flat.post("setup", **mine)
    assert "Night. Theirs: 23:00 \N{EN DASH} 05:00 Yours: 22:00" in flat.asked


def test_what_was_saved_is_said_in_the_words_of_the_form(flat):
    assert flat.post("setup", **{"carers.tell": "less"})["said"] == "Saved. How soon to tell: Disturb me less."


def test_a_new_home_can_be_set_up_with_no_file(open_flat):
    flat = open_flat(home=doings.Home(), clock=Clock())
    assert all(flat.text(tab) for tab in TABS)
    assert "No sensor has reported yet." in flat.text()
    flat.client.post("/api/events", json=[{"sensor": "s/1", "value": "on"}]).raise_for_status()
    assert all(flat.text(tab) for tab in TABS)
    flat.post("sensors", sensor="s/1", kind="contact", room=" Kitchen", object="Food cupboard")
    flat.post("care", on=True)
    assert "signs of life: s/1." in flat.asked
    assert "outside door" in flat.asked
    flat.post("setup", **{"name": "Flat 2", "carers.up_by": "9:30", "live.notify": "notify.phone"})
    flat.post("setup", **{"carers.up_by": "", "carers.night": ["23:00", "05:00"]})
    home = open_flat().engine.home.to_data()
    assert home["sensors"] == {"s/1": {"kind": "contact", "room": "kitchen", "object": "food_cupboard"}}
    assert (home["name"], home["care"], home["carers"]) == ("Flat 2", True, {"night": ["23:00:00", "05:00:00"]})


def test_the_guide_leads_through_four_steps_and_then_goes(flat, webhook):
    assert "Getting started" in flat.text()
    assert flat.post("guide", step="sensors") == {"go": "setup#care"}
    assert "Step 2 of 4" in flat.text("setup")
    flat.post("care", on=True)
    assert "Step 3 of 4" in flat.text("setup")
    flat.post("carers", name="son", address=webhook.address("son"))
    assert "Step 4 of 4" in flat.text("setup")
    flat.post("notices/test")
    assert "Getting started" not in flat.text()
    assert f"of {len(guide.STEPS)}." not in flat.text("setup")


def test_a_home_that_is_set_up_already_sees_no_guide(flat, webhook):
    webhook.reaches(flat, "son")
    assert "Getting started" not in flat.text()


def test_a_correction_keeps_an_edge_that_was_not_touched(flat):
    start = at("12:00", 13) + 7 * SECOND
    times = {"start": "2025-01-13T12:00", "end": "2025-01-13T12:20", "span_start": start, "span_end": start + HOUR}
    flat.post("corrections", activity="cleaning", **times)
    assert flat.service.history.answers().to_timeline().frame.rows() == [(start, at("12:20", 13), "cleaning")]


def test_a_shortened_span_is_shorter_and_the_rest_is_not_answered(flat):
    form = chosen(flat, "relaxing")
    cut = (form["span_start"] // MINUTE + 10) * MINUTE
    flat.post("corrections", **form | {"end": typed(flat, cut)})
    rest = flat.service.history.timeline("activity", cut, form["span_end"]).frame
    assert "relaxing" not in rest["activity"]
    assert flat.service.history.answers().to_timeline().frame.rows() == [(form["span_start"], cut, "relaxing")]


def test_a_typed_activity_keeps_its_capitals_is_learned_and_doubles_no_built_in_one(flat):
    flat.post("corrections", **chosen(flat, "relaxing"), activity="Call with Anna")
    flat.post("corrections", **HOUR_ON_THE_13TH, activity="pill box opened")
    (name,) = flat.service.questions.typed()
    assert "Call with Anna" in flat.text("days")
    assert name in learn(flat.service.store).models.activities


def test_an_answer_of_any_week_can_be_listed(flat):
    flat.post("corrections", activity="cleaning", start="2025-01-06T10:00", end="2025-01-06T11:00")
    listed = "Cleaning Mon 6 Jan, 10:00 to 11:00 (1 h) Take back"
    assert listed not in flat.text("days")
    assert listed in flat.text("days?answers=all")


def test_a_visit_of_any_age_can_be_listed(flat):
    flat.post("visits", start="2024-12-01T10:00", end="2024-12-03T11:00")
    assert "Sun 1 Dec 2024, 10:00 to Tue 3 Dec 2024, 11:00" in flat.asked
    assert "1 Dec" not in flat.text("schedule")
    assert "1 Dec" in flat.text("schedule?visits=all")


def test_a_medicine_reminder_with_the_defaults_prompts_until_it_is_removed(flat):
    form = {"at": "11:00", "message": "It is time for your tablets.", "object": "", "days": EVERY_DAY, "dose": False}
    flat.post("reminders", **form)
    assert "pill box" in flat.asked
    assert "there already" in flat.refusal("reminders", **form)
    flat.engine.record(BREAKFAST + uses("09:00 hall_motion", "10:55 living_room_motion"), at("11:40"))
    assert "Prompt It is time for your tablets." in flat.text("notices")
    assert any(notice.is_waiting for notice in flat.notices() if notice.message.kind == "dose")
    flat.post("reminders/remove", which=flat.engine.home.prompting.reminders[0].model_dump_json())
    flat.engine.record([], at("11:41"))
    assert not any(notice.is_waiting for notice in flat.notices() if notice.message.kind == "dose")


def test_removing_one_of_two_equal_reminders_leaves_the_other(flat):
    home = flat.engine.home.to_data() | {"prompting": {"reminders": [{"at": "16:00", "message": "Tea"}] * 2}}
    flat.engine.set_home(doings.Home.from_data(home))
    flat.post("reminders/remove", which=flat.engine.home.prompting.reminders[0].model_dump_json())
    assert len(flat.engine.home.prompting.reminders) == 1


@pytest.mark.parametrize("change", [{"object": "blue tin"}, {"kind": "item"}])
def test_a_box_that_was_opened_stays_opened_when_its_sensor_is_corrected(flat, change):
    flat.engine.set_home(cared_for(prompting={"reminders": [{"at": "08:30", "object": "pill_box"}]}))
    flat.engine.record(BREAKFAST + uses("08:00 pill_box"), at("08:10"))
    flat.post("sensors", sensor="pill_box", **change)
    flat.engine.record(uses("08:40 living_room_motion"), at("09:10"))
    assert [said.text for said in flat.service.messages.between() if said.kind in ("dose", "reminder")] == []


def test_forgetting_repeats_the_dates_and_nothing_forgotten_comes_back_by_undo(flat):
    visit = flat.engine.mark_visit(at("10:00", 13), at("11:00", 13))
    removed = flat.post(f"visits/{visit}/remove")
    reply = flat.post("forget", start="2025-01-13T09:00", end="2025-01-15T09:00")
    assert "Mon 13 Jan, 09:00 to Wed 15 Jan, 09:00" in flat.asked
    assert "recording goes on" in flat.asked
    assert reply == {"said": "Forgotten: Mon 13 Jan, 09:00 to Tue 14 Jan, 00:00 (15 h)."}
    assert "no longer be undone" in flat.refusal("undo", key=removed["undo"])
    assert "forgotten on request" in flat.client.get("days").text


def test_bad_input_is_refused_for_its_own_cause_and_changes_nothing(flat):
    flat.post("carers", name="son", address="notify.phone")
    span = HOUR_ON_THE_13TH
    faulty = [
        ("setup", {"timezone": "Mars"}, "Time zone: “Mars”"),
        ("setup", {"name": "Flat 2", "residents": "none"}, "Residents: “none”"),
        ("setup", {"knowledge.ontology": "other.ttl"}, "could not be read"),
        ("setup", {"was": {}}, "Nothing was changed"),
        ("sensors", {"sensor": "tv", "kind": "telly"}, "Kind: “telly”"),
        ("sensors", {"sensor": "nothing", "kind": ""}, "no sensor"),
        ("reminders", {"at": "08:00", "days": ["mon"]}, "what the reminder is for"),
        ("reminders", {"at": "08:00", "message": "Tea"}, "at least one day"),
        ("reminders", {"at": "", "message": "Tea", "days": ["mon"]}, "a time of day"),
        ("carers", {"name": "Son", "address": "notify.tablet"}, "already"),
        ("carers", {"name": "niece", "address": "her phone"}, "webhook"),
        ("carers", {"name": " ", "address": "notify.phone"}, "needs a name"),
        ("carers/link", {"address": "example.org"}, "https"),
        ("visits", span | {"end": "2025-01-13T09:00"}, "The end (Mon 13 Jan, 09:00) must come after"),
        ("visits", span | {"end": "2026-01-13T11:00"}, "a month"),
        ("forget", span | {"start": "0025-01-13T10:00"}, "The year 25"),
        ("forget", {"start": "2025-02-13T10:00", "end": "2025-02-13T11:00"}, "has not come yet"),
        ("corrections", span | {"activity": ""}, "needs a name"),
        ("corrections", span | {"span_activity": "eating", "end": "2025-01-13T09:00"}, "must come after"),
        ("corrections", span | {"activity": "x", "start": "noon"}, "date and time"),
        ("corrections", span | {"activity": "x", "start": "2024-12-13T10:00"}, "before anything was recorded"),
        ("notices/7/seen", {}, "no notice"),
        (f"visits/{10**30}/remove", {}, "could not be read"),
    ]
    before = list(flat.service.store.db.iterdump())
    for path, values, cause in faulty:
        assert cause in flat.refusal(path, **values), path
    assert list(flat.service.store.db.iterdump()) == before
