import pytest

import doings
from doings.core import clock
from doings.core.spans import Change
from doings.prompting.attempt import Slip
from doings.prompting.policy import PromptPolicy
from doings.prompting.schedule import explain, reminder_for
from doings.stream.cleaning import Cleaner
from tests import support

ZONE = "Europe/Berlin"
SENSORS = {
    "box": {"kind": "contact", "room": "kitchen", "object": "pill box"},
    "can": {"kind": "item", "room": "kitchen", "object": "watering can"},
    "hall": {"kind": "motion", "room": "hall"},
}
DOSE = {"at": "8:30", "object": "pill box"}
EVENING_BEFORE = "2025-01-05T19:00 box OFF\n2025-01-05T19:00 can OFF\n2025-01-05T23:00 hall\n"


def at(time):
    return support.at(time, ZONE)


def home(sensors=SENSORS, **settings):
    return doings.Home.from_data({"timezone": ZONE, "sensors": sensors, "prompting": settings})


def slip(time, kind="omitted", thing="kitchen/pot", task="cooking"):
    return Slip(at(time), task, kind, thing)


def prompts(log="", slips=(), state=(), visits=(), until="18:00", before=EVENING_BEFORE, **settings):
    plan = home(**settings)
    operations = Cleaner(plan).update(support.log(before + log, ZONE), at(until))
    changes = [Change(at(time), label, 1.0, "") for time, label in state]
    return PromptPolicy(plan).update(operations, slips, changes, [(at(start), at(end)) for start, end in visits])


def heard(*arguments, **options):
    return [f"{clock.to_datetime(p.time, ZONE):%H:%M} {p.action} {p.message}" for p in prompts(*arguments, **options)]


def actions(*arguments, **options):
    return [prompt.action for prompt in prompts(*arguments, **options)]


def test_a_slip_climbs_from_a_hint_to_the_plain_step_to_the_carer():
    assert heard(slips=[slip("12:00", "left_running", "kitchen/stove")]) == [
        "12:00 cue The stove is still on.",
        "12:03 cue Please turn off the stove.",
        "12:06 clear unanswered",
        "12:06 carer The stove seems to have been left on.",
    ]


def test_a_cue_is_cleared_once_the_step_is_done():
    assert heard(slips=[slip("12:00"), slip("12:01", "resolved")]) == [
        "12:00 cue Did you want the pot?",
        "12:01 clear done",
    ]


def test_one_cue_shows_at_a_time_and_something_left_on_goes_first():
    stove = [slip("12:01", "left_running", "kitchen/stove"), slip("12:02", "resolved", "kitchen/stove")]
    assert heard(slips=[slip("12:00"), *stove])[:5] == [
        "12:00 cue Did you want the pot?",
        "12:01 clear withdrawn",
        "12:01 cue The stove is still on.",
        "12:02 clear done",
        "12:02 cue The next step is the pot.",
    ]


def test_a_task_cools_down_and_the_day_has_a_cap():
    slips = [slip(f"{hour}:{minute}", "repeated") for hour in range(10, 16) for minute in ("00", "10")]
    assert actions(slips=slips).count("cue") == 6
    assert actions(slips=slips, daily_cap=2).count("cue") == 2
    tomorrow = slip("2025-01-07T10:00", "repeated")
    assert actions("23:00 hall", [*slips, tomorrow], daily_cap=2, until="2025-01-07T11:00").count("cue") == 3


@pytest.mark.parametrize(
    "hindrance",
    [
        {"quiet_hours": ["11:00", "13:00"]},
        {"quiet_hours": ["22:00", "13:00"]},
        {"daily_cap": 0},
        {"state": [("11:00", "asleep")]},
        {"state": [("11:00", "away")]},
        {"visits": [("11:00", "13:00")]},
        {"log": "11:00 * unavailable"},
    ],
)
def test_where_no_cue_can_be_given_only_something_left_on_reaches_the_carer(hindrance):
    assert actions(slips=[slip("12:00")], **hindrance) == []
    assert actions(slips=[slip("12:00", "left_running", "kitchen/stove")], **hindrance) == ["carer"]


def test_a_burst_of_flips_at_night_makes_at_most_one_notice():
    times = [f"03:0{second // 60}:{second % 60:02}" for second in range(0, 600, 5)]
    flips = "\n".join(f"{time} hall {'OFF' if n % 2 else 'ON'}" for n, time in enumerate(times))
    assert actions(flips) == []
    slips = [slip(time, "resolved" if n % 2 else "left_running", "bathroom/sink") for n, time in enumerate(times)]
    assert actions(flips, slips) == ["carer"]


def test_a_hob_that_cycles_still_reaches_the_carer():
    slips = [slip(f"12:0{n}", "resolved" if n % 2 else "left_running", "kitchen/stove") for n in range(10)]
    assert actions(slips=slips) == ["cue", "clear", "cue", "clear", "carer"]


