"""Real browsers, through WebDriver."""

import os

from selenium import webdriver
from selenium.common import StaleElementReferenceException, TimeoutException
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.deploy.programs import need

WATCH_FOR_FAULTS = """
    window.faults = [];
    onerror = (message) => faults.push(message);
    onunhandledrejection = ({reason}) => faults.push(String(reason));
    document.onsecuritypolicyviolation = ({blockedURI}) => faults.push(blockedURI);
"""


def chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = need("chromium"), True
    flags = [
        "headless",
        "disable-background-networking",
        "disable-component-update",
        "disable-quic",
    ]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(folder)})
    return webdriver.Chrome(options, webdriver.ChromeService(need("chromedriver")))


def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = need("firefox-esr"), True
    options.add_argument("--headless")
    preferences = {
        # With no sound device its audio clock stands still, so it gets its own silent one.
        "media.cubeb.force_mock_context": True,
        "media.cubeb.sandbox": False,
        "devtools.jsonview.enabled": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(need("geckodriver")))


class Page:
    """`page["#id"]` is an element."""

    def __init__(self, driver, url):
        self.driver, self.run = driver, driver.execute_script
        self.resize(1100, 900)
        driver.get(url)
        self.run(WATCH_FOR_FAULTS)

    def __getitem__(self, selector):
        return self.driver.find_element("css selector", selector)

    def resize(self, width, height):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return "".join(self.texts(selector))

    def wait(self, condition):
        try:
            WebDriverWait(self.driver, 30, 0.03, [StaleElementReferenceException]).until(
                lambda _: condition()
            )
        except TimeoutException:
            shown = self.texts("#state, [role=alert], #words")
            raise AssertionError(f"the page shows {shown}, {self.run('return faults')}") from None

    def wait_for(self, selector, text=""):
        self.wait(lambda: any(text in each for each in self.texts(selector)))

    def fill(self, selector, value):
        """In one edit, as a paste would."""
        script = """const [field, value] = arguments;
            field.value = value;
            field.dispatchEvent(new InputEvent("input", {bubbles: true}))"""
        self.run(script, self[selector], value)

    def choose(self, selector, value):
        Select(self[selector]).select_by_value(value)
