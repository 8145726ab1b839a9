import json
import os
import socket
import sys

import numpy as np
import pytest
import soundfile

from firstword.engines.piper.catalogue import published_voice
from tests.hosted.plugin import install_plugin, write_voice
from tests.servers import Server

PIPER = "en_US-ljspeech-medium"


class Workshop:
    """A folder with the plugin, and a voice file for each of its engines."""

    def __init__(self, folder, model, port=0):
        self.folder, self.diary = folder, folder / "diary"
        install_plugin(folder)
        self.environment = {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}
        soundfile.write(folder / "clip.wav", np.sin(np.arange(16000) / 10) / 2, 16000)
        self.plain = write_voice(folder / "plain.toml", engine="plain-piper", model=model)
        self.unruly = write_voice(
            folder / "unruly.toml",
            engine="unruly",
            model=model,
            diary=self.diary,
            port=port,
            reference="clip.wav",
            styles={"warm": {"reference": "clip.wav"}},
            timeout_seconds=3,
        )

    def noted(self, event):
        lines = self.diary.read_text().split("\n")[:-1]
        return [entry for entry in map(json.loads, lines) if entry["event"] == event]


@pytest.fixture(scope="session")
def piper_folder(cache_dir):
    return published_voice(PIPER, cache_dir).model.parent


@pytest.fixture
def own_workshop(tmp_path, piper_folder):
    return Workshop(tmp_path, piper_folder)


@pytest.fixture(scope="module")
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


@pytest.fixture(scope="module")
def workshop(tmp_path_factory, piper_folder, listener):
    return Workshop(tmp_path_factory.mktemp("hosted"), piper_folder, listener.getsockname()[1])


@pytest.fixture(scope="module")
def host(workshop):
    voices = ("--voice", workshop.unruly, "--voice", workshop.plain, "--voice", PIPER)
    environment = workshop.environment | {"FIRSTWORD_ANYTHING": "private"}
    with Server(*voices, "--share-cache", env=environment) as running:
        yield running
