import re
from datetime import date
from html import unescape

import polars as pl
import pytest
from pypdf import PdfReader

import doings
from doings.core.language import day_name
from doings.simulation.routine import Shift
from tests import browser
from tests.support import at

MARKUP = '<img src=x id="tag">'


@pytest.fixture(scope="module")
def report(world):
    """With every section, and markup wherever a user can put a name."""
    home = world.home.model_copy(update={"name": MARKUP})
    labels = doings.Labels(
        world.labels.frame.with_columns(pl.col("activity").replace("working", MARKUP)), home.timezone
    )
    last = int(world.events.time[-1])
    events = doings.Events.merge([world.events, doings.Events.from_rows([(last, MARKUP, "on")], home.timezone)])
    values = doings.insights.daily(labels).select("date", pl.col("hours_out").alias(MARKUP))
    visits = doings.Labels.from_rows([(at("2025-01-17 11:00"), at("2025-01-17 15:00"), "son")])
    return doings.report(events, home=home, labels=labels, values=values, visits=visits)


@pytest.fixture(scope="module")
def address(report, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    report.save(path)
    return path.as_uri()


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as running:
        yield running


def test_the_figures_follow_the_truth(report, world):
    truth = doings.insights.daily(world.labels)
    assert (report.days["sleep_hours"] - truth["sleep_hours"]).abs().median() < 0.1
    assert report.days.filter(date=date(2025, 1, 17))["meals"].to_list() == [None]
    assert len(report.scorecard.tallies) == 5  # the days that its model did not learn from


def test_only_clear_links_are_called_so(report):
    assert 0 < report.html.count("<b>clear</b>") == report.links["clear"].sum() < 8


def test_no_pill_is_said_to_be_taken(report):
    assert "Pill box opened" in report.html
    assert not re.search(r"(?i)\btak(en|ing)", report.html)


def test_it_shows_in_a_notebook(report):
    assert report.html in unescape(report._repr_html_())


@pytest.mark.parametrize(("viewport", "scheme"), [(browser.DESK, "light"), (browser.PHONE, "dark")])
def test_the_page_is_whole_offline_and_names_stay_text(chromium, address, viewport, scheme):
    with browser.visiting(chromium, address, viewport, color_scheme=scheme, offline=True) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert browser.fits(page)
        assert (page.inner_text("h1"), page.locator("#tag").count()) == (MARKUP, 0)
        assert all(page.is_visible(link.get_attribute("href")) for link in page.locator("nav a").all())
        assert (page.locator("nav a").count(), page.locator("#days .track").count()) == (6, 14)


def test_the_days_answer_to_taps_and_keys(chromium, address):
    with browser.visiting(chromium, address) as page:
        sleep = page.locator("#days .track i").first
        sleep.click()
        assert page.inner_text(".readout").startswith("Sleeping, 2")
        page.keyboard.press("ArrowRight")
        assert page.inner_text(".readout") == page.locator("#days .track i").nth(1).get_attribute("title")
        page.get_by_text("Cooking", exact=True).first.click()
        assert float(sleep.evaluate("span => getComputedStyle(span).opacity")) < 0.2


def test_a_few_readings_make_a_report_that_claims_nothing(world, model):
    report = doings.report(world.events[:3], model)
    assert report.headline.tone == "unsure"
    assert report.headline.words in report.html


def test_a_long_outage_is_one_row_and_no_notice(world, model):
    kept = (world.events.time < at("2025-01-12 15:00")) | (world.events.time > at("2025-01-17 15:00"))
    lost = doings.Events.from_rows([(at("2025-01-12 15:00"), "*", "unavailable")], world.home.timezone)
    report = doings.report(doings.Events.merge([world.events[kept], lost]), model)
    assert "4 days not seen" in report.html
    assert report.notices.is_empty()


def test_the_commands(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    doings.simulate(3).save(".")
    (tmp_path / "visits.csv").write_text("start,end\n2025-01-07 11:00,2025-01-07 15:00\n")
    assert cli("report", "events.csv", "--home", "home.toml", "--visits", "visits.csv").status == 0
    assert "Simulated flat" in (tmp_path / "report.html").read_text("utf-8")
    days = cli("insights", "activities.csv", "--home", "home.toml", "--visits", "visits.csv").out
    assert pl.read_csv(days.encode())["meals"].to_list() == [3, None, 3]
    assert cli("insights", "occupancy.csv", "--table", "routine").out.startswith("activity,share_of_days")
    (tmp_path / "visits.csv").write_text("start,end\n2025-01-07 11:00,2025-01-07 10:00\n")
    refused = cli("insights", "activities.csv", "--visits", "visits.csv")
    assert (refused.status, "visits.csv, line 2" in refused.err) == (2, True)


def test_the_demo_notices_what_it_planted(cli, tmp_path):
    done = cli("demo", "--out", tmp_path)
    assert (done.status, done.err) == (0, "")
    assert "bathroom trips have risen" in done.out
    assert "Sleep has fallen" in done.out
    assert done.out.strip().endswith((tmp_path / "report.html").as_uri())


def test_the_demo_never_writes_over_a_real_home(cli, tmp_path):
    (tmp_path / "events.csv").write_text("mine")
    assert cli("demo", "--out", tmp_path).status == 2
    assert (tmp_path / "events.csv").read_text() == "mine"


def test_it_prints_whole_and_begins_with_a_summary(chromium, model, tmp_path):
    report = doings.report(doings.simulate(62, 7, shift=Shift(20, 2)).events, model)
    report.save(tmp_path / "report.html")
    with browser.visiting(chromium, (tmp_path / "report.html").as_uri()) as page:
        page.pdf(path=tmp_path / "report.pdf", format="A4")
    summary, *rest = (" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages)
    assert "bathroom trips have risen since Mon 27 Jan" in summary
    assert "in brief" in summary
    assert "Newest" not in summary
    assert all(day_name(day) in " ".join(rest) for day in report.days["date"])
    assert all(sentence[:40] in " ".join([summary, *rest]) for sentence in report.notices["sentence"])
