"""Speech for text that is sent whole: OpenAI's API, and Kokoro-FastAPI's with word times."""

import asyncio
import contextlib
import socket
import struct
from collections.abc import AsyncGenerator, Callable
from typing import TypeVar

from aiohttp import HttpVersion11, web

from firstword.audio.containers import FileWriter
from firstword.audio.wav import wav_header
from firstword.core.budget import Budget
from firstword.core.events import Audio, Ended, TimedSegment
from firstword.core.service import Service
from firstword.core.stream import Stream
from firstword.errors import FirstwordError
from firstword.transports import TRACE_HEADERS
from firstword.transports.file_formats import WAV, FileFormat
from firstword.transports.http.bodies import FileBody
from firstword.transports.http.speech_request import RATE, SpeechRequest

Result = TypeVar("Result")
Parts = AsyncGenerator[TimedSegment | bytes | Ended]

MOST_RANGES_IN_HEADER = 100  # Proxies refuse long headers.
COPIES_OF_A_WHOLE_FILE = (
    4  # As gathered, in the body, perhaps in base64, and in the socket's queue.
)


def trace_context(request: web.Request) -> dict[str, str]:
    return {name: request.headers[name] for name in TRACE_HEADERS if name in request.headers}


async def speak(
    service: Service, request: web.Request, asked: SpeechRequest, body: FileBody
) -> web.StreamResponse:
    with service.open_stream(trace_context(request), background=True) as stream:
        await stream.send("speech", asked.start)
        await stream.send("speech", asked.text)
        stream.end_input()
        async with contextlib.aclosing(_parts(stream, asked.file_format)) as parts:
            if asked.streamed:
                return await _send_as_made(request, parts, body)
            return await _send_whole(request, parts, body, asked.file_format, service.budget)


async def _parts(stream: Stream, file_format: FileFormat) -> Parts:
    """Segments and the file's bytes, then the end. A failure is raised."""

    async def run(step: Callable[..., Result], *given: object) -> Result:
        return await asyncio.to_thread(step, *given) if file_format.compression else step(*given)

    writer: FileWriter | None = None  # An encoder is large, so a waiting request has none.
    async for _, event in stream:
        if isinstance(event, TimedSegment):
            yield event
        elif isinstance(event, Ended) and event.error:
            raise event.error
        elif isinstance(event, Audio | Ended):
            writer = writer or await run(file_format.open, RATE)
            step = run(writer.write, event.data) if isinstance(event, Audio) else run(writer.close)
            if piece := await step:
                yield piece
            if isinstance(event, Ended):
                yield event


async def _send_as_made(request: web.Request, parts: Parts, body: FileBody) -> web.StreamResponse:
    # The second header stops nginx from gathering the audio before it passes it on.
    headers = {"Content-Type": body.content_type, "X-Accel-Buffering": "no"}
    response = web.StreamResponse(headers=headers)
    try:
        async for part in parts:
            match part:
                case bytes():
                    data = body.audio(part)
                case TimedSegment():
                    data = body.segment(part)
                case Ended():
                    data = body.end(part)
            if data:
                await response.prepare(request)  # Not sooner, so that an error has its status.
                await response.write(data)
    except ConnectionError:
        pass
    except FirstwordError:
        if not response.prepared:
            raise
        _break_off(request)
    return response


async def _send_whole(
    request: web.Request, parts: Parts, body: FileBody, file_format: FileFormat, budget: Budget
) -> web.StreamResponse:
    """Only in this way can the headers tell what was skipped, and a WAV its length."""
    segments, file = [], bytearray()
    with contextlib.ExitStack() as held:
        async for part in parts:
            match part:
                case bytes():
                    held.enter_context(budget.holding(COPIES_OF_A_WHOLE_FILE * len(part)))
                    file += part
                case TimedSegment():
                    segments.append(part)
                case Ended():
                    ended = part
        if file_format is WAV:
            size = len(wav_header(RATE))
            file[:size] = wav_header(RATE, len(file) - size)
        response = web.Response(
            body=body.whole(segments, bytes(file), ended), content_type=body.content_type
        )
        if skipped := ended.skipped[:MOST_RANGES_IN_HEADER]:
            ranges = (f"{notice.text_start}-{notice.text_end}" for notice in skipped)
            response.headers["Firstword-Skipped"] = ", ".join(ranges)
        with contextlib.suppress(ConnectionError):  # It is in the budget until it has gone.
            await response.prepare(request)
            await response.write_eof()
    return response


def _break_off(request: web.Request) -> None:
    """Hangs up without the last chunk, which every HTTP client reports as a failure."""
    if transport := request.transport:
        if request.version < HttpVersion11:  # It has no chunks, so only a reset is a failure.
            reset = struct.pack("ii", 1, 0)
            transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, reset
            )
        transport.abort()
