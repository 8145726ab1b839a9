"""The voices that a server has loaded, and which of them a request gets."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from firstword.core import limits
from firstword.core.costs import Costs
from firstword.core.requests import Start
from firstword.engines.engine import Delivery, Engine, Voice
from firstword.errors import FirstwordError, Status
from firstword.languages import foreign_language
from firstword.text.lexicon import Entry, Lexicon

LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,6}")


@dataclass(eq=False)
class LoadedVoice:
    engine: Engine[Any]
    costs: Costs = field(default_factory=Costs)
    edition: object = field(default_factory=object)  # Keeps a reloaded voice from old phrases.


@dataclass(frozen=True)
class Casting:
    """Who says it, and how."""

    voice: LoadedVoice
    delivery: Delivery


class Voices:
    """Never changes, so that an utterance keeps the voices that it began with."""

    def __init__(self, loaded: Sequence[LoadedVoice], lexicon: Lexicon | None = None) -> None:
        self.by_name = {voice.engine.voice.name: voice for voice in loaded}
        if len(self.by_name) < len(loaded):
            raise FirstwordError("two voices have the same name: drop one, or rename its file")
        self.default = loaded[0]
        self._lexicon = lexicon

    def cast(self, start: Start) -> Casting:
        loaded = self.by_name.get(start.voice) if start.voice else self.default
        if loaded is None:
            raise FirstwordError(
                f"the voice {start.voice[: limits.NAME_LENGTH]!r} is not loaded: use one of "
                f"{', '.join(self.by_name)}, or start the server with it as a --voice",
                Status.NOT_FOUND,
            )
        voice = loaded.engine.voice
        if start.speaker:
            _check_offered(voice, "speaker", start.speaker, voice.speakers)
        if start.style:
            _check_offered(voice, "style", start.style, voice.styles)
        for name, strength in start.emotion.items():
            _check_offered(voice, "emotion", name, voice.emotions)
            check_range("emotion", strength, (0, 1))
        if start.style and start.emotion:
            raise FirstwordError("`style` and `emotion` would override each other: give only one")
        if start.language and not LANGUAGE_TAG.fullmatch(start.language):
            raise FirstwordError("`language` is not a BCP 47 tag: use one like en-US, or none")
        speed = 1.0 if start.speed is None else start.speed
        variation = 1.0 if start.variation is None else start.variation
        check_range("speed", speed, limits.SPEEDS)
        check_range("variation", variation, limits.VARIATIONS)
        language = start.language or voice.languages[0]
        emotion = tuple(sorted(start.emotion.items()))
        delivery = Delivery(
            language, start.speaker, speed, variation, start.seed, start.style, emotion
        )
        _check_controls(voice, delivery, start.lexicon)
        return Casting(loaded, delivery)

    def recast(self, text: str, chosen: Casting, previous: Casting) -> Casting:
        """For text in a script that the chosen voice cannot read, the voice that can."""
        needed = foreign_language(text, chosen.voice.engine.voice.languages[0])
        if needed is None:
            return chosen
        # Chinese characters alone do not tell Mandarin from Japanese, but the context may.
        for context in (chosen, previous):
            if foreign_language(text, context.delivery.language) is None:
                needed = context.delivery.language
                break
        if language := _language_like(needed, chosen.voice.engine.voice):
            return Casting(chosen.voice, replace(chosen.delivery, language=language))
        for loaded in self.by_name.values():
            if language := _language_like(needed, loaded.engine.voice):
                delivery = replace(
                    chosen.delivery, language=language, speaker="", style="", emotion=()
                )
                _check_controls(loaded.engine.voice, delivery)
                return Casting(loaded, delivery)
        if needed == chosen.delivery.language:  # The client asked this voice to try.
            return chosen
        raise FirstwordError(
            f"{chosen.voice.engine.voice.name} cannot read the script of this text, which looks "
            f"like the language {needed!r}: start the server with a --voice for that language"
        )

    def lexicon(self, entries: tuple[Entry, ...]) -> Lexicon | None:
        characters = sum(len(entry.text) for entry in entries)
        if len(entries) > limits.LEXICON_ENTRIES or characters > limits.LEXICON_CHARACTERS:
            raise FirstwordError(
                f"the lexicon size limit is {limits.LEXICON_ENTRIES:,} entries and "
                f"{limits.LEXICON_CHARACTERS:,} characters of `text` for an utterance: "
                "move them to the server's --lexicon file"
            )
        return _layered(entries, self._lexicon) if entries else self._lexicon


def check_range(name: str, value: float, bounds: tuple[float, float]) -> None:
    if not bounds[0] <= value <= bounds[1]:  # Which NaN fails too.
        raise FirstwordError(f"`{name}` is {value:g}: give {bounds[0]:g} to {bounds[1]:g}, or none")


def _check_offered(voice: Voice, field: str, name: str, offered: Sequence[str]) -> None:
    if name not in offered:
        raise FirstwordError(
            f"{voice.name} has no {field} {name[: limits.NAME_LENGTH]!r}: "
            f"leave `{field}` empty, or use one that ListVoices gives"
        )


def _check_controls(voice: Voice, delivery: Delivery, lexicon: Sequence[Entry] = ()) -> None:
    asked = {
        "speed": delivery.speed != 1,
        "variation": delivery.variation != 1,
        "seed": delivery.seed is not None,
        "phonemes": any(entry.phonemes for entry in lexicon),
    }
    for control, wanted in asked.items():
        if wanted and control not in voice.controls:
            raise FirstwordError(
                f"{voice.name} cannot honour `{control}`: leave it out, or use another voice"
            )
    if "any_language" not in voice.controls and not _language_like(delivery.language, voice):
        raise FirstwordError(
            f"{voice.name} does not speak the `language` {delivery.language}: "
            f"use {', '.join(voice.languages)}, or another voice"
        )


def _language_like(language: str, voice: Voice) -> str | None:
    return next((own for own in voice.languages if _family(own) == _family(language)), None)


def _family(language: str) -> str:
    return re.split("[-_]", language.lower())[0]


@functools.lru_cache(maxsize=8)  # A client sends the same one with every reply.
def _layered(entries: tuple[Entry, ...], fallback: Lexicon | None) -> Lexicon:
    return Lexicon(entries, fallback)
