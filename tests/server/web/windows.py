"""A phone-sized window in Chromium or Firefox, driven by Selenium: Playwright needs a Firefox of its own."""

import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import WebDriverWait

from tests import browser, support
from tests.server.servers import HOME_ASSISTANT

GECKODRIVER = HOME_ASSISTANT.parents[2] / "geckodriver" / "bin" / "geckodriver"


@contextmanager
def window(name):
    if name == "firefox":
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        driver = shutil.which("geckodriver") or shutil.which(GECKODRIVER)
        options = webdriver.FirefoxOptions()
        start = webdriver.Firefox
        service = webdriver.FirefoxService
        arguments = ["-headless"]
    else:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        driver = shutil.which("chromedriver")
        options = webdriver.ChromeOptions()
        start = webdriver.Chrome
        service = webdriver.ChromeService
        arguments = ["--headless", "--no-sandbox", *browser.QUIET]
    support.require(program and driver, f"{name} or its driver is not installed; run .ci/install-servers")
    options.binary_location = program
    options.enable_bidi = True
    options.arguments.extend(arguments)
    with start(options=options, service=service(driver)) as started:
        yield Window(started)


class Window:
    def __init__(self, driver):
        self.driver = driver
        self._size()

    def _size(self):
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=browser.PHONE)

    @contextmanager
    def beside(self, url):
        """Someone else, with the same page open."""
        own = self.driver.current_window_handle
        self.driver.switch_to.new_window("window")
        self._size()
        self.open(url)
        yield
        self.driver.close()
        self.driver.switch_to.window(own)

    def open(self, url):
        self.driver.get(url)

    def until(self, condition):
        wait = WebDriverWait(self.driver, 30, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def find(self, selector, words=""):
        """The first such element that is shown and holds these words, once there is one."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((found) => found.checkVisibility() && found.textContent.includes(arguments[1]))"""
        return self.until(lambda: self.run(script, selector, words))

    def count(self, selector):
        return len(self.driver.find_elements("css selector", selector))

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def tap(self, selector, words="", times=1):
        """After as long as a person takes to look."""
        found = self.find(selector, words)
        self.run("arguments[0].closest('dialog, #toast') || arguments[0].scrollIntoView({block: 'center'})", found)
        self.run("arguments[0].scrollIntoView({block: 'nearest'})", found)
        self.until(lambda: not self.run("return window.hasJustShifted()"))
        actions = ActionChains(self.driver, duration=0).move_to_element(found).click()
        for _ in range(times - 1):
            actions.pause(0.15).click()
        actions.perform()

    def fill(self, selector, text):
        """Each browser has its own keys for a date, so the value is set whole."""
        script = """arguments[0].value = arguments[1];
            arguments[0].dispatchEvent(new Event("input", {bubbles: true})); arguments[0].focus()"""
        self.run(script, self.find(selector), text)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def refresh(self):
        """What the page does by itself every few seconds."""
        self.driver.execute_async_script("window.refresh().then(arguments[0])")
