"""The Kokoro engine."""

import copy
import logging
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

import numpy as np

from firstword.audio import Floats
from firstword.engines.engine import Delivery, EngineSettings, Span, Voice
from firstword.engines.kokoro.catalogue import MODEL_SHA256, VoicePack, mixed
from firstword.engines.kokoro.front import FRAME, ClipPlan, Script
from firstword.engines.kokoro.generator import Clip
from firstword.engines.kokoro.networks import networks
from firstword.engines.kokoro.own_voices import find_predictor
from firstword.engines.kokoro.parts import split
from firstword.engines.kokoro.predictor import Predictor
from firstword.engines.kokoro.source import SAMPLE_RATE
from firstword.engines.pipeline import Run
from firstword.engines.prosody import id_rates, id_semitones
from firstword.engines.word_times import sounds, word_spans
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.phonemes.misaki import BOUNDARY_ID, IDS
from firstword.phonemes.transcription import Sound, Transcription
from firstword.runtimes import StepControl
from firstword.text.segments import Segment

log = logging.getLogger(__name__)

# The model draws no noise, so every seed gives the same audio and there is no "variation".
CONTROLS = ("speed", "seed", "phonemes", "any_language", "rate", "pitch", "phoneme_times")
PAUSES = [BOUNDARY_ID, *(IDS[mark] for mark in ".,!?;:—…")]
FADE_FRAMES = 2
LEAST_STEP = 4 * FRAME  # The windows' margins make less cost nearly as much.
LEAST_STEP_ON_A_BUSY_HOST = 10 * FRAME  # It must last while one core makes the next.


@dataclass
class KokoroSpeech:
    transcription: Transcription
    scripts: Sequence[Script]  # More than one only if the segment is too long for the model.
    word_spans: Sequence[Span]
    id_samples: list[int] = field(default_factory=list)  # For each id of the transcription.
    parts: deque[Run | Floats] = field(default_factory=deque)  # To stream, or finished audio.

    @property
    def sounds(self) -> Sequence[Sound]:
        return sounds(self.transcription, self.id_samples)

    @property
    def remaining(self) -> int:
        return sum(len(p) if isinstance(p, np.ndarray) else p.remaining for p in self.parts)


class KokoroEngine:
    def __init__(self, pack: VoicePack, settings: EngineSettings) -> None:
        self._phonemiser = KokoroPhonemiser(pack.language)
        self._networks = networks(settings)
        backend = self._networks.generator.backend
        log.info("%s runs on %s", pack.name, backend)
        self.device = backend.steps_on
        self._become(pack, [self._networks.gain(part) for part, _ in pack.parts])
        if self._networks.predictor and not pack.published:
            find_predictor(pack, self._networks.predictor, settings, self._stream_with)

    def blend(self, name: str, parts: Sequence[tuple[Self, float]]) -> Self:
        blend = copy.copy(self)
        pack = mixed(name, [(engine._pack, share) for engine, share in parts])
        blend._become(pack, [engine.gain for engine, _ in parts])
        return blend

    def _become(self, pack: VoicePack, gains: Sequence[float]) -> None:
        self._pack, version = pack, f"{MODEL_SHA256[:6]}{pack.digest[:6]}"
        pairs = zip(gains, pack.parts, strict=True)
        self.gain = math.prod(gain**share for gain, (_, share) in pairs)
        self._predictor = self._networks.predictor if pack.published else None
        self.voice = Voice(
            pack.name, "kokoro", (pack.language,), SAMPLE_RATE, version, controls=CONTROLS
        )

    def _stream_with(self, predictor: Predictor) -> None:
        self._predictor = predictor

    def begin(self, segment: Segment, delivery: Delivery) -> KokoroSpeech:
        transcription = self._phonemiser.transcribe(segment, delivery.language)
        scripts = []
        # The model takes the speed itself, as the published graph does.
        tags = replace(delivery, speed=1)
        for part in split(transcription):
            # It sounds an id in the frames of the one before it.
            heard = replace(part, owners=(*part.owners[1:], part.owners[-1]))
            rates, semitones = id_rates(segment, heard, tags), id_semitones(segment, heard, tags)
            style = self._pack.style(len(part.ids))
            scripts.append(Script(part.ids, style, delivery.speed, rates, semitones))
        return KokoroSpeech(transcription, scripts, [(0, 0)] * len(segment.words))

    def plan(self, speeches: Sequence[KokoroSpeech], control: StepControl) -> None:
        if not (scripts := [script for speech in speeches for script in speech.scripts]):
            return
        generator = self._networks.generator
        clips = iter(generator.decode(self._networks.front.read(scripts, control), control))
        for speech in (speech for speech in speeches if speech.scripts):
            lengths: list[int] = []
            for clip in islice(clips, len(speech.scripts)):
                speech.parts.append(self._start(clip, control))
                lengths = _joined(lengths, _id_samples(clip.plan))
            speech.id_samples = lengths
            owners = speech.transcription.owners
            speech.word_spans = word_spans(owners, lengths, len(speech.word_spans))

    def _start(self, clip: Clip, control: StepControl) -> Run | Floats:
        generator, predictor = self._networks.generator, self._predictor
        if predictor and (statistics := generator.predict(clip, predictor, control)) is not None:
            return generator.begin(clip, statistics, control)
        return generator.whole(clip, control)

    def advance(
        self, speeches: Sequence[KokoroSpeech], samples: int, control: StepControl
    ) -> list[Floats]:
        parts = [speech.parts[0] for speech in speeches]
        runs = [part for part in parts if not isinstance(part, np.ndarray)]
        streamed = iter(self._stream(runs, samples, control) if runs else ())
        for speech, part in zip(speeches, parts, strict=True):
            if isinstance(part, np.ndarray) or not part.remaining:
                speech.parts.popleft()
        return [(p if isinstance(p, np.ndarray) else next(streamed)) * self.gain for p in parts]

    def _stream(self, runs: Sequence[Run], samples: int, control: StepControl) -> list[Floats]:
        cores = self._networks.spare_cores
        least = LEAST_STEP_ON_A_BUSY_HOST if cores.lacking else LEAST_STEP
        with cores.used_by(control):
            return self._networks.generator.pipeline.advance(runs, max(samples, least), control)


def _joined(before: list[int], after: list[int]) -> list[int]:
    """The ids that end one part and start the next are not in the transcription."""
    if not before:
        return after
    return [*before[:-2], before[-2] + before[-1] + after[0], *after[1:]]


def _id_samples(plan: ClipPlan) -> list[int]:
    """How much of the trimmed audio each id lasts.

    The model sounds an id in the frames of the one before it, and lets it die away into a pause.
    """
    audible, frames = plan.audible, plan.frames[:-1]
    fading = np.isin(plan.script.ids[1:], PAUSES) * np.minimum(frames, FADE_FRAMES)
    ends = np.clip((np.cumsum(frames) - frames + fading) * FRAME, audible.start, audible.stop)
    return list(map(int, np.diff(ends, prepend=audible.start, append=audible.stop)))
