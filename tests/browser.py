"""Pages in a real browser: the Chromium on PATH, driven by Playwright."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests import support

PHONE = {"width": 390, "height": 844}
DESK = {"width": 1280, "height": 900}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    support.require(program, "chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def visiting(browser, url, viewport=DESK, **options):
    """A fresh page at `url`. Leaving the block fails if it logged an error or asked for anything off this machine,
    which is refused. A test that expects an error takes it out of `page.faults`."""

    def refuse(route):
        page.faults.append(f"asked for {route.request.url}")
        route.abort()

    with browser.new_context(viewport=viewport, **options) as context:
        page = context.new_page()
        page.faults = []
        page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        context.route(lambda address: urlsplit(address).hostname not in (None, "127.0.0.1", "localhost", "::1"), refuse)
        page.goto(url)
        yield page
        assert page.faults == [], page.faults


def fits(page):
    """Whether the page needs no sideways scrolling."""
    return page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
