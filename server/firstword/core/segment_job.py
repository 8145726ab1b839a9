"""One segment on its way from text to audio messages. This is what runs on the workers."""

import enum
from collections.abc import Hashable, Sequence
from typing import Any, cast

import numpy as np

from firstword.audio import NO_AUDIO, Floats
from firstword.core import limits
from firstword.core.audio_output import AudioOutput
from firstword.core.cache import CacheScope, Phrase
from firstword.core.early_start import Commitment
from firstword.core.events import Audio, TimedSegment
from firstword.core.failures import for_client
from firstword.core.routing import Part
from firstword.core.segment_audio import UNENDED, SegmentAudio
from firstword.core.timeline import timed_segment
from firstword.engines.engine import EarlyEngine, Span, Speech
from firstword.errors import FirstwordError
from firstword.phonemes.transcription import Sound
from firstword.text.segments import Ending, Notice, Passage, Segment
from firstword.text.slices import slice_segment, split_segment, spoken_length
from firstword.text.spoken import speak

# Seconds kept before a segment's first audible sample. Where timing matters, almost none are.
EXACT_LEAD_IN, LEAD_IN = 0.001, 0.03
UNREAD = "cannot say this: give it a reading in a lexicon"
UNKNOWN_SOUND = "lacks one of these phonemes, so the word was read as it is written"


class JobState(enum.Enum):
    UNPLANNED = enum.auto()  # It has text that no step has read.
    SOUNDING = enum.auto()
    AWAITING_TEXT = enum.auto()  # Its segment is open, and all that was committed has been made.
    DONE = enum.auto()


