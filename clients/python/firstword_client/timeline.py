"""Follows an utterance as a device plays it, and calls back for its words, visemes and marks."""

import bisect
import math
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple, TypedDict

from firstword_client.v1 import speech_pb2 as pb

_JITTER_S = 0.03  # A shorter gap between two blocks is the noise in a device's times.


class Callbacks(TypedDict, total=False):
    """Each is called as its subject begins to sound, on the thread or loop that called `play`."""

    on_word: Callable[[pb.Word], object]
    on_viseme: Callable[[pb.Phoneme], object]
    on_mark: Callable[[pb.Mark], object]


class _Span(NamedTuple):
    """Audio that the device has taken, and when it sounds on the monotonic clock."""

    sounds_at: float
    start_ms: float
    end_ms: float

    def reached_ms(self, now: float) -> float:
        return min(self.end_ms, self.start_ms + 1000 * (now - self.sounds_at))


class Timeline:
    """When a clause is played again its words and visemes are repeated, but not its marks."""

    def __init__(self, callbacks: Callbacks) -> None:
        self._callbacks = callbacks
        self._events: list[tuple[int, pb.Mark | pb.Word | pb.Phoneme]] = []
        self._next = 0
        self._called = 0  # How many events have been reached at least once.
        self._spans: deque[_Span] = deque()
        self._reached_ms = 0.0
        self._last_sound_at = 0.0
        self._played_to_ms = 0.0  # The end of the last span that has sounded.
        self._furthest_ms = 0.0
        self._mouth: pb.Phoneme | None = None

    def add_segment(self, segment: pb.Segment) -> None:
        events: list[tuple[int, pb.Mark | pb.Word | pb.Phoneme]]
        events = [(mark.at_ms, mark) for mark in segment.marks]
        events += [(word.start_ms, word) for word in segment.words]
        events += [(phoneme.start_ms, phoneme) for phoneme in segment.phonemes]
        self._events += sorted(events, key=_time)

    def add_span(self, sounds_at: float, start_ms: float, end_ms: float) -> None:
        self._spans.append(_Span(sounds_at, start_ms, end_ms))

    @property
    def sounding(self) -> bool:
        return bool(self._spans)

    def heard_ms(self) -> float:
        """The furthest point that has sounded. Any thread may ask."""
        now, spans = time.monotonic(), self._spans.copy()
        return max([self._furthest_ms, *(s.reached_ms(now) for s in spans if s.sounds_at <= now)])

    def call_due(self) -> float:
        """Returns how many seconds it is until there may be more to do."""
        while self._spans:
            span, now = self._spans[0], time.monotonic()
            if now < span.sounds_at:
                if span.sounds_at - self._last_sound_at > _JITTER_S:
                    self.close_mouth()
                return span.sounds_at - now
            if span.start_ms < self._played_to_ms:  # The clause is being played again.
                self._next = bisect.bisect_left(self._events, round(span.start_ms), key=_time)
                self._played_to_ms = span.start_ms
            self._reached_ms, self._last_sound_at = span.reached_ms(now), now
            self._furthest_ms = max(self._furthest_ms, self._reached_ms)
            self.call_before(self._reached_ms)
            if self._mouth and self._mouth.end_ms < self._reached_ms:
                self.close_mouth()
            if self._reached_ms < span.end_ms:
                upcoming = map(_time, self._events[self._next : self._next + 1])
                return (min([span.end_ms, *upcoming]) - self._reached_ms) / 1000
            self._played_to_ms = self._spans.popleft().end_ms
        self.close_mouth()
        return math.inf

    def call_before(self, position_ms: float) -> None:
        while self._next < len(self._events) and self._events[self._next][0] < position_ms:
            event, self._next = self._events[self._next][1], self._next + 1
            is_new, self._called = self._next > self._called, max(self._called, self._next)
            if isinstance(event, pb.Word):
                self._callbacks.get("on_word", _ignore)(event)
            elif isinstance(event, pb.Phoneme):
                self._mouth = event
                self._callbacks.get("on_viseme", _ignore)(event)
            elif is_new:
                self._callbacks.get("on_mark", _ignore)(event)

    def close_mouth(self) -> None:
        """For a gap between phonemes, and whenever the sound stops."""
        mouth, self._mouth = self._mouth, None
        if mouth and mouth.viseme != "sil":
            at = round(self._reached_ms)
            self._callbacks.get("on_viseme", _ignore)(
                pb.Phoneme(viseme="sil", start_ms=at, end_ms=at)
            )


def _time(event: tuple[int, object]) -> int:
    return event[0]


def _ignore(event: object) -> None:
    pass
