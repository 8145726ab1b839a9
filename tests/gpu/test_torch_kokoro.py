"""Kokoro on torch: each graph by its SNR, and whole clips by the quality gate."""

import pytest

from firstword.audio.quality import difference
from firstword.engines.engine import EngineSettings
from firstword.engines.kokoro.networks import _networks
from firstword.engines.loading import load_engine
from firstword.runtimes import StepControl
from firstword_bench.gpu_checks import LEAST_SNR_DB, alone, begin, kokoro_stages

TEXTS = ["Yes.", "Not yet."]


@pytest.fixture(scope="module")
def kokoro(packs, cache_dir, device):
    yield load_engine("af_heart", EngineSettings(cache_dir, False, "torch", device))
    _networks.cache_clear()


@pytest.fixture(scope="module")
def exact(packs, cache_dir):
    return load_engine("af_heart", EngineSettings(cache_dir, exact=True))


def test_each_stage_on_identical_inputs(kokoro, cache_dir, device):
    found = dict(kokoro_stages(kokoro, TEXTS, cache_dir, device))
    assert {"text", "prosody", "decoder", "stage0", "stage4", "chain"} <= found.keys()
    assert all(snr >= LEAST_SNR_DB for snr in found.values()), found


def test_a_batch_passes_the_gate(kokoro, exact):
    speeches = [begin(kokoro, text) for text in TEXTS]
    kokoro.plan(speeches, StepControl())
    clips = kokoro.advance(speeches, max(speech.remaining for speech in speeches), StepControl())
    assert difference([alone(exact, text) for text in TEXTS], clips, 24000).passes(1.3)


def test_what_cannot_stream_is_spoken_whole_on_the_device(kokoro, exact, monkeypatch):
    monkeypatch.setattr(kokoro, "_predictor", None)
    expected, audio = (alone(engine, "Yes.") for engine in (exact, kokoro))
    assert difference([expected], [audio], 24000).passes(0.6)
