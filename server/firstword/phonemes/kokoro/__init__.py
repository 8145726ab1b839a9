"""Kokoro's phoneme ids, in the conventions that it was trained on."""

import functools
from collections.abc import Callable

from firstword.errors import FirstwordError
from firstword.languages import language_to_read, primary, region
from firstword.phonemes import english, misaki
from firstword.phonemes.extras import needs_extra
from firstword.phonemes.kokoro import alphabetic
from firstword.phonemes.ownership import as_segment
from firstword.phonemes.transcription import Transcription
from firstword.text.segments import Segment

# Mandarin and Japanese take seconds to load, so only building a phonemiser does it.
_dictionary_readers: dict[str, Callable[[Segment], list[misaki.Piece]]] = {}


class KokoroPhonemiser:
    def __init__(self, language: str) -> None:
        self._language = language
        family = primary(language)
        with needs_extra(family):
            if family == "zh":
                from firstword.phonemes.kokoro import mandarin

                _dictionary_readers[family] = mandarin.read
            elif family == "ja":
                from firstword.phonemes.kokoro import japanese

                _dictionary_readers[family] = japanese.read
            self.transcribe(as_segment({"zh": "还行 OK", "ja": "何の方 OK"}.get(family, "a")), "")

    def transcribe(self, segment: Segment, language: str) -> Transcription:
        language = language_to_read(segment.spoken_form, language or self._language, self._language)
        family = primary(language)
        if family == primary(self._language) and not region(language):
            language = self._language
        if family == "en":
            return english.reader(english.is_british(language)).transcribe(segment)
        voice = alphabetic.VOICES.get(family, "")
        read = functools.partial(alphabetic.read, voice) if voice else _dictionary_reader(language)
        pieces = read(segment) if segment.words else []
        return misaki.transcription(
            segment, pieces, functools.partial(alphabetic.in_alphabet, voice)
        )


def _dictionary_reader(language: str) -> Callable[[Segment], list[misaki.Piece]]:
    family = primary(language)
    if family in _dictionary_readers:
        return _dictionary_readers[family]
    if family in ("zh", "ja"):
        voice = "zf_xiaoxiao" if family == "zh" else "jf_alpha"
        raise FirstwordError(
            f"No Kokoro voice for the language {family!r} is loaded. "
            f"Start the server with one, such as --voice {voice}."
        )
    raise FirstwordError(
        f"Kokoro does not speak the language {language[:35]!r}. "
        "Use en-US, en-GB, es, fr, hi, it, ja, pt-BR or zh, or a Piper voice."
    )
