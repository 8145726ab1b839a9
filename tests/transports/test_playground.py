import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, url):
    """Fails a test in which the page has an error or asks another server for anything."""
    with browser.new_context(viewport={"width": 1100, "height": 700}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.goto(url)
        yield page
        assert not faults


def speak(page, text):
    page.fill("#text", text)
    page.click("#speak")


def test_words_light_up_and_a_key_barges_in(page):
    page.click("#speak")
    expect(page.locator("#words .now")).to_be_visible()
    page.click("#speak")  # Starts over.
    expect(page.locator("#words .said", has_text="9:15")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#state")).to_contain_text("Stopped after")
    heard = page.text_content("#heard")
    assert heard.startswith("Sure, I found two trains to Lyon. The first leaves at")
    assert page.input_value("#text").startswith(heard)
    assert "book" not in heard

    parts = page.locator("#waterfall output")
    expect(parts.last).to_contain_text("ms")
    total = sum(float(part.removesuffix(" ms")) for part in parts.all_text_contents())
    assert total == pytest.approx(float(page.text_content("#total")), abs=1)
    if path := os.environ.get("PLAYGROUND_SCREENSHOT"):
        page.screenshot(path=path)


def test_text_stays_text_and_offsets_count_code_points(page):
    text = "🙂🙂 Hi <img src=x onerror=alert(1)> <b>there</b>, how are you today?"
    speak(page, text)
    expect(page.locator("#words span", has_text="today")).to_be_visible()
    assert "Hi" in [word.strip("🙂 ") for word in page.locator("#words span").all_text_contents()]
    expect(page.locator("#state")).to_have_text("Finished")
    assert page.text_content("#heard") == page.text_content("#words") == text
    assert page.locator("main img, main b").count() == 0


def test_typing_is_spoken_before_it_is_finished(page):
    page.select_option("#pace", "typing")
    page.fill("#text", "")
    page.locator("#text").press_sequentially("Hello, my frend")
    expect(page.locator("#words .said", has_text="Hello")).to_be_visible()
    page.fill("#text", "Hello, my friend")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#state")).to_have_text("Finished")
    assert page.text_content("#heard") == "Hello, my friend"


def test_a_failure_and_an_empty_reply_are_shown(page):
    speak(page, "这句话它读不出来。")
    expect(page.locator("#state")).to_have_text("Failed")
    expect(page.locator("#problem")).to_contain_text("--voice")
    speak(page, "🙂")
    expect(page.locator("#state")).to_have_text("Nothing to say")


def test_the_token_goes_in_a_header(page):
    with page.expect_request("**/v1/audio/voices") as sent:
        page.fill("#token", "s3cret/=")
        page.keyboard.press("Tab")
    assert sent.value.headers["authorization"] == "Bearer s3cret/="
    speak(page, "Hi.")
    expect(page.locator("#state")).to_have_text("Finished")


def test_a_page_of_another_origin_gets_no_speech(browser, url):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url.replace("127.0.0.1", "localhost") + "/health")
        attempt = """url => new Promise(resolve => {
            const socket = new WebSocket(url.replace("http", "ws") + "/v1/synthesize");
            socket.onopen = socket.onerror = event => resolve(event.type);
        })"""
        assert page.evaluate(attempt, url) == "error"
        assert page.evaluate(attempt, url.replace("127.0.0.1", "localhost")) == "open"
