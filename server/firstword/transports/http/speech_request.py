"""The body of a request for speech: OpenAI's fields, Kokoro-FastAPI's and our own."""

import asyncio
import contextlib
import json
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from firstword.core.budget import Budget
from firstword.core.limits import MESSAGE_BYTES
from firstword.core.requests import Start
from firstword.core.service import Service
from firstword.core.voices import Voices
from firstword.engines.kokoro.catalogue import LANGUAGES as KOKORO_LANGUAGES
from firstword.errors import FirstwordError
from firstword.transports import limits
from firstword.transports.file_formats import FILE_FORMATS, FileFormat
from firstword.transports.json_fields import (
    choice_field,
    flag_field,
    number_field,
    seed_field,
    speaker_field,
    string_field,
)

RATE = 24_000
OPENAI_VOICES = {"alloy", "ash", "ballad", "cedar", "coral", "echo", "fable", "marin", "nova"}
OPENAI_VOICES |= {"onyx", "sage", "shimmer", "verse"}


@dataclass(frozen=True)
class SpeechRequest:
    text: str
    start: Start
    file_format: FileFormat
    streamed: bool
    as_events: bool
    with_times: bool


async def read_request(service: Service, request: web.Request) -> SpeechRequest:
    body = await _read_body(request, service.budget)
    start = _read_start(body, service.voices)
    return SpeechRequest(
        text=string_field(body, "input"),
        start=start,
        file_format=FILE_FORMATS[choice_field(body, "response_format", *FILE_FORMATS)],
        streamed=flag_field(body, "stream", True),
        as_events=choice_field(body, "stream_format", "audio", "sse") == "sse",
        with_times=flag_field(body, "word_times", False) or start.phoneme_times,
    )


async def _read_body(request: web.Request, budget: Budget) -> dict[str, Any]:
    """The library's own `read` has no deadline, and keeps the body until the response is over."""
    if (request.content_length or 0) > MESSAGE_BYTES:
        raise web.HTTPRequestEntityTooLarge(MESSAGE_BYTES, request.content_length or 0)
    data = bytearray()
    try:
        with contextlib.ExitStack() as held:
            async with asyncio.timeout(limits.BODY_SECONDS):
                async for piece in request.content.iter_any():
                    if len(data) + len(piece) > MESSAGE_BYTES:
                        raise web.HTTPRequestEntityTooLarge(MESSAGE_BYTES, len(data) + len(piece))
                    held.enter_context(budget.holding(len(piece)))
                    data += piece
        body = json.loads(data)
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    except (ValueError, RecursionError, web.RequestPayloadError):
        body = None
    if not isinstance(body, dict):
        raise FirstwordError('the body is not a JSON object: send one like {"input": "Hello."}')
    return body


def _read_start(body: dict[str, Any], voices: Voices) -> Start:
    voice, speaker = _read_voice(body, {voice.name for voice in voices.listing})
    code = string_field(body, "lang_code", "")
    speed, volume = number_field(body, "speed"), number_field(body, "volume")
    multiplier = number_field(body, "volume_multiplier")
    return Start(
        voice=voice,
        language=string_field(body, "language", KOKORO_LANGUAGES.get(code.lower(), code)),
        speaker=speaker_field(body) or speaker,
        sample_rate_hz=RATE,
        # Many clients send 1 for these unless their user chose otherwise. It would undo a preset.
        speed=None if speed == 1 else speed,
        volume=multiplier if volume is None and multiplier != 1 else volume,
        variation=number_field(body, "variation"),
        pitch_semitones=number_field(body, "pitch_semitones"),
        seed=seed_field(body),
        plain_text=flag_field(body, "plain_text", False),
        phoneme_times=flag_field(body, "phoneme_times", False),
    )


def _read_voice(body: dict[str, Any], listed: set[str]) -> tuple[str, str]:
    """And the speaker, for a client that can send only `voice`, as in "en_GB-vctk-medium:p239"."""
    if isinstance(custom := body.get("voice"), dict):
        name = string_field(custom, "id")
    else:
        name = string_field(body, "voice", "")
    voice, _, speaker = (name, "", "") if name in listed else name.partition(":")
    return "" if voice in OPENAI_VOICES - listed else voice, speaker
