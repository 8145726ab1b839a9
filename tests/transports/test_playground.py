import os
import signal
import subprocess
import sys
import wave

import numpy as np
import pytest
from selenium.webdriver import Keys

from tests.servers import Server, clean_environment
from tests.transports import browsers
from tests.transports.support import UNREADABLE, pcm

TOKEN = "s3cret/=for-this-test"
# Records what the page sends, with a list for each reply.
RECORD = """
    window.sent = [];
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        if (!this.sent) sent.push(this.sent = []);
        this.sent.push({...JSON.parse(data), at: performance.now()});
        send.call(this, data);
    };
"""
IS_IN_SIGHT = """
    const found = document.querySelector(arguments[0])?.getClientRects()[0];
    const box = document.querySelector("#words").getBoundingClientRect();
    return found?.top >= Math.max(0, box.top) && found.bottom <= Math.min(innerHeight, box.bottom);
"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    with getattr(browsers, request.param)(folder) as driver:
        driver.downloads = folder
        yield driver


@pytest.fixture
def page(browser, url):
    """Fails a test in which the page has an error or tries to reach another server."""
    page = browsers.Page(browser, url)
    page.run(RECORD)
    page.wait_for("#voice option", "heart")
    yield page
    assert not page.run("return faults")


def speak(page, text):
    page.fill("#text", text)
    page["#speak"].click()


def finish(page):
    page["#text"].send_keys(Keys.CONTROL, Keys.ENTER)
    page.wait_for("#state", "Finished")


def replies(page):
    return ["".join(each.get("text", "") for each in sent) for sent in page.run("return sent")]


def test_words_light_up_the_mouth_moves_and_a_key_barges_in(page):
    page.run("""window.shapes = {};
        setInterval(() => (shapes[viseme.textContent] = lips.getAttribute("d")), 10)""")
    page["#speak"].click()
    page.wait_for("#words .now")
    page["#speak"].click()  # Starts over.
    page.wait_for("#words .said", "trains")
    page["#text"].send_keys(Keys.ESCAPE)
    page.wait_for("#state", "Stopped after")
    heard = page.text("#heard")
    assert heard.startswith("Sure, I found two")
    assert page["#text"].get_property("value").startswith(heard)
    assert "book" not in heard
    assert len(set(page.run("return Object.values(shapes)"))) >= 4
    assert page.text("#viseme") == "sil"
    if path := os.environ.get("PLAYGROUND_SCREENSHOT"):
        page.driver.save_screenshot(path)


def test_text_stays_text_and_offsets_count_code_points(page):
    text = "🙂🙂 Hi <img src=x onerror=alert(1)> <b>there</b>."
    page.fill("#speed", 2)
    speak(page, text)
    page.wait_for("#state", "Finished")
    assert page.text("#heard") == page.text("#words") == text
    assert page.text("#segments .written").endswith("there</b>.")
    assert not page.texts("main img, main b")


def test_spoken_forms_and_skipped_words_are_shown(page):
    page.fill("#speed", 2)
    speak(page, f"$5. {UNREADABLE}")
    page.wait_for("#segments .notice", "猫")
    page.wait_for("#segments .spoken", "dollars")
    page["#stop"].click()
    page.wait_for("#words mark", "猫")
    assert "--voice" in page["#words mark"].get_attribute("title")


def test_a_failure_and_an_empty_reply_are_shown(page):
    speak(page, "这句话它读不出来。")
    page.wait_for("#state", "Failed")
    assert "--voice" in page.text("#problem")
    speak(page, "🙂")
    page.wait_for("#state", "Nothing to say")


def test_the_controls_reach_the_server_and_the_audio_downloads(page):
    for control, value in {"#speed": 1.5, "#pitch": -2, "#rate": 10}.items():
        page.fill(control, value)
    speak(page, "One two three.")
    page.wait_for("#state", "Finished")
    [[first, *deltas, _]] = page.run("return sent")
    assert {"speed": 1.5, "pitch_semitones": -2}.items() <= first["start"].items()
    assert [delta["text"] for delta in deltas] == ["One", " two", " three", "."]
    assert deltas[-1]["at"] - first["at"] > 290

    page["#download"].click()
    path = page.driver.downloads / "reply.wav"
    page.wait(lambda: path.exists() and path.stat().st_size)
    with wave.open(str(path)) as file:
        samples = pcm(file.readframes(file.getnframes()))
        assert (file.getframerate(), file.getnframes()) == (24_000, len(samples))
    assert 0.4 < len(samples) / 24_000 < 2
    assert 0.01 < np.std(samples) < 0.3


def test_the_code_makes_the_same_call(page, every_transport, tmp_path):
    text = 'It\'s "$(touch x)" `ok` \\ 🙂\nBye.'
    page.fill("#text", text)
    page.fill("#speed", 2)
    for language, program in {"python": sys.executable, "curl": "sh"}.items():
        page.choose("#language", language)
        code = page.text("#code").replace("127.0.0.1:50051", every_transport.address)
        assert "speed" in code
        count = len(every_transport.logged("utterance", text_length=len(text)))
        subprocess.run([program, "-c", code], cwd=tmp_path, env=clean_environment(), check=True)
        every_transport.wait_for_log("utterance", count + 1, text_length=len(text))
        [path] = tmp_path.iterdir()
        with wave.open(str(path)) as file:
            assert file.getnframes() > 10_000
        path.unlink()
    page["#copy"].click()
    page["#text"].clear()
    page["#text"].send_keys(Keys.CONTROL, "v")
    assert page["#text"].get_property("value").strip() == code


def test_typing_is_spoken_and_timed_before_it_is_finished(page):
    page.choose("#pace", "typing")
    page.fill("#text", "")
    page["#text"].send_keys("Hello, my frend")
    page.wait_for("#words .said", "Hello")
    parts = [float(part.removesuffix(" ms")) for part in page.texts("#waterfall output")]
    assert sum(parts) == pytest.approx(float(page.text("#total")), abs=1)
    page.wait_for("#state", "Waiting for text")
    page["#text"].send_keys(Keys.BACKSPACE * 3, "iend")
    finish(page)
    assert page.text("#heard") == "Hello, my friend"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (["I like tea ", "I r like tea ", "I re like tea ", "I re like tea too "], ["too "]),
        (["Pay $15 today ", "Pay $19 tomorrow", "Pay $19 tomorrow "], ["tomorrow "]),
        (["Pay $15 ", "Pay $15", "Pay $1", "Pay $19", "Pay $19.", "Pay $19.50 "], ["$19.50 "]),
        (["Good ", "Good da", "Good d", "Good dog. "], []),
    ],
)
def test_an_edit_starts_afresh_with_whole_new_words(page, edits, expected):
    page.choose("#pace", "typing")
    page.fill("#text", "")
    for text in edits:
        page.fill("#text", text)
        if text is edits[0]:
            page.wait(lambda: replies(page))
    page.wait(lambda: replies(page) == ([edits[0], *expected] if expected else [edits[-1]]))


def test_speak_after_typing_says_it_all_with_the_new_settings(page):
    page.choose("#pace", "typing")
    page.fill("#text", "")
    page.fill("#text", "Yes it is")
    page.wait(lambda: replies(page))
    page.choose("#pace", "whole")
    page.fill("#speed", 2)
    finish(page)
    assert page.text("#heard") == replies(page)[1] == "Yes it is"
    assert page.run("return sent[1][0].start.speed") == 2


def test_on_a_small_phone_the_lit_word_the_cut_and_the_bars_are_in_sight(page):
    page.resize(320, 568)
    page.choose("#pace", "whole")
    speak(page, "Go" + "\n" * 30 + "on now, and on." + "\n" * 30 + "And so on. " * 50)
    page.wait_for("#words .said", "now")
    assert page.run(IS_IN_SIGHT, "#words .now")
    page["#stop"].click()
    assert page.run(IS_IN_SIGHT, "#words .unheard")
    assert page["#waterfall div"].size["width"] > 200
    assert page.run("return document.documentElement.scrollWidth") <= 320


def test_the_page_follows_a_token_a_freeze_and_a_restart(browser, tmp_path):
    variables = {"FIRSTWORD_TOKEN": TOKEN}
    with Server("--http", "127.0.0.1:0", "--public-lists", env=variables) as server:
        page = browsers.Page(browser, f"http://{server.serving['http']}")
        page.wait_for("#connection", "needs its token")
        page["#token"].send_keys(TOKEN[:-1])
        page.wait_for("#connection", "refused this token")
        page.fill("#text", "Hi.")
        page["#token"].send_keys(TOKEN[-1])
        page["#speak"].click()
        page.wait_for("#state", "Finished")
        assert TOKEN not in page.text("#code")

        server.process.send_signal(signal.SIGSTOP)
        try:
            page["#speak"].click()
            assert page.text("#state") == "Connecting"
            page.wait_for("#state", "not answering")
        finally:
            server.process.send_signal(signal.SIGCONT)
        page.wait_for("#state", "Finished")

    (config := tmp_path / "presets.toml").write_text("[presets.calm]\nspeed = 0.9\n")
    with Server("--http", server.serving["http"], "--config", config, env=variables):
        page.wait_for("#voice option", "calm")
        page.choose("#voice", "calm")
        finish(page)
    assert not page.run("return faults")


def test_a_page_of_another_origin_gets_no_speech(browser, url):
    other = url.replace("127.0.0.1", "localhost")
    browser.get(other + "/health")
    attempt = """const [url, done] = arguments;
        const socket = new WebSocket(url.replace("http", "ws") + "/v1/synthesize");
        socket.onopen = socket.onerror = (event) => done(event.type);"""
    assert browser.execute_async_script(attempt, url) == "error"
    assert browser.execute_async_script(attempt, other) == "open"
