import os
import pty
import re
import shutil
import subprocess
import sys
import wave
from pathlib import Path
from unittest import mock
from urllib.request import urlopen

import av
import pytest
from click.testing import CliRunner

from firstword.cli import main
from firstword.engines.piper.catalogue import published_voice
from firstword.settings import DEFAULT_VOICE
from tests.servers import FIRSTWORD, clean_environment
from tests.transports.support import UNREADABLE, decode_file, pcm

ROOT = Path(__file__).parents[2]


def firstword(*arguments, stdin=b"", **env):
    command = [*FIRSTWORD, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, env=clean_environment(**env))


def in_process(*arguments):
    with mock.patch("firstword.cli.say.start_logging"):
        return CliRunner().invoke(main, list(map(str, arguments)))


def seconds_in(path):
    with wave.open(str(path)) as wav:
        return wav.getnframes() / wav.getframerate()


def test_say_writes_a_file_with_no_server_and_no_network(server, tmp_path):
    result = firstword("say", "Hello there, world.", "-o", tmp_path / "a.wav", HF_HUB_OFFLINE="1")
    assert result.returncode == 0, result.stderr
    assert 0.8 < seconds_in(tmp_path / "a.wav") < 3


def test_say_streams_from_standard_input_to_a_pipe(server):
    command = [*FIRSTWORD, "say", "--server", server.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write("\ufeffWell, caf".encode() + "é".encode()[:1])
        process.stdin.flush()
        early = process.stdout.read(4000)  # While the input is still open.
        process.stdin.write("é".encode()[1:] + b" time.\r\n")
        process.stdin.close()
        rest = process.stdout.read()
    assert (process.returncode, early[:4]) == (0, b"RIFF")
    assert len(rest) > 22050


def test_saying_nothing_gives_an_empty_file(server, tmp_path):
    firstword("say", "🎉", "--server", server.address, "-o", tmp_path / "a.wav")
    assert seconds_in(tmp_path / "a.wav") == 0


@pytest.mark.parametrize(
    ("arguments", "stdin", "says"),
    [
        (["--speed", "nan", "Hi"], b"", "`speed`"),
        (["--voice", "nobody", "Hi"], b"", "not loaded"),
        ([], b"\xff\xfe", "not UTF-8"),
    ],
)
def test_a_refusal_is_explained_and_spares_the_file(server, tmp_path, arguments, stdin, says):
    kept = tmp_path / "a.wav"
    kept.write_text("precious")
    result = firstword("say", "--server", server.address, "-o", kept, *arguments, stdin=stdin)
    assert (result.returncode, kept.read_text()) == (1, "precious")
    assert says in result.stderr.decode()
    assert b"Traceback" not in result.stderr


def test_pull_explains_what_is_wrong_with_a_voice(tmp_path, cache_dir):
    assert b"did you mean en_US-john-medium" in firstword("pull", "en_US-jon-medium").stderr
    model = tmp_path / "mine.onnx"
    model.write_bytes(b"not a model")
    assert b"mine.onnx.json is missing" in firstword("pull", model).stderr
    shutil.copy(published_voice("en_US-ljspeech-medium", cache_dir).config, f"{model}.json")
    result = firstword("pull", model, "--cache-dir", tmp_path)
    assert b"is not a Piper model" in result.stderr
    assert b"Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp3", "mp3"), ("a.FLAC", "flac"), ("a.ogg", "opus"), ("a.aac", "aac"), ("a", "pcm_s16le")],
)
def test_say_writes_the_format_that_the_name_gives(server, tmp_path, name, codec):
    path = tmp_path / name
    assert in_process("say", "Hello there.", "--server", server.address, "-o", path).exit_code == 0
    audio, found, rate = decode_file(path.read_bytes())
    assert (found, abs(audio).max() > 0.1) == (codec, True)
    with av.open(path) as file:
        assert file.duration / 1e6 == pytest.approx(len(audio) / rate, rel=0.3)


@pytest.mark.parametrize(
    ("flags", "says"),
    [(["-o", "a.m4a"], "cannot write .m4a"), (["-o", "a.mp3", "--sample-rate=9000"], "11025")],
)
def test_say_refuses_a_file_that_it_cannot_write(tmp_path, monkeypatch, flags, says):
    monkeypatch.chdir(tmp_path)
    assert says in in_process("say", "Hi.", *flags).output
    assert not list(tmp_path.iterdir())


