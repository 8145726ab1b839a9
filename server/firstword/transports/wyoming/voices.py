"""The voices that Wyoming's clients are offered, and the one that a request means."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, Protocol

from wyoming.event import Event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice, TtsVoiceSpeaker

from firstword import languages
from firstword.core.requests import Start
from firstword.core.service import Service
from firstword.engines.engine import Voice
from firstword.errors import FirstwordError
from firstword.transports.json_fields import choice_field, speaker_field, string_field


class Fetcher(Protocol):
    """Loads published voices on their first use."""

    @property
    def offered(self) -> Sequence[Voice]: ...

    async def fetch(self, name: str) -> None:
        """Returns once it is in service, or at once if there is no such voice."""


class VoiceMenu:
    def __init__(self, service: Service, fetcher: Fetcher | None = None) -> None:
        self._service, self._fetcher = service, fetcher
        self._described: tuple[list[Voice], Event] | None = None

    def describe(self) -> Event:
        """Home Assistant asks often, and a whole catalogue takes the library long to write."""
        voices = self._voices()
        if not self._described or self._described[0] != voices:
            self._described = voices, _info(voices).event()
        return self._described[1]

    async def read_start(self, data: dict[str, Any]) -> Start:
        choice_field(data, "text_format", "text", "ssml")  # Tags are read in either.
        choice = data.get("voice") or {}
        if not isinstance(choice, dict):
            raise FirstwordError("`voice` is not an object: give one with a name or a language")
        name, language = string_field(choice, "name", ""), string_field(choice, "language", "")
        speaker = speaker_field(choice)
        if language:
            among = [voice for voice in self._voices() if not name or voice.name == name]
            # As on wyoming-piper, a language that no voice speaks is no error.
            name, language = _nearest(language, among) or (name, "")
        if name and self._fetcher:
            await self._fetcher.fetch(name)
        return Start(voice=name, language=language, speaker=speaker)

    def _voices(self) -> list[Voice]:
        """Those in service come first."""
        voices = {voice.name: voice for voice in self._service.voices.listing}
        for voice in self._fetcher.offered if self._fetcher else ():
            voices.setdefault(voice.name, voice)
        return list(voices.values())


def _nearest(wanted: str, voices: Sequence[Voice]) -> tuple[str, str] | None:
    """The first voice with that language and region, or else with the language, and its tag."""
    language, region = languages.primary(wanted), languages.region(wanted)
    speaking = [
        (voice.name, own)
        for voice in voices
        for own in voice.languages
        if language and languages.primary(own) == language
    ]
    return min(speaking, key=lambda each: languages.region(each[1]) != region, default=None)


def _info(voices: Sequence[Voice]) -> Info:
    described = [
        TtsVoice(
            name=voice.name,
            description=voice.name,
            attribution=Attribution(name=voice.engine, url=""),
            installed=True,  # Home Assistant lists no others.
            version=voice.model_version or None,
            # Automations name a language exactly, and those written for Piper say en_US.
            languages=[language.replace("-", "_") for language in voice.languages],
            speakers=[TtsVoiceSpeaker(name) for name in voice.speakers] or None,
        )
        for voice in voices
    ]
    program = TtsProgram(
        name="firstword",
        description="Streaming text to speech",
        attribution=Attribution(name="Firstword", url=""),
        installed=True,
        version=version("firstword"),
        voices=described,
        supports_synthesize_streaming=True,
    )
    return Info(tts=[program])
