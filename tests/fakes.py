"""An engine with no model, for tests of scheduling and of faults."""

import threading
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from firstword.core.service import Service
from firstword.core.voices import LoadedVoice, Voices
from firstword.engines.engine import Voice
from firstword.phonemes.transcription import Transcription
from firstword.runtimes import Device
from firstword.text.segments import Ending, Segment

RATE = 8000
WORD_SAMPLES = 2400  # 300 ms.


@dataclass
class FakeSpeech:
    segment: Segment
    made: int = 0
    committed: int = 0
    sounds: tuple = ()

    @property
    def text(self):
        return self.segment.spoken_form

    @property
    def transcription(self):
        """An id a letter. It has no sound for "ŋ"."""
        words = self.segment.words
        unread = tuple(index for index, word in enumerate(words) if "ŋ" in word.text)
        ids = (0,) * len(self.text)
        return Transcription(ids, ids, unread_words=unread, settled_words=len(words))

    @property
    def word_spans(self):
        return list(pairwise(range(0, WORD_SAMPLES * len(self.segment.words) + 1, WORD_SAMPLES)))

    @property
    def remaining(self):
        words = self.committed if self.segment.ending is Ending.OPEN else len(self.segment.words)
        return words * WORD_SAMPLES - self.made


class FakeEngine:
    """Each word is 300 ms of a constant. The word "explode" fails, and clearing `gate` blocks."""

    def __init__(self, name="fake", language="en-US", workers=2, batch=1, **traits):
        self.voice = Voice(name, "fake", (language,), RATE, "1", **traits)
        self.device = Device("fake", workers, batch)
        self.gate = threading.Event()
        self.gate.set()
        self.entered = threading.Event()
        self.samples_made = self.most_ids = 0
        self.delivery = None

    def begin(self, segment, delivery):
        self.delivery = delivery
        return FakeSpeech(segment)

    def commit(self, speech, words):
        assert speech.committed < words < len(speech.segment.words)
        speech.committed = words

    def revise(self, speech, segment):
        speech.segment = segment

    def plan(self, speeches, control):
        for speech in speeches:
            self.most_ids = max(self.most_ids, len(speech.transcription.ids))
            if "explode" in speech.text:
                raise RuntimeError(f"cannot say {speech.text}")

    def advance(self, speeches, samples, control):
        self.entered.set()
        while not self.gate.wait(0.002):
            control.check()
        pieces = []
        for speech in speeches:
            count = min(samples, speech.remaining, RATE)
            speech.made += count
            self.samples_made += count
            pieces.append(np.full(count, np.nan if "overflow" in speech.text else 0.25, np.float32))
        return pieces


def fake_service(*engines, **settings):
    """Needs a running event loop, and `await service.close()` afterwards."""
    service = Service(**settings)
    service.voices = Voices([LoadedVoice(engine) for engine in engines or [FakeEngine()]])
    return service
