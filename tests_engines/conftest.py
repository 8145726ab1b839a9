"""`ENGINE` names the engine, which is installed first unless `ENGINE_PYTHON` is its interpreter.

Its published model is used if the hub has it. If not, or with `WEIGHTS=random`, a script in `tiny/`
builds one with random weights from the makers' classes, in their environment.
"""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from huggingface_hub import hf_hub_download

from firstword.engines.hosted.catalogue import find_adapter, interpreter
from firstword.engines.hosted.clips import convert_clip
from firstword.engines.hosted.process import NO_TELEMETRY
from firstword.settings import default_cache_dir
from tests.hosted.plugin import write_voice
from tests.servers import FIRSTWORD, Server, say

ENGINE = os.environ["ENGINE"]
TRANSCRIPT = "The morning train was late again, so we walked."


def published(model):
    name = model.partition("@")[0]
    try:
        return os.environ.get("WEIGHTS") != "random" and hf_hub_download(name, "README.md")
    except OSError:
        return False


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp(ENGINE)


@pytest.fixture(scope="session")
def python():
    if own := os.environ.get("ENGINE_PYTHON"):
        return Path(own).absolute()
    exporter = ["torch", "onnx"] if ENGINE == "hayakoe" else []
    subprocess.run([*FIRSTWORD, "install", "--yes", ENGINE, *exporter], check=True)
    return interpreter(ENGINE, Path(os.environ.get("FIRSTWORD_CACHE_DIR") or default_cache_dir()))


@pytest.fixture(scope="session")
def voice_file(folder, python):
    settings, keys = find_adapter(ENGINE).settings, {}
    if "reference" in settings:
        clip = {key: TRANSCRIPT for key in ["transcript"] if key in settings}
        with Server("--voice", "en_US-ljspeech-medium") as piper:
            for name, speed in ("clip.mp3", 1), ("slow.flac", 0.7):
                audio = say(piper.address, TRANSCRIPT, speed=speed, variation=0).samples
                stereo = np.tile(soxr.resample(audio, 22050, 48000)[:, None], 2)
                soundfile.write(folder / name, stereo, 48000)
        convert_clip(folder / "clip.mp3", folder).rename(folder / "clip.wav")
        (folder / "clip.txt").write_text(TRANSCRIPT)
        keys = {
            "reference": "clip.mp3",
            **clip,
            "styles": {"slow": {"reference": "slow.flac", **clip}},
        }
    if not published(settings["model"]):
        script = Path(__file__).with_name("tiny") / f"{ENGINE.replace('-', '_')}.py"
        environment = os.environ | NO_TELEMETRY | {"HF_HUB_OFFLINE": "1"}
        subprocess.run([python, "-I", script], cwd=folder, env=environment, check=True)
        keys |= json.loads((folder / "keys.json").read_text())
    device = os.environ.get("DEVICE", "cpu")
    return write_voice(folder / "voice.toml", engine=ENGINE, python=python, device=device, **keys)


@pytest.fixture(scope="session")
def host(voice_file):
    with Server("--voice", voice_file, "--cache-mb", "0") as running:
        yield running
        assert not running.logged("engine lost")
