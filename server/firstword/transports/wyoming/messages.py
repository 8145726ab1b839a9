"""Between Wyoming's events and the session's requests."""

import asyncio
import re
from importlib.metadata import version
from typing import Any, cast

from wyoming.event import Event, async_read_event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice, TtsVoiceSpeaker

from firstword.core import limits
from firstword.core.requests import Start
from firstword.core.voices import Voices
from firstword.errors import FirstwordError, Status
from firstword.transports.json_fields import string_field

VERSION = version("firstword")
TOO_LARGE = f"the limit on message size is {limits.MESSAGE_BYTES:,} bytes: send the text in chunks"


class _BoundedReader:
    """The library reads as many bytes as a header claims, and takes a bad header for the end."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader = reader

    async def readline(self) -> bytes:
        try:
            return await self._reader.readuntil()
        except asyncio.LimitOverrunError:
            raise FirstwordError(TOO_LARGE) from None

    async def readexactly(self, size: int) -> bytes:
        if size > limits.MESSAGE_BYTES:
            raise FirstwordError(TOO_LARGE)
        return await self._reader.readexactly(size)


async def read_event(reader: asyncio.StreamReader) -> Event:
    """Raises EOFError once the client has gone."""
    try:
        event = await async_read_event(cast("asyncio.StreamReader", _BoundedReader(reader)))
    except (AttributeError, KeyError, TypeError, RecursionError):  # JSON of the wrong shape.
        event = None
    if event is None or not isinstance(event.data or {}, dict):
        raise FirstwordError("that is not a Wyoming event: use a Wyoming client on this port")
    return Event(event.type, event.data or {})


def read_start(data: dict[str, Any], voices: Voices) -> Start:
    if string_field(data, "text_format", "text") != "text":
        raise FirstwordError("only the `text_format` 'text' is supported: send no SSML")
    choice = data.get("voice") or {}
    if not isinstance(choice, dict):
        raise FirstwordError("`voice` is not an object: give one with a name or a language")
    name, language, speaker = (
        string_field(choice, key, "") for key in ("name", "language", "speaker")
    )
    if language and not name:
        name = _voice_for(language, voices)
    return Start(voice=name, speaker=speaker)


def _voice_for(language: str, voices: Voices) -> str:
    """The first with that language and region, or else with that language."""
    wanted = _subtags(language)
    for depth in (2, 1):
        for name, loaded in voices.by_name.items():
            if any(
                _subtags(own)[:depth] == wanted[:depth] for own in loaded.engine.voice.languages
            ):
                return name
    raise FirstwordError(
        f"no voice speaks {language[: limits.NAME_LENGTH]!r}: start the server with a --voice "
        "for that language",
        Status.NOT_FOUND,
    )


def _subtags(language: str) -> list[str]:
    return re.split("[-_]", language.lower(), maxsplit=2)


def describe(voices: Voices) -> Event:
    described = [
        TtsVoice(
            name=voice.name,
            description=voice.name,
            attribution=Attribution(name=voice.engine, url=""),
            installed=True,
            version=voice.model_version,
            # Automations name a language exactly, and those written for Piper say en_US.
            languages=[language.replace("-", "_") for language in voice.languages],
            speakers=[TtsVoiceSpeaker(name) for name in voice.speakers] or None,
        )
        for voice in (loaded.engine.voice for loaded in voices.by_name.values())
    ]
    program = TtsProgram(
        name="firstword",
        description="Streaming text to speech",
        attribution=Attribution(name="Firstword", url=""),
        installed=True,
        version=VERSION,
        voices=described,
        supports_synthesize_streaming=True,
    )
    return Info(tts=[program]).event()
