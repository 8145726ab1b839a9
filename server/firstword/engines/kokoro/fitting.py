"""Fits a voice's predictor and checks it against the published graph. A server never does this."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import onnxruntime
from tqdm import tqdm

from firstword.audio import Floats
from firstword.audio.quality import Difference, difference
from firstword.engines.graphs.builder import Graph
from firstword.engines.kokoro.catalogue import VoicePack, model_file
from firstword.engines.kokoro.corpus import REPLY_IDS, Corpus
from firstword.engines.kokoro.front import STYLE, Front, Script
from firstword.engines.kokoro.generator import Generator
from firstword.engines.kokoro.generator_graphs import Built, build_stages
from firstword.engines.kokoro.predictor import Predictor
from firstword.engines.kokoro.published import Published
from firstword.engines.kokoro.regression import regress
from firstword.engines.kokoro.shared import prepared_graphs, without_int8
from firstword.engines.kokoro.source import HOP, SAMPLE_RATE, SPAN, Source, polar
from firstword.engines.kokoro.streaming import Streamer
from firstword.engines.kokoro.weights import Weights
from firstword.errors import FirstwordError, Status
from firstword.runtimes import StepControl
from firstword.runtimes.backends import Backend, candidates

LESSONS = (240, 480)  # The second only if the first falls short.
STAGE_IMPORTANCE = (0.05, 1.0, 0.05, 0.6)  # The source's branches hardly matter.


class Fitter:
    def __init__(self, cache_dir: Path) -> None:
        model = model_file(cache_dir)
        graphs = prepared_graphs(cache_dir, model)
        # The coarsest arithmetic here is the quickest to collect with and the strictest to check.
        backend = candidates(None, exact=False)[-1]
        backend = without_int8(backend) if backend.bfloat16 else Backend()
        weights = Weights(model)
        self._stages = list(build_stages(weights))
        self._source = measure_source(weights)
        self._front, self._published = Front(graphs.folder), Published(model)
        self._generator = Generator(graphs, backend, measure_all=True)

    def fit(self, pack: VoicePack) -> Predictor:
        corpus = Corpus(pack)
        scripts, checks = corpus.lessons(), corpus.checks()
        importance = _importance(self._stages, pack.styles.mean(axis=0))
        examples: list[tuple[list[Floats], Floats]] = []
        for count in LESSONS:
            more = list(islice(scripts, count - len(examples)))
            examples += map(self.measure, tqdm(more, f"Fitting {pack.name}", unit="phrase"))
            features, statistics = zip(*examples, strict=True)
            predictor = Predictor(regress(features, statistics, importance), self._source, ())
            predictor = replace(predictor, checks=self._check(predictor, checks))
            if predictor.passes:
                break
        return predictor

    def measure(self, script: Script) -> tuple[list[Floats], Floats]:
        """A clip's features, and its true statistics."""
        control = StepControl()
        (prosody,) = self._front.read([script], control)
        (rows,) = self._generator.decode([prosody], control)
        spectra = self._source.spectra(prosody.pitch)
        statistics, _ = self._generator.measure(prosody, rows, spectra, control)
        return self._generator.features(prosody, rows, control), statistics

    def _check(self, predictor: Predictor, scripts: list[Script]) -> tuple[Difference, ...]:
        streamer, pairs = Streamer(self._generator, predictor), []
        for script in tqdm(scripts, "Checking it", unit="phrase"):
            (prosody,) = self._front.read([script], StepControl())
            exact, streamed = (
                self._published.trimmed(prosody, StepControl()),
                streamer.render(prosody, StepControl()),
            )
            # A predictor that declines an ordinary phrase has failed on it.
            pairs.append((exact, np.zeros_like(exact) if streamed is None else streamed))
        replies = [p for p, s in zip(pairs, scripts, strict=True) if len(s.ids) - 2 < REPLY_IDS]
        return tuple(
            difference([exact for exact, _ in group], [ours for _, ours in group], SAMPLE_RATE)
            for group in (pairs, replies)
        )


def fit_and_keep(pack: VoicePack, cache_dir: Path, path: Path) -> Predictor:
    """One that fails its check is kept too, so that it is not fitted again."""
    try:
        predictor = Fitter(cache_dir).fit(pack)
        predictor.save(path)
    except OSError as error:
        raise FirstwordError(
            f"cannot fit {pack.name} in {cache_dir} ({error.strerror or error}): "
            "free some space there, or name a writable folder with --cache-dir",
            Status.UNAVAILABLE,
        ) from error
    return predictor


def measure_source(weights: Weights) -> Source:
    """Runs the published transform on impulses, and on the source of an unvoiced stretch."""
    mix = np.append(weights.of("l_linear/MatMul")[0], weights.of("l_linear/Add")[0])
    graph, window = Graph(), weights.of("generator/STFT")[1]
    waves = graph.input("impulses", [SPAN, SPAN]).op(
        "Concat", graph.input("flat", [1, SPAN]).op("Tanh"), axis=0
    )
    model = graph.model(y=waves.op("STFT", HOP, window, SPAN))
    feed = {"impulses": np.eye(SPAN, dtype=np.float32), "flat": np.full((1, SPAN), mix[-1])}
    parts = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)[0][:, 0]
    return Source(mix, parts[:-1].transpose(0, 2, 1).reshape(SPAN, -1), polar(*parts[-1].T))


def _importance(stages: Sequence[Built], style: Floats) -> Floats:
    """How strongly an error in each statistic comes through the convolution after its norm."""
    columns = []
    for built, weight in zip((s for s in stages if s.convs), STAGE_IMPORTANCE, strict=True):
        for gain, conv in zip(built.gains, built.convs, strict=True):
            steady = np.linalg.norm(conv.weight.sum(axis=2), axis=0)
            varying = np.hypot(steady, np.linalg.norm(conv.weight, axis=(0, 2))) / np.sqrt(2)
            effect = np.abs(gain.weight[:, :, 0] @ style[:STYLE] + gain.bias) * [steady, varying]
            columns.append(weight * np.maximum(effect / np.median(effect), 0.1))
    return np.concatenate(columns, axis=1, dtype=np.float32)
