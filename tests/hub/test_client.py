"""A home's side: on the command line, and on a schedule in serve."""

import asyncio
import json
import time
from functools import cache
from types import SimpleNamespace

import polars as pl
import pytest
from fastapi import FastAPI, Response
from fastapi.responses import RedirectResponse, StreamingResponse

import doings
from doings.activities.knowledge.feedback import Update, Words
from doings.hub import HubError, Membership, application
from doings.hub.client import Client
from doings.io.writing import write_home
from doings.pipeline.questions import without_labels
from doings.server import wiring
from doings.server.learning.fitting import learn
from doings.server.learning.sharing import Sharer, train_with_update
from doings.server.opening import open_engine
from doings.server.service import Service
from tests import support
from tests.hub.servers import serving


@cache
def days():
    """The first two days of the simulated home, with every third episode answered."""
    home, events, labels, *_ = support.world()
    end = support.at("2025-01-08 00:00", home.timezone)
    return home, events.between(end=end), doings.Labels(labels.between(end=end).frame[::3], labels.zone)


@cache
def answered():
    home, events, answers = days()
    return doings.train(events, answers=answers, home=home)


def correlations(model):
    return model.recognizer.beliefs.correlations.rows()


@pytest.fixture
def hub(sqlite):
    """With three homes like the simulated one. A test may set `instead`, to answer in the hub's place."""
    for _ in range(3):
        sqlite.keep(sqlite.home_of(sqlite.enrol(sqlite.invite())), doings.feedback(answered()))
    state = SimpleNamespace(instead=None, calls=0)
    real = application(sqlite)

    async def app(scope, receive, send):
        state.calls += scope["type"] == "http"
        await (state.instead or real)(scope, receive, send)

    with serving(app) as state.url:
        yield state


@pytest.fixture
def service(tmp_path):
    home, events, answers = days()
    service = Service(open_engine(tmp_path / "store", home), None)
    with service.store:
        service.engine.record(events.rows())
        for start, end, activity, *_ in answers.frame.rows():
            service.questions.correct(start, end, activity)
        yield service


def refit(service):
    service.engine.adopt(learn(service.store).models)
    return correlations(service.engine.models.activity)


def test_from_joining_to_withdrawing(cli, hub, sqlite, tmp_path):
    def share(*arguments):
        return cli("share", *arguments, "--data", tmp_path / "home")

    answered().save(model := tmp_path / "model")
    sync = "sync", "--model", model, "--out", tmp_path / "shared"
    assert "no hub has been joined" in share(*sync).err
    assert "unknown, used or expired" in share("join", hub.url, "--invitation", "wrong").err
    assert share("join", f" {hub.url}/", "--invitation", f"{sqlite.invite()} ").status == 0
    assert (tmp_path / "home" / "hub.json").stat().st_mode & 0o077 == 0
    assert "joined a hub already" in share("join", hub.url, "--invitation", "any").err

    calls = hub.calls
    shown = json.loads(share("show", "--model", model).out)
    assert "sharing is off" in share(*sync).err
    assert hub.calls == calls and sqlite.feedback(4) is None

    assert share("on").status == share(*sync).status == share(*sync).status == 0
    assert sqlite.feedback(4).model_dump(mode="json") == shown and shown["items"]
    assert correlations(doings.Model.load(tmp_path / "shared")) != correlations(answered())

    assert share("withdraw").status == 0
    assert list(sqlite.homes()) == [1, 2, 3] and share(*sync).status == 2


def test_updates_do_not_pile_up(hub, sqlite, tmp_path):
    membership = Membership(tmp_path).join(hub.url, sqlite.invite())
    membership.turn(True)
    once = membership.sync(answered())
    assert correlations(membership.sync(once)) == correlations(once)
    assert membership.outgoing(once) == membership.outgoing(answered())


def test_only_the_default_method_can_share():
    home, *_ = days()
    with pytest.raises(doings.InputError, match="only the default method"):
        doings.feedback(without_labels("nectar", home))


def test_an_update_teaches_an_unknown_object_to_a_new_home_and_to_one_with_answers(cli, tmp_path):
    known, events, labels, *_ = support.world()
    events = events.between(end=support.at("2025-01-10 00:00", known.timezone))
    data = known.to_data()
    data["sensors"]["pill_box"]["object"] = "watering_can"  # a shared word, for which the ontology has no purpose
    home = doings.Home.from_data(data)
    advice = {"activity": "taking_medication", "support": 20, "predictiveness": 1, "similarity": 1}
    update = Update(items=[advice | {"event_type": "use:kitchen:watering_can"}])
    rest = labels.between(end=int(events.time[-1])).frame.filter(pl.col("activity") != "taking_medication")
    answers = doings.Labels(rest[::6], labels.zone)

    def doses(model):
        return model.recognize(events).label.to_list().count("taking_medication")

    new = doings.Model.from_knowledge(home)
    assert doses(new) == 0 and doses(doings.with_update(new, update)) > 0

    with open_engine(tmp_path / "store", home).store as store:
        assert doses(train_with_update(events, answers, home, store)) == 0
        store.set(
            "hub_update", {"update": update.model_dump(mode="json"), "words": Words.builtin().model_dump(mode="json")}
        )
        assert doses(train_with_update(events, answers, home, store)) > 0

    doings.with_update(new, update).save(shared := tmp_path / "shared")
    doings.write(events, log := tmp_path / "log.csv")
    doings.write(answers, said := tmp_path / "answers.csv")
    write_home(home, plan := tmp_path / "home.toml")
    train = "train", log, "--answers", said, "--home", plan, "--shared", shared, "--out", tmp_path / "model"
    assert cli(*train).status == 0 and doses(doings.Model.load(tmp_path / "model")) > 0
    assert "only the default method" in cli(*train, "--method", "nectar").err


