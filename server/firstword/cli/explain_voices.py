"""A voice as far as `explain` needs one: what it can do, and how it would say each word."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from firstword.core.voices import LoadedVoice, Voices
from firstword.engines.engine import CONTROLS, Delivery, Engine, EngineSettings, Voice
from firstword.engines.loading import load_engine
from firstword.languages import primary
from firstword.phonemes.transcription import PAUSE, Phonemiser, Transcription
from firstword.text.lexicon import Lexicon
from firstword.text.segments import Segment

_KOKORO_LANGUAGES = ("es", "fr", "hi", "it", "ja", "pt", "zh")


class TextVoice:
    """It stands where an engine would, so that the server's own routing decides what is skipped."""

    def __init__(self, voice: Voice, read: Callable[[Segment, str], Transcription]) -> None:
        self.voice, self.transcribe = voice, read

    @classmethod
    def default(cls, language: str, name: str = "") -> "TextVoice":
        controls = (*CONTROLS, "rate", "pitch")
        voice = Voice(name or f"a voice for {language}", "", (language,), 0, "", controls=controls)
        return cls(voice, lambda segment, tag: _phonemiser(language).transcribe(segment, tag))

    @classmethod
    def named(cls, name: str, cache_dir: Path) -> "TextVoice":
        """hibari's and Kokoro's published voices need no download for this. Others are loaded."""
        from firstword.engines.hibari.catalogue import catalogue
        from firstword.engines.kokoro.catalogue import LANGUAGES, VOICES

        if language := LANGUAGES[name[0]] if name in VOICES else catalogue().get(name):
            return cls.default(language, name)
        engine = load_engine(name, EngineSettings(cache_dir))
        return cls(
            engine.voice, lambda segment, tag: engine.begin(segment, Delivery(tag)).transcription
        )

    def alone(self, lexicon: Lexicon | None) -> Voices:
        return Voices([LoadedVoice(cast(Engine[Any], self))], lexicon)


def word_phonemes(segment: Segment, transcription: Transcription, language: str) -> list[str]:
    """In IPA, or in pinyin for Chinese characters."""
    found = [""] * len(segment.words)
    for owner, symbol in zip(transcription.owners, transcription.symbols, strict=False):
        if owner >= 0:
            found[owner] += symbol.replace(PAUSE, " ")
    if primary(language) == "zh":
        from firstword.phonemes import pinyin

        said = {each.offset: each for word in pinyin.read(segment.spoken_form) for each in word}
        for index, word in enumerate(segment.words):
            own = [said[at] for at in range(word.spoken_start, word.spoken_end) if at in said]
            if own and not word.phonemes:
                found[index] = " ".join(f"{each.sound}{each.tone}" for each in own)
    return [" ".join(phonemes.split()) for phonemes in found]


@functools.cache
def _phonemiser(language: str) -> Phonemiser:
    if primary(language) == "en":
        from firstword.phonemes.hibari import HibariPhonemiser

        return HibariPhonemiser(language)
    if primary(language) in _KOKORO_LANGUAGES:
        from firstword.phonemes.kokoro import KokoroPhonemiser

        return KokoroPhonemiser(language)
    from firstword.phonemes.piper import PiperPhonemiser

    return PiperPhonemiser.typical(language)
