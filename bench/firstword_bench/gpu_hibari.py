"""Holds hibari on torch to ONNX Runtime, a network at a time.

On a CPU its durations and pitch come from int8, as the published model's do. Torch's come from
float32, so the two engines' clips do not line up, and each part is given the same input instead.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from firstword.audio import Floats
from firstword.audio.quality import snr_db
from firstword.engines.hibari.networks import Networks, Plan
from firstword.engines.hibari.timing import sounding
from firstword.runtimes import StepControl
from firstword.runtimes.backends import PLAIN
from firstword_bench.gpu_checks import begin


def hibari_checks(engine: Any, reference: Any, texts: Sequence[str]) -> Iterator[tuple[str, float]]:
    """The SNR of each result. Both engines are in float32."""
    scripts, ours = [begin(engine, text).script for text in texts], engine.networks
    floats = Networks(ours.folder, ours.margins, PLAIN, planner=PLAIN)
    plans = [floats.plan([script], StepControl())[0] for script in scripts]
    pairs = list(zip(plans, ours.plan(scripts, StepControl()), strict=True))
    for name in ("features", "pitch", "energy"):
        snrs = [snr_db(getattr(expected, name), getattr(plan, name)) for expected, plan in pairs]
        # Not the very least, since rounding may fairly tip one text's durations.
        yield name, float(np.sort(snrs)[len(snrs) // 4])
    yield "audio", min(map(snr_db, *from_the_same_plans([reference, engine], texts)))


def from_the_same_plans(engines: Sequence[Any], texts: Sequence[str]) -> list[list[Floats]]:
    """Each engine's clips, from the first one's plans."""
    scripts = [begin(engines[0], text).script for text in texts]
    plans = engines[0].networks.plan(scripts, StepControl())
    return [_decoded(engine, plans) for engine in engines]


def _decoded(engine: Any, plans: Sequence[Plan]) -> list[Floats]:
    """All in one batch."""
    networks = engine.networks
    runs = [networks.begin(plan, sounding(plan.energy, plan.steps), 0) for plan in plans]
    clips: list[Floats] = networks.pipeline.advance(
        runs, max(run.remaining for run in runs), StepControl()
    )
    return clips
