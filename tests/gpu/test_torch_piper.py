"""Piper on torch makes ONNX Runtime's audio, whatever else is in the batch."""

import numpy as np
import pytest

from firstword.audio.quality import difference, snr_db
from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine
from firstword.engines.piper.networks import Script
from firstword.errors import FirstwordError, Status
from firstword.runtimes import AbortedError, StepControl
from firstword.runtimes.pytorch import LAYOUTS
from firstword_bench.gpu_checks import LEAST_SNR_DB, PIPER_VOICE, alone, begin, in_a_crowd
from tests.piper.tiny_voice import export_voice

torch = pytest.importorskip("torch")

TEXTS = ["Oh", "Yes.", "The oven is hot.", "Shall I lock the back door?", "No, not yet.", "Done!"]


def assert_match(expected, clips):
    assert all(snr_db(*pair) >= LEAST_SNR_DB for pair in zip(expected, clips, strict=True))


@pytest.fixture(scope="module")
def expected(reference):
    return [alone(reference, text) for text in TEXTS]


@pytest.fixture
def slots(piper):
    return piper._network.pipeline.chain.slots


def test_alone(piper, expected):
    assert_match(expected, [alone(piper, text) for text in TEXTS])


def test_with_streams_joining_ending_and_cancelled(piper, expected, slots):
    free = len(slots.free)
    slots._memory.fill_(np.nan)  # The worst that an earlier stream could leave behind.
    assert_match(expected, in_a_crowd(piper, TEXTS))
    assert len(slots.free) == free


def test_a_segment_shorter_than_any_window(piper, reference):
    expected, audio = (
        engine._network.render(Script([1, 0, 2], speed=4), StepControl())
        for engine in (reference, piper)
    )
    assert len(audio) < 16 * 256
    assert_match([expected], [audio])


def test_a_segment_longer_than_a_slot_and_than_any_bucket(piper, reference, device):
    text = "the kettle and the old lamp and " * (4 if device == "cpu" else 16)
    assert len(begin(piper, text).script.ids) > LAYOUTS[device].segments.lengths[-1]
    speeches = [begin(piper, "Yes."), begin(piper, text)]
    piper.plan(speeches, StepControl())
    assert speeches[1].remaining > 384 * 256
    clips = piper.advance(speeches, speeches[1].remaining, StepControl())
    assert_match([alone(reference, "Yes."), alone(reference, text)], clips)


def test_speech_goes_on_when_every_slot_is_taken(piper, expected, slots, monkeypatch):
    monkeypatch.setattr(slots, "free", slots.free[:1])
    assert_match(expected[:3], in_a_crowd(piper, TEXTS[:3], seed=1))


def test_a_slot_is_freed_by_dropping_its_speech_or_by_its_end(piper, slots):
    free, speeches = len(slots.free), [begin(piper, text) for text in TEXTS[2:4]]
    piper.plan(speeches, StepControl())
    piper.advance(speeches, 1, StepControl())
    assert len(slots.free) == free - 2
    speeches.pop()
    assert len(slots.free) == free - 1
    piper.advance(speeches, speeches[0].remaining, StepControl())
    assert len(slots.free) == free


def test_a_step_gives_way_and_can_be_aborted(piper):
    speech = begin(piper, "This sentence lasts for a good while longer than one window does.")
    piper.plan([speech], StepControl())
    assert len(piper.advance([speech], speech.remaining, StepControl(ends_at=0))[0])
    assert speech.remaining
    with pytest.raises(AbortedError):
        piper.advance([speech], 1, StepControl(aborted=True))


def test_an_id_outside_the_model_never_reaches_the_device(piper):
    with pytest.raises(IndexError):
        piper._network.plan([Script([1, 9999, 2])], StepControl())


def test_running_out_of_memory_refuses_that_work_alone(piper, expected, monkeypatch, cache_dir):
    def exhausted(*_, **__):
        raise torch.OutOfMemoryError

    current = begin(piper, TEXTS[2])
    piper.plan([current], StepControl())
    with monkeypatch.context() as patch:
        patch.setattr(torch, "tensor", exhausted)
        for new_work in (
            lambda: piper.plan([begin(piper, "on and on " * 80)], StepControl()),
            lambda: load_engine(PIPER_VOICE, EngineSettings(cache_dir, runtime="torch")),
        ):
            with pytest.raises(FirstwordError, match="no memory left") as refusal:
                new_work()
            assert refusal.value.status is Status.RESOURCE_EXHAUSTED
    assert torch.backends.cudnn.enabled
    assert_match(expected[2:3], piper.advance([current], current.remaining, StepControl()))


def test_half_precision_passes_the_gate(piper, reference, device):
    from firstword.engines.piper.networks import StreamedNetwork
    from firstword.runtimes.backends import Backend

    stages = [{"margin": s.margin, "longest": 0, "factor": s.factor} for s in piper._network.stages]
    half = StreamedNetwork(
        piper._network.folder, stages, Backend("torch", device=device, float16=True)
    )
    script = Script(begin(piper, "Yes.").script.ids)
    expected, audio = (
        network.render(script, StepControl()) for network in (reference._network, half)
    )
    assert 30 < snr_db(expected, audio) < 80
    assert difference([expected], [audio], piper.voice.sample_rate).passes(0.7)


def test_speakers_share_a_batch(device, tmp_path):
    model = str(export_voice(tmp_path / "trio.onnx", speakers=3))
    reference = load_engine(model, EngineSettings(tmp_path, exact=True))
    engine = load_engine(model, EngineSettings(tmp_path, True, "torch", device))
    speeches = [begin(engine, "Not yet.", speaker=name) for name in engine.voice.speakers]
    engine.plan(speeches, StepControl())
    expected = [alone(reference, "Not yet.", speaker=name) for name in engine.voice.speakers]
    assert snr_db(*expected[:2]) < LEAST_SNR_DB
    assert_match(expected, engine.advance(speeches, max(map(len, expected)), StepControl()))