def test_a_hub_cannot_widen_the_words_unasked(hub, sqlite, tmp_path):
    home = doings.Home.from_data({"sensors": {"a": {"kind": "motion", "room": "annas_bedroom"}}})
    membership = Membership(tmp_path).join(hub.url, sqlite.invite())
    model = doings.Model.from_knowledge(home)
    membership.turn(True)
    sqlite.extend(Words(rooms={"annas_bedroom"}))
    membership.sync(model)
    assert sqlite.feedback(4).profile.event_types == ("near:bedroom:",)
    assert membership.accept_words() == Words(rooms={"annas_bedroom"})
    assert membership.outgoing(model).profile.event_types == ("near:annas_bedroom:",)


@pytest.mark.parametrize(
    "url", ["http://hub.invalid", "hub.invalid", "https://me:pw@hub.invalid", "https://", "http://[x"]
)
def test_addresses_that_are_unsafe_or_unclear_are_refused(url):
    with pytest.raises(doings.InputError, match="https://HOST"):
        Client(url)


def test_a_withdrawal_that_fails_still_stops_sharing(hub, sqlite, tmp_path):
    membership = Membership(tmp_path).join(hub.url, sqlite.invite())
    membership.turn(True)
    hub.instead = Response("a login page")
    with pytest.raises(HubError, match="not a hub's"):
        membership.withdraw()
    assert membership.joined and not membership.sharing
    hub.instead = None
    sqlite.remove(4)
    with pytest.warns(doings.DoingsWarning, match="holds nothing"):
        membership.withdraw()
    assert not membership.joined


def test_serve_shares_on_its_schedule(cli, hub, sqlite, service, monkeypatch):
    membership = Membership(service.store.folder)
    alone = refit(service)
    wiring.connect(service)
    poll = Sharer(service.engine, membership).poll
    asyncio.run(poll())
    membership.join(hub.url, sqlite.invite())
    asyncio.run(poll())
    assert sqlite.feedback(4) is None

    async def until_shared():
        async with service.running():
            while not service.store.get("hub_update"):
                await asyncio.sleep(0.05)

    membership.turn(True)
    asyncio.run(asyncio.wait_for(until_shared(), 90))
    shown = json.loads(cli("share", "show", "--data", service.store.folder).out)
    assert sqlite.feedback(4).model_dump(mode="json") == shown and shown["items"]
    assert refit(service) != alone

    service.forget(0, service.engine.now)
    calls = hub.calls
    asyncio.run(poll())
    assert hub.calls == calls
    tomorrow = time.time() + 25 * 3600
    monkeypatch.setattr("doings.server.learning.sharing.time", SimpleNamespace(time=lambda: tomorrow))
    asyncio.run(poll())
    assert sqlite.feedback(4).items == {}

    membership.turn(False)
    asyncio.run(poll())
    assert service.store.get("hub_update") is None


def test_a_hub_that_is_down_slow_or_wrong_leaves_recognition_as_it_was(hub, sqlite, service, monkeypatch):
    async def trickle():
        while True:
            yield b" "
            await asyncio.sleep(0.05)

    async def poll_and_count():
        """How often the event loop got to other work meanwhile."""
        service.store.set("hub_due", 0)
        polling = asyncio.ensure_future(Sharer(service.engine, membership).poll())
        turns = 0
        while not polling.done():
            turns += await asyncio.sleep(0, 1)
        return turns, polling.exception()

    def answering(reply):
        app = FastAPI()
        app.put("/v1/feedback", status_code=204)(lambda: None)
        app.get("/v1/update")(reply)
        return app

    membership = Membership(service.store.folder).join(hub.url, sqlite.invite())
    alone = refit(service)
    membership.turn(True)
    lie = {"activity": "laundry", "support": 1e300, "predictiveness": 1, "similarity": 1}
    lies = [lie | {"event_type": name} for name in doings.feedback(answered()).profile.event_types]
    faults = {
        "refused: down[31m": lambda: Response(json.dumps({"detail": "down\x1b[31m\n"}), 503),
        "HTTP 307": lambda: RedirectResponse(f"{hub.url}/elsewhere"),
        "too long": lambda: Response(b" " * 3_000_000),
        "this version": lambda: {"items": [lies[0] | {"predictiveness": 7}]},
        "None": lambda: {"items": lies},
        "did not answer": lambda: StreamingResponse(trickle()),
    }
    for cause, reply in faults.items():
        monkeypatch.setattr("doings.hub.client.TIMEOUT_SECONDS", 0.3 if cause == "did not answer" else 90)
        hub.instead = answering(reply)
        turns, error = asyncio.run(poll_and_count())
        assert cause in str(error) and turns > 1
    with pytest.warns(doings.DoingsWarning, match="not used"):
        assert refit(service) == alone


def test_a_hub_that_is_gone_writes_no_model(cli, sqlite, tmp_path):
    with serving(application(sqlite)) as url:
        Membership(tmp_path).join(url, sqlite.invite()).turn(True)
    answered().save(model := tmp_path / "model")
    before = model.read_bytes()
    done = cli("share", "sync", "--model", model, "--out", model, "--data", tmp_path)
    assert (done.status, "cannot reach the hub" in done.err, model.read_bytes()) == (2, True, before)
