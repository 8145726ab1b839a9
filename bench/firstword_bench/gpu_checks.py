"""Holds torch's audio to ONNX Runtime's. The tests and the GPU benchmark both use these."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from firstword.audio import Floats
from firstword.audio.quality import snr_db
from firstword.engines.engine import Delivery, Engine
from firstword.engines.kokoro.front import Front
from firstword.engines.kokoro.generator import Generator
from firstword.engines.kokoro.networks import prepared_graphs
from firstword.engines.pipeline import render
from firstword.runtimes import Feed, Network, StepControl
from firstword.runtimes.backends import PLAIN, Backend
from firstword.text.segments import Passage
from firstword.text.spoken import speak

LEAST_SNR_DB = 50
PIPER_VOICE = "en_US-ljspeech-medium"


def begin(engine: Engine[Any], text: str, **delivery: Any) -> Any:
    language = engine.voice.languages[0]
    segment = speak(Passage.whole(text), language)
    return engine.begin(segment, Delivery(language, **{"seed": 1, **delivery}))


def alone(engine: Engine[Any], text: str, **delivery: Any) -> Floats:
    speech, pieces = begin(engine, text, **delivery), []
    engine.plan([speech], StepControl())
    while speech.remaining:
        pieces += engine.advance([speech], speech.remaining, StepControl())
    return np.concatenate(pieces)


def in_a_crowd(
    engine: Engine[Any], texts: Sequence[str], seed: int = 0, **delivery: Any
) -> list[Floats]:
    """Each text's audio, while the others join and end, and strangers join and are cancelled."""
    chance, waiting = random.Random(seed), list(enumerate(texts))
    heard: list[list[Floats]] = [[] for _ in texts]
    speaking: list[tuple[Any, list[Floats] | None]] = []
    while waiting or speaking:
        count = chance.randint(1, max(2, len(texts) // 3))
        joining, waiting = waiting[:count], waiting[count:]
        fresh: list[tuple[Any, list[Floats] | None]] = [
            (begin(engine, text, **delivery), heard[index]) for index, text in joining
        ]
        if fresh:
            fresh.append((begin(engine, chance.choice(texts), seed=2), None))
            engine.plan([speech for speech, _ in fresh], StepControl())
        speaking += fresh
        chance.shuffle(speaking)
        samples = round(chance.choice((0.01, 0.1, 0.8)) * engine.voice.sample_rate)
        pieces = engine.advance([speech for speech, _ in speaking], samples, StepControl())
        for (_, kept), piece in zip(speaking, pieces, strict=True):
            if kept is not None:
                kept.append(piece)
        speaking = [pair for pair in speaking if pair[0].remaining and pair[1] is not None]
    return [np.concatenate(pieces) for pieces in heard]


class _Twin:
    """Gives ONNX Runtime's outputs, and notes how near torch comes on the same inputs."""

    rows_at_once = 1

    def __init__(self, graph: Path, backend: Backend, found: dict[str, float]) -> None:
        self._networks = PLAIN.load(graph), backend.load(graph)
        self._name, self._found, self.inputs = graph.stem, found, self._networks[0].inputs

    def run(self, feed: Feed, control: StepControl) -> Sequence[Floats]:
        expected, outputs = (network.run(feed, control) for network in self._networks)
        for reference, output in zip(expected, outputs, strict=True):
            if "mask" in feed:  # What lies on padding means nothing.
                mask = feed["mask"].repeat(output.shape[1] // feed["mask"].shape[1], axis=1)
                reference, output = reference * mask, output * mask
            least = np.minimum(self._found.get(self._name, np.inf), snr_db(reference, output))
            self._found[self._name] = float(least)
        return expected


def kokoro_stages(
    engine: Any, texts: Sequence[str], cache_dir: Path, device: str
) -> Iterator[tuple[str, float]]:
    """Each graph's SNR on a batch of real inputs, and then that of the stages as one chain.

    `engine` is a Kokoro voice that streams on torch.
    """
    graphs, found = prepared_graphs(cache_dir), dict[str, float]()
    backend = Backend("torch", device=device)

    class Twins(Backend):
        @property
        def plain(self) -> Backend:
            return self

        def load(self, graph: Path, *_: Any, **__: Any) -> Network:
            measures = graph.stem.startswith("measure")  # Those are held by their result, below.
            return PLAIN.load(graph) if measures else _Twin(graph, backend, found)

    control, predictor = StepControl(), engine._predictor
    scripts = [begin(engine, text).scripts[0] for text in texts]
    plans = Front(graphs.folder, Twins()).read(scripts, control)
    reference = Generator(graphs, Twins())
    clip = reference.decode(plans, control)[0]
    statistics = reference.predict(clip, predictor, control)
    assert statistics is not None
    generators = reference, Generator(graphs, backend)
    clips = (render(g.pipeline, g.begin(clip, statistics, control), control) for g in generators)
    yield "chain", snr_db(*clips)
    yield "chain, measured", snr_db(*(each.whole(clip, control) for each in generators))
    yield from found.items()
