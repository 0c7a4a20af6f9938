"""A pipeline that is made again from the store keeps what the old one had learned and raised."""

import shutil
from functools import cache

import pytest

import doings
from doings.core.clock import DAY, HOUR
from doings.io.archive import Part
from doings.pipeline.followers import care_of
from doings.pipeline.models import packed
from doings.pipeline.notice_kinds import URGENT
from doings.presence.estimate import PresenceEstimator
from doings.server import forgetting
from doings.server.opening import open_engine, reopen_engine

WORLD = cache(lambda: doings.simulate(24, seed=3))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """More days than a warm-up replays, after which the resident stops in the kitchen."""
    folder = tmp_path_factory.mktemp("original")
    readings = WORLD().events.rows()
    last = max(row for row, reading in enumerate(readings[:-600]) if reading[1:] == ("fridge", "OFF"))
    engine = open_engine(folder, WORLD().home.model_copy(update={"care": True}))
    with engine.store:
        engine.record(readings[: last + 1], readings[last][0] + 12 * HOUR)
    return folder


def edit_the_home(engine):
    engine.set_home(doings.Home.from_data(engine.home.to_data() | {"name": "Edited"}))
    return engine


def forget_a_quiet_second(engine):
    start = engine.history.first_time() + 2 * DAY + 1
    forgetting.forget(engine, start, start + 1, engine.now)
    return engine


def lose_the_checkpoint(engine):
    engine.archives.set_checkpoint(Part(0, {}))
    engine.store.close()
    return reopen_engine(engine.store.folder)


def learned(engine):
    presence = engine.pipeline.presence
    care = care_of(engine.pipeline)
    return {
        "schedule": (presence.began, presence.fitted),
        "presence": packed({"model": Part(1, presence.occupancy.model.to_data())}),
        "limits": care.limits_in_words(),
        "raised": care.open_topics(),
        "notices": [each for each in engine.messages.between() if each.kind in URGENT and not each.outcome],
        "last sign": engine.status().last_sign,
    }


@pytest.mark.parametrize("change", [edit_the_home, forget_a_quiet_second, lose_the_checkpoint])
def test_what_was_learned_and_raised_is_kept_at_the_cost_of_one_refit(original, tmp_path, monkeypatch, change):
    engine = reopen_engine(shutil.copytree(original, tmp_path / "store"))
    before = learned(engine)
    assert before["notices"]
    refits = []
    refit = PresenceEstimator.refit
    monkeypatch.setattr(PresenceEstimator, "refit", lambda self, time: (refits.append(time), refit(self, time)))
    engine = change(engine)
    with engine.store:
        engine.record([], engine.now + 1)
        after = learned(engine)
    if change is forget_a_quiet_second:  # the outage in its place is part of what presence learns from
        assert after.pop("presence")
        del before["presence"]
    assert after == before
    assert refits == [before["schedule"][1]]
