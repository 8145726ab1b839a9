"""Makes the data that is shipped for Kokoro: the predictor's examples, and the average styles.

    python -m firstword_bench.kokoro_examples [--clips N]

measures clips of all the makers' voices and of blends, in about half a core-second each.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
import numpy as np
import onnxruntime
from tqdm import tqdm

from firstword.audio import Floats
from firstword.cli.options import cache_dir_option
from firstword.engines.graphs.builder import Graph
from firstword.engines.kokoro.catalogue import AVERAGE_STYLES, VOICES, VoicePack, mixed, model_file
from firstword.engines.kokoro.corpus import Corpus
from firstword.engines.kokoro.fitting import Fitter
from firstword.engines.kokoro.front import Script
from firstword.engines.kokoro.predictor import SHIPPED, FeatureSpace
from firstword.engines.kokoro.regression import kernel, packed, unpacked
from firstword.engines.kokoro.source import HOP, SOURCE, SPAN, Source, polar
from firstword.engines.kokoro.weights import Weights
from firstword.languages import primary
from firstword_bench.kokoro_voices import obtain

BLENDED_SHARE = 0.35
# For each group of features: its weight, and whether its members have scales of their own.
# Chosen, like the ridge, by leave-one-out error.
SUMMARY_GROUPS = tuple((weight, True) for weight in (6e-3, 2e-3, 1e-3, 3e-4, 3e-4, 3e-4))
GROUPS = (*SUMMARY_GROUPS, (2.4e-2, False), (1e-3, False), (2e-4, False), (1e-3, True))
SUMMARY_AXES, RANK = 384, 512
STAGE_IMPORTANCE = (0.05, 1.0, 0.05, 0.6)  # The source's branches hardly matter.
# What values are rounded to: places, and each component's part in the weighted statistics.
PLACE_STEP, SCORE_STEP, BASIS_STEP = 5e-4, 3e-4, 3e-4


def scripts(packs: Sequence[VoicePack]) -> Iterator[Script]:
    """Each voice in turn, alone or blended, mostly with voices of its own language."""
    random = np.random.default_rng(0)
    for seed, pack in enumerate(cycle(packs)):
        kin = [other for other in packs if primary(other.language) == primary(pack.language)]
        pools = [kin if random.random() < 0.7 else packs for _ in range(2)]
        others = (random.random() < BLENDED_SHARE) * (1 + (random.random() < 0.25))
        parts = [pack, *(pool[int(random.integers(len(pool)))] for pool in pools[:others])]
        shares = random.dirichlet([3] * len(parts)).tolist()
        lessons = Corpus(mixed("", list(zip(parts, shares, strict=True)))).lessons(seed)
        yield next(islice(lessons, int(random.integers(24)), None))


def compress(
    features: Sequence[list[Floats]], targets: Floats, importance: Floats
) -> dict[str, Any]:
    """The arrays that `regression.from_examples` reads."""
    space = _space(features)
    places = packed(np.array([space.place(each) for each in features]), np.array(PLACE_STEP))
    usual = targets.mean(axis=0)
    units = np.stack([np.exp(usual[1]), np.ones_like(usual[1])]) / importance
    y = ((targets - usual) / units).reshape(len(targets), -1)

    # The basis spans what can be predicted: each example, as the others would give it.
    inverse = np.linalg.inv(kernel(unpacked(places, np.array(PLACE_STEP))))
    predicted = y - (inverse / np.diag(inverse)[:, None]).astype(np.float32) @ y
    mixtures = np.linalg.eigh((predicted @ predicted.T).astype(np.float64))[1][:, : -RANK - 1 : -1]
    basis = mixtures.T.astype(np.float32) @ predicted
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    scores = y @ basis.T
    # One absolute step for all, so the weak components take few values and compress well.
    steps = (BASIS_STEP / scores.std(axis=0))[:, None, None].astype(np.float32)
    score_step = np.array(SCORE_STEP * np.sqrt(y.shape[1]), np.float32)
    return asdict(space) | {
        "usual": usual,
        "units": units,
        "places": places,
        "places_step": np.array(PLACE_STEP, np.float32),
        "scores": packed(scores, score_step),
        "scores_step": score_step,
        "basis": packed(basis.reshape(len(basis), *usual.shape), steps),
        "basis_step": steps,
    }


def _space(features: Sequence[list[Floats]]) -> FeatureSpace:
    groups = [np.array(group, np.float32) for group in zip(*features, strict=True)]
    scales = []
    for group, (weight, own_scales) in zip(groups, GROUPS, strict=True):
        variance = group.var(axis=0) if own_scales else group.var(axis=0).mean()
        scales.append(
            np.sqrt(weight / group.shape[1] / (variance + 1e-10)) * np.ones_like(group[0])
        )
    x, scale = np.concatenate(groups, axis=1), np.concatenate(scales)
    width = sum(group.shape[1] for group in groups[: len(SUMMARY_GROUPS)])
    summary = ((x - x.mean(axis=0)) * scale)[:, :width]
    axes = np.linalg.eigh(summary.T @ summary)[1].T[: -SUMMARY_AXES - 1 : -1]
    return FeatureSpace(x.mean(axis=0), scale, np.rint(axes * 512) / 512)  # Which compresses.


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


@click.command()
@click.option("--clips", default=2500, show_default=True)
@cache_dir_option
def main(clips: int, cache_dir: Path) -> None:
    packs = obtain(VOICES, cache_dir)
    styles = np.array([pack.styles.mean(axis=0) for pack in packs])
    np.save(AVERAGE_STYLES, styles.astype(np.float16))
    np.savez(SOURCE, **asdict(measure_source(Weights(model_file(cache_dir)))))
    fitter = Fitter(cache_dir)
    measured = map(fitter.measure, tqdm(islice(scripts(packs), clips), total=clips))
    features, targets = zip(*measured, strict=True)
    styling = fitter.generator.styling
    importance = styling.importance(styling.affines(styles.mean(axis=0)), STAGE_IMPORTANCE)
    np.savez_compressed(SHIPPED, **compress(features, np.array(targets), importance))


if __name__ == "__main__":
    main()
