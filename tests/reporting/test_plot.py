from datetime import date

import pytest

import doings
from doings.charts.colours import looks
from doings.charts.rows import by_day
from tests import browser
from tests.support import at


def test_a_night_is_cut_at_the_homes_midnight():
    zone = "Europe/Berlin"
    night = doings.Timeline.from_rows([(at("2025-10-25 23:00", zone), at("2025-10-26 07:00", zone), "sleeping")], zone)
    assert by_day(night)[:, :3].rows() == [(date(2025, 10, 25), 23, 24), (date(2025, 10, 26), 0, 7)]


def test_no_two_activities_look_alike():
    look = looks(["sleeping", "Sleeping_Not_in_Bed", "cooking", *(f"hobby {n}" for n in range(19))])
    assert len(set(look.values())) == 22
    assert looks(["go-to-bed"])["go-to-bed"] == look["sleeping"]


def test_labels_and_occupancy_are_drawn(world, tmp_path):
    doings.plot(world.labels).save(tmp_path / "days.svg")
    assert all(words in (tmp_path / "days.svg").read_text() for words in ("Sun 19 Jan 2025", "Pill box opened"))
    assert doings.plot(world.occupancy)._repr_mimebundle_()["image/png"].startswith(b"\x89PNG")


def test_a_saved_page_works_offline_and_names_stay_text(tmp_path):
    name = '</script><b id="bold">tea'
    doings.plot(doings.Timeline.from_rows([(at("09:00"), at("10:00"), name)])).save(tmp_path / "days.html")
    with browser.chromium() as chromium, browser.visiting(chromium, (tmp_path / "days.html").as_uri()) as page:
        page.wait_for_selector(".marks")
        assert page.locator("#bold").count() == 0


def test_refusals(world, tmp_path):
    with pytest.raises(doings.InputError, match="nothing to plot"):
        doings.plot(doings.Timeline.from_rows([]))
    with pytest.raises(doings.InputError, match="must end in"):
        doings.plot(world.occupancy).save(tmp_path / "days.bmp")
