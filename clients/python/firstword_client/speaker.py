"""Plays utterances on a sound device, and tells each one how much of it has been heard."""

import asyncio
import contextlib
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, Self, Unpack

import sounddevice  # type: ignore[import-untyped]

from firstword_client.async_client import AsyncUtterance
from firstword_client.channel import post
from firstword_client.held_audio import HeldAudio
from firstword_client.sync_client import Utterance
from firstword_client.timeline import Callbacks, Timeline
from firstword_client.utterance import MAX_UNREAD_BYTES, BaseUtterance
from firstword_client.v1 import speech_pb2 as pb

__all__ = ["Callbacks", "Speaker"]

_DTYPES = {pb.ENCODING_PCM_S16LE: "int16", pb.ENCODING_PCM_F32LE: "float32"}
_POLL_S = 0.01


class _Playback:
    """One call of `play`."""

    def __init__(self, utterance: BaseUtterance, urgent: bool, callbacks: Callbacks) -> None:
        self.utterance = utterance
        self.urgent = urgent
        self.audio = HeldAudio(utterance)
        self.timeline = Timeline(callbacks)
        self.all_received = False
        utterance.position = self.timeline.heard_ms

    def unfinished(self) -> bool:
        unplayed = self.audio.read_at < self.audio.end or self.timeline.sounding
        return (unplayed or not self.all_received) and not self.utterance.cancelled


