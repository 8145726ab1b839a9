"""The real command with the real voice: what it touches, and how it stops."""

import json
import re
import signal
import socket
import sys

import grpc
import psutil
import pytest

from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine
from firstword.errors import Status
from firstword_client.v1 import speech_pb2 as wire
from tests.operations.support import without_privileges
from tests.servers import FIRSTWORD, Call, Server, say

PIPER = "en_US-ljspeech-medium"


def test_a_default_server_imports_nothing_that_only_a_flag_or_another_engine_needs(server):
    """`server` has prepared the voice, so that every import here is the server's own."""
    with Server(env={"PYTHONPROFILEIMPORTTIME": "1"}) as fresh:
        assert say(fresh.address, "Zxqvoort costs $5 at 3 pm, says nginx.").chunks
        libraries = "".join(each.path for each in psutil.Process(fresh.process.pid).memory_maps())
    imported = {line.split("|")[-1].strip() for line in fresh.lines}
    unwanted = {"piper", "av", "aiohttp", "wyoming", "huggingface_hub", "onnx", "torch"}
    assert "onnxruntime" in imported
    assert not imported & {*unwanted, "opentelemetry.sdk.metrics", "opentelemetry.sdk.trace"}
    assert "espeak" not in libraries


@pytest.fixture
def image_cache(cache_dir, tmp_path):
    """Read-only, with the voice prepared, but with no choice of runtime for this CPU."""
    load_engine(PIPER, EngineSettings(cache_dir))
    cache = tmp_path / "cache"
    (cache / "prepared").mkdir(parents=True)
    (cache / "piper").symlink_to(cache_dir / "piper")
    for entry in (cache_dir / "prepared").glob(f"{PIPER}-*"):
        if entry.is_dir() and "-choice-" not in entry.name:
            (cache / "prepared" / entry.name).symlink_to(entry)
    for folder in (cache / "prepared", cache):
        folder.chmod(0o555)
    return cache


@pytest.mark.skipif(sys.platform != "linux", reason="strace is Linux's")
def test_a_server_from_an_image_writes_nothing_and_calls_nobody(image_cache, tmp_path, monkeypatch):
    """Choosing a runtime loads both OpenVINO and ONNX Runtime, which report usage by default."""
    calls, home, scratch = tmp_path / "calls", tmp_path / "home", tmp_path / "scratch"
    home.mkdir()
    scratch.mkdir()
    watch = ["strace", "-Dfqq", "--seccomp-bpf", "-o", calls, "-e", "signal=none"]
    watch += ["-e", "trace=bind,connect,sendto,sendmsg,sendmmsg"]
    monkeypatch.setattr("tests.servers.FIRSTWORD", [*watch, *without_privileges(), *FIRSTWORD])
    for name in ("ORT_DISABLE_TELEMETRY", "CI", "XDG_CACHE_HOME"):  # Both are quiet in CI.
        monkeypatch.delenv(name, raising=False)
    places = {"HOME": str(home), "TMPDIR": str(scratch)}
    with Server(
        "--voice", "heart", "--voice", PIPER, "--cache-dir", image_cache, env=places
    ) as server:
        assert say(server.address, "Nobody else hears this.", voice=PIPER).chunks
    assert server.process.returncode == 0
    assert "read-only" in "".join(server.lines)
    assert [*home.iterdir(), *scratch.iterdir()] == []
    addressed = [line for line in calls.read_text().splitlines() if "sa_family=AF_INET" in line]
    assert {re.search(r"(\w+)\(", line)[1] for line in addressed} == {"bind"}, addressed


def test_a_life_with_a_dead_collector_a_reload_and_a_drain(tmp_path):
    lexicon, token = tmp_path / "lexicon.txt", "open-sesame"
    lexicon.write_text("nginx = engine")
    metadata = [("authorization", f"Bearer {token}")]
    with socket.create_server(("127.0.0.1", 0)) as collector:  # It never answers.
        endpoint = f"http://127.0.0.1:{collector.getsockname()[1]}"
        env = {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "FIRSTWORD_TOKEN": f"{token}\n"}
        with (
            Server("--lexicon", lexicon, "--drain-seconds", 600, env=env) as server,
            Call(server.address, metadata) as busy,
            Call(server.address, metadata) as idle,
        ):
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                say(server.address, "No token.")
            assert not has_codecs(server)
            busy.send(start={"format": {"encoding": wire.ENCODING_MULAW}})
            busy.send(text="Rumpelstiltskin has begun. And")
            busy.until("audio")
            assert has_codecs(server)

            lexicon.write_text("nginx = engine ex")
            server.process.send_signal(signal.SIGHUP)
            assert server.wait_for_log("reloaded")["changed"] == []
            idle.send(text="nginx")
            idle.send(finish={})
            assert idle.until("ended").segments[0].spoken_form == "engine ex"

            server.process.terminate()
            with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
                idle.until("ended", "another")
            busy.send("late", text="Too late.")
            assert busy.until("ended", "late").ended.error_code == Status.UNAVAILABLE
            busy.send(text=" it ends.")
            assert busy.half_close()["u"].ended.reason == wire.END_REASON_COMPLETED
            assert server.process.wait(30) == 0
    assert len(server.logged("utterance")) == 3
    assert all(json.loads(line)["time"] for line in server.lines)
    assert not re.search(f"Rumpelstiltskin|nginx|{token}", "".join(server.lines))


def has_codecs(server):
    return any(
        "libavcodec" in each.path for each in psutil.Process(server.process.pid).memory_maps()
    )
