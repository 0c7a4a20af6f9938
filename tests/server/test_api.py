import pytest
from fastapi.testclient import TestClient
from pydantic import SecretStr

import doings
from doings.core.clock import HOUR, SECOND
from doings.http.tokens import read_secret
from doings.server.clocks import Clock
from doings.server.sources.discovery import SensorDiscovery
from doings.server.web import api
from doings.server.web.access import INGRESS, Access
from tests.server import homes

TOKEN = "a-token-for-the-tests"
EVENT = {"sensor": "fridge", "value": "on"}


def client_of(service, access=None, caller="127.0.0.1"):
    """No socket is opened: `caller` is only what the application is told."""
    app = api.application(service, (access or Access()).admit)
    return TestClient(app, "http://localhost:8099/api/", client=(caller, 50000))


@pytest.fixture
def service(start):
    return start(clock=Clock())


def test_a_faulty_event_is_refused_by_itself(service):
    faulty = [{"value": 1}, 7, EVENT | {"time": "2099-01-01T00:00Z"}, EVENT | {"time": 0}, EVENT | {"value": [1]}]
    faulty += [EVENT | {"sensor": "x" * 999}, EVENT | {"time": "soon"}, EVENT | {"timestamp": 1}]
    faulty += [{"sensor": "bed", "state": "off"}]
    good = [
        EVENT | {"battery": 90},
        {"sensor": "kettle", "value": 1900},
        {"sensor": "bed", "value": False},
        {"sensor": "bell"},
    ]
    reply = client_of(service).post("events", json=[*faulty, *good]).json()
    assert (reply["stored"], reply["refused"], reply["why"][0]) == (4, 9, "event 1: sensor: Field required")
    assert [reading[2] for reading in homes.stored(service.store.folder)] == ["on", "1900", "off", ""]


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", b"[" * 9999, b'{"sensor": "\\ud800"}', b"null"])
def test_a_malformed_body_gets_one_line(service, body):
    reply = client_of(service).post("events", content=body)
    assert (reply.status_code, reply.json()["detail"].count("\n")) == (400, 0)


def test_sending_again_stores_nothing_twice(service):
    event = EVENT | {"time": Clock.wall() // SECOND}
    assert [client_of(service).post("events", json=event).json()["stored"] for _ in range(2)] == [1, 0]


def test_a_source_that_is_always_a_little_behind_is_waited_for(service):
    client, second = client_of(service), Clock.wall() // SECOND
    for delay in (20, 19):
        client.post("events", json=EVENT | {"time": second - delay})
        service.tick(service.clock.passed())
    assert service.engine.late_events == 0


def test_limits_on_size_and_rate(service, monkeypatch):
    monkeypatch.setattr(api, "RATE", "2/hour")
    client = client_of(service)
    assert client.post("events", content=b" " * (api.MAX_BODY + 1)).status_code == 413
    assert client.get("status").status_code == 200
    refusal = client.get("status")
    assert (refusal.status_code, "Retry-After" in refusal.headers) == (429, True)


@pytest.mark.parametrize(
    ("access", "caller", "headers", "status"),
    [
        (Access(), "127.0.0.1", {}, 200),
        (Access(), "127.0.0.1", {"Host": "rebound.example"}, 403),
        (Access(), "127.0.0.1", {"Origin": "http://elsewhere.example"}, 403),
        (Access(), "127.0.0.1", {"X-Forwarded-For": "192.0.2.1"}, 403),
        (Access(), INGRESS, {}, 403),
        (Access(SecretStr(TOKEN)), "127.0.0.1", {}, 401),
        (Access(SecretStr(TOKEN)), "192.0.2.1", {"Authorization": "Bearer wrong"}, 401),
        (Access(SecretStr(TOKEN)), "192.0.2.1", {"Authorization": f"Bearer {TOKEN}"}, 200),
        (Access(ingress=True, administrators={"1"}), INGRESS, {"X-Remote-User-Id": "1"}, 200),
        (Access(ingress=True, administrators={"1"}), INGRESS, {"X-Remote-User-Id": "2"}, 403),
        (Access(ingress=True), "192.0.2.1", {"X-Forwarded-For": INGRESS}, 401),
    ],
)
def test_who_may_call(service, access, caller, headers, status):
    assert client_of(service, access, caller).post("events", json=EVENT, headers=headers).status_code == status
    assert len(service.history.events()) == (status == 200)


def test_it_listens_beyond_loopback_only_with_a_token(monkeypatch, tmp_path):
    with pytest.raises(doings.InputError, match="needs a token"):
        Access().check("0.0.0.0")
    with pytest.raises(doings.InputError, match="at least 16"):
        Access(SecretStr("short")).check("0.0.0.0")
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    monkeypatch.setenv("DOINGS_TOKEN_FILE", str(tmp_path / "token"))
    access = Access(read_secret("DOINGS_TOKEN"))
    access.check("0.0.0.0")
    assert TOKEN not in repr(access)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--home-assistant", "http://127.0.0.1:1"], "DOINGS_HA_TOKEN"),
        (["--mqtt", "mqtt://me:hunter2@127.0.0.1"], "DOINGS_MQTT_PASSWORD"),
        (["--mqtt", "127.0.0.1:port"], "must look like"),
        (["--demo"], "takes no"),
    ],
)
def test_a_wrong_start_gets_one_line(cli, tmp_path, options, cause):
    result = cli("serve", "--data", tmp_path, "--port", 0, *options)
    assert (result.status, cause in result.err, "hunter2" in result.err) == (2, True, False)


def test_sensors_that_only_send_events_are_drafted_from_their_names_once(start):
    service = start(doings.Home(), clock=Clock())
    client = client_of(service)
    client.post("events", json=[{"sensor": name, "value": "on"} for name in ("kitchen_motion", "fridge_door")])
    assert client.get("status").json()["activity"]["value"] == "unknown"
    SensorDiscovery(service.engine).poll()
    home = client.get("home").json()
    assert home["sensors"]["kitchen_motion"] == {"kind": "motion", "room": "kitchen"}
    assert client.get("status").json()["activity"]["value"] != "unknown"
    del home["sensors"]["fridge_door"]
    client.put("home", json=home).raise_for_status()
    SensorDiscovery(service.engine).poll()
    assert list(service.engine.home.sensors) == ["kitchen_motion"]


def test_telling_and_managing(start):
    service = start()
    service.engine.record(homes.days(1, 1))
    client, span = client_of(service), {"start": "2025-01-06T12:00", "end": "2025-01-06T13:00"}
    question = service.questions.ask(service.now() - 2 * HOUR, service.now() - HOUR, "sensed at the desk", ["working"])
    assert client.get("questions").json()[0]["choices"] == ["working"]
    calls = {f"questions/{question.id}": {"activity": "Writing"}, "corrections": span | {"activity": "reading"}}
    calls |= {"visits": span, "override": {"state": "away"}, "prompts": {"on": True}, "pause": {"on": True}}
    for path, body in calls.items():
        client.post(path, json=body).raise_for_status()
    status = client.get("status").json()
    assert (status["state"]["value"], status["prompts_on"], status["paused"]) == ("away", True, True)
    assert service.history.answers().label.to_list() == ["reading", "writing"]
    assert client.get("timeline", params=span).json()[0]["start"] == "2025-01-06T12:00:00+01:00"
    assert client.post("questions/99", json={"activity": "x"}).json() == {"detail": "there is no question 99"}
    client.post("forget", json=span).raise_for_status()
    assert [row["activity"] for row in client.get("timeline", params=span).json()] == ["unknown"]