class SegmentJob:
    """While a step runs, only its worker touches the job and its output."""

    def __init__(self, part: Part, output: AudioOutput, cache: CacheScope, spoken_to: int) -> None:
        """Words before the offset `spoken_to` were said early, as part of another segment."""
        self.part, self.choice, self._output, self._cache = part, part.choice, output, cache
        self._engine, self._skip_to = self.choice.voice.engine, spoken_to
        self._rate = self._engine.voice.sample_rate
        self.state = JobState.UNPLANNED
        self.commitment: Commitment | None = None  # Set while its segment is open.
        self.cushion = 0.0  # Seconds of audio to gather before sending any,
        self.head_start = 0.0  # and the share of the rest that a slow host must gather too.
        self.speech: Speech | None = None

        # What the steps have given, until it is collected.
        self.events: list[TimedSegment | Audio] = []
        self.text_seconds = self.synthesis_seconds = 0.0
        self.error: FirstwordError | None = None
        self.cache_hit = False
        self.skipped: list[Notice] = []
        self.tag_problems: list[Notice] = []
        self.rest: Segment | None = None  # What was too long, or would not join what was said.
        self.spoken_to = spoken_to

        exact = not output.samples or output.after_break
        self._audio = SegmentAudio(self._rate, output.rate, EXACT_LEAD_IN if exact else LEAD_IN)
        self._start_ms = output.milliseconds
        self._segment = Segment(0, 0, "", (), Ending.WORD)
        self._committed = self._announced = 0  # Words.
        self._made = self._announced_samples = 0
        self._gathered: list[Floats] | None = []
        self._for_cache: list[Floats] | None = None

    @property
    def characters(self) -> int:
        text = self.part.text
        return len(text.clean if isinstance(text, Passage) else text.spoken_form)

    @property
    def shortfall(self) -> float:
        """Seconds of audio still to gather."""
        if self._gathered is None or self.speech is None:
            return 0.0
        gathered = sum(map(len, self._gathered)) / self._output.rate
        whole = gathered + self.speech.remaining / self._rate
        return self.cushion + self.head_start * whole - gathered

    @property
    def needs_fade(self) -> bool:
        return self.state is JobState.AWAITING_TEXT and self._audio.holding

    def revise(self, part: Part) -> None:
        """Gives it a later look at its open segment."""
        self.part, self.state = part, JobState.UNPLANNED

    def fade_out(self) -> list[Audio]:
        return self._output.add(self._audio.fade_out())

    def read(self) -> bool:
        """Does the text work. True if `speech` is then to be planned."""
        text = self.part.text
        if isinstance(text, Passage):
            text = speak(text, self.choice.delivery.language, self.choice.lexicon)
        if said := sum(word.text_start < self._skip_to for word in text.words):
            text = slice_segment(text, said, len(text.words))
        if self.commitment:
            return self._read_open(text)
        most = limits.SPOKEN_CHARACTERS
        while True:
            too_long = spoken_length(text) > most
            segment, self.rest = split_segment(text, most) if too_long else (text, None)
            if not segment.words or not self._continues(segment):
                self.rest = text if text.words else None
                self._close()
                return False
            self._segment, self._committed = segment, len(segment.words)
            pause = self.choice.pauses[segment.ending]
            asked = None if self.rest else self.part.pause
            self._audio.trimmer.bound_tail(pause if asked is None else asked)
            if not self._announced and self._replay():
                return False
            if self._transcribe(segment) or most == 1:
                return True
            most = max(1, spoken_length(segment) // 2)

    def begin_again(self) -> bool:
        """After a plan that failed, perhaps for another in its batch. False if it cannot."""
        if not self._made:
            self._transcribe(self._segment)
        return not self._made

    def planned(self) -> float:
        """Returns the seconds of audio that the plan has given it to make."""
        assert self.speech is not None
        if self.commitment:
            ready = self.speech.word_spans[self._committed + 1 : self._ready_words() + 1]
            made = self._made or self.speech.word_spans[0][0]
            words = self.commitment.words([(start - made) / self._rate for start, _ in ready])
            if not words:
                self._wait()
                return 0.0
            self._committed += words
            cast("EarlyEngine[Any]", self._engine).commit(self.speech, self._committed)
        self.state = JobState.SOUNDING
        if not self.speech.remaining:
            self.accept(NO_AUDIO)
        return self.speech.remaining / self._rate

    def accept(self, audio: Floats) -> None:
        speech = self.speech
        assert speech is not None
        if not np.isfinite(audio).all():
            raise FloatingPointError
        if self._for_cache is not None:
            self._for_cache.append(audio)
        self._pass_on(audio, speech.remaining, speech.word_spans, speech)
        if self.state is JobState.DONE:
            self.skipped = self._notices(speech.transcription.unread_words, UNREAD)
            self.tag_problems = self._notices(speech.transcription.ignored_phonemes, UNKNOWN_SOUND)
            if self._for_cache and not self.skipped and not self.tag_problems:
                whole = np.concatenate(self._for_cache)
                self._cache.put(self._key(), Phrase(whole, speech.word_spans, self._sounds(speech)))

    def fail(self, error: BaseException) -> None:
        self.error, self.state = for_client(error), JobState.DONE

    def _notices(self, indices: Sequence[int], reason: str) -> list[Notice]:
        words, reason = self._segment.words, f"{self.choice.listed.name} {reason}"
        return [Notice(words[index].text_start, words[index].text_end, reason) for index in indices]

    def _read_open(self, segment: Segment) -> bool:
        grown = min(segment.settled_words, len(segment.words) - 1) > self._committed
        if (
            grown
            and spoken_length(segment) <= limits.SPOKEN_CHARACTERS
            and self._continues(segment)
        ):
            self._segment = segment
            # A revised speech tells which of its words are ready only once it is planned.
            if self._transcribe(segment) and (self._made or self._ready_words()):
                return True
        self._wait()
        return False

    def _ready_words(self) -> int:
        assert self.speech is not None
        settled = min(self._segment.settled_words, self.speech.transcription.settled_words)
        return min(settled, len(self._segment.words) - 1)

    def _continues(self, segment: Segment) -> bool:
        """Whether it begins with the words that have been said."""
        said = [word.text_start for word in self._segment.words[: self._announced]]
        return said == [word.text_start for word in segment.words[: self._announced]]

    def _transcribe(self, segment: Segment) -> bool:
        """False if it is too long for the engine."""
        if self._made:
            cast("EarlyEngine[Any]", self._engine).revise(self.speech, segment)
        else:
            self.speech = self._engine.begin(segment, self.choice.delivery)
        assert self.speech is not None
        return len(self.speech.transcription.ids) <= self._engine.voice.most_ids

    def _wait(self) -> None:
        """With nothing said yet, the next look at the text may as well be a new job's."""
        self.state = JobState.AWAITING_TEXT if self._committed else JobState.DONE

    def _close(self) -> None:
        self.events += self.fade_out()
        self.state = JobState.DONE

    def _replay(self) -> bool:
        """Says it from the cache, or else prepares to put it there."""
        if not self._cache.cache.most_bytes or self._made:
            return False
        if not (phrase := self._cache.get(self._key())):
            self._for_cache = []
            return False
        self.cache_hit = True
        self._pass_on(phrase.audio, 0, phrase.word_spans, phrase)
        return True

    def _key(self) -> Hashable:
        choice, segment = self.choice, self._segment
        words = tuple((w.spoken_start, w.spoken_end, w.phonemes, w.prosody) for w in segment.words)
        return (
            choice.voice.edition,
            choice.delivery,
            choice.phoneme_times,
            segment.spoken_form,
            words,
        )

    def _sounds(self, source: Speech | Phrase) -> Sequence[Sound]:
        return source.sounds if self.choice.phoneme_times else ()

    def _pass_on(
        self, audio: Floats, remaining: int, spans: Sequence[Span], source: Speech | Phrase
    ) -> None:
        self._made += len(audio)
        volumes = [self.choice.volume * word.prosody.volume for word in self._segment.words]
        audio = self._audio.push(audio, UNENDED if self.commitment else remaining, spans, volumes)
        if not remaining:
            self.state = JobState.AWAITING_TEXT if self.commitment else JobState.DONE
        if self._gathered is not None:
            self._gathered.append(audio)
            if (remaining and self.shortfall > 0) or not any(map(len, self._gathered)):
                return
            audio, self._gathered = np.concatenate(self._gathered), None
        if self._announced < self._committed:
            self._announce(spans, self._sounds(source), self._made + remaining)
        self.events += self._output.add(audio)
        if self.state is JobState.DONE:
            trimmer, pause = self._audio.trimmer, self.choice.pauses[self._segment.ending]
            decay = max(0, trimmer.inaudible_tail - trimmer.tail) / self._rate
            self._output.end_segment(decay, trimmer.tail / self._rate, pause)

    def _announce(self, spans: Sequence[Span], sounds: Sequence[Sound], samples: int) -> None:
        """The committed words that are new, whose audio lasts until `samples`."""
        first, stop, since = self._announced, self._committed, self._announced_samples
        whole = stop - first == len(self._segment.words)
        segment = self._segment if whole else slice_segment(self._segment, first, stop)
        sounds = [sound for sound in sounds if since <= sound.start < samples]
        start_ms, spans = self._time_of(since), spans[first:stop]
        self.events.append(
            timed_segment(segment, self.choice, start_ms, spans, sounds, self._time_of)
        )
        self._announced, self._announced_samples = stop, samples
        if self.commitment:
            self.spoken_to = segment.words[-1].text_end

    def _time_of(self, sample: int) -> int:
        return self._start_ms + max(0, sample - self._audio.trimmer.skipped) * 1000 // self._rate
