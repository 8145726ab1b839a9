"""The graph as its makers ship it."""

import threading
from pathlib import Path

import numpy as np

from firstword.audio import Floats
from firstword.engines.kokoro.front import Prosody, Script
from firstword.runtimes import Feed, Network, StepControl
from firstword.runtimes.onnx_runtime import OnnxNetwork


class Published:
    """Loaded at first use, since a server that streams may never need its memory."""

    def __init__(self, model: Path) -> None:
        self._model, self._lock = model, threading.Lock()
        self._network: Network | None = None

    def load(self) -> Network:
        with self._lock:
            self._network = self._network or OnnxNetwork(self._model, one_copy=True)
            return self._network

    def render(self, script: Script, control: StepControl) -> Floats:
        feed: Feed = {
            "input_ids": np.array([script.ids], np.int64),
            "style": script.style[None],
            "speed": np.array([script.speed], np.float32),
        }
        return self.load().run(feed, control)[0].ravel()

    def trimmed(self, prosody: Prosody, control: StepControl) -> Floats:
        audible = prosody.audible
        return self.render(prosody.script, control)[audible.start : audible.stop]
