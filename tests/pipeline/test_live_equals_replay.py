"""The server and the commands run one pipeline, so they say the same."""

import random

import pytest

import doings
from doings.core.clock import DAY, SECOND, to_datetime
from doings.core.spans import Timeline
from doings.core.tracks import ACTIVITY, STATE
from doings.pipeline.messages import CARER
from doings.pipeline.models import Models
from doings.pipeline.notice_kinds import PAST_TRIAL
from doings.pipeline.pipeline import Pipeline
from doings.server import privacy
from doings.server.learning.fitting import learn
from doings.server.opening import open_engine
from tests import support
from tests.server import homes

HOME = homes.home(care=True, prompting={"reminders": [{"at": "13:00", "object": "pill_box"}]})
READINGS = homes.days(1, 4)[:-400]  # the resident stops on the fourth day
EVENTS = doings.Events.from_rows(READINGS, HOME.timezone)
UNTIL = READINGS[-1][0] + DAY


def serve(folder, home, model, refit):
    """Record in small batches, with six restarts and new models before each. Give the engine, opened once more."""
    cuts = sorted(random.Random(0).sample(range(len(READINGS)), 6))
    for first, last in zip([0, *cuts], [*cuts, len(READINGS)], strict=True):
        engine = open_engine(folder, home, model)
        with engine.store:
            for row in range(first, last, 25):
                engine.record(READINGS[row : min(row + 25, last)])
            if refit and last == cuts[4]:
                privacy.expire(engine)
                engine.adopt(learn(engine.store).models)
            else:
                engine.adopt(engine.models)
    return open_engine(folder, home, model)


def replayed(home, model):
    """Every track of a replay in one call."""
    pipeline = Pipeline(home, Models.of(home, model).activity_tracker())
    tracks = pipeline.update(EVENTS).changes
    end = pipeline.now + SECOND
    return {track: Timeline.from_changes(changes, end, home.timezone) for track, changes in tracks.items() if changes}


@pytest.mark.parametrize(
    ("trained", "refit"), [(False, False), (False, True), (True, True)], ids=["no labels", "refitted", "trained"]
)
def test_every_track_and_every_notice_across_restarts_and_refits(tmp_path, trained, refit):
    model = support.model().with_home(HOME) if trained else None
    engine = serve(tmp_path, HOME, model, refit)
    with engine.store:
        live = {track: engine.history.said(track).frame.rows() for track in engine.history.tracks()}
        engine.record([], UNTIL)
        # What comes of following a learned task reaches no carer until prompts are turned on.
        told = [message for message in engine.messages.between(audience=CARER) if message.kind in PAST_TRIAL]

    replay = {track: timeline.frame.rows() for track, timeline in replayed(HOME, model).items()}
    assert replay[ACTIVITY] == doings.recognize(EVENTS, model, home=HOME, online=True).frame.rows()
    if not trained:
        assert replay[STATE] == doings.occupancy(EVENTS, HOME, online=True).frame.rows()
    if refit and not trained:  # the service has learned a model of activities that the replay does not have
        del live[ACTIVITY], replay[ACTIVITY]
    assert live == replay

    notices = doings.notices(EVENTS, HOME, until=to_datetime(UNTIL, HOME.timezone))
    assert notices["urgent"].any()
    rows = [(to_datetime(message.time, HOME.timezone), message.kind, message.text) for message in told]
    assert rows == notices.select("time", "kind", "text").rows()
