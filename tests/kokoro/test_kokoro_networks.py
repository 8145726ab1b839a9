"""Our graphs against each other and the published one, with no predictor."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstword.audio.quality import snr_db
from firstword.engines.kokoro import generator as generator_module
from firstword.engines.kokoro.catalogue import MOST_PHONEMES
from firstword.engines.kokoro.generator import Generator
from firstword.engines.kokoro.networks import load_generator, prepared_graphs
from firstword.engines.kokoro.parts import split
from firstword.engines.pipeline import render
from firstword.phonemes.misaki import IDS
from firstword.phonemes.transcription import NO_WORD, Transcription
from firstword.runtimes import StepControl, onnx_runtime
from firstword.runtimes.backends import PLAIN
from tests.kokoro.speaking import begin

LEAST_SNR_DB = 60


@pytest.fixture(scope="module")
def front(exact):
    return exact._networks.front


@pytest.fixture(scope="module")
def generator(packs, cache_dir):
    return load_generator(cache_dir, PLAIN)


def test_every_form_gives_the_same_audio(exact, cache_dir, front, generator, monkeypatch):
    control = StepControl()
    (clip,) = generator.decode(front.read(begin(exact, "Sure.").scripts, control), control)
    direct = Generator(prepared_graphs(cache_dir), PLAIN, streams=False)
    statistics, samples = direct.measure(clip, control)
    expected = samples[clip.plan.audible.start : clip.plan.audible.stop, 0]
    assert snr_db(expected, generator.whole(clip, control)) > LEAST_SNR_DB

    late = statistics.copy()
    late[:, :6144] = 0  # A short clip has those of its early stages measured.
    run = generator.begin(clip, late, control)
    assert snr_db(expected, render(generator.pipeline, run, control)) > LEAST_SNR_DB

    monkeypatch.setattr(generator_module, "SHORTEST_FRAMES", 1000)
    run = generator.begin(clip, statistics * 0, control)
    assert snr_db(expected, render(generator.pipeline, run, control)) > LEAST_SNR_DB

    monkeypatch.setattr(generator, "_stages_to_measure", lambda _: 0)
    run, pieces = generator.begin(clip, statistics, control), []
    while run.remaining:
        pieces += generator.pipeline.advance([run], 3000, control)
    assert snr_db(expected, np.concatenate(pieces)) > LEAST_SNR_DB


def test_streaming_and_measuring_share_their_large_weights(generator):
    held = dict(onnx_runtime._weights)
    networks = [*generator.pipeline.networks, *generator._measuring]
    used = [id(weight) for network in networks for weight in network._weights.values()]
    assert len(used) == 2 * len(set(used)) == 2 * len(held)


def test_padding_changes_nothing(exact, front, generator):
    control = StepControl()
    scripts = [begin(exact, text).scripts[0] for text in ("No.", "That one is much longer.")]
    (alone,), (padded, longer) = front.read(scripts[:1], control), front.read(scripts, control)
    assert np.array_equal(alone.frames, padded.frames)
    assert snr_db(alone.pitch, padded.pitch) > 80
    rows = generator.decode([padded, longer], control)[0].rows
    assert snr_db(generator.decode([alone], control)[0].rows, rows) > 80


def test_a_clip_with_no_loud_part_is_not_trimmed(exact, front):
    (plan,) = front.read(begin(exact, "No.").scripts, StepControl())
    quiet = replace(plan, energy=np.full_like(plan.energy, -9))
    assert quiet.audible == range(300 * len(plan.energy))


@given(st.lists(st.tuples(st.sampled_from("a ,."), st.integers(1, 700)), max_size=8))
def test_parts_fit_the_model_and_lose_nothing(runs):
    ids = tuple(IDS[symbol] for symbol, count in runs for _ in range(count))
    owners = tuple(range(len(ids)))
    parts = list(split(Transcription((0, *ids, 0), (NO_WORD, *owners, NO_WORD))))
    assert all(0 < len(part.ids) - 2 <= MOST_PHONEMES for part in parts)
    assert tuple(each for part in parts for each in part.ids[1:-1]) == ids
    assert tuple(each for part in parts for each in part.owners[1:-1]) == owners
    assert len(parts) <= len(ids) // 200 + 1


def test_a_part_ends_with_a_sentence_if_one_is_near():
    ids = tuple(IDS[symbol] for symbol in "abc " * 60 + "a." + " abc" * 90)
    first, _ = split(Transcription((0, *ids, 0), (NO_WORD,) * (len(ids) + 2)))
    assert first.ids[-2] == IDS["."]
