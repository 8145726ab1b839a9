"""An engine with no model, for tests of scheduling and of faults."""

import threading
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from firstword.core.service import Service
from firstword.core.voices import LoadedVoice, Voices
from firstword.engines.engine import Voice
from firstword.phonemes.transcription import NO_TRANSCRIPTION, Transcription
from firstword.runtimes import Device

RATE = 8000
WORD_SAMPLES = 2400  # 300 ms.


@dataclass
class FakeSpeech:
    text: str
    word_spans: list
    remaining: int
    transcription: Transcription = NO_TRANSCRIPTION
    sounds: tuple = ()


class FakeEngine:
    """Each word is 300 ms of a constant. The word "explode" fails, and clearing `gate` blocks."""

    def __init__(self, name="fake", language="en-US", workers=2, batch=1):
        self.voice = Voice(name, "fake", (language,), RATE, "1")
        self.device = Device("fake", workers, batch)
        self.gate = threading.Event()
        self.gate.set()
        self.entered = threading.Event()
        self.samples_made = 0

    def begin(self, segment, delivery):
        edges = [index * WORD_SAMPLES for index in range(len(segment.words) + 1)]
        return FakeSpeech(segment.spoken_form, list(pairwise(edges)), edges[-1])

    def plan(self, speeches, control):
        for speech in speeches:
            if "explode" in speech.text:
                raise RuntimeError(f"cannot say {speech.text}")

    def advance(self, speeches, samples, control):
        self.entered.set()
        while not self.gate.wait(0.002):
            control.check()
        pieces = []
        for speech in speeches:
            count = min(samples, speech.remaining, RATE)
            speech.remaining -= count
            self.samples_made += count
            pieces.append(np.full(count, 0.25, np.float32))
        return pieces


def fake_service(*engines, **settings):
    """Needs a running event loop, and `await service.close()` afterwards."""
    service = Service(**settings)
    service.voices = Voices([LoadedVoice(engine) for engine in engines or [FakeEngine()]])
    return service
