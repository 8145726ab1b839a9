"""Kokoro's graph as its makers ship it, which ours are checked against."""

from pathlib import Path

import onnxruntime

from firstword.audio import Floats
from firstword.engines.kokoro.catalogue import model_file
from firstword.engines.kokoro.front import Script
from firstword.runtimes.cpus import available_cpus


class PublishedKokoro:
    def __init__(self, cache_dir: Path, threads: int = 0) -> None:
        """With ONNX Runtime's default settings, and by default on all cores."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or available_cpus()
        self._session = onnxruntime.InferenceSession(model_file(cache_dir), options)

    def render(self, script: Script) -> Floats:
        feed = {"input_ids": [script.ids], "style": script.style[None], "speed": [script.speed]}
        audio: Floats = self._session.run(None, feed)[0][0]
        return audio
