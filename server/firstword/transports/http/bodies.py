"""The forms in which speech goes out over HTTP."""

import base64
import json
from dataclasses import asdict

from firstword.core.events import Ended, TimedSegment
from firstword.errors import FirstwordError
from firstword.transports.http.speech_request import SpeechRequest
from firstword.transports.json_fields import notice_fields

NO_USAGE = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}


class FileBody:
    """The audio file alone. Each method gives the body's next bytes, which may be none."""

    def __init__(self, request: SpeechRequest) -> None:
        self._request = request

    @property
    def content_type(self) -> str:
        return self._request.file_format.content_type

    def segment(self, segment: TimedSegment) -> bytes:
        return b""

    def audio(self, piece: bytes) -> bytes:
        return piece

    def end(self, ended: Ended) -> bytes:
        return b""

    def whole(self, segments: list[TimedSegment], file: bytes, ended: Ended) -> bytes:
        """All of it, for a client that wants no stream."""
        return b"".join([*map(self.segment, segments), self.audio(file), self.end(ended)])


class EventBody(FileBody):
    """OpenAI's server-sent events. Ours for a segment goes only to a client that asks for times."""

    content_type = "text/event-stream"

    def segment(self, segment: TimedSegment) -> bytes:
        return _event(type="speech.segment", **asdict(segment)) if self._request.with_times else b""

    def audio(self, piece: bytes) -> bytes:
        return b'data: {"type": "speech.audio.delta", "audio": "%b"}\n\n' % base64.b64encode(piece)

    def end(self, ended: Ended) -> bytes:
        return _event(type="speech.audio.done", usage=NO_USAGE, **notice_fields(ended))


class CaptionedBody(FileBody):
    """Kokoro-FastAPI's lines of JSON, each with audio and the times of the words that are new."""

    content_type = "application/json"

    def __init__(self, request: SpeechRequest) -> None:
        super().__init__(request)
        self._words: list[dict[str, object]] = []

    def segment(self, segment: TimedSegment) -> bytes:
        self._words += [
            {"word": word.text, "start_time": word.start_ms / 1000, "end_time": word.end_ms / 1000}
            for word in segment.words
        ]
        return b""

    def audio(self, piece: bytes) -> bytes:
        return self._line(piece)

    def end(self, ended: Ended) -> bytes:
        notices = notice_fields(ended)
        return self._line(b"", **notices) if self._words or notices else b""

    def whole(self, segments: list[TimedSegment], file: bytes, ended: Ended) -> bytes:
        for segment in segments:
            self.segment(segment)
        return self._line(file, **notice_fields(ended))

    def _line(self, piece: bytes, **more: object) -> bytes:
        words, self._words = self._words, []
        fields = {
            "audio": base64.b64encode(piece).decode(),
            "audio_format": self._request.file_format.content_type,
            "timestamps": words,
        }
        return f"{json.dumps(fields | more)}\n".encode()


def openai_body(request: SpeechRequest) -> FileBody:
    if request.with_times and not request.as_events:
        raise FirstwordError('an audio file cannot carry times: add "stream_format": "sse"')
    return EventBody(request) if request.as_events else FileBody(request)


def _event(**fields: object) -> bytes:
    return f"data: {json.dumps(fields)}\n\n".encode()
