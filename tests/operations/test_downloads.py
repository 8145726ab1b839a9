"""Download faults, against a hub on loopback. Its client reads HF_ENDPOINT at import."""

import hashlib
import select
import signal
import socket
import socketserver
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler

import pytest

from tests.operations.support import http_server, without_privileges
from tests.servers import Server, clean_environment

MODEL = bytes(range(256)) * 400
CUT = 20_000
FETCH = """
import pathlib, sys
from firstword.engines.downloads import Repository
from firstword.errors import FirstwordError
try:
    Repository("a/b", "0" * 40).fetch("m.onnx", pathlib.Path(sys.argv[1]), sys.argv[2])
except FirstwordError as error:
    sys.exit(str(error))
"""


class Hub:
    def __init__(self):
        self.faults = []  # One for each download, until they run out.
        self.starts = []  # The first byte that each download asked for.
        self.takes_ranges = True
        self.stalled, self.closed = threading.Event(), threading.Event()

    def answer(self, request):
        if "/resolve/" not in request.path:
            return request.send_error(404)
        self.starts.append(int(request.headers.get("Range", "0").strip("bytes=-")))
        start = self.starts[-1] * self.takes_ranges
        fault = self.faults.pop(0) if self.faults else None
        if fault == "forbidden" or start >= len(MODEL):
            return request.send_error(403 if fault else 416)
        body = MODEL[::-1] if fault == "altered" else MODEL[start:]
        request.send_response(206 if start else 200)
        request.send_header("X-Xet-Hash", "0" * 64)  # As a mirror passes on for a large file.
        request.send_header("X-Xet-Refresh-Route", f"{self.env['HF_ENDPOINT']}/xet-read-token")
        request.send_header("Content-Length", len(body))
        request.end_headers()
        request.wfile.write(body[:CUT] if fault in ("cut", "stalled") else body)
        if fault == "stalled":
            self.stalled.set()
            self.closed.wait()


@pytest.fixture
def hub(tmp_path):
    hub = Hub()

    class Handler(BaseHTTPRequestHandler):
        do_GET = do_HEAD = lambda request: hub.answer(request)

    with http_server(Handler) as url:
        hub.env = {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path / "hf"), "no_proxy": "127.0.0.1"}
        hub.env["HF_HUB_DISABLE_XET"] = "0"
        yield hub
        hub.closed.set()


def fetch(hub, folder, prefix=()):
    command = [*prefix, sys.executable, "-c", FETCH, folder, hashlib.sha256(MODEL).hexdigest()]
    environment = clean_environment(**hub.env)
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)


def complaint(process):
    """Empty if it succeeded."""
    _, errors = process.communicate()
    assert "Traceback" not in errors
    return errors if process.returncode else ""


def contents(folder):
    return {p.name: p.is_file() and p.read_bytes() for p in folder.iterdir() if p.suffix != ".lock"}


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_download_that_is_cut_short_goes_on_from_there(hub, tmp_path, takes_ranges):
    hub.faults, hub.takes_ranges = ["cut"] * (4 if takes_ranges else 1), takes_ranges
    expected = [CUT * cuts for cuts in range(len(hub.faults) + 1)]
    assert complaint(fetch(hub, tmp_path / "voices")) == ""
    assert (contents(tmp_path / "voices"), hub.starts) == ({"m.onnx": MODEL}, expected)


@pytest.mark.parametrize(
    ("left", "starts"),
    [(MODEL[:7], [7]), (MODEL, [len(MODEL)]), (b"damaged", [7, 0])],
    ids=["half", "whole", "damaged"],
)
def test_what_an_earlier_run_left_is_used_if_it_is_sound(hub, tmp_path, left, starts):
    (folder := tmp_path / "voices").mkdir()
    (folder / "m.onnx.part").write_bytes(left)
    assert complaint(fetch(hub, folder)) == ""
    assert (contents(folder), hub.starts) == ({"m.onnx": MODEL}, starts)


def test_offline_a_file_comes_from_the_hub_s_own_cache(hub, tmp_path):
    hub.env["HF_HUB_OFFLINE"] = "1"
    assert "HF_HUB_OFFLINE" in complaint(fetch(hub, tmp_path / "voices"))
    for revision, content in ("1", MODEL), ("2", b"retrained"):
        (snapshot := tmp_path / "hf/hub/models--a--b/snapshots" / revision).mkdir(parents=True)
        (snapshot / "m.onnx").write_bytes(content)
    assert complaint(fetch(hub, tmp_path / "voices")) == ""
    assert (contents(tmp_path / "voices"), hub.starts) == ({"m.onnx": MODEL}, [])


def test_a_download_goes_through_a_socks_proxy(hub, tmp_path):
    hub_address, relayed = ("127.0.0.1", int(hub.env["HF_ENDPOINT"].rpartition(":")[2])), []

    class Proxy(socketserver.BaseRequestHandler):
        def handle(self):
            for answer in b"\5\0", b"\5\0\0\1" + bytes(6):  # No password, then connected.
                self.request.recv(512)
                self.request.sendall(answer)
            with socket.create_connection(hub_address) as far:
                other = {far: self.request, self.request: far}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    relayed.append(len(data))
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02]).start()
        hub.env |= {"all_proxy": f"socks5://127.0.0.1:{proxy.server_address[1]}", "no_proxy": ""}
        try:
            assert complaint(fetch(hub, tmp_path / "voices")) == ""
        finally:
            proxy.shutdown()
    assert sum(relayed) > len(MODEL)


@pytest.mark.parametrize(("fault", "cause"), [("altered", "published hash"), ("forbidden", "403")])
def test_a_bad_download_is_explained_and_leaves_nothing(hub, tmp_path, fault, cause):
    hub.faults = [fault]
    message = complaint(fetch(hub, tmp_path / "voices"))
    assert ("cannot download m.onnx" in message, cause in message) == (True, True)
    assert contents(tmp_path / "voices") == {}


def test_a_full_disk_is_explained_and_not_left_full(hub, tmp_path):
    message = complaint(fetch(hub, tmp_path / "voices", ["prlimit", "--fsize=50000"]))
    assert ("File too large" in message, contents(tmp_path / "voices")) == (True, {})


def test_a_read_only_folder_is_explained(hub, tmp_path):
    (tmp_path / "voices").mkdir(0o555)
    message = complaint(fetch(hub, tmp_path / "voices", without_privileges()))
    assert ("Permission denied" in message, "--cache-dir" in message) == (True, True)


def test_two_servers_replace_a_damaged_file_and_a_killed_download_once(hub, tmp_path):
    folder = tmp_path / "voices"
    hub.faults = ["stalled"]
    with fetch(hub, folder) as killed:
        assert hub.stalled.wait(60)
        killed.kill()
    (folder / "m.onnx").write_bytes(MODEL[:-1])
    assert [complaint(each) for each in [fetch(hub, folder), fetch(hub, folder)]] == ["", ""]
    assert (contents(folder), len(hub.starts)) == ({"m.onnx": MODEL}, 2)


@pytest.mark.parametrize("last", [signal.SIGTERM, signal.SIGINT])
def test_a_server_stops_cleanly_in_the_middle_of_a_download(hub, tmp_path, last):
    hub.faults = ["stalled"]
    flags = ["--voice", "en_US-ljspeech-medium", "--cache-dir", tmp_path / "cache"]
    with Server(*flags, env=hub.env, wait=False) as server:
        assert hub.stalled.wait(60)
        server.process.send_signal(signal.SIGHUP)
        server.process.send_signal(last)
        assert server.process.wait(30) == 0
    assert server.logged("draining")
    assert "Traceback" not in "".join(server.lines)
