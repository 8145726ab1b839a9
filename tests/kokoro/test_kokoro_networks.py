"""Our graphs against the published one, with no predictor."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstword.audio.quality import difference, snr_db
from firstword.engines.kokoro.catalogue import MOST_PHONEMES, model_file
from firstword.engines.kokoro.fitting import measure_source
from firstword.engines.kokoro.generator import Generator
from firstword.engines.kokoro.parts import split
from firstword.engines.kokoro.shared import prepared_graphs, shared
from firstword.engines.kokoro.weights import Weights
from firstword.engines.pipeline import render
from firstword.phonemes.misaki import IDS
from firstword.phonemes.transcription import NO_WORD, Transcription
from firstword.runtimes import StepControl
from firstword.runtimes.backends import Backend
from tests.kokoro.speaking import RATE, begin


@pytest.fixture(scope="module")
def graphs(packs, cache_dir):
    return prepared_graphs(cache_dir, model_file(cache_dir))


@pytest.fixture(scope="module")
def generator(graphs):
    return Generator(graphs, Backend(), measure_all=True)


def test_true_statistics_give_the_published_audio(exact, cache_dir, generator):
    weights, networks, control = Weights(model_file(cache_dir)), shared(cache_dir), StepControl()
    (prosody,) = networks.front.read(begin(exact, "Sure, it is.").scripts, control)
    (rows,) = generator.decode([prosody], control)
    spectra = measure_source(weights).spectra(prosody.pitch)
    statistics, samples = generator.measure(prosody, rows, spectra, control)
    whole = samples.flatten()
    # The source's phases follow rounding errors, so only the spectrum can match.
    published = networks.published.render(prosody.script, control)
    assert difference([published], [whole], RATE).passes(0.6)

    run, pieces = generator.begin(prosody, rows, spectra, statistics), []
    while run.remaining:
        pieces += generator.pipeline.advance([run], 3000, control)
    kept = prosody.audible
    assert snr_db(whole[kept.start : kept.stop], np.concatenate(pieces)) > 80

    statistics[:, :6144] = 0  # Those of the early stages.
    run = generator.begin_short(prosody, rows, spectra, statistics, control)
    assert snr_db(whole[kept.start : kept.stop], render(generator.pipeline, run, control)) > 80


def test_padding_changes_nothing(exact, cache_dir, generator):
    front, control = shared(cache_dir).front, StepControl()
    scripts = [begin(exact, text).scripts[0] for text in ("No.", "That one is much longer.")]
    (alone,), (padded, longer) = front.read(scripts[:1], control), front.read(scripts, control)
    assert np.array_equal(alone.frames, padded.frames)
    assert snr_db(alone.pitch, padded.pitch) > 80
    rows = generator.decode([padded, longer], control)[0]
    assert snr_db(generator.decode([alone], control)[0], rows) > 80


def test_a_clip_with_no_loud_part_is_not_trimmed(exact, cache_dir):
    (prosody,) = shared(cache_dir).front.read(begin(exact, "No.").scripts, StepControl())
    quiet = replace(prosody, energy=np.full_like(prosody.energy, -9))
    assert quiet.audible == range(300 * len(prosody.energy))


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
