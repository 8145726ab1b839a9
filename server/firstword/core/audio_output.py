"""An utterance's audio as it is made, in the format that its client asked for."""

import numpy as np

from firstword.audio import Floats
from firstword.audio.encodings import Encoding, default_rate, make_encoder
from firstword.audio.pcm import Chunk
from firstword.core import limits
from firstword.core.events import Audio
from firstword.core.requests import Start

LONGEST_CHUNK_MS = 3000  # Under the megabyte that some WebSocket clients take, in any format.


class AudioOutput:
    def __init__(self, start: Start, voice_rate: int) -> None:
        if start.sample_rate_hz:
            limits.check_range("sample_rate_hz", start.sample_rate_hz, limits.SAMPLE_RATES)
        self.rate = start.sample_rate_hz or default_rate(start.encoding, voice_rate)
        # Pacing tops the player up a third of its lead at a time, so that it never runs low.
        bounds = (LONGEST_CHUNK_MS, start.max_chunk_ms, start.max_lead_ms / 3)
        longest_ms = min(filter(None, bounds))
        self._encoder = make_encoder(start.encoding, self.rate, longest_ms)
        # Up to this many seconds of messages may be sent as one. Opus packets never are.
        self.joinable = 0.0 if start.encoding is Encoding.OPUS else longest_ms / 1000
        self.samples = self._encoded = 0
        # In seconds since the last sound: the silence so far, what is due should more speech
        # follow, and what tags have asked for.
        self._silence = self._pause_due = self._breaks = 0.0
        self._all_breaks = 0.0
        self._decay = 0.0  # Of the last sound, from barely audible to silent.
        self.after_break = False

    @property
    def milliseconds(self) -> int:
        return self.samples * 1000 // self.rate

    @property
    def owes_pause(self) -> bool:
        return self._pause_due > self._silence

    def add(self, audio: Floats) -> list[Audio]:
        self.samples += len(audio)
        return self._messages(self._encoder.encode(audio))

    def end_segment(self, decay: float, silence: float, pause: float) -> None:
        """It ended with `silence`, which is made up to `pause` if more speech follows."""
        self._decay, self._silence, self._pause_due, self._breaks = decay, silence, pause, 0.0
        self.after_break = False

    def add_break(self, seconds: float) -> bool:
        """Replaces the pause that is due, or adds to other breaks. False if it was cut short."""
        room = min(
            limits.BREAK_SECONDS_IN_A_ROW - self._breaks,
            limits.BREAK_SECONDS_PER_UTTERANCE - self._all_breaks,
        )
        self._all_breaks += min(seconds, room)
        self._pause_due = self._breaks = self._breaks + min(seconds, room)
        # A break is timed from the middle of the decay, since any point in it may seem the end.
        self._silence, self._decay = self._silence + self._decay / 2, 0.0
        self.after_break = True
        return seconds <= room + 1e-6

    def pause(self) -> list[Audio]:
        samples = round((self._pause_due - self._silence) * self.rate)
        self._silence = max(self._silence, self._pause_due)
        return self.add(np.zeros(samples, np.float32)) if samples > 0 else []

    def drain(self) -> list[Audio]:
        messages = self._messages(self._encoder.drain())
        self.samples = self._encoded  # With any padding.
        return messages

    def _messages(self, chunks: list[Chunk]) -> list[Audio]:
        self._encoded += sum(chunk.samples for chunk in chunks)
        return [Audio(chunk.data, chunk.samples / self.rate) for chunk in chunks]
