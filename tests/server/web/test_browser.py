"""The page in Chromium."""

import asyncio
import shutil
import threading
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from fastapi import Response
from playwright.sync_api import expect

from doings.core.clock import HOUR, MINUTE
from doings.pipeline.messages import CARER, Message
from doings.server.web.access import INGRESS, Access
from tests import browser
from tests.server.servers import Doings, eventually
from tests.server.web.flats import OWN, TABS, Flat, at, getting_up, served, uses

PASSWORD = "correct horse"
TOKEN = "a-token-for-the-tests"
OWNER = {"X-Remote-User-Display-Name": "Owner", "X-Remote-User-Id": "1"}
MARKUP = "\"><img/src=x/onerror=alert(1)>'{{7*7}}"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as program:
        yield program


@contextmanager
def behind_ingress(flat):
    """As Home Assistant's proxy does, take off a prefix and call from its own address."""
    prefix = "/api/hassio_ingress/abc"

    async def proxy(scope, receive, send):
        if scope["type"] == "http" and not scope["path"].startswith(f"{prefix}/"):
            return await Response(status_code=404)(scope, receive, send)
        inner = {"path": scope.get("path", "").removeprefix(prefix), "client": (INGRESS, 50000)}
        return await flat.app(scope | inner, receive, send)

    with served(proxy) as url:
        yield f"{url.removesuffix('/')}{prefix}/"


def tap(page, name):
    """Press a button, though not so soon after the last change that it counts as a double tap."""
    page.wait_for_function("() => !hasJustShifted()")
    dialog = page.locator("#asking[open]")
    (dialog if dialog.count() else page).get_by_role("button", name=name, exact=True).click()


def log_in(page, name, password=PASSWORD):
    page.get_by_role("textbox", name="Name").fill(name)
    page.get_by_label("Password", exact=True).fill(password)
    page.keyboard.press("Enter")


def test_a_night_with_doings_serve(chromium, week, webhook, tmp_path):
    shutil.copytree(week, tmp_path / "store")
    flat = Flat(tmp_path / "store")
    with flat.service.store:
        flat.service.questions.ask(at("18:00", 13), at("18:20", 13), "the fridge", ["cleaning", "cooking"])
        flat.post("setup", **{"carers.bathroom_minutes": 60})
        flat.logins.add("daughter", PASSWORD, "manage")
        flat.logins.add("neighbour", PASSWORD)
        webhook.reaches(flat, "daughter")
    with Doings(tmp_path, "--recorded", DOINGS_TOKEN=TOKEN) as doings:
        doings.api.headers["Authorization"] = f"Bearer {TOKEN}"
        url = f"http://127.0.0.1:{doings.port}/"
        with browser.visiting(chromium, url + "days", browser.PHONE) as page:
            assert (page.url, "Simulated flat" in page.content()) == (url + "login", False)
            log_in(page, "daughter", "not the password")
            expect(page.get_by_role("alertdialog")).to_contain_text("do not match")
            assert ["400" in fault for fault in page.faults] == [True]
            page.faults.clear()
            page.keyboard.press("Escape")
            log_in(page, "daughter")
            expect(page.get_by_role("heading", name="All looks well")).to_be_in_viewport()

            page.locator("#questions").get_by_role("button", name="Cleaning").click()
            expect(page.locator("#questions")).to_have_count(0)
            expect(page.locator("i[title^='Cleaning, 18:00 to 18:20']")).to_have_count(1)

            page.get_by_role("link", name="Days", exact=True).click()
            page.locator("i[title^=Relaxing]").first.click()
            page.get_by_label("Another activity").fill("Knitting")
            page.keyboard.press("Enter")
            expect(page.locator(".legend")).to_contain_text("Knitting")

            page.get_by_role("button", name="Log out").click()
            expect(page).to_have_url(url + "login")
            log_in(page, "neighbour")
            expect(page.get_by_role("heading", name="All looks well")).to_be_visible()
            expect(page.get_by_role("link", name="Set-up")).to_have_count(0)

            readings = [*getting_up("01:59"), *uses("02:00 bathroom_motion", "03:01 bathroom_motion")]
            doings.post("events", [{"time": time / 1e6, "sensor": name, "value": v} for time, name, v in readings])
            expect(page.get_by_role("heading", name="Please check now")).to_be_in_viewport()
            eventually(lambda: webhook.told == ["daughter"])
            tap(page, "I have seen this")
            expect(page.locator(".verdict")).to_contain_text("Seen by neighbour")
            assert page.faults == []

            doings.stop(kill=True)
            expect(page.get_by_text("No word from the home since 03:01")).to_be_in_viewport()
            page.goto("about:blank")
            assert all("net::ERR_" in fault for fault in page.faults)
            page.faults.clear()
    assert "Traceback" not in doings.log.read_text()


