"""One utterance as its caller sees it. No I/O: a `RetryingStream` carries its messages."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Self

import grpc

from firstword_client.errors import SpeechError
from firstword_client.playback import Playhead, Schedule, duration_s, heard_end
from firstword_client.v1 import speech_pb2 as pb

Event = pb.Segment | bytes | pb.Flushed

# Past this much unread audio (six minutes at 22 kHz), the call is not read until the caller reads.
MAX_UNREAD_BYTES = 16 << 20
# Longer text goes in several messages, so that it cannot break a call that others share.
_MAX_DELTA_CHARS = 200_000


class BaseUtterance:
    """What sync and async utterances share. Every method may be called from any thread.

    Once `_over`, nothing joins `_events`; the reader drains them and then meets `_error`, if any.
    """

    def __init__(
        self,
        utterance_id: str,
        start: pb.Start,
        playhead: Playhead,
        send: Callable[["BaseUtterance", pb.SynthesizeRequest], None],
    ) -> None:
        self.id = utterance_id
        self.started: pb.Started | None = None
        self.ended: pb.Ended | None = None
        # The timeline so far. Phonemes come only with the `phoneme_times` option.
        self.segments: list[pb.Segment] = []
        self.words: list[pb.Word] = []
        self.phonemes: list[pb.Phoneme] = []
        self.marks: list[pb.Mark] = []
        self.cancelled = False
        self._schedule = Schedule(playhead)
        # A player that knows its position in ms sets this. The default assumes real-time playback.
        self.position: Callable[[], float] = self._schedule.played_ms
        self._start = start
        self._send = send
        self._lock = threading.RLock()
        self._deltas: list[str] = []
        self._finished = False
        self._over = False
        self._completed = False
        self._error: BaseException | None = None
        self._events: deque[Event] = deque()
        self._unread_bytes = 0
        self._received_ms = 0.0
        self._delivered_ms = 0.0
        self._stopped_at_ms: float | None = None
        self._watchers: list[Callable[[], None]] = []

    @property
    def text(self) -> str:
        """All the text given so far."""
        return "".join(self._deltas)

    @property
    def format(self) -> pb.AudioFormat:
        """The audio's encoding and `sample_rate_hz`, known from the first audio on."""
        if self.started is None:
            raise RuntimeError("The format is not known yet. Read it once audio has arrived.")
        return self.started.format

    def push(self, delta: str) -> None:
        """Add text. Never blocks. After a cancel or a failure, the text is not spoken."""
        if not isinstance(delta, str):
            raise TypeError(f"A delta must be a string, not {type(delta).__name__}. Pass its text.")
        with self._lock:
            if self._finished:
                raise RuntimeError("This utterance is finished. Start another for more text.")
            for at in range(0, len(delta), _MAX_DELTA_CHARS):
                self._request(pb.SynthesizeRequest(text=delta[at : at + _MAX_DELTA_CHARS]))
            self._deltas.append(delta)

    def flush(self) -> None:
        """Speak the text so far without waiting for punctuation, as before a tool call."""
        with self._lock:
            if not self._finished:
                self._request(pb.SynthesizeRequest(flush=pb.Flush()))

    def finish(self) -> None:
        """Say that no more text will come."""
        with self._lock:
            if not self._finished:
                self._finished = True
                self._request(pb.SynthesizeRequest(finish=pb.Finish()))

    def cancel(self, played_ms: float | None = None) -> str:
        """Stop at once, and return the text that was heard. No more audio is yielded.

        `played_ms` is how much of this utterance's audio was played, if the caller knows.
        """
        with self._lock:
            if played_ms is not None or not self.cancelled:
                played_ms = self.position() if played_ms is None else played_ms
                self._stopped_at_ms = max(0, min(played_ms, self._delivered_ms))
            if not self.cancelled:
                self.cancelled = self._over = True
                self._error = None
                self._discard_unread()
                self._schedule.drop_unplayed()
                # Sent even after the end, since it tells the server that the player is empty.
                cancel = pb.Cancel(played_ms=round(self._stopped_at_ms or 0))
                self._send(self, pb.SynthesizeRequest(utterance_id=self.id, cancel=cancel))
                self._notify()
            return self.heard_text()

    def heard_text(self, played_ms: float | None = None) -> str:
        """The text heard at a playback position.

        Without one: at the cancel, or else once all the audio yielded so far has been played.
        """
        with self._lock:
            if played_ms is None:
                played_ms = self._stopped_at_ms if self.cancelled else self._delivered_ms
            played_ms = min(played_ms or 0, self._received_ms)
            # A caller's position may have been rounded down to whole milliseconds.
            if self._completed and played_ms + 1 > self._received_ms:
                return self.text
            return self.text[: heard_end(self.words, played_ms)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._leave()

    # The rest is for the reader and the stream.

    def _request(self, request: pb.SynthesizeRequest) -> None:
        if not self._over:
            request.utterance_id = self.id
            self._send(self, request)

    def _watch(self, watcher: Callable[[], None]) -> None:
        """Call `watcher` at the next change. Hold the lock from the check to this call."""
        self._watchers.append(watcher)

    def _when_over(self, callback: Callable[[], None]) -> None:
        with self._lock:
            if self._over:
                callback()
            else:
                self._watch(lambda: self._when_over(callback))

    def _notify(self) -> None:
        watchers, self._watchers = self._watchers, []
        for watcher in watchers:
            watcher()

    def _ready(self) -> bool:
        """Whether `_take` has an answer. A segment waits for its audio, as a retry repeats it."""
        return self._over or any(not isinstance(event, pb.Segment) for event in self._events)

    def _full(self) -> bool:
        return self._unread_bytes > MAX_UNREAD_BYTES

    def _drained(self) -> bool:
        return self._over and not self._unread_bytes

    def _played_out(self) -> bool:
        return self._drained() and self.position() + 1 > self._delivered_ms

    def _take(self) -> Event | None:
        """The next event, or None at the end."""
        if not self._events:
            if self._error is not None:
                raise self._error
            return None
        event = self._events.popleft()
        if isinstance(event, bytes):
            if self._full():
                self._notify()
            seconds = duration_s(event, self.format)
            self._unread_bytes -= len(event)
            self._delivered_ms += 1000 * seconds
            self._schedule.add(seconds, time.monotonic())
        return event

    def _leave(self) -> None:
        """The reader has gone: cancel, unless it had all the audio."""
        with self._lock:
            if not self._drained():
                self.cancel()

    def _discard_unread(self) -> None:
        self._events.clear()
        self._unread_bytes = 0

    def _receive(self, response: pb.SynthesizeResponse) -> None:
        with self._lock:
            if self._over:
                return
            match response.WhichOneof("event"):
                case "audio":
                    audio = response.audio
                    self._events.append(audio)
                    self._unread_bytes += len(audio)
                    self._received_ms += 1000 * duration_s(audio, self.format)
                    self._notify()
                case "started":
                    self.started = response.started
                case "segment":
                    self.segments.append(response.segment)
                    self.words.extend(response.segment.words)
                    self.phonemes.extend(response.segment.phonemes)
                    self.marks.extend(response.segment.marks)
                    self._events.append(response.segment)
                case "flushed":
                    self._events.append(response.flushed)
                    self._notify()

    def _end(self, ended: pb.Ended) -> None:
        with self._lock:
            self.ended = ended
            # Audio that crossed a cancel was dropped, so what was received is not the whole.
            self._completed = ended.reason == pb.END_REASON_COMPLETED and not self._over
            self._over = True
            self._notify()

    def _fail(self, code: grpc.StatusCode, message: str) -> None:
        with self._lock:
            if not self._over:
                heard = self.heard_text(self._received_ms)
                self._error = SpeechError(code, message, heard, self.text[len(heard) :])
                self._over = True
                self._notify()

    def _abort(self, error: BaseException | None) -> None:
        """Cancel, and have the reader raise `error`."""
        with self._lock:
            if not self._over:
                self.cancel()
                self._error = error

    def _forget_received(self) -> bool:
        """Forget all that was received, for a retry, unless the caller has had some audio."""
        with self._lock:
            if self._over or self._delivered_ms:
                return False
            self._discard_unread()
            self.started, self._received_ms = None, 0.0
            self.segments, self.words, self.phonemes, self.marks = [], [], [], []
            return True
