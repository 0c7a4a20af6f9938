"""A couple's model, served."""

import re

from doings.core.clock import DAY, HOUR, SECOND
from doings.core.spans import Timeline
from doings.server.learning.fitting import Learned, refit
from doings.server.opening import open_engine
from tests import couple

TRACKS = ("activity", "activity:Ann", "activity:Bo", "state")
NIGHT = couple.cut() + DAY
EVENTS = couple.world().events.between(couple.cut(), NIGHT + 12 * HOUR)


def learn_nightly(engine):
    learned = Learned.unpack(refit(engine.store))
    with engine.changing():
        engine.history.revise(learned.hindsight, learned.until)
        engine.adopt(learned.models)


def serve(folder, events, model):
    engine = open_engine(folder, couple.world().home, model)
    with engine.store:
        engine.record(events.rows())
        learn_nightly(engine)


def test_live_equals_replay_and_days_can_be_corrected_for_one_resident(tmp_path, open_flat):
    for part in (EVENTS.between(end=NIGHT), EVENTS.between(NIGHT)):
        serve(tmp_path / "store", part, couple.model())
    flat = open_flat(model=couple.model())
    history = flat.engine.history
    replayed = couple.model().pipeline().update(EVENTS).changes
    for track in TRACKS:
        timeline = Timeline.from_changes(replayed[track], history.now + SECOND, None)
        assert history.said(track).frame.rows() == timeline.frame.rows()
    hindsight = couple.model().recognize(EVENTS).of("Bo")
    assert history.timeline("activity:Bo", end=history.now + 1).label.to_list() == hindsight.label.to_list()

    assert re.search("The household .* Ann .* Bo ", flat.text("days"))
    household = history.timeline("activity").frame
    flat.post("corrections", start="2025-01-10T18:00", end="2025-01-10T21:00", activity="away", resident="Bo")
    lanes = flat.client.get("days").text.split("<div data-resident=")[1:]
    assert [bool(re.search(r"Away, [^\"]* to 21:00, 100%", lane)) for lane in lanes] == [False, False, True]
    assert history.timeline("activity").frame.equals(household)


def test_a_residents_row_ends_with_the_model_that_told_it(tmp_path, open_flat):
    serve(tmp_path / "store", EVENTS.between(end=NIGHT), couple.model())
    serve(tmp_path / "store", EVENTS.between(NIGHT), None)
    history = open_flat().engine.history
    assert set(history.timeline("activity:Ann", NIGHT + HOUR).label) == {"unknown"}
    assert "sleeping" in history.timeline("activity:Ann", end=NIGHT).label
