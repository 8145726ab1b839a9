"""The times of a segment's words, phonemes and marks, in the utterance's audio."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from firstword.core.events import TimedMark, TimedPhoneme, TimedSegment, TimedWord
from firstword.core.voices import VoiceChoice
from firstword.engines.engine import Span
from firstword.phonemes.transcription import Sound
from firstword.text.segments import Mark, Segment


def timed_segment(
    segment: Segment,
    choice: VoiceChoice,
    start_ms: int,
    spans: Sequence[Span],
    sounds: Iterable[Sound],
    time_of: Callable[[int], int],
) -> TimedSegment:
    """`time_of` turns the engine's samples into the utterance's milliseconds."""
    words = tuple(
        TimedWord(word.text, word.text_start, word.text_end, time_of(first), time_of(last))
        for word, (first, last) in zip(segment.words, spans, strict=True)
        if word.text
    )
    phonemes = (TimedPhoneme(s.symbol, s.viseme, time_of(s.start), time_of(s.end)) for s in sounds)
    return TimedSegment(
        segment.text_start,
        segment.text_end,
        segment.spoken_form,
        start_ms,
        words,
        choice.listed.times_estimated,
        choice.listed.name,
        choice.delivery.language,
        tuple(phoneme for phoneme in phonemes if phoneme.end_ms > phoneme.start_ms),
    )


class Marks:
    """Those that speech has yet to reach. Each falls at the start of the word after it."""

    def __init__(self) -> None:
        self._waiting: deque[Mark] = deque()
        self._last_offset = -1

    def add(self, marks: Iterable[Mark]) -> None:
        """A mark is seen again with each look at an open passage."""
        for mark in marks:
            if mark.text_offset > self._last_offset:
                self._waiting.append(mark)
                self._last_offset = mark.text_offset

    def reached_in(self, segment: TimedSegment) -> TimedSegment:
        marks: list[TimedMark] = []
        for word in segment.words if self._waiting else ():
            marks += self.before(word.text_end, word.start_ms)
        return replace(segment, marks=tuple(marks)) if marks else segment

    def before(self, text_end: int, at_ms: int) -> tuple[TimedMark, ...]:
        marks = []
        while self._waiting and self._waiting[0].text_offset < text_end:
            mark = self._waiting.popleft()
            marks.append(TimedMark(mark.name, mark.text_offset, at_ms))
        return tuple(marks)
