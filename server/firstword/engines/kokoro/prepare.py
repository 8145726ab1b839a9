"""What is worked out from the model once, in a process of its own."""

import functools
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from firstword.audio.level import steady_gain
from firstword.engines.choosing import Renderer, choose
from firstword.engines.graphs.block_int8 import quantise_blocks
from firstword.engines.graphs.shared_weights import save_sharing
from firstword.engines.kokoro.catalogue import average_styles, model_file, read_voice
from firstword.engines.kokoro.front import Front, Script
from firstword.engines.kokoro.front_graphs import build_decoder, build_prosody, build_text
from firstword.engines.kokoro.generator import Generator, stage_file
from firstword.engines.kokoro.generator_graphs import Built, build_stages, build_summary
from firstword.engines.kokoro.networks import as_served, load_generator
from firstword.engines.kokoro.predictor import SHIPPED
from firstword.engines.kokoro.regression import from_examples
from firstword.engines.kokoro.source import SAMPLE_RATE
from firstword.engines.kokoro.styling import STYLING_FILE
from firstword.engines.kokoro.weights import Weights
from firstword.engines.pipeline import render
from firstword.engines.prepared import Prepared
from firstword.engines.sample_texts import sample_segments
from firstword.errors import FirstwordError
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.phonemes.misaki import BOUNDARY_ID, IDS
from firstword.runtimes import StepControl
from firstword.runtimes.backends import PLAIN, Backend, int8_twin

MOST_ROUNDING_DB = 0.45  # Of log-mel difference, which leaves the predictor most of the gate.
LEAST_INT8_INPUTS = 1500  # The convolutions after norms, and not the shortcuts beside them.
TIMED_VOICE, TIMED_PHONEMES = "af_heart", "jʊɹ tˈæksi ɪz wˈATɪŋ ˌWtsˈId."


def build_graphs(folder: Path, cache: str) -> dict[str, Any]:
    weights = Weights(model_file(Path(cache)))
    for name, build in (
        ("text", build_text),
        ("prosody", build_prosody),
        ("decoder", build_decoder),
        ("summary", build_summary),
    ):
        onnx.save(build(weights), folder / f"{name}.onnx")
    decoder = folder / "decoder.onnx"
    onnx.save(quantise_blocks(onnx.load(decoder), LEAST_INT8_INPUTS), int8_twin(decoder))
    stages = list(build_stages(weights))
    for index, built in enumerate(stages):
        onnx.save(built.model, folder / stage_file(index))
    for index, built in enumerate(build_stages(weights, measure=True)):
        if built.gains:
            onnx.save(built.model, folder / stage_file(index, measure=True))
    _save_styling([built for built in stages if built.gains], folder / STYLING_FILE)
    return {"stages": [asdict(built.stage) for built in stages]}


def _save_styling(stages: list[Built], path: Path) -> None:
    maps = [
        np.concatenate([np.c_[conv.weight[:, :, 0], conv.bias] for conv in convs])
        for convs in ([c for s in stages for c in s.gains], [c for s in stages for c in s.shifts])
    ]
    arrays: dict[str, Any] = {"maps": np.stack(maps).transpose(2, 0, 1).copy()}
    for index, built in enumerate(stages):
        arrays[f"sums{index}"] = np.array([conv.weight.sum(axis=2).T for conv in built.convs])
        arrays[f"biases{index}"] = np.array([conv.bias for conv in built.convs])
    np.savez(path, **arrays)


def tune_stages(folder: Path, cache: str, graphs: str) -> dict[str, Any]:
    """`graphs` only ties this entry's life to theirs."""
    weights = Weights(model_file(Path(cache)))
    for measure in (False, True):
        for index, built in enumerate(build_stages(weights, measure=measure, tuned=True)):
            if built.gains or not measure:
                save_sharing(built.model, folder / stage_file(index, measure=measure))
    return {}


def solve_predictor(folder: Path) -> dict[str, Any]:
    from_examples(SHIPPED).save(folder)
    return {}


def measure_level(folder: Path, graphs: str, facts: dict[str, Any], voice: str) -> dict[str, Any]:
    pack, control = read_voice(Path(voice)), StepControl()
    read = KokoroPhonemiser(pack.language).transcribe
    texts = [read(segment, pack.language).ids for segment in sample_segments(pack.language)[:4]]
    plans = Front(Path(graphs)).read([Script(ids, pack.style(len(ids))) for ids in texts], control)
    generator = Generator(Prepared(Path(graphs), facts), PLAIN, streams=False)
    clips = [generator.whole(clip, control) for clip in generator.decode(plans, control)]
    sounding = [np.flatnonzero(np.abs(clip) >= np.abs(clip).max() / 100) for clip in clips]
    if not all(map(len, sounding)):
        raise FirstwordError(f"{voice} makes no sound with Kokoro-82M v1.0: use another voice")
    pairs = zip(clips, sounding, strict=True)
    return {"gain": steady_gain([clip[loud[0] : loud[-1] + 1] for clip, loud in pairs])}


def choose_backend(
    folder: Path, graphs: str, facts: dict[str, Any], runtime: str | None, exact: bool, cache: str
) -> dict[str, Any]:
    """All are given the true statistics, so this sees the arithmetic's error alone."""
    ids = [BOUNDARY_ID, *map(IDS.__getitem__, TIMED_PHONEMES), BOUNDARY_ID]
    control = StepControl(all_cores=False)
    plans = Front(Path(graphs)).read([Script(ids, average_styles()[TIMED_VOICE])], control)
    generator = functools.cache(functools.partial(load_generator, Path(cache)))
    (clip,) = generator(PLAIN).decode(plans, control)
    statistics, _ = generator(PLAIN).measure(clip, control)

    @functools.cache
    def load(backend: Backend) -> Renderer:
        if backend != as_served(backend):
            return load(as_served(backend))
        loaded = generator(backend)
        return lambda: [
            render(loaded.pipeline, loaded.begin(each, statistics, control), control)
            for each in loaded.decode(plans, control)
        ]

    choice = choose(load, load(PLAIN)(), SAMPLE_RATE, MOST_ROUNDING_DB, runtime, exact=exact)
    best = as_served(Backend(**choice["backend"]))
    for path in Path(graphs).glob("stage*.onnx"):
        best.precompile(path, folder)
    return choice