def test_a_shut_pill_box_draws_one_cue_and_then_the_carer_is_told():
    assert heard(reminders=[DOSE]) == [
        "08:30 cue It is time for the pill box.",
        "09:00 clear unanswered",
        "09:00 carer No sign that the pill box was opened for the 08:30 reminder.",
    ]


def test_opening_the_pill_box_clears_the_cue():
    assert heard("08:35 box ON\n08:36 box OFF", reminders=[DOSE])[1:] == ["08:35 clear done"]


def test_a_dose_opened_early_is_not_cued_but_last_nights_does_not_count():
    both = [DOSE, DOSE | {"at": "20:00"}]
    assert not [p for p in prompts("04:00 box ON\n04:01 box OFF", reminders=both) if p.time > at("00:00")]
    late = "2025-01-05T23:30 box ON\n2025-01-05T23:31 box OFF"
    assert [p.action for p in prompts(late, reminders=both) if p.time == at("08:30")] == ["cue"]


@pytest.mark.parametrize(
    ("doubt", "reason"),
    [
        ({"log": "07:00 box unavailable"}, "offline"),
        ({"before": "2025-01-05T23:00 hall\n"}, "offline"),
        ({"log": "08:00 * unavailable\n08:45 * available"}, "offline"),
        ({"log": "06:00 * unavailable\n07:00 * available"}, "not reporting"),
        ({"log": "06:00 box unavailable\n07:00 box OFF"}, "not reporting"),
        ({"before": "08:00 box OFF\n"}, "not reporting"),
        ({"log": "2025-01-05T19:30 box ON"}, "standing open"),
        ({"visits": [("08:00", "09:00")]}, "visit"),
        ({"visits": [("07:00", "07:30")]}, "visit"),
        ({"reminders": [{"at": "08:30", "object": "blue jar", "dose": True}]}, "no sensor"),
    ],
)
def test_a_dose_that_may_have_been_taken_unseen_goes_to_the_carer_alone(doubt, reason):
    (notice,) = prompts(**{"reminders": [DOSE]} | doubt)
    assert (notice.time, notice.action) == (at("08:30"), "carer")
    assert reason in notice.message
    assert "taken" not in notice.message


@pytest.mark.parametrize("doubt", [{"log": "08:40 box unavailable"}, {"visits": [("08:40", "10:00")]}])
def test_a_dose_cue_is_withdrawn_when_doubt_arises(doubt):
    assert [line[:11] for line in heard(reminders=[DOSE], **doubt)] == ["08:30 cue I", "08:40 clear", "08:40 carer"]


def test_a_dose_named_by_its_sensor_is_still_a_dose():
    assert actions(reminders=[{"at": "08:30", "object": "box"}], visits=[("07:00", "07:30")]) == ["carer"]


@pytest.mark.parametrize("kind", ["omitted", "delayed", "stalled", "repeated"])
def test_a_habit_never_cues_a_dose(kind):
    assert actions(slips=[slip("12:00", kind, "kitchen/pill_box")]) == ["carer"]
    assert "cue" not in actions(slips=[slip("12:00", kind, "kitchen/sink", "taking_medication")])


def test_a_reminder_waits_for_waking_and_keeps_to_its_days():
    plants, state = {"at": "08:30", "object": "watering can"}, [("00:00", "asleep"), ("08:45", "active")]
    assert heard(reminders=[plants], state=state)[0] == "08:45 cue It is time for the watering can."
    assert actions(reminders=[plants], state=state[:1]) == ["carer"]
    assert actions(reminders=[plants | {"days": ["Tuesday"]}]) == []


def test_a_reminder_falls_once_in_the_hour_that_the_clocks_repeat_or_skip():
    for day in ("2025-10-26", "2025-03-30"):
        options = {"before": f"{day}T00:10 hall", "until": f"{day}T12:00"}
        assert actions(reminders=[{"at": "02:30", "message": "Hello."}], **options) == ["cue", "clear"]


def test_a_locked_screen_names_nothing():
    said = prompts(slips=[slip("12:00", "left_running", "bathroom/toilet")], reminders=[DOSE | {"message": "Insulin."}])
    forms = {prompt.discreet for prompt in said if prompt.action != "clear"}
    assert forms == {"A gentle reminder is waiting.", "Something at home may need a look."}


def test_editing_the_schedule_repeats_no_reminder():
    before, after = home(reminders=[DOSE]), home(reminders=[{"at": "10:00", "message": "Tea."}, DOSE])
    cleaner, old, new = Cleaner(before), PromptPolicy(before), PromptPolicy(after)
    assert len(old.update(cleaner.update(support.log(EVENING_BEFORE, ZONE), at("08:40")))) == 1
    new.restore(old.snapshot())
    later = new.update(cleaner.update(doings.Events.from_rows([]), at("10:10")))
    assert [prompt.message for prompt in later if prompt.action == "cue"] == ["Tea."]


