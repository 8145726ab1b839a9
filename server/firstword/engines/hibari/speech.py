"""One segment being spoken, perhaps from several plans."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from firstword.engines import word_times
from firstword.engines.early import Splice, first_id, joined
from firstword.engines.engine import Delivery, Span
from firstword.engines.hibari.frames import HOP, VOICED_HZ
from firstword.engines.hibari.networks import Plan, Script
from firstword.engines.hibari.timing import LEAD_FRAMES, sounding
from firstword.engines.pipeline import Run
from firstword.phonemes.transcription import NO_TRANSCRIPTION, NO_WORD, Sound, Transcription

# Over this many frames after a join, the curves go from the old plan's level to the new one's.
PITCH_GLIDE, ENERGY_GLIDE = 16, 4


@dataclass
class HibariSpeech:
    delivery: Delivery
    seed: int
    slack: int  # As for `sounding`.
    # The latest look at the text.
    script: Script = field(default_factory=lambda: Script(()))
    transcription: Transcription = NO_TRANSCRIPTION
    words: int = 0
    is_open: bool = False
    # What is being said: the committed words as they were planned, then the latest plan.
    said: Transcription = NO_TRANSCRIPTION
    plan: Plan | None = None
    frames: range = range(0)  # Those of the plan that are heard.
    durations: Sequence[int] = ()  # In samples, as each id is heard. A filler's are 0.
    word_spans: Sequence[Span] = ()
    committed: int = 0  # Words.
    run: Run | None = None
    splice: Splice = field(default_factory=lambda: Splice(HOP))

    @property
    def remaining(self) -> int:
        return self.splice.remaining

    @property
    def sounds(self) -> Sequence[Sound]:
        said, durations = self.said, list(self.durations)
        for index, (symbol, owner) in enumerate(zip(said.symbols, said.owners, strict=True)):
            if durations and symbol == " " and owner != NO_WORD:  # See `with_gaps_owned`.
                durations[index : index + 2] = 0, sum(durations[index : index + 2])
        return word_times.sounds(said, durations)

    def adopt(self, plan: Plan) -> range:
        """Takes the plan of the latest look, and gives the frames that are still to be made."""
        if self.plan and self.splice.position:
            self.plan = self._joined(self.plan, plan)
            self.said = joined(self.said, self.transcription, self.committed)
            start = self.frames.start
        else:
            self.plan, self.said, start = plan, self.transcription, None
        heard = sounding(self.plan.energy, self.plan.steps, self.slack)
        start = heard.start if start is None else start
        resume = start + self.splice.position // HOP
        self.frames = range(start, max(resume, heard.stop))
        self._time(self.plan)
        self.splice.restart()
        if not self.is_open:
            self.splice.limit = len(self.frames) * HOP
        return range(resume, self.frames.stop)

    def commit(self, words: int) -> None:
        self.committed = max(self.committed, words)
        self.splice.limit = sum(self.durations[: first_id(self.said, self.committed)])

    def _time(self, plan: Plan) -> None:
        lead = LEAD_FRAMES + self.frames.start
        ends = [2 * steps - lead for steps in accumulate(plan.steps.tolist())]
        last = first_id(self.said, self.words) - 1 if self.is_open else -1
        stop = min(ends[last], len(self.frames))
        edges = [0, *(max(0, min(end, stop)) * HOP for end in ends)]
        self.durations = [end - start for start, end in pairwise(edges)]
        owners = self.said.owners
        self.word_spans = word_times.word_spans(owners, self.durations, self.words)

    def _joined(self, old: Plan, new: Plan) -> Plan:
        """The plans part `LEAD_FRAMES` after the audio stopped, so its pulses stay as they were."""
        stop, start = (first_id(each, self.committed) for each in (self.said, self.transcription))
        kept, skipped = 2 * int(old.steps[:stop].sum()), 2 * int(new.steps[:start].sum())
        pitch, energy = new.pitch[skipped:].copy(), new.energy[skipped:].copy()
        before, after = old.pitch[kept - 1], new.pitch[skipped - 1]
        if min(before, after) > 2 * VOICED_HZ:  # Nearer to that, voicing is setting in or out.
            pitch[:PITCH_GLIDE] *= (before / after) ** _glide(PITCH_GLIDE)[: len(pitch)]
        rise = old.energy[kept - 1] - new.energy[skipped - 1]
        energy[:ENERGY_GLIDE] += rise * _glide(ENERGY_GLIDE)[: len(energy)]
        return Plan(
            np.concatenate([old.steps[:stop], new.steps[start:]]),
            np.concatenate([old.features[:kept], new.features[skipped:]]),
            np.concatenate([old.pitch[:kept], pitch]),
            np.concatenate([old.energy[:kept], energy]),
        )


def _glide(frames: int) -> np.ndarray:
    return np.arange(frames, 0, -1) / (frames + 1)
