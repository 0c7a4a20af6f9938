"""Answers and corrections: each can be listed, shortened, renamed and taken back."""

import zipfile

import pytest

import doings
from doings.core.clock import DAY, HOUR, MINUTE
from doings.core.spans import Change
from doings.core.tracks import ACTIVITY, track_of
from doings.server.learning.fitting import learn
from tests import support
from tests.server import homes

NOON = support.at("2025-01-07 12:00", homes.home().timezone)
OPENINGS = [(0, "old", "off"), (1, "old", "on"), (2, "old", "off"), (9, "box", "on"), (10, "box", "on")]


@pytest.fixture
def service(start):
    service = start()
    service.engine.record(homes.days(1, 3))
    return service


def shown(service, start=NOON - DAY, end=NOON + DAY, track=ACTIVITY):
    return service.history.timeline(track, start, end).frame[:, :3].rows()


def test_a_correction_is_listed_withdrawn_and_put_back_in_its_place(service):
    questions = service.questions
    before = shown(service)
    first = questions.correct(NOON, NOON + 2 * HOUR, "working")
    second = questions.correct(NOON + HOUR, NOON + 3 * HOUR, "cleaning")
    corrected = shown(service)
    assert [answer.id for answer in questions.given()] == [second, first]
    undos = [questions.withdraw(second), questions.withdraw(first)]
    assert shown(service) == before
    for undo in undos:
        questions.restore(undo)
    assert shown(service) == corrected


def test_a_withdrawn_answer_opens_its_question_again(service):
    questions = service.questions
    asked = questions.ask(NOON, NOON + HOUR, "the desk", ["working"])
    questions.answer(asked.id, "cleaning")
    answer = questions.answer(asked.id, "working")
    assert [(each.activity, each.question) for each in questions.given()] == [("working", asked.id)]
    undo = questions.withdraw(answer)
    assert questions.open() == [asked]
    questions.restore(undo)
    assert questions.get(asked.id).answer == "working"


def test_the_disowned_part_of_a_shortened_span_is_neither_that_activity_nor_answered(service):
    start, end, _ = max((row for row in shown(service) if row[2] == "sleeping"), key=lambda row: row[1] - row[0])
    service.questions.correct(start, end, "sleeping")
    shortening = service.questions.correct(start, end - HOUR, "sleeping", shown=(start, end))
    disowned = service.history.timeline(ACTIVITY, end - HOUR, end).frame
    assert disowned.select("activity", "evidence").rows() == [("other", "disowned")]
    assert service.history.answers().frame.rows() == [(start, end - HOUR - 1, "sleeping")]
    service.questions.withdraw(shortening)
    assert shown(service, start, end) == [(start, end, "sleeping")]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Pill box opened", "taking_medication"),
        ("take pills", "taking_medication"),
        (" Washing  Dishes", "washing_dishes"),
        ("Bridge with Anna", "bridge_with_Anna"),
        ("DIY", "DIY"),
    ],
)
def test_a_typed_name_keeps_its_capitals_and_duplicates_nothing(service, typed, name):
    service.questions.correct(NOON, NOON + HOUR, typed)
    assert service.questions.given()[0].activity == service.questions.name_of(typed.upper()) == name


def test_a_typed_activity_is_renamed_merged_and_removed_in_the_model_too(service):
    questions = service.questions
    questions.correct(NOON, NOON + HOUR, "diy")
    questions.correct(NOON + HOUR, NOON + 2 * HOUR, "mending")
    questions.rename("diy", "DIY")
    merging = questions.rename("mending", "diy")
    assert questions.typed() == ["DIY"]
    assert "DIY" in learn(service.store).models.activities
    questions.restore(merging)
    questions.remove("DIY")
    assert questions.typed() == ["mending"]
    assert "DIY" not in learn(service.store).models.activities
    with pytest.raises(doings.InputError, match="no typed activity"):
        questions.remove("sleeping")


def test_an_answer_of_days_is_not_learned(service):
    service.questions.correct(NOON - DAY, NOON + DAY, "knitting")
    assert "knitting" not in learn(service.store).models.activities


def test_a_correction_that_names_a_resident_changes_only_their_track(service, tmp_path):
    tracks = {name: track_of(ACTIVITY, name) for name in ("R1", "R2")}
    with service.store.transaction():
        for track in tracks.values():
            service.history.note(track, [Change(NOON - DAY, "relaxing", 1.0, "")])
    service.questions.correct(NOON, NOON + HOUR, "cooking", resident="R1")
    service.questions.correct(NOON + 2 * HOUR, NOON + 3 * HOUR, "cleaning")
    assert [shown(service, NOON, NOON + MINUTE, track)[0][2] for track in tracks.values()] == ["cooking", "relaxing"]
    doings.export(tmp_path / "all.zip", service.store.folder)
    rows = zipfile.ZipFile(tmp_path / "all.zip").read("answers.csv").decode().splitlines()
    assert [row.split(",")[2:] for row in rows] == [["activity", "resident"], ["cooking", "R1"], ["cleaning", ""]]


def test_a_pause_and_a_forgotten_span_are_told_apart_from_an_outage(service):
    service.forget(NOON, NOON + HOUR)
    paused = service.engine.now
    service.pause()
    service.engine.record([], paused + HOUR)
    service.resume()
    service.engine.mark_outage(paused + 2 * HOUR, paused + 3 * HOUR)
    unknown = service.history.timeline("state").frame.filter(state="unknown")
    assert {"forgotten", "paused"} < set(unknown["evidence"])
    assert unknown.filter(evidence="paused").select("start", "end").rows() == [(paused, paused + HOUR)]


def test_the_pill_box_is_read_under_all_its_names(start):
    engine = start(homes.home(sensors={"box": {"kind": "contact", "object": "pill_box", "aliases": ["old"]}})).engine
    engine.record([(NOON + minute * MINUTE, *rest) for minute, *rest in OPENINGS])
    assert engine.uses(["box"], NOON, NOON + DAY).tolist() == [NOON + MINUTE, NOON + 9 * MINUTE]
    assert engine.last_heard() == {"box": NOON + 10 * MINUTE}
