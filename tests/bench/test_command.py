"""`firstword bench`, against the real server."""

import json
import socket

import pytest
from click.testing import CliRunner

from firstword.cli import main
from firstword_harness.servers import HOST, free_port
from tests.servers import Server, say


def bench(*arguments):
    return CliRunner().invoke(main, ["bench", *map(str, arguments)])


def test_it_starts_a_server_and_reports_as_a_table_json_and_a_plot(
    tmp_path, cache_dir, monkeypatch
):
    monkeypatch.setenv("FIRSTWORD_CACHE_DIR", str(cache_dir))
    monkeypatch.setenv("FIRSTWORD_TOKEN", "secret")
    corpus, saved, plot = (tmp_path / name for name in ("replies.txt", "out.json", "out.png"))
    corpus.write_text("Well then, the light is on.\n")
    loads = ["--cancels", 1, "--listeners", 2, "--throughput", "--seconds", 0.5]
    result = bench("--corpus", corpus, *loads, "--json", saved, "--plot", plot)

    assert result.exit_code == 0, result.output
    [figures] = json.loads(saved.read_text())["servers"]
    assert figures["alone"]["50 tokens a second"]["first_audio_ms"]["p50"] > 19  # A whole word.
    assert f"{figures['alone']['whole']['first_audio_ms']['p95']:.1f}" in result.stdout
    assert len(figures["cancelled"]["cancel_ms"]["values"]) == 1
    assert figures["listeners"]["2"]["replies"] >= 2
    assert figures["listeners"]["2"]["failed"] == 0
    rates = figures["throughput"]
    assert rates["audio_per_second"] > rates["speech_per_second"] > 0
    assert figures["memory_mb"] > 50
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_several_addresses_share_one_table_at_each_pace(tmp_path):
    trace, saved = tmp_path / "trace.jsonl", tmp_path / "out.json"
    deltas = [{"at_ms": 900, "text": "Ye"}, {"at_ms": 1200, "text": "s."}]
    trace.write_text(json.dumps({"deltas": deltas}))
    wyoming, http = (f"{HOST}:{free_port()}" for _ in range(2))
    with Server("--wyoming", wyoming, "--http", http) as server:
        addresses = [server.address, f"wyoming://{wyoming}", f"ws://{http}"]
        paces = ["--trace", trace, "--tokens-per-second", 12]
        result = bench(*addresses, *paces, "--cancels", 0, "--json", saved)
        voice = say(server.address, "Hi.").started.voice

    assert result.exit_code == 0, result.output
    for address, figures in zip(addresses, json.loads(saved.read_text())["servers"], strict=True):
        assert result.stdout.count(f"Firstword, {voice}, at {address}") == 3
        assert list(figures["alone"]) == ["its recorded pace", "12 tokens a second", "whole"]
        assert figures["alone"]["its recorded pace"]["first_audio_ms"]["p50"] > 299
    assert result.stdout.count("| text ") == 1
    assert "- first audio: from the first token" in result.stdout


@pytest.mark.parametrize("scheme", ["grpc", "wyoming", "http", "ws"])
def test_a_server_that_is_not_there_is_a_plain_error(scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = bench(f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
    assert result.exit_code == 1
    assert "check its address" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["ftp://127.0.0.1:1"], "use grpc://HOST:PORT"),
        (["wyoming://127.0.0.1"], "use grpc://HOST:PORT"),
        (["127.0.0.1:port"], "use grpc://HOST:PORT"),
        (["--corpus", "missing.txt"], "give a UTF-8 text file"),
        (["--json", "missing/out.json"], "create its folder"),
        (["--plot", "out.doc"], "end its name in .png"),
        (["--voice", "a", "--voice", "b"], "once for each address"),
        (["--pid", "1"], "once for each address"),
        (["--tokens-per-second", "nan"], "not a number"),
        (["--record", "http://127.0.0.1:1"], "needs --llm-model"),
        (["--record", "http://127.0.0.1:1", "--llm-model=m", "--trace", __file__], "a new file"),
        (["--llm-model", "m"], "add --record"),
        (["--trace", __file__, "--uneven"], "its own gaps"),
        (["--trace", __file__], "line 1, is not a reply"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(arguments, remedy):
    result = bench(*arguments)
    assert result.exit_code == 1
    assert remedy in result.stderr
