"""The choice of arithmetic, and what is kept with it."""

import itertools

import numpy as np
import pytest

from firstword.audio.quality import difference
from firstword.engines.choosing import choose
from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine
from firstword.runtimes.backends import Backend
from firstword_bench.gpu_checks import alone

TONE = np.sin(np.arange(8000, dtype=np.float32))
SLOW, QUICK = Backend(), Backend("openvino", int8=True)


@pytest.mark.parametrize("busy_from", range(7))
def test_a_busy_moment_does_not_decide_the_choice(busy_from, monkeypatch):
    runs = itertools.count()

    def time_taken(render, **_):
        busy = busy_from <= next(runs) < busy_from + 4
        return (0.1 if render.backend == QUICK else 0.2) * (10 if busy else 1)

    def load(backend):
        def render():
            return [TONE]

        render.backend = backend
        return render

    monkeypatch.setattr("firstword.engines.choosing.candidates", lambda *_, **__: [SLOW, QUICK])
    monkeypatch.setattr("firstword.engines.choosing.timeit.timeit", time_taken)
    assert Backend(**choose(load, [TONE], 16000, 0.7, None, exact=False)["backend"]) == QUICK


def test_arithmetic_that_cannot_run_is_passed_over(monkeypatch):
    def load(backend):
        if backend == QUICK:
            raise RuntimeError("no kernel for this CPU")
        return lambda: [TONE]

    monkeypatch.setattr("firstword.engines.choosing.candidates", lambda *_, **__: [SLOW, QUICK])
    assert Backend(**choose(load, [TONE], 16000, 0.7, None, exact=False)["backend"]) == SLOW


def test_a_prepared_voice_compiles_nothing_even_for_a_clip_shorter_than_its_windows(
    cache_dir, monkeypatch
):
    from firstword.runtimes.openvino_runtime import _core

    settings = EngineSettings(cache_dir, runtime="openvino")
    try:
        monkeypatch.setattr(type(_core()), "compile_model", pytest.fail)
    except ImportError:
        pytest.skip("needs OpenVINO")
    engines = [
        load_engine("en_US-ljspeech-medium", s) for s in (EngineSettings(cache_dir, True), settings)
    ]
    expected, audio = (
        [alone(engine, "Oh", speed=4), alone(engine, "Not yet.")] for engine in engines
    )
    assert len(audio[0]) < 12 * 256
    assert difference(expected, audio, 22050).passes(1)