def test_say_reads_a_file_obeys_its_flags_and_tells_what_it_skipped(server, tmp_path):
    (tmp_path / "a.txt").write_bytes(f"{UNREADABLE}\r\n".encode("utf-8-sig"))
    peaks = []
    for volume in (1, 0.25):
        flags = ["--server", server.address, "-o", tmp_path / "a.pcm", "--seed=1"]
        result = in_process("say", "--file", tmp_path / "a.txt", *flags, "--volume", volume)
        assert result.stderr.startswith("Skipped '猫")
        peaks.append(abs(pcm((tmp_path / "a.pcm").read_bytes())).max())
    assert peaks[1] / peaks[0] == pytest.approx(0.25, rel=0.1)
    assert "`pitch_semitones`" in in_process("say", "Hi.", *flags, "--pitch=99").output


def test_voices_lists_what_is_here_what_there_is_and_what_is_served(server, tmp_path):
    def names(*arguments):
        return [row.split()[0] for row in in_process("voices", *arguments).stdout.splitlines()[1:]]

    assert names("--cache-dir", tmp_path) == ["heart"]
    assert len(names("--all")) > 200
    assert names("--server", server.address) == [DEFAULT_VOICE]
    assert sorted(names("--all", "hibari")) == ["emma", "fable", "fenrir", "heart", "kore"]
    german = names("--all", "de")
    assert german == names("--all", "German")
    assert {name[:6] for name in german} == {"de_DE-"}
    assert names("--all", "en_GB", "cori", "high") == ["en_GB-cori-high"]
    assert "no voice matches" in in_process("voices", "--all", "nobody").output


def test_windows_is_refused_at_once_and_keeps_the_client(server, tmp_path):
    """Without the modules that Windows lacks, of which psutil needs one only here."""
    program = (
        "import psutil, sys; sys.modules.update(fcntl=None, resource=None)\n"
        "from firstword.cli import main, platforms; platforms.WINDOWS = True\n"
        "for line in sys.argv[1:]:\n"
        "    try: main(line.split())\n"
        "    except SystemExit as end: print('ended', end.code)"
    )
    remote = f"--server {server.address}"
    refused = ["serve --http 127.0.0.1:0", "say Hi", "pull", "doctor", "voices"]
    working = ["--help", f"say Hi {remote} -o {tmp_path}/a.mp3", f"voices {remote}"]
    run = subprocess.run(
        [sys.executable, "-c", program, *refused, *working], capture_output=True, text=True
    )
    assert re.findall("ended (.)", run.stdout) == list("11111000"), run.stderr
    assert run.stderr.count("WSL") == len(refused)


def test_a_terminal_gets_readable_lines_with_the_playgrounds_url():
    ours, its = pty.openpty()
    command = [*FIRSTWORD, "serve", "--listen=127.0.0.1:0", "--http=127.0.0.1:0"]
    with (
        subprocess.Popen(command, stderr=its, env=clean_environment()) as process,
        os.fdopen(ours) as log,
    ):
        os.close(its)
        try:
            url = next(line for line in log if "Playground" in line).split()[-1]
            assert b"<title>" in urlopen(url).read()
            urlopen(f"{url}v1/audio/speech", b'{"input": "Hello."}').read()
            assert re.search("Utterance completed: 6 characters, .* first audio in", next(log))
        finally:
            process.terminate()


def test_the_demo(tmp_path):
    demo = [sys.executable, ROOT / "clients/examples/demo.py"]
    result = subprocess.run(demo, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Time to first audio" in result.stdout
    assert seconds_in(tmp_path / "demo.wav") > 8


def test_the_wheel_works_away_from_the_checkout(server, tmp_path):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site]
    subprocess.run([*install, ROOT], check=True)
    assert len(list(site.glob("firstword/engines/kokoro/data/*.np?"))) == 3
    subprocess.run(
        [site / "bin/firstword", "say", "Hello.", "-o", "a.wav"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        check=True,
    )
    assert seconds_in(tmp_path / "a.wav") > 0.2
