"""Voice files, their clips, and the command that installs an engine."""

import gc
import io
import subprocess

import numpy as np
import psutil
import pytest
import soundfile
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from firstword.cli import main
from firstword.engines.engine import EngineSettings
from firstword.engines.hosted.catalogue import BUILT_IN, find_adapter, interpreter
from firstword.engines.hosted.clips import convert_clip
from firstword.engines.hosted.voice_file import read_voice_file
from firstword.engines.hosted.worker import Clip, read_frame, write_frame
from firstword.engines.loading import load_engine
from firstword.errors import FirstwordError
from tests.doc_examples import doc_example
from tests.hosted.plugin import write_voice

CLONE = {"engine": "voxcpm", "reference": "clip.wav", "transcript": "Hello."}


def tone(seconds, rate):
    return np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate) / 2


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.wav", 8_000, 1, "PCM_U8"),
        ("a.wav", 96_000, 6, "FLOAT"),
        ("a.flac", 48_000, 2, "PCM_24"),
        ("a: b.mp3", 44_100, 2, None),
    ],
)
def test_an_ordinary_clip_becomes_mono_without_its_silence(tmp_path, name, rate, channels, subtype):
    sound = np.pad(tone(1, rate), rate)
    soundfile.write(tmp_path / name, np.tile(sound[:, None], channels), rate, subtype)
    converted = convert_clip(tmp_path / name, tmp_path / "clips")
    assert convert_clip(tmp_path / name, tmp_path / "clips") == converted
    assert not converted.stat().st_mode & 0o077
    samples, its_rate = Clip(str(converted), "").read()
    if subtype != "PCM_U8":
        assert len(samples) / rate == pytest.approx(1.1, abs=0.05)
    assert its_rate == rate
    assert np.abs(samples).max() == pytest.approx(0.5, abs=0.05)
    assert np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples) == pytest.approx(440, abs=2)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "names no engine"),
        ({"engine": "vox"}, "use one of .*voxcpm"),
        (CLONE | {"step": 4}, "`step` is not a setting.*steps"),
        (CLONE | {"steps": "4"}, "a whole number"),
        (CLONE | {"steps": True}, "a whole number"),
        (CLONE | {"timeout_seconds": 0}, "more than 0"),
        (CLONE | {"python": "nowhere"}, "firstword install voxcpm"),
        (CLONE | {"transcript": " "}, "needs `transcript`"),
        (CLONE | {"styles": {"sad": "clip.wav"}}, r"\[styles.sad\]"),
        (CLONE | {"styles": {"sad": {"reference": "clip.wav"}}}, "`transcript` for sad"),
        (CLONE | {"reference": "missing.wav"}, "cannot read the clip"),
        (CLONE | {"reference": "voice.toml"}, "cannot read the clip"),
        (CLONE | {"reference": "silent.wav"}, "almost no sound"),
        (CLONE | {"reference": "long.wav"}, "limit on a clip"),
        ({"engine": "magpie", "reference": "clip.wav"}, "`reference` is not a setting"),
        (CLONE, "No module named 'voxcpm'.*environment"),
    ],
)
def test_a_bad_voice_file_is_explained(tmp_path, keys, message):
    for name, audio in ("clip", tone(1, 8000)), ("silent", [0.0] * 8000), ("long", tone(61, 8000)):
        soundfile.write(tmp_path / f"{name}.wav", audio, 8000)
    with pytest.raises(FirstwordError, match=f"voice.toml.*{message}"):
        load_engine(str(write_voice(tmp_path / "voice.toml", **keys)), EngineSettings(tmp_path))


def test_the_docs_voice_file_works_as_windows_saves_it(tmp_path):
    text = doc_example("docs/voices/hosted-engines.md", containing="anna.mp3", language="toml")
    (tmp_path / "anna.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    for name in "anna.mp3", "anna-whispering.flac":
        soundfile.write(tmp_path / name, tone(1, 16000), 16000)
    (python := interpreter("voxcpm", tmp_path)).parent.mkdir(parents=True)
    python.touch()
    file = read_voice_file(tmp_path / "anna.toml", EngineSettings(tmp_path))
    assert (file.name, file.python, file.order["device"]) == ("anna", python, "cuda")
    assert file.order["clips"]["whisper"]["transcript"] == "What she says in this one."


def test_an_interpreter_that_fails_has_its_output_shown(tmp_path):
    (python := tmp_path / "python").write_text("#!/bin/sh\necho no numpy here >&2\nexit 3\n")
    python.chmod(0o755)
    voice = write_voice(tmp_path / "voice.toml", engine="magpie", python=python)
    with pytest.raises(FirstwordError, match=r"(?s)status 3.*no numpy here"):
        load_engine(str(voice), EngineSettings(tmp_path))


def test_dropping_an_engine_ends_its_worker(own_workshop, monkeypatch):
    monkeypatch.syspath_prepend(own_workshop.folder)
    with own_workshop.unruly.open("a") as file:
        file.write('language = "zh-CN"\n')
    engine = load_engine(str(own_workshop.unruly), EngineSettings(own_workshop.folder))
    assert engine.voice.languages == ("zh", "en-US")
    del engine
    gc.collect()
    assert not psutil.pid_exists(own_workshop.noted("load")[0]["pid"])


@given(st.text(), st.lists(st.floats(width=32, allow_nan=False)), st.data())
def test_a_frame_arrives_whole_or_not_at_all(text, samples, data):
    write_frame(pipe := io.BytesIO(), {"text": text}, np.array(samples))
    header, audio = read_frame(io.BytesIO(frame := pipe.getvalue()))
    assert (header, audio.tolist()) == ({"text": text}, samples)
    with pytest.raises(EOFError):
        read_frame(io.BytesIO(frame[: data.draw(st.integers(0, len(frame) - 1))]))


@pytest.mark.parametrize("engine", BUILT_IN)
def test_licences_come_first_and_nothing_is_installed_without_consent(tmp_path, engine):
    result = CliRunner().invoke(main, ["install", engine, "--cache-dir", str(tmp_path)], input="\n")
    assert result.exit_code == 1
    assert all(licence in result.output for licence in find_adapter(engine).licences.values())
    assert not list(tmp_path.iterdir())


def test_install_makes_an_environment_and_reports_pips_failure(tmp_path):
    arguments = ["install", "f5-tts", "--yes", "--cache-dir", str(tmp_path), "--", "--no-index"]
    result = CliRunner().invoke(main, arguments)
    assert "cannot install f5-tts" in result.output
    where = [interpreter("f5-tts", tmp_path), "-c", "import sys; print(sys.prefix)"]
    assert subprocess.check_output(where, text=True).startswith(str(tmp_path))
