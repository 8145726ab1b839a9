"""Forms of the float32 stages with less arithmetic, for when many streams share the cores.

Overlap-save wins on long windows and one thread, by more the narrower the CPU's vectors are. It
loses on the short windows of first audio, so a stream that is alone keeps the direct form.
"""

import time
import timeit
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from firstword.audio.quality import snr_db
from firstword.engines.piper.networks import stage_file
from firstword.engines.piper.stage_graphs import build_stages
from firstword.engines.piper.weights import find_weights
from firstword.runtimes.onnx_runtime import open_session

LEAST_SNR_DB = 75
WORTHWHILE = 0.93  # A form must take at most this share of the time.
ROUNDS = 7


def build_forms(folder: Path, graphs: str, model: str) -> dict[str, Any]:
    """Keeps those that are right and faster on this CPU. Gives each one's share of the time."""
    shares, random = {}, np.random.default_rng(0)
    stages = build_stages(find_weights(onnx.load(model)), in_blocks=True)
    for index, (stage, form) in enumerate(stages):
        name = stage_file(index)
        if form == onnx.load(Path(graphs, name)):  # It has no long convolution.
            continue
        sessions = [
            open_session(each, 1) for each in (Path(graphs, name), form.SerializeToString())
        ]
        inputs = sessions[0].get_inputs()
        feed: dict[str, Any] = {each.name: np.zeros(1, np.int64) for each in inputs}
        feed["x"] = random.standard_normal((1, stage.longest, inputs[0].shape[2]), np.float32)
        runs = [partial(session.run, None, feed) for session in sessions]
        rounds = [
            [timeit.timeit(run, timer=time.thread_time, number=1) for run in runs]
            for _ in range(ROUNDS)
        ]
        direct, in_blocks = np.min(rounds, axis=0)
        shares[name] = float(in_blocks / direct)
        if (
            shares[name] <= WORTHWHILE
            and snr_db(*(run()[0].ravel() for run in runs)) >= LEAST_SNR_DB
        ):
            onnx.save(form, folder / name)
    return {"shares": shares}
