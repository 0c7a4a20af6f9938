import io
import stat

import pytest
from pydantic import SecretStr

import doings
from doings.server.web.access import INGRESS, Access
from doings.server.web.gate import COOKIE
from doings.server.web.logins import Logins
from doings.server.web.routes import days, notices, now, schedule, setup
from tests.server.web.flats import OWN, TABS, cared_for

PASSWORD, TOKEN = "correct horse", "a-token-for-the-tests"
ROUTES = [
    (method, route.path.format(question=1, notice=1, visit=1, carer=1))
    for module in (now, days, notices, schedule, setup)
    for route in module.router.routes
    for method in route.methods
]


@pytest.fixture
def flat(open_flat):
    return open_flat(home=cared_for())


def logged_in(flat, role, **options):
    flat.logins.add(f"a {role}r", PASSWORD, role)
    client = flat.visitor(**options)
    client.post("/login", json={"name": f"A {role}r ", "password": PASSWORD}).raise_for_status()
    return client


def open_to(client):
    return {path for method, path in ROUTES if client.request(method, path).status_code not in (303, 401, 403)}


def test_what_each_may_do(flat):
    viewer, manager = logged_in(flat, "view"), logged_in(flat, "manage")
    assert open_to(flat.visitor()) == set()
    answers = {f"/notices/1/{answer}" for answer in ("seen", "normal", "close")}
    assert open_to(viewer) == {"/", "/days", "/notices", "/schedule", *answers}
    assert open_to(manager) == {path for _, path in ROUTES}
    assert flat.visitor().get("/api/status").status_code == viewer.get("/api/export").status_code == 401


def test_no_form_of_another_site_is_heeded(flat):
    for client in (flat.visitor(), logged_in(flat, "manage")):
        del client.headers["X-Doings"]
        posts = [path for method, path in ROUTES if method == "POST"]
        assert {client.post(path, json={"on": True}).status_code for path in (*posts, "/login", "/logout")} == {403}
        asking = {"Origin": "http://elsewhere.example", "Access-Control-Request-Method": "POST"}
        assert "access-control-allow-origin" not in client.options("/pause", headers=asking).headers
    assert not flat.engine.paused


@pytest.mark.parametrize(
    ("access", "caller", "headers", "admitted"),
    [
        (Access(), "127.0.0.1", {}, True),
        (Access(), "127.0.0.1", {"Host": "rebound.example:8099"}, False),
        (Access(), "127.0.0.1", {"X-Forwarded-For": "192.0.2.1"}, False),
        (Access(), "192.0.2.1", {}, False),
        (Access(), INGRESS, {"X-Ingress-Path": "/x"}, False),
        (Access(SecretStr(TOKEN)), "127.0.0.1", {}, False),
        (Access(SecretStr(TOKEN)), "192.0.2.1", {"Authorization": f"Bearer {TOKEN}"}, True),
        (Access(ingress=True, administrators={"1"}), INGRESS, {"X-Remote-User-Id": "1"}, True),
        (Access(ingress=True), "127.0.0.1", {"X-Remote-User-Display-Name": "Owner"}, False),
    ],
)
def test_who_gets_in_with_no_logins(open_flat, access, caller, headers, admitted):
    client = open_flat(access=access, home=doings.Home()).visitor(caller, headers=OWN | headers)
    assert {client.get(f"/{tab}").status_code for tab in TABS} == {200 if admitted else 303}
    assert ("doings logins add" in client.get("/login").text) != admitted


def test_a_new_password_or_a_removal_ends_the_session_and_leaves_the_page_shut(flat):
    for undo in (lambda: flat.logins.add("a viewr", "another password"), lambda: flat.logins.remove("A viewr")):
        client = logged_in(flat, "view")
        assert client.get("/").status_code == 200
        undo()
        assert client.get("/").status_code == 303


def test_a_session_cannot_be_made_up(flat):
    session = logged_in(flat, "view").cookies[COOKIE]
    for forged in (session[:-4], f"x{session}", "a viewr"):
        assert flat.visitor(headers={"Cookie": f"{COOKIE}={forged}"}).get("/").status_code == 303


def test_guessing_is_slowed_and_learns_no_names(flat):
    flat.logins.add("known", PASSWORD)
    replies = [flat.client.post("/login", json={"name": n, "password": "wrong"}) for n in ["nobody"] + ["known"] * 11]
    assert replies[0].text == replies[1].text
    assert [reply.status_code for reply in replies[-2:]] == [400, 429]


def test_the_cookie_is_kept_from_scripts_other_sites_and_plain_http(flat):
    flat.logins.add("known", PASSWORD)
    reply = flat.client.post(
        "/login", json={"name": "known", "password": PASSWORD}, headers={"Origin": "https://a.example"}
    )
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(reply.headers["set-cookie"].split("; "))


def test_the_command(cli, tmp_path, monkeypatch):
    def add(name, typed, *options):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli("logins", "add", name, "--data", tmp_path / "new", *options)

    assert "at least 10" in add("Zoë", "short\n").err
    assert add("Zoë", f"{PASSWORD}\r\n", "--role", "manage").status == add("son", PASSWORD).status == 0
    logins = Logins(tmp_path / "new")
    assert logins.check("zoë", PASSWORD).role == "manage"
    for file in logins.folder.iterdir():
        assert (stat.S_IMODE(file.stat().st_mode), PASSWORD.encode() in file.read_bytes()) == (0o600, False)
    assert cli("logins", "remove", "ZOË", "--data", tmp_path / "new").status == 0
    assert cli("logins", "remove", "nobody", "--data", tmp_path / "new").status == 2
    assert cli("logins", "list", "--data", tmp_path / "new").out == "view    son\n"
    assert cli("logins", "off", "--data", tmp_path / "new").status == 0
    assert (logins.in_use, logins.all()) == (False, [])
