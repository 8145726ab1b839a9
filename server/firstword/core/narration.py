"""One passage on its way from text to audio messages. This is what runs on the workers."""

import logging
import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from firstword.audio import Floats
from firstword.audio.joins import Trimmer
from firstword.audio.level import limit
from firstword.audio.resampling import Resampler
from firstword.core.cache import Phrase, PhraseCache, phrase_key
from firstword.core.costs import Usage
from firstword.core.events import Audio, TimedSegment, TimedWord
from firstword.core.scheduler import STEP_SECONDS
from firstword.core.track import Track
from firstword.core.voices import Casting
from firstword.engines.engine import Span, Speech
from firstword.errors import FirstwordError, Status
from firstword.runtimes import AbortedError, StepControl
from firstword.text.lexicon import Lexicon
from firstword.text.segments import Ending, Passage
from firstword.text.spoken import speak

log = logging.getLogger(__name__)

PAUSES = {Ending.WORD: 0.03, Ending.CLAUSE: 0.18, Ending.SENTENCE: 0.32, Ending.PARAGRAPH: 0.5}
FIRST_LEAD_IN, LEAD_IN = 0.001, 0.03  # Seconds kept before a segment's first audible sample.
PACE_MARGIN = 1.25


@dataclass(eq=False)
class Narration:
    """Only its worker touches it, and its track, while a step runs."""

    passage: Passage
    casting: Casting
    lexicon: Lexicon | None
    cache: PhraseCache
    track: Track
    cushion: float  # Seconds of audio to gather before sending any, so as not to starve the player.

    begun: bool = False
    done: bool = False
    cache_hit: bool = False
    error: FirstwordError | None = None
    text_seconds: float = 0.0
    synthesis_seconds: float = 0.0
    speech: Speech | None = None
    events: list[TimedSegment | Audio] = field(default_factory=list)

    def begin(self) -> None:
        """Does the text work. Afterwards it has `speech` to plan, or it is done."""
        self.begun = True
        engine, delivery = self.casting.voice.engine, self.casting.delivery
        self._segment = speak(self.passage, delivery.language, self.lexicon)
        if not self._segment.words:
            self.done = True
            return
        self._rate, self._pause = engine.voice.sample_rate, PAUSES[self.passage.ending]
        lead_in = LEAD_IN if self.track.samples else FIRST_LEAD_IN
        self._trimmer = Trimmer(self._rate, lead_in, self._pause)
        self._resampler = Resampler(self._rate, self.track.rate)
        self._key = self.casting.voice.edition, phrase_key(engine.voice, delivery, self._segment)
        self._made: list[Floats] = []
        self._gathered: list[Floats] | None = []
        if phrase := self.cache.get(self._key):
            self.cache_hit = True
            self._pass_on(phrase.audio, 0, phrase.word_spans)
        else:
            self.speech = engine.begin(self._segment, delivery)

    @property
    def shortfall(self) -> float:
        """Seconds of audio still to gather. A host slower than real time needs a head start."""
        if self._gathered is None or self.speech is None:
            return 0.0
        slowness = max(0.0, self.casting.voice.costs.pace.value * PACE_MARGIN - 1)
        needed = self.cushion + slowness * self.speech.remaining / self._rate
        return needed - sum(map(len, self._gathered)) / self.track.rate

    def accept(self, audio: Floats, speech: Speech) -> None:
        if not np.isfinite(audio).all():
            raise FloatingPointError
        if self.cache.most_bytes:
            self._made.append(audio)
            if not speech.remaining:
                self.cache.put(self._key, Phrase(np.concatenate(self._made), speech.word_spans))
        self._pass_on(audio, speech.remaining, speech.word_spans)

    def fail(self, error: BaseException) -> None:
        if not isinstance(error, FirstwordError):
            # A library's message may quote the text, so only where it was raised is logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            log.error("Synthesis failed with %s\n%s", type(error).__name__, place)
            message = f"synthesis failed with {type(error).__name__}: see the server's log"
            error = FirstwordError(message, Status.INTERNAL)
        self.error, self.done = error.with_traceback(None), True

    def _pass_on(self, audio: Floats, remaining: int, spans: Sequence[Span]) -> None:
        self.done = not remaining
        audio = limit(self._resampler.push(self._trimmer.push(audio, remaining), last=self.done))
        if self._gathered is not None:
            self._gathered.append(audio)
            audio = np.concatenate(self._gathered)
            if not len(audio) or (remaining and self.shortfall > 0):
                return
            self._gathered = None
            self.events.append(self._timed(spans))
        self.events += self.track.add(audio)
        if self.done:
            self.track.pause_owed = max(0.0, self._pause - self._trimmer.tail / self._rate)

    def _timed(self, spans: Sequence[Span]) -> TimedSegment:
        segment, start = self._segment, self.track.milliseconds

        def time_of(sample: int) -> int:
            return start + max(0, sample - self._trimmer.skipped) * 1000 // self._rate

        words = tuple(
            TimedWord(word.text, word.text_start, word.text_end, time_of(first), time_of(last))
            for word, (first, last) in zip(segment.words, spans, strict=True)
        )
        estimated = self.casting.voice.engine.voice.times_estimated
        return TimedSegment(
            segment.text_start, segment.text_end, segment.spoken_form, start, words, estimated
        )


def run_step(
    narrations: Sequence[Narration], audio_seconds: float, control: StepControl
) -> Usage | None:
    """Moves narrations of one voice on. A failure is not raised, but ends those it concerns."""
    fresh = [narration for narration in narrations if not narration.begun]
    for narration in fresh:
        start = time.monotonic()
        try:
            narration.begin()
        except Exception as error:
            narration.fail(error)
        narration.text_seconds = time.monotonic() - start
    speaking = {n: n.speech for n in narrations if n.speech and not n.done}
    try:
        return _synthesise(speaking, fresh, audio_seconds, control) if speaking else None
    except AbortedError:
        return None
    except Exception as error:
        for narration in speaking:
            narration.fail(error)
        return None


def _synthesise(
    speaking: dict[Narration, Speech],
    fresh: list[Narration],
    audio_seconds: float,
    control: StepControl,
) -> Usage:
    engine = next(iter(speaking)).casting.voice.engine
    rate, start = engine.voice.sample_rate, time.monotonic()
    if fresh := [narration for narration in fresh if narration in speaking]:
        try:
            engine.plan([speaking[narration] for narration in fresh], control)
        except AbortedError:
            raise
        except Exception as error:  # Those already under way have no part in it.
            for narration in fresh:
                narration.fail(error)
                del speaking[narration]
    planned, samples = time.monotonic(), 0
    control.ends_at = planned + STEP_SECONDS
    for narration, speech in speaking.items():
        narration.done = not speech.remaining
    while active := [n for n in speaking if not n.done and not n.events]:
        wanted = max(audio_seconds, 0.01, *(narration.shortfall for narration in active))
        pieces = engine.advance([speaking[n] for n in active], round(wanted * rate), control)
        for narration, piece in zip(active, pieces, strict=True):
            samples += len(piece)
            narration.accept(piece, speaking[narration])
        if control.over:
            break
    end = time.monotonic()
    for narration in speaking:
        narration.synthesis_seconds += end - start
    characters = sum(len(narration.passage.clean) for narration in fresh)
    return Usage(planned - start, end - planned, characters, samples / rate)
