"""Turns a published Piper voice into streamed graphs, and checks them against it."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from firstword.audio.level import steady_gain
from firstword.audio.quality import snr_db
from firstword.engines.choosing import Renderer, choose
from firstword.engines.graphs.int8 import quantise
from firstword.engines.piper.config import read_config
from firstword.engines.piper.encoder_graph import build_encoder
from firstword.engines.piper.networks import (
    ENCODER_FILE,
    Plan,
    PublishedNetwork,
    Script,
    StreamedNetwork,
    stage_file,
)
from firstword.engines.piper.stage_graphs import build_stages
from firstword.engines.piper.weights import UnrecognisedError, find_weights
from firstword.engines.prepared import raise_if_shortage
from firstword.engines.sample_texts import sample_segments
from firstword.engines.window_pipeline import WindowPipeline
from firstword.errors import FirstwordError
from firstword.phonemes.piper import PiperPhonemiser
from firstword.runtimes import Feed, StepControl
from firstword.runtimes.backends import Backend, int8_twin
from firstword.runtimes.onnx_runtime import OnnxNetwork
from firstword.runtimes.openvino_runtime import OpenVinoNetwork

LEAST_SNR_DB = 55
MOST_LOG_MEL_DB = 0.65  # The gate is 0.7, on texts that this check has not seen.
CALIBRATION_TEXTS = 4  # The rest are held back for the check.


def build_graphs(folder: Path, model: str, config: str) -> dict[str, Any]:
    """Writes the graphs. With `unrecognised` in the result, there are none."""
    settings, language = read_config(Path(config))
    phonemiser = PiperPhonemiser(settings, language)
    texts = [phonemiser.transcribe(text, language).ids for text in sample_segments(language)]
    # One word is the hardest for int8, and how many replies begin, so it is among the checks.
    texts.append(texts.pop(texts.index(min(texts, key=len))))
    speakers = np.linspace(0, settings.num_speakers - 1, len(texts)).round().astype(int).tolist()
    speakers = speakers[::2] + speakers[1::2]  # Calibration and check each span the speakers.
    plain = [Script(*pair, settings.length_scale) for pair in zip(texts, speakers, strict=True)]
    try:
        published = PublishedNetwork(Path(model))
        references = [published.render(script, StepControl()) for script in plain]
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise_if_shortage(error)
        raise FirstwordError(
            f"{model} is not a Piper model that runs with its configuration ({error}): "
            "download or export it again"
        ) from error
    facts: dict[str, Any] = {"gain": steady_gain(references)}

    source = onnx.load(model)
    try:
        weights = find_weights(source)
        onnx.save(build_encoder(weights), folder / ENCODER_FILE)
        stages = []
        for index, (stage, graph) in enumerate(build_stages(weights)):
            onnx.save(graph, folder / stage_file(index))
            stages.append(asdict(stage))
        network = StreamedNetwork(folder, stages, Backend())
        audio = [network.render(script, StepControl()) for script in plain]
        # The median, since rounding may fairly tip one text's durations by a frame.
        snr = float(np.median([snr_db(*pair) for pair in zip(references, audio, strict=True)]))
        if not snr >= LEAST_SNR_DB:
            raise UnrecognisedError("its streamed audio does not match the published graph's")
    except Exception as error:  # A strange graph can fail anywhere from reading it to running ours.
        raise_if_shortage(error)
        for path in folder.iterdir():
            path.unlink()
        return facts | {"unrecognised": str(error)}

    calibration = [
        replace(script, noise=settings.noise_scale * (seed % 2), seed=seed)
        for seed, script in enumerate(plain[:CALIBRATION_TEXTS])
    ]
    _write_int8_twins(folder, network, calibration)
    checks = [asdict(script) for script in plain[CALIBRATION_TEXTS:]]
    return facts | {"stages": stages, "snr_db": snr, "checks": checks, "rate": settings.sample_rate}


def _write_int8_twins(folder: Path, network: StreamedNetwork, scripts: list[Script]) -> None:
    rows = list(map(Plan.latent, network.plan(scripts, StepControl()), scripts))
    speakers = [np.array([script.speaker], np.int64) for script in scripts]
    for index, stage in enumerate(network.stages):
        path = folder / stage_file(index)
        graph = OnnxNetwork(path, one_copy=True)
        feeds: list[Feed] = [
            {"x": x[None]} | ({"speaker": speaker} if "speaker" in graph.inputs else {})
            for x, speaker in zip(rows, speakers, strict=True)
        ]
        if twin := quantise(onnx.load(path), feeds):
            onnx.save(twin, int8_twin(path, coarse=stage is network.stages[-1]))
        rows = [stage.aligned(graph.run(f, StepControl())[0][0], f["x"].shape[1]) for f in feeds]


def choose_backend(
    folder: Path, graphs: str, facts: dict[str, Any], runtime: str | None, exact: bool
) -> dict[str, Any]:
    scripts = [Script(**script) for script in facts["checks"]]

    def load(backend: Backend) -> Renderer:
        network = StreamedNetwork(Path(graphs), facts["stages"], backend)
        return lambda: [network.render(script, StepControl(all_cores=False)) for script in scripts]

    choice = choose(load, load(Backend())(), facts["rate"], MOST_LOG_MEL_DB, runtime, exact=exact)
    if (best := Backend(**choice["backend"])).runtime == "openvino":
        pipeline = StreamedNetwork(Path(graphs), facts["stages"], best).pipeline
        assert isinstance(pipeline, WindowPipeline)
        for network in pipeline.networks:
            if isinstance(network, OpenVinoNetwork):
                network.save(folder)
    return choice
