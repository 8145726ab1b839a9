"""OpenAI's `POST /v1/audio/speech`, streamed."""

import asyncio
import base64
import contextlib
import json
import socket
import struct
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import Any

from aiohttp import HttpVersion11, web

from firstword.audio import containers
from firstword.audio.containers import CompressedWriter, FileWriter
from firstword.core import limits
from firstword.core.events import Audio, Ended
from firstword.core.requests import Start
from firstword.core.service import Service
from firstword.core.stream import Stream
from firstword.core.voices import Voices
from firstword.errors import FirstwordError
from firstword.transports.grpc.server import TRACE_HEADERS
from firstword.transports.json_fields import number_field, string_field

RATE = 24_000
OPENAI_VOICES = {"alloy", "ash", "ballad", "cedar", "coral", "echo", "fable", "marin", "nova"}
OPENAI_VOICES |= {"onyx", "sage", "shimmer", "verse"}
NO_USAGE = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}


@dataclass(frozen=True)
class Format:
    content_type: str
    open: Callable[[], FileWriter]


FORMATS = {
    "mp3": Format("audio/mpeg", lambda: CompressedWriter(containers.MP3, RATE)),
    "opus": Format("audio/ogg", lambda: CompressedWriter(containers.OGG_OPUS, RATE)),
    "aac": Format("audio/aac", lambda: CompressedWriter(containers.AAC, RATE)),
    "flac": Format("audio/flac", lambda: CompressedWriter(containers.FLAC, RATE)),
    "wav": Format("audio/wav", lambda: containers.WavWriter(RATE)),
    "pcm": Format("audio/pcm", containers.RawWriter),
}


def trace_context(request: web.Request) -> dict[str, str]:
    return {name: request.headers[name] for name in TRACE_HEADERS if name in request.headers}


async def speak(service: Service, request: web.Request) -> web.StreamResponse:
    body = await _read_body(request)
    text = string_field(body, "input")
    file_format = FORMATS[_choice(body, "response_format", *FORMATS)]
    as_events = _choice(body, "stream_format", "audio", "sse") == "sse"
    start = _read_start(body, service.voices)
    content_type = "text/event-stream" if as_events else file_format.content_type
    # The second header stops nginx from gathering the audio before it passes it on.
    response = web.StreamResponse(headers={"Content-Type": content_type, "X-Accel-Buffering": "no"})
    with service.open_stream(trace_context(request)) as stream:
        await stream.send("speech", start)
        await stream.send("speech", text)
        stream.end_input()
        pieces = _file(stream, file_format.open())
        try:
            async with contextlib.aclosing(pieces):
                async for piece in pieces:
                    await response.prepare(request)  # Not sooner, so that an error has its status.
                    await response.write(_delta(piece) if as_events else piece)
            if as_events:
                await response.write(_event(type="speech.audio.done", usage=NO_USAGE))
        except ConnectionError:
            pass
        except FirstwordError:
            if not response.prepared:
                raise
            _break_off(request)
    return response


async def _file(stream: Stream, writer: FileWriter) -> AsyncGenerator[bytes]:
    async def run(step: Callable[..., bytes], *pcm: bytes) -> bytes:
        slow = isinstance(writer, CompressedWriter)
        return await asyncio.to_thread(step, *pcm) if slow else step(*pcm)

    async for _, event in stream:
        if isinstance(event, Audio) and (piece := await run(writer.write, event.data)):
            yield piece
        elif isinstance(event, Ended) and event.error:
            raise event.error
    yield await run(writer.close)


def _break_off(request: web.Request) -> None:
    """Hangs up without the last chunk, which every HTTP client reports as a failure."""
    if transport := request.transport:
        if request.version < HttpVersion11:  # It has no chunks, so only a reset is a failure.
            reset = struct.pack("ii", 1, 0)
            transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, reset
            )
        transport.abort()


async def _read_body(request: web.Request) -> dict[str, Any]:
    if (request.content_length or 0) > limits.MESSAGE_BYTES:
        raise web.HTTPRequestEntityTooLarge(limits.MESSAGE_BYTES, request.content_length or 0)
    try:
        body = json.loads(await request.read())
    except (ValueError, RecursionError, web.RequestPayloadError):
        body = None
    if not isinstance(body, dict):
        raise FirstwordError('the body is not a JSON object: send one like {"input": "Hello."}')
    return body


def _read_start(body: dict[str, Any], voices: Voices) -> Start:
    if isinstance(custom := body.get("voice"), dict):
        voice = string_field(custom, "id")
    else:
        voice = string_field(body, "voice", "")
    return Start(
        voice="" if voice in OPENAI_VOICES and voice not in voices.by_name else voice,
        language=string_field(body, "language", ""),
        speaker=string_field(body, "speaker", ""),
        sample_rate_hz=RATE,
        speed=number_field(body, "speed", 1.0),
        variation=number_field(body, "variation", 1.0),
    )


def _choice(body: dict[str, Any], name: str, *choices: str) -> str:
    """The first is the default."""
    choice = string_field(body, name, choices[0])
    if choice not in choices:
        raise FirstwordError(f"that `{name}` is not supported: use one of {', '.join(choices)}")
    return choice


def _delta(piece: bytes) -> bytes:
    audio = base64.b64encode(piece).decode()
    return _event(type="speech.audio.delta", audio=audio) if audio else b""


def _event(**fields: object) -> bytes:
    return f"data: {json.dumps(fields)}\n\n".encode()
