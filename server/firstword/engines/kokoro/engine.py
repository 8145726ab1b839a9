"""The Kokoro engine."""

import logging
import shlex
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from firstword.audio import Floats
from firstword.engines.engine import Delivery, EngineSettings, Span, Voice
from firstword.engines.kokoro.catalogue import MODEL_SHA256, VoicePack
from firstword.engines.kokoro.front import FRAME, Prosody, Script
from firstword.engines.kokoro.parts import split
from firstword.engines.kokoro.predictor import Predictor, predictor_file
from firstword.engines.kokoro.shared import Shared, shared
from firstword.engines.kokoro.source import SAMPLE_RATE
from firstword.engines.kokoro.streaming import Streamer
from firstword.engines.pipeline import Run
from firstword.engines.word_times import word_spans
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.phonemes.misaki import BOUNDARY_ID, IDS
from firstword.phonemes.transcription import Sound, Transcription
from firstword.runtimes import StepControl
from firstword.runtimes.backends import plain_backend
from firstword.text.segments import Segment

log = logging.getLogger(__name__)

PAUSES = [BOUNDARY_ID, *(IDS[mark] for mark in ".,!?;:—…")]
FADE_FRAMES = 2
LEAST_STEP = 4 * FRAME  # The windows' margins make less cost nearly as much.


@dataclass
class KokoroSpeech:
    transcription: Transcription
    scripts: Sequence[Script]  # More than one only if the segment is too long for the model.
    owners: Sequence[int]  # For the ids of all the scripts.
    word_spans: Sequence[Span]
    sounds: Sequence[Sound] = ()
    parts: deque[Run | Floats] = field(default_factory=deque)  # To stream, or exact audio.

    @property
    def remaining(self) -> int:
        return sum(part.remaining if isinstance(part, Run) else len(part) for part in self.parts)


class KokoroEngine:
    def __init__(self, pack: VoicePack, settings: EngineSettings) -> None:
        self._pack, self._phonemiser = pack, KokoroPhonemiser(pack.language)
        plain = plain_backend(settings.runtime, settings.device)
        self._shared = shared(settings.cache_dir, plain)
        self._gain = self._shared.gain(pack)
        self._streamer = None if settings.exact else _streamer(pack, settings, self._shared)
        if not self._streamer:
            self._shared.published.load()
        self.device = plain.steps_on
        version = f"{MODEL_SHA256[:6]}{pack.digest[:6]}"
        self.voice = Voice(pack.name, "kokoro", (pack.language,), SAMPLE_RATE, version)

    def begin(self, segment: Segment, delivery: Delivery) -> KokoroSpeech:
        """The model draws no noise, so `variation` and `seed` change nothing."""
        transcription = self._phonemiser.transcribe(segment, delivery.language)
        parts = list(split(transcription))
        return KokoroSpeech(
            transcription,
            [Script(part.ids, self._pack.style(len(part.ids)), delivery.speed) for part in parts],
            [owner for part in parts for owner in part.owners],
            [(0, 0)] * len(segment.words),
        )

    def plan(self, speeches: Sequence[KokoroSpeech], control: StepControl) -> None:
        scripts = [script for speech in speeches for script in speech.scripts]
        prosodies = self._shared.front.read(scripts, control) if scripts else []
        runs = self._streamer.begin(prosodies, control) if self._streamer else [None] * len(scripts)
        planned = zip(prosodies, runs, strict=True)
        for speech in speeches:
            lengths = []
            for prosody, run in islice(planned, len(speech.scripts)):
                speech.parts.append(run or self._shared.published.trimmed(prosody, control))
                lengths += _id_samples(prosody)
            speech.word_spans = word_spans(speech.owners, lengths, len(speech.word_spans))

    def advance(
        self, speeches: Sequence[KokoroSpeech], samples: int, control: StepControl
    ) -> list[Floats]:
        parts = [speech.parts[0] for speech in speeches]
        runs = [part for part in parts if isinstance(part, Run)]
        pipeline = self._streamer and self._streamer.generator.pipeline
        streamed = iter(
            pipeline.advance(runs, max(samples, LEAST_STEP), control) if pipeline else ()
        )
        for speech, part in zip(speeches, parts, strict=True):
            if not isinstance(part, Run) or not part.remaining:
                speech.parts.popleft()
        return [(next(streamed) if isinstance(p, Run) else p) * self._gain for p in parts]


def _streamer(pack: VoicePack, settings: EngineSettings, networks: Shared) -> Streamer | None:
    """None unless the voice has a predictor that passed the quality gate."""
    path = predictor_file(pack, settings.cache_dir)
    predictor = Predictor.load(path)
    if not predictor and settings.fit:
        from firstword.engines.kokoro.fitting import fit_and_keep

        predictor = fit_and_keep(pack, settings.cache_dir, path)
    slow = f"{pack.name} will speak a segment at a time, which starts much later"
    if not predictor:
        command = ["firstword", "pull", pack.asked_as, "--cache-dir", str(settings.cache_dir)]
        log.warning("%s. To make it stream, run this once: %s", slow, shlex.join(command))
        return None
    if not predictor.passes:
        log.warning("%s: streamed, it fails the quality gate %s", slow, predictor.checks)
        return None
    generator = networks.generator(settings, pack, path)
    log.info("%s runs on %s", pack.name, generator.backend)
    return Streamer(generator, predictor)


def _id_samples(prosody: Prosody) -> list[int]:
    """How much of the trimmed audio each id lasts.

    The model sounds an id in the frames of the one before it, and lets it die away into a pause.
    """
    audible, frames = prosody.audible, prosody.frames[:-1]
    fading = np.isin(prosody.script.ids[1:], PAUSES) * np.minimum(frames, FADE_FRAMES)
    ends = np.clip((np.cumsum(frames) - frames + fading) * FRAME, audible.start, audible.stop)
    return list(map(int, np.diff(ends, prepend=audible.start, append=audible.stop)))
