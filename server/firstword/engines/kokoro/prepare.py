"""What is worked out from the model once, in a process of its own."""

import functools
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from firstword.audio.level import steady_gain
from firstword.engines.choosing import Renderer, choose
from firstword.engines.kokoro.catalogue import VoicePack, read_voice
from firstword.engines.kokoro.front import Front, Script
from firstword.engines.kokoro.front_graphs import build_decoder, build_prosody, build_text
from firstword.engines.kokoro.generator import STYLING_FILE, Generator, stage_file
from firstword.engines.kokoro.generator_graphs import build_stages, build_summary
from firstword.engines.kokoro.predictor import Predictor
from firstword.engines.kokoro.published import Published
from firstword.engines.kokoro.shared import without_int8
from firstword.engines.kokoro.source import SAMPLE_RATE
from firstword.engines.kokoro.streaming import Streamer
from firstword.engines.kokoro.weights import Weights
from firstword.engines.prepared import Prepared
from firstword.engines.sample_texts import sample_segments
from firstword.errors import FirstwordError
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.runtimes import StepControl
from firstword.runtimes.backends import Backend

MOST_ROUNDING_DB = 0.45  # Of log-mel difference, which leaves the predictor most of the gate.


def build_graphs(folder: Path, model: str) -> dict[str, Any]:
    weights = Weights(Path(model))
    for name, build in (
        ("text", build_text),
        ("prosody", build_prosody),
        ("decoder", build_decoder),
        ("summary", build_summary),
    ):
        onnx.save(build(weights), folder / f"{name}.onnx")
    stages = list(build_stages(weights))
    for index, built in enumerate(stages):
        onnx.save(built.model, folder / stage_file(index))
    for index, built in enumerate(build_stages(weights, measure=True)):
        if built.gains:
            onnx.save(built.model, folder / stage_file(index, measure=True))
    styling = [
        np.concatenate([np.c_[conv.weight[:, :, 0], conv.bias] for conv in convs])
        for convs in ([c for s in stages for c in s.gains], [c for s in stages for c in s.shifts])
    ]
    np.save(folder / STYLING_FILE, np.stack(styling).transpose(2, 0, 1).copy())
    return {
        "stages": [asdict(built.stage) for built in stages],
        "norms": [[len(built.gains), built.gains[0].outputs] for built in stages if built.gains],
    }


def measure_level(folder: Path, model: str, voice: str) -> dict[str, Any]:
    published = Published(Path(model))
    clips = [
        published.render(script, StepControl()) for script in _samples(read_voice(Path(voice)))
    ]
    sounding = [np.flatnonzero(np.abs(clip) >= np.abs(clip).max() / 100) for clip in clips]
    if not all(map(len, sounding)):
        raise FirstwordError(f"{voice} makes no sound with Kokoro-82M v1.0: use another voice")
    pairs = zip(clips, sounding, strict=True)
    return {"gain": steady_gain([clip[loud[0] : loud[-1] + 1] for clip, loud in pairs])}


def choose_backend(
    folder: Path,
    graphs: str,
    facts: dict[str, Any],
    runtime: str | None,
    exact: bool,
    voice: str,
    predictor: str,
) -> dict[str, Any]:
    """Predictors are checked with the arithmetic's error in them, so this sees that alone."""
    fitted = Predictor.load(Path(predictor))
    assert fitted
    (prosody,) = Front(Path(graphs)).read(_samples(read_voice(Path(voice)))[:1], StepControl())

    @functools.cache
    def load(backend: Backend) -> Renderer:
        if backend.int8:
            return load(without_int8(backend))
        streamer = Streamer(Generator(Prepared(Path(graphs), facts), backend), fitted)
        control = StepControl(all_cores=False)
        return lambda: [each for each in [streamer.render(prosody, control)] if each is not None]

    return choose(load, load(Backend())(), SAMPLE_RATE, MOST_ROUNDING_DB, runtime, exact=exact)


def _samples(pack: VoicePack) -> list[Script]:
    read = KokoroPhonemiser(pack.language).transcribe
    texts = [read(segment, pack.language).ids for segment in sample_segments(pack.language)[:4]]
    return [Script(ids, pack.style(len(ids))) for ids in texts]
