"""Streamed audio against the published graphs, through gRPC."""

import json
from unittest.mock import Mock

import grpc
import numpy as np
import pytest

from firstword.audio.quality import difference, snr_db
from firstword.engines.piper import one_core, prepare
from firstword.engines.piper.catalogue import published_voice
from firstword.engines.piper.networks import Script, StreamedNetwork
from firstword.runtimes import StepControl
from firstword.runtimes.backends import Backend
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1.speech_pb2_grpc import SpeechServiceStub
from tests.piper.published import aligned, piper_voice, published_audio
from tests.piper.tiny_voice import SPEAKERS, export_voice
from tests.servers import Server, say

VOICES = ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"]
TEXTS = [
    "Yes.",
    "The museum opens late on Thursdays.",
    "Nobody expected the old wooden bridge to survive such a long and bitter winter.",
]
PLAIN = {"variation": 0, "format": {"encoding": wire.ENCODING_PCM_F32LE}}


@pytest.fixture(scope="module")
def exact():
    with Server("--precision", "exact", *(f"--voice={name}" for name in VOICES)) as server:
        yield server


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices")
    models = [
        export_voice(folder / "trio.onnx", speakers=3, default_speaker_id=1),
        export_voice(folder / "odd.onnx", stochastic_durations=False),
    ]
    flags = ["--precision", "exact", "--cache-dir", folder, *(f"--voice={m}" for m in models)]
    with Server(*flags) as server:
        yield server, folder


@pytest.mark.parametrize("name", VOICES)
def test_exact_audio_matches_the_published_graph_with_one_gain(exact, cache_dir, name):
    voice, gains = piper_voice(published_voice(name, cache_dir).model), []
    for text in TEXTS:
        heard, published = (
            say(exact.address, text, voice=name, **PLAIN),
            published_audio(voice, text),
        )
        reference, gain = aligned(published, heard.samples)
        assert snr_db(reference, heard.samples) >= 55
        assert np.square(reference / gain).sum() > 0.999 * np.square(published).sum()
        assert not heard.segments[0].times_estimated
        gains.append(gain)
    assert gains == pytest.approx([gains[0]] * len(TEXTS), rel=1e-3)


@pytest.mark.parametrize("name", VOICES)
def test_fast_audio_passes_the_quality_gate(cache_dir, name):
    voice = piper_voice(published_voice(name, cache_dir).model)
    with Server(f"--voice={name}") as server:
        clips = [say(server.address, text, **PLAIN).samples for text in TEXTS]
    pairs = zip(TEXTS, clips, strict=True)
    references = [aligned(published_audio(voice, text), clip)[0] for text, clip in pairs]
    assert difference(references, clips, 22050).passes(0.7)


def test_voices_are_at_a_speaking_level_and_start_with_sound(exact):
    clips = [say(exact.address, TEXTS[2], voice=name).samples for name in VOICES]
    levels = [20 * np.log10(np.sqrt(np.square(clip).mean())) for clip in clips]
    assert all(-27 < level < -16 for level in levels)
    for clip in clips:
        assert np.abs(clip[:110]).max() > 0.01
        assert np.abs(clip).max() < 0.995


def test_each_speaker_of_a_generated_voice_matches(generated):
    server, folder = generated
    voice = piper_voice(folder / "trio.onnx")
    for speaker, index in (SPEAKERS | {"": 1}).items():
        heard = say(server.address, TEXTS[1], speaker=speaker, **PLAIN)
        reference, _ = aligned(published_audio(voice, TEXTS[1], index), heard.samples)
        # Random weights make noise that is loud to its very ends, which are therefore faded.
        assert snr_db(reference[20:-20], heard.samples[20:-20]) >= 55
        assert not heard.segments[0].times_estimated


def test_voices_are_listed_with_their_speakers(generated):
    with grpc.insecure_channel(generated[0].address) as channel:
        trio, odd = SpeechServiceStub(channel).ListVoices(wire.ListVoicesRequest()).voices
    assert (trio.name, trio.engine, trio.sample_rate_hz) == ("trio", "piper", 16000)
    assert (list(trio.speakers), list(odd.speakers)) == (list(SPEAKERS), [])
    assert set(trio.controls) - set(odd.controls) == {"seed", "rate", "phoneme_times"}


def test_a_voice_of_unknown_structure_still_speaks_and_the_log_says_how(generated):
    server, folder = generated
    heard = say(server.address, TEXTS[1], voice="odd", **PLAIN)
    reference, _ = aligned(
        published_audio(piper_voice(folder / "odd.onnx"), TEXTS[1]), heard.samples
    )
    assert snr_db(reference[20:-20], heard.samples[20:-20]) >= 55
    assert heard.segments[0].times_estimated
    assert any("odd will speak a segment at a time" in line for line in server.lines)


@pytest.mark.parametrize("place", ["PublishedNetwork", "find_weights", "StreamedNetwork"])
@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("Exception: std::bad_alloc")])
def test_a_shortage_is_not_taken_for_a_fault_of_the_voice(
    generated, tmp_path, monkeypatch, place, error
):
    monkeypatch.setattr(prepare, place, Mock(side_effect=error))
    model = generated[1] / "trio.onnx"
    with pytest.raises(MemoryError):
        prepare.build_graphs(tmp_path, model, f"{model}.json")


def test_the_forms_for_one_core_make_the_same_audio(generated, tmp_path, monkeypatch):
    monkeypatch.setattr(one_core, "WORTHWHILE", np.inf)
    [graphs] = (generated[1] / "prepared").glob(f"trio-{'?' * 16}")
    stages = json.loads((graphs / "manifest.json").read_bytes())["facts"]["stages"]
    one_core.build_forms(tmp_path, graphs, generated[1] / "trio.onnx")
    forms = tuple(tmp_path.iterdir())
    assert len(forms) == len(stages) - 1
    network = StreamedNetwork(graphs, stages, Backend(precompiled=forms))
    for ids in 3, 41, 200:
        script = Script([*range(ids)], speaker=2, noise=0.5)
        alone, crowded = (network.render(script, StepControl(flag)) for flag in (True, False))
        assert 70 < snr_db(alone, crowded) < 150  # Close, and yet by other arithmetic.
