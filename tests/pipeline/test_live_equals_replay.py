"""The server and the commands run one pipeline, so they say the same."""

import random

import pytest

import doings
from doings.core.clock import DAY, to_datetime
from doings.core.tracks import ACTIVITY, STATE
from doings.pipeline.messages import CARER
from doings.server.opening import open_engine
from tests import support
from tests.server import homes

HOME = homes.home(care=True, prompting={"reminders": [{"at": "13:00", "object": "pill_box"}]})


@pytest.mark.parametrize("trained", [False, True], ids=["no labels", "trained"])
def test_every_track_and_every_notice_across_restarts_and_refits(tmp_path, trained):
    readings = homes.days(1, 4)[:-400]  # the resident stops on the fourth day
    until = readings[-1][0] + DAY
    model = support.model().with_home(HOME) if trained else None
    cuts = sorted(random.Random(0).sample(range(len(readings)), 6))
    for first, last in zip([0, *cuts], [*cuts, len(readings)], strict=True):
        engine = open_engine(tmp_path, HOME, model)
        with engine.store:
            for row in range(first, last, 25):
                engine.record(readings[row : min(row + 25, last)])
            engine.adopt(engine.models)

    events = doings.Events.from_rows(readings, HOME.timezone)
    engine = open_engine(tmp_path, HOME, model)
    with engine.store:
        assert engine.history.said(STATE).frame.equals(doings.occupancy(events, HOME, online=True).frame)
        replayed = doings.recognize(events, model, home=HOME, online=True)
        assert engine.history.said(ACTIVITY).frame.equals(replayed.frame)
        engine.record([], until)
        told = [(to_datetime(m.time, HOME.timezone), m.kind, m.text) for m in engine.messages.between(audience=CARER)]
    notices = doings.notices(events, HOME, until=to_datetime(until, HOME.timezone))
    assert notices["urgent"].any()
    assert told == notices.select("time", "kind", "text").rows()