def test_by_keyboard_and_forms_behind_ingress(chromium, open_flat, week, webhook):
    flat = open_flat(week, Access(ingress=True, administrators={"1"}))
    with behind_ingress(flat) as url, browser.visiting(chromium, url + "days", extra_http_headers=OWNER) as page:
        while not page.evaluate("document.activeElement.matches('.track')"):
            page.keyboard.press("Tab")
        for key in ("ArrowDown", "ArrowRight", "ArrowRight"):
            page.keyboard.press(key)
        page.evaluate("refresh()")
        start, end = map(int, page.locator(".chosen").get_attribute("data-span").split()[:2])
        for key in ("Enter", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#toast")).to_contain_text("is now “Away”")

        page.get_by_role("link", name="Schedule").click()
        page.get_by_text("Add a reminder").click()
        page.get_by_label("Time", exact=True).fill("08:30")
        page.get_by_label("Done when").select_option("pill_box")
        page.get_by_label("Sun").uncheck()
        page.evaluate("refresh()")
        tap(page, "Add reminder")
        expect(page.get_by_role("alertdialog")).to_contain_text("Nothing can reach the resident")
        tap(page, "Add reminder")
        expect(page.locator("#reminders li")).to_contain_text("Mon, Tue, Wed, Thu, Fri, Sat")

        page.get_by_role("link", name="Set-up").click()
        page.get_by_label("Carer's name").fill("son")
        page.get_by_label("Reached by").fill(webhook.address("son"))
        tap(page, "Add carer")
        expect(page.locator("#carers li")).to_have_count(1)
        tap(page, "Send a test notice")
        expect(page.locator("#toast")).to_contain_text("A test was sent to son.")
        page.locator("#sensor-fridge summary").click()
        page.locator("#sensor-fridge").get_by_role("combobox", name="Room").fill("Pantry")
        expect(page.locator("#sensor-fridge")).to_contain_text("Not saved yet.", use_inner_text=True)
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_contain_text("Saved. fridge proves")
        page.get_by_text("Your own limits").click()
        page.get_by_label("minutes in the bathroom").fill("45")
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_contain_text("bathroom: 45")
        with page.expect_download() as download:
            page.get_by_role("link", name="Export everything").click()
        assert download.value.path().read_bytes().startswith(b"PK")
        assert all("409" in fault for fault in page.faults)
        page.faults.clear()
    home = flat.engine.home
    assert flat.service.history.answers().to_timeline().frame.rows() == [(start, end, "away")]
    assert (home.sensors["fridge"].room, home.carers.bathroom_minutes, home.care) == ("pantry", 45, True)
    assert webhook.told == ["son"]


def test_a_slow_test_shows_work_and_an_ended_session_downloads_nothing(chromium, flat, webhook, monkeypatch):
    webhook.reaches(flat, "son")
    flat.logins.add("daughter", PASSWORD, "manage")
    seen = threading.Event()
    send_test = flat.desk.dispatcher.test

    async def slow_test():
        await asyncio.to_thread(seen.wait, 30)
        return await send_test()

    monkeypatch.setattr(flat.desk.dispatcher, "test", slow_test)
    with served(flat.app) as url, browser.visiting(chromium, url, browser.PHONE) as page:
        log_in(page, "daughter")
        page.get_by_role("link", name="Set-up").click()
        tap(page, "Send a test notice")
        expect(page.locator("#toast")).to_contain_text("Working on it")
        seen.set()
        expect(page.locator("#toast")).to_contain_text("A test was sent")
        page.on("download", lambda download: page.faults.append(download.suggested_filename))
        page.context.clear_cookies()
        page.get_by_role("link", name="Export everything").click()
        expect(page.get_by_role("heading", name="Log in")).to_be_visible()


def test_typed_names_stay_text_and_every_tab_fits_a_small_phone_and_is_accessible(chromium, open_flat, week):
    flat = open_flat(week, Access(ingress=True, administrators={"1"}))
    now = at("00:00")
    flat.client = flat.visitor(INGRESS, headers=OWN | OWNER)
    flat.engine.record([(now + MINUTE, MARKUP, "ON")])
    flat.post("sensors", sensor=MARKUP, kind="contact", room=MARKUP, object=MARKUP)
    flat.post("setup", name=MARKUP)
    flat.post("carers", name=MARKUP, address="notify.phone")
    flat.post("reminders", at="08:00", message=MARKUP, days=["mon"])
    flat.service.questions.correct(now - 5 * HOUR, now - 4 * HOUR, MARKUP)
    flat.service.questions.ask(now - 2 * HOUR, now - HOUR, MARKUP, [MARKUP])
    flat.service.messages.add([Message(now, CARER, "dose", MARKUP, MARKUP)])
    with (
        behind_ingress(flat) as url,
        browser.visiting(chromium, url, {"width": 320, "height": 700}, extra_http_headers=OWNER) as page,
    ):
        for tab in TABS:
            page.goto(url + tab)
            page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true)); refresh()")
            assert MARKUP in page.locator("main").inner_text()
            assert (page.title(), page.locator("img").count(), browser.fits(page)) == (f"(1) {MARKUP}", 0, True), tab
            page.emulate_media(color_scheme="light")
            assert serious_faults(page) == [], tab
            page.emulate_media(color_scheme="dark")
            assert serious_faults(page, runOnly=["color-contrast"]) == [], tab
        page.goto(url + "days")
        page.locator(".day:last-child i[title^=Sleeping]").first.click(position={"x": 2, "y": 15})
        expect(page.locator("#correction")).to_be_visible()
        assert serious_faults(page) == []


def serious_faults(page, **options):
    faults = Axe().run(page, options={"resultTypes": ["violations"]} | options).response["violations"]
    serious = (fault for fault in faults if fault["impact"] in ("serious", "critical"))
    return [(fault["id"], node["target"]) for fault in serious for node in fault["nodes"]]
