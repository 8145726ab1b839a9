"""One segment being spoken, perhaps from several plans."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from firstword.audio import NO_AUDIO, Floats
from firstword.engines import word_times
from firstword.engines.early import Splice, first_id, joined
from firstword.engines.engine import Delivery, Span
from firstword.engines.pipeline import Run
from firstword.engines.piper.networks import Plan, Script
from firstword.phonemes.transcription import NO_TRANSCRIPTION, Sound, Transcription

FADE_SAMPLES = 256
LEAD_SAMPLES = 768  # A phoneme is mostly heard in the padding before its own id.


@dataclass
class PiperSpeech:
    delivery: Delivery
    # The latest look at the text. Every script has the same seed, so plans differ little.
    script: Script
    transcription: Transcription = NO_TRANSCRIPTION
    words: int = 0
    is_open: bool = False
    # What is being said: the committed words as they were planned, then the latest plan.
    said: Transcription = NO_TRANSCRIPTION
    plan: Plan | None = None
    durations: Sequence[int] = ()  # Of each id, in samples.
    committed: int = 0  # Words.
    run: Run | None = None
    splice: Splice = field(default_factory=lambda: Splice(FADE_SAMPLES))
    audio: Floats = field(default_factory=NO_AUDIO.copy)  # From a voice that cannot be streamed.

    @property
    def remaining(self) -> int:
        return self.splice.remaining + len(self.audio)

    @property
    def word_spans(self) -> Sequence[Span]:
        return word_times.word_spans(self.said.owners, self.durations, self.words)

    @property
    def sounds(self) -> Sequence[Sound]:
        ends = np.cumsum(self.durations)
        ends[:-1] = np.maximum(ends[:-1] - LEAD_SAMPLES, 0)
        return word_times.sounds(self.said, np.diff(ends, prepend=0))

    def adopt(self, plan: Plan, samples_per_frame: int) -> Plan:
        """Takes the plan of the latest look, and gives the one from which the audio goes on."""
        if self.plan and self.committed:
            stop, start = (first_id(t, self.committed) for t in (self.said, self.transcription))
            self.plan = self.plan.joined(stop, plan, start)
            self.said = joined(self.said, self.transcription, self.committed)
        else:
            self.plan, self.said = plan, self.transcription
        frames = self.plan.frames.copy()
        if self.is_open:
            frames[first_id(self.said, self.words) :] = 0  # The filler is never heard.
        else:
            self.splice.limit = int(frames.sum()) * samples_per_frame
        self.durations = (frames * samples_per_frame).tolist()
        self.splice.restart()
        return self.plan

    def commit(self, words: int) -> None:
        self.committed = max(self.committed, words)
        self.splice.limit = sum(self.durations[: first_id(self.said, self.committed)])