@pytest.mark.parametrize("reminder", [{"at": 830, "object": "box"}, {"at": "25:00", "object": "box"}, {"at": "08:30"}])
def test_a_bad_reminder_is_refused(reminder):
    with pytest.raises(doings.InputError, match=r"prompting\.reminders"):
        home(reminders=[reminder])


TABLETS = {"at": "08:30", "message": "Time for your tablets."}


def test_a_dose_that_names_no_object_follows_the_homes_pill_box():
    assert actions(reminders=[TABLETS]) == ["cue", "clear", "carer"]
    assert actions("08:00 box ON\n08:01 box OFF", reminders=[TABLETS]) == []


def test_a_dose_is_cued_with_a_caution_where_no_sensor_shows_medicine():
    options = {"sensors": {"hall": SENSORS["hall"]}, "reminders": [TABLETS]}
    assert heard(**options) == [
        "08:30 cue Time for your tablets. Please check first that you have not had it already.",
        "09:00 clear unanswered",
    ]
    assert actions(**options, visits=[("07:00", "07:30")]) == ["carer"]
    assert heard(**options, state=[("00:00", "asleep")]) == ["09:00 carer The 08:30 reminder was not given."]


@pytest.mark.parametrize(
    ("reminder", "words"),
    [
        (TABLETS, "unless the pill box has been used already. If it is still unused at 09:00, a carer is told."),
        ({"at": "08:30", "object": "blue jar", "dose": True}, "the resident is not reminded"),
        ({"at": "08:30", "message": "Tea."}, "no carer is told"),
    ],
)
def test_a_reminder_says_what_it_will_do(reminder, words):
    plan = home(reminders=[reminder])
    assert words in explain(plan, plan.prompting.reminders[0])


def test_a_reminder_survives_the_renaming_of_its_object():
    plan = home(reminders=[{"at": "08:30", "object": "watering can"}])
    tied = reminder_for(plan, plan.prompting.reminders[0]).model_dump(mode="json")
    renamed = SENSORS | {"can": SENSORS["can"] | {"object": "green jug"}}
    assert heard("08:35 can ON", sensors=renamed, reminders=[tied]) == [
        "08:30 cue It is time for the green jug.",
        "08:35 clear done",
    ]


def after_an_edit(before, after, edited, log=""):
    """What is said from the edit on. The new policy first rereads the log, as the service has it do."""
    events = support.log(EVENING_BEFORE + log, ZONE)
    old = PromptPolicy(before)
    old.update(Cleaner(before).update(events, at(edited)))
    cleaner = Cleaner(after)
    new = PromptPolicy(after)
    new.update(cleaner.update(events, at(edited)))
    new.carry_on(old.snapshot())
    return [(p.action, p.message) for p in new.update(cleaner.update(doings.Events.from_rows([]), at("12:00")))]


def test_a_removed_reminder_alerts_nobody():
    assert after_an_edit(home(reminders=[DOSE]), home(), "08:40") == [("clear", "withdrawn")]
    assert after_an_edit(home(reminders=[DOSE]), home(), "09:10") == [("clear", "The reminder was removed.")]


def test_one_of_two_equal_reminders_carries_on_without_the_other():
    assert actions(reminders=[DOSE, DOSE]) == ["cue", "clear", "carer"]
    said = after_an_edit(home(reminders=[DOSE, DOSE]), home(reminders=[DOSE]), "08:40")
    assert [action for action, _ in said] == ["clear", "carer"]


@pytest.mark.parametrize("kind", ["motion", "temperature", "ignored"])
def test_a_box_opened_before_its_kind_was_corrected_counts_as_opened(kind):
    wrong = home(SENSORS | {"box": SENSORS["box"] | {"kind": kind}}, reminders=[DOSE])
    opened = "08:00 box ON\n08:01 box OFF"
    assert after_an_edit(wrong, home(reminders=[DOSE]), "08:10", opened) == []
    ending = ("clear", "Its sensor now shows that it was used.")
    assert after_an_edit(wrong, home(reminders=[DOSE]), "08:40", opened) == [ending]


def test_a_box_opened_the_evening_before_draws_no_cue_but_the_carer_is_told():
    evening = "2025-01-05T23:30 box ON\n2025-01-05T23:31 box OFF\n"
    (notice,) = prompts(evening, reminders=[DOSE])
    assert (notice.time, notice.action, "many hours before" in notice.message) == (at("09:00"), "carer", True)
    assert actions(evening + "08:40 box ON", reminders=[DOSE]) == []
