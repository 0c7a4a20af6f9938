"""Slips of a hurried hand, in Chromium and in Firefox."""

import shutil

import pytest
from selenium.webdriver import Keys

from doings.core.clock import HOUR, MINUTE, SECOND
from tests import support
from tests.server import homes
from tests.server.servers import Doings
from tests.server.web.flats import at, served
from tests.server.web.windows import window

RELAXING = ".day:nth-child(2) i[title^=Relaxing]"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def phone(request):
    with window(request.param) as opened:
        yield opened


@pytest.fixture
def url(flat, phone):
    with served(flat.app) as address:
        yield address
        phone.open("about:blank")


def widest(phone, selector):
    script = "return [...document.querySelectorAll(arguments[0])].sort((a, b) => b.offsetWidth - a.offsetWidth)[0]"
    phone.find(selector)
    return f'i[data-span="{phone.run(script, selector).get_attribute("data-span")}"]'


def test_a_correction_says_what_it_changed_and_is_undone(phone, url):
    phone.open(url + "days")
    phone.tap(widest(phone, RELAXING))
    assert phone.find("#correction .said").text.startswith("Mon 13 Jan Relaxing")
    row, dialog = (phone.find(part).rect for part in (".chosen", "#correction"))
    assert row["y"] + row["height"] < dialog["y"]
    phone.tap("#choices button", "Cleaning")
    assert "Mon 13 Jan, " in phone.find("#toast p", "is now “Cleaning”").text
    phone.find("#answers li", "Cleaning")
    assert phone.run("return document.activeElement.matches('.track')")
    phone.tap("#toast button", "Undo")
    phone.find("#toast p", "Undone")
    assert phone.count("#answers li") == 0


def test_a_wrong_day_is_asked_about_and_enter_saves_the_times(phone, url):
    phone.open(url + "days")
    phone.tap(widest(phone, RELAXING))
    phone.tap("#correction summary")
    start = phone.find("#correction [name=start]").get_attribute("value")
    phone.fill("#correction [name=start]", start.replace("01-13", "01-08"))
    phone.press(Keys.ENTER)
    assert "(5 days)" in phone.find("#asking", "Mark all of this time as “Relaxing”?").text
    phone.tap("#asking button", "Cancel")
    phone.refresh()
    assert phone.count("#answers li") == 0


def test_a_double_tap_presses_nothing_that_comes_under_the_finger(phone, flat, url):
    visits = [flat.engine.mark_visit(at("10:00", day), at("11:00", day)) for day in (10, 11)]
    phone.open(url + "days")
    phone.tap(widest(phone, ".day:last-child i[title^=Relaxing]"), times=2)
    phone.refresh()
    assert (phone.count("#correction[open]"), phone.count("#answers li")) == (1, 0)
    phone.open(url + "schedule")
    phone.tap("#visits li button", times=2)
    phone.find("#toast p", "no longer a visit")
    assert [visit.id for visit in flat.service.history.marked_visits()] == visits[:1]


def test_two_people_edit_at_once(phone, flat, url):
    phone.open(url + "setup")
    phone.tap("#home .tick", "pets")
    phone.tap("#home .tick", "pets")
    phone.fill("#home [name=name]", "Mum's flat")
    with phone.beside(url + "setup"):
        phone.tap("#home .tick", "pets")
        phone.fill("#home [name=name]", "Flat 2")
        phone.tap("#home button")
        phone.find("#toast p", "Saved")
    phone.refresh()
    assert phone.find("#home [name=pets]").is_selected()
    assert phone.find("#home [name=name]").get_attribute("value") == "Mum's flat"
    phone.tap("#home button")
    assert "Theirs: Flat 2" in phone.find("#asking", "someone else changed").text
    phone.tap("#asking button", "Save mine")
    phone.find("#toast p", "Saved. Name: Mum's flat.")
    assert (flat.engine.home.name, flat.engine.home.pets) == ("Mum's flat", True)
    phone.tap("#toast button", "Undo")
    phone.find("h1", "Flat 2")


@pytest.fixture(scope="module")
def across_the_clock_changes(week, tmp_path_factory):
    """`doings serve`, with a day of the flat's life played at each of the clock changes of 2025."""
    folder = tmp_path_factory.mktemp("clocks")
    shutil.copytree(week, folder / "store")
    with Doings(folder, "--recorded") as doings:
        for eve in ("2025-03-29", "2025-10-25"):
            shift = support.at(f"{eve} 00:00", homes.home().timezone) - at("00:00", 7)
            readings = [(time + shift, sensor, value) for time, sensor, value in homes.days(2, 3)]
            doings.post("events", [{"time": time / SECOND, "sensor": name, "value": v} for time, name, v in readings])
        yield f"http://127.0.0.1:{doings.port}/days"


def test_the_hour_that_spring_skips_is_marked_and_cannot_be_typed(phone, across_the_clock_changes):
    phone.open(across_the_clock_changes + "?until=2025-03-30")
    phone.find(".day", "The clocks went forward")
    phone.tap(widest(phone, ".day:has(.clock-change) i[title^=Sleeping]"))
    phone.tap("#correction summary")
    phone.fill("#correction [name=end]", "2025-03-30T02:30")
    phone.tap("#correction button", "Save the times")
    phone.find("#asking", "There was no 02:30 on Sun 30 Mar")


def test_in_the_hour_that_autumn_repeats_the_page_asks_which_is_meant(phone, across_the_clock_changes):
    phone.open(across_the_clock_changes + "?until=2025-10-26")
    phone.find(".day", "The clocks went back")
    phone.tap(widest(phone, ".day:has(.clock-change) i[title^=Sleeping]"))
    phone.tap("#correction summary")
    phone.fill("#correction [name=start]", "2025-10-26T02:44")
    phone.fill("#correction [name=end]", "2025-10-26T02:15")
    phone.tap("#choices button", "Cleaning")
    phone.tap("#asking button", "The first, 02:44 CEST")
    phone.tap("#asking button", "The second, 02:15 CET")
    phone.find("#toast p", "Sun 26 Oct, 02:44 CEST to 02:15 CET (31 min) is now “Cleaning”")
    start, end = map(int, phone.find("i[title^='Cleaning, 02:44 CEST']").get_attribute("data-span").split()[:2])
    assert (start, end - start) == (support.at("2025-10-26 00:00", "UTC") + 44 * MINUTE, HOUR - 29 * MINUTE)
    phone.tap("#toast button", "Undo")
    phone.find("#toast p", "Undone")