class Speaker:
    """An output device, opened at the first audio and kept open until `close`.

    Utterances played at the same time, such as a reply and its filler, sound in the order in which
    their audio arrives. Any thread may call any method.
    """

    def __init__(self, device: int | str | None = None, latency_s: float = 0.04) -> None:
        self._device = device
        self._latency_s = latency_s
        self._stream: Any = None
        self._format = pb.AudioFormat()
        self._paused = False
        # Each entry plays its playback's audio up to an offset.
        self._queue: deque[tuple[_Playback, int]] = deque()
        self._urgent: deque[_Playback] = deque()
        self._latest: _Playback | None = None  # Of those that are not urgent, the last to sound.
        self._lock = threading.RLock()

    def play(
        self, utterance: Utterance, *, urgent: bool = False, **callbacks: Unpack[Callbacks]
    ) -> str:
        """Play until the utterance ends or is cancelled, and return the text that was heard.

        An `urgent` one cuts in at its first audio, even during a pause. What it interrupts then
        resumes from the start of its clause. Make it with `client.speak`, since in a conversation
        it would wait for the earlier utterances' synthesis.
        """
        changed = threading.Event()
        with contextlib.closing(self._steps(utterance, urgent, callbacks, changed.set)) as steps:
            for wait_s in steps:
                changed.wait(wait_s)
                changed.clear()
        return utterance.heard_text()

    async def play_async(
        self, utterance: AsyncUtterance, *, urgent: bool = False, **callbacks: Unpack[Callbacks]
    ) -> str:
        """`play`, for asyncio."""
        changed = asyncio.Event()
        wake = partial(post, asyncio.get_running_loop(), changed.set)
        with contextlib.closing(self._steps(utterance, urgent, callbacks, wake)) as steps:
            for wait_s in steps:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(wait_s):
                        await changed.wait()
                changed.clear()
        return utterance.heard_text()

    def pause(self) -> None:
        """Hold all but urgent speech where it is, once the device has played what it has."""
        self._paused = True

    def resume(self) -> None:
        self._paused = False

    def close(self) -> None:
        """Stop the device, cancelling what is still to be played."""
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.close()
        with self._lock:
            for playback in self._waiting():
                playback.utterance.cancel()
            self._queue.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _steps(
        self, utterance: BaseUtterance, urgent: bool, callbacks: Callbacks, wake: Callable[[], None]
    ) -> Generator[float, None, None]:
        """All of `play` but its waiting. Yields the longest wait, which `wake` cuts short."""
        playback = _Playback(utterance, urgent, callbacks)
        try:
            if unknown := callbacks.keys() - Callbacks.__optional_keys__:
                raise TypeError(f"Unknown {min(unknown)!r}. Use on_word, on_viseme or on_mark.")
            if "on_viseme" in callbacks and not utterance._start.phoneme_times:
                raise ValueError("`on_viseme` needs phonemes. Speak with `phoneme_times=True`.")
            while True:
                self._receive(playback, wake)
                wait_s = math.inf if utterance.cancelled else playback.timeline.call_due()
                with self._lock:
                    if not playback.unfinished():
                        break
                    self._check_device(playback)
                yield min(wait_s, _POLL_S)
            if not utterance.cancelled:
                playback.timeline.call_before(math.inf)  # Marks at the very end.
        except BaseException:
            utterance.cancel()
            raise
        finally:
            self._forget(playback)
            playback.timeline.close_mouth()
        # Only now, since an error's heard text counts all the audio that was delivered.
        if utterance._error is not None:
            raise utterance._error

    def _forget(self, playback: _Playback) -> None:
        with self._lock:
            if playback in self._urgent:
                self._urgent.remove(playback)
            if playback is self._latest:
                self._latest = None

    def _receive(self, playback: _Playback, wake: Callable[[], None]) -> None:
        utterance, audio = playback.utterance, playback.audio
        while not playback.all_received and audio.end - audio.read_at <= MAX_UNREAD_BYTES:
            with utterance._lock:
                if not utterance._ready():
                    if wake not in utterance._watchers:
                        utterance._watch(wake)
                    return
                event = utterance._take() if utterance._events else None
            playback.all_received = event is None
            with self._lock:
                if isinstance(event, bytes):
                    self._enqueue(playback, event)
                elif isinstance(event, pb.Segment):
                    audio.note_clauses(event)
                    playback.timeline.add_segment(event)

    def _check_device(self, playback: _Playback) -> None:
        if not playback.audio.end:
            return
        if self._stream is None:
            playback.utterance.cancel()
        elif not self._stream.active:
            raise sounddevice.PortAudioError("The sound device stopped. Check its connection.")

    def _waiting(self) -> list[_Playback]:
        playbacks = [*self._urgent, *(playback for playback, _ in self._queue)]
        return [playback for playback in playbacks if playback.unfinished()]

    def _enqueue(self, playback: _Playback, audio: bytes) -> None:
        if self._stream is None or playback.utterance.format != self._format:
            self._open(playback.utterance.format)
        playback.audio.append(audio)
        if not playback.urgent:
            self._queue.append((playback, playback.audio.end))
        elif playback not in self._urgent:
            self._urgent.append(playback)
            if (interrupted := self._latest) and interrupted.unfinished():
                self._queue.appendleft((interrupted, interrupted.audio.read_at))
                interrupted.audio.back_to_clause_start()

    def _open(self, audio_format: pb.AudioFormat) -> None:
        if audio_format.encoding not in _DTYPES:
            raise ValueError("A speaker plays PCM. Leave out the utterance's `encoding`.")
        if self._waiting():
            raise ValueError("Utterances played together need the same `sample_rate_hz`.")
        self.close()
        self._format = audio_format
        self._stream = sounddevice.RawOutputStream(
            samplerate=audio_format.sample_rate_hz,
            channels=1,
            dtype=_DTYPES[audio_format.encoding],
            device=self._device,
            latency=self._latency_s,
            callback=self._fill,
        )
        self._stream.start()

    def _next_audio(self) -> tuple[_Playback, int] | None:
        """Whose audio the device gets next, and how many bytes of it."""
        for playback in self._urgent:
            unread = playback.audio.end - playback.audio.read_at
            if (unread or not playback.all_received) and not playback.utterance.cancelled:
                return (playback, unread) if unread else None
        while self._queue and not self._paused:
            playback, end = self._queue[0]
            if end > playback.audio.read_at and not playback.utterance.cancelled:
                self._latest = playback
                return playback, end - playback.audio.read_at
            self._queue.popleft()
        return None

    def _fill(self, output: Any, frames: int, times: Any, status: object) -> None:
        """The device's callback: hand over queued audio, noting when it will leave the speaker."""
        block, stream = bytearray(), self._stream
        # The device does not wait: while it is being reopened, it gets silence.
        if stream is not None and self._lock.acquire(timeout=_POLL_S):
            # Some drivers give no times.
            delay_s = times.outputBufferDacTime - times.currentTime if times.currentTime else 0
            sounds_at = time.monotonic() + (delay_s if delay_s > 0 else stream.latency)
            while (room := len(output) - len(block)) and (found := self._next_audio()):
                playback, available = found
                start_ms = playback.audio.position_ms()
                block += playback.audio.read(min(room, available))
                end_ms = playback.audio.position_ms()
                playback.timeline.add_span(sounds_at, start_ms, end_ms)
                sounds_at += (end_ms - start_ms) / 1000
            self._lock.release()
        output[:] = block.ljust(len(output), b"\0")
