"""The command itself, on real models, with questions spoken by Firstword."""

import json
import re
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from firstword_assistant.cli import main
from tests.doc_examples import doc_example
from tests.servers import clean_environment, say

STORY = "Once upon a time there was a fox. " + "It walked on and on through the woods. " * 20


class Peer(BaseHTTPRequestHandler):
    """An OTLP collector, and a chat endpoint that tells a long story and then says goodbye."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        if self.path == "/v1/traces":
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
                self.server.spans += [span for each in resource.scope_spans for span in each.spans]
        elif self.path == "/v1/chat/completions":
            self.server.chats.append(json.loads(body)["messages"])
            for word in re.findall(r"\s*\S+", STORY if len(self.server.chats) == 1 else "Goodbye."):
                chunk = {"choices": [{"index": 0, "delta": {"content": word}}]}
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def peer():
    with ThreadingHTTPServer(("127.0.0.1", 0), Peer) as server:
        server.spans, server.chats = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def record(path, server, *parts):
    """Text is spoken, and a number is seconds of silence. In stereo at 44.1 kHz."""
    pieces = [
        say(server.address, part, variation=0, format={"sample_rate_hz": 44_100}).samples
        if isinstance(part, str)
        else np.zeros(int(part * 44_100))
        for part in parts
    ]
    soundfile.write(path, np.stack([np.concatenate(pieces)] * 2, axis=1), 44_100)


def run(folder, *flags, **env):
    command = [sys.executable, "-m", "firstword_assistant", *flags]
    done = subprocess.run(
        command, cwd=folder, env=clean_environment(**env), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_documented_command_answers_in_one_trace(server, peer, tmp_path):
    record(tmp_path / "question.wav", server, "What is the capital of France?")
    _, *flags = shlex.split(doc_example("docs/guides/assistant.md", "--input", "sh"))
    otel = {"OTEL_EXPORTER_OTLP_ENDPOINT": peer.url, "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf"}
    printed = run(tmp_path, *flags, "--max-tokens", "10", **otel)
    assert re.match(r"You: What is the capital of France\?\nAssistant: .*Paris", printed)
    audio, rate = soundfile.read(tmp_path / "answer.wav")
    assert len(audio) > rate
    assert abs(audio).max() > 0.1

    milliseconds, trace_id = re.search(r"after (\d+) ms, trace (\w+)", printed).groups()
    spans = {span.name: span for span in peer.spans if span.trace_id.hex() == trace_id}
    turn = spans.pop("assistant.turn")
    stages = {"assistant.pause", "assistant.transcribe", "assistant.chat", "firstword.utterance"}
    assert spans.keys() == stages
    assert {span.parent_span_id for span in spans.values()} == {turn.span_id}
    assert spans["assistant.chat"].events[0].time_unix_nano < turn.end_time_unix_nano
    lasted = (turn.end_time_unix_nano - turn.start_time_unix_nano) / 1e6
    assert lasted == pytest.approx(int(milliseconds), abs=1)
    assert "France" not in str(peer.spans)


def test_a_barge_in_leaves_only_heard_text_in_the_history(server, peer, tmp_path):
    record(tmp_path / "in.wav", server, "Tell me a story.", 8, "Please stop now.")
    chat = "--chat-url", f"{peer.url}/v1", "--chat-model", "any"
    printed = run(tmp_path, "-i", "in.wav", "-o", "out.wav", "--server", server.address, *chat)
    _, asked, heard, interruption = (message["content"] for message in peer.chats[1])
    assert "story" in asked.lower()
    assert "stop" in interruption.lower()
    assert STORY.startswith(heard)
    assert 0 < len(heard) < len(STORY) / 3
    assert f"Assistant: {heard} [interrupted]\n" in printed
    assert "Assistant: Goodbye.\n" in printed
    spoken = say(server.address, heard + " Goodbye.").ended.audio_ms / 1000
    assert soundfile.info(tmp_path / "out.wav").duration == pytest.approx(spoken, abs=1.5)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-i notes.wav", "give a WAV file as --input"),
        ("-i notes.wav -o notes.wav", "overwrite"),
        ("--chat-url http://127.0.0.1/v1", "needs a --chat-model"),
    ],
)
def test_bad_flags_get_a_clear_error(tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "notes.wav").write_text("Not audio.")
    result = CliRunner().invoke(main, flags)
    assert result.exit_code
    assert cause in result.output
