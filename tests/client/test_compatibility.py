"""The client on Windows, and the first release's client against this server."""

import ast
import io
import subprocess
import sys
import tarfile

import pytest

from tests.doc_examples import ROOT
from tests.servers import clean_environment

CLIENT = "clients/python"
FIRST_RELEASE = "df03e30"
POSIX_ONLY = {
    *("curses", "fcntl", "grp", "posix", "pty", "pwd"),
    *("readline", "resource", "syslog", "termios", "tty", "uvloop"),
}
RELEASED_PROGRAM = """
import sys, time
from firstword_client import Client, Options, SpeechError

assert "phoneme_times" not in Options.__annotations__
TEXT = "The old train that leaves at nine stops in every town. It costs **$3.50**."

def deltas():
    for at in range(0, len(TEXT), 4):
        time.sleep(0.05)
        yield TEXT[at : at + 4]

with Client(sys.argv[1]) as client, client.conversation(sample_rate_hz=16000) as talk:
    reply = talk.speak(deltas())
    audio = b"".join(reply)
    assert abs(len(audio) / 32 - reply.ended.audio_ms) <= 1
    assert reply.heard_text() == reply.ended.heard_text == TEXT
    assert reply.started.voice == client.voices()[0].name
    assert reply.cancel(reply.words[2].end_ms) == "The old train"
    long = talk.speak(TEXT * 20)
    for _ in long:
        talk.cancel()
    assert b"".join(talk.speak("Still here."))
    try:
        list(client.speak("Hi.", voice="nobody"))
    except SpeechError as error:
        print(error.code.name)
"""


def test_the_client_imports_nothing_that_windows_lacks():
    imported = set()
    for path in (ROOT / CLIENT / "firstword_client").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    assert "grpc" in imported
    assert not {name.partition(".")[0] for name in imported} & POSIX_ONLY


def test_the_first_release_of_the_client_works_unchanged(server, tmp_path):
    command = ["git", "archive", FIRST_RELEASE, CLIENT]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs a clone with the whole history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path, filter="data")
    done = subprocess.run(
        [sys.executable, "-c", RELEASED_PROGRAM, server.address],
        env=clean_environment(PYTHONPATH=str(tmp_path / CLIENT)),
        capture_output=True,
        text=True,
    )
    assert done.stdout == "NOT_FOUND\n", done.stderr
