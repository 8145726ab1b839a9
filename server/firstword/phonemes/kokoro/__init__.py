"""Kokoro's phoneme ids, in the conventions that it was trained on."""

import functools

from firstword.errors import FirstwordError
from firstword.languages import language_to_read
from firstword.phonemes import espeak
from firstword.phonemes.extras import needs_extra
from firstword.phonemes.kokoro import alphabetic
from firstword.phonemes.lexicon import apply_lexicon, split_symbols, tidy_ipa
from firstword.phonemes.misaki import BOUNDARY_ID, IDS, Reader
from firstword.phonemes.ownership import GAPS, close_gaps, word_at_each_offset
from firstword.phonemes.transcription import NO_WORD, Transcription
from firstword.text.segments import Segment

# Mandarin and Japanese take seconds to load, so only building a phonemiser does it.
_dictionary_readers: dict[str, Reader] = {}


class KokoroPhonemiser:
    def __init__(self, language: str) -> None:
        self._language = language
        family = espeak.subtags(language)[0]
        with needs_extra(family):
            if family == "zh":
                from firstword.phonemes.kokoro import mandarin

                mandarin.read("你好 OK", [0] * 5)
                _dictionary_readers[family] = mandarin.read
            elif family == "ja":
                from firstword.phonemes.kokoro import japanese

                japanese.read("何の方 OK", [0] * 6)
                _dictionary_readers[family] = japanese.read
            else:
                alphabetic.read(_espeak_voice(language), "a", [0])

    def transcribe(self, segment: Segment, language: str) -> Transcription:
        language = language_to_read(segment.spoken_form, language, self._language)
        asked = espeak.subtags(language)
        if not language or asked == espeak.subtags(self._language)[: len(asked)]:
            language = self._language
        read = _dictionary_readers.get(espeak.subtags(language)[0])
        voice = None if read else _espeak_voice(language)
        if not segment.words:
            return Transcription((), ())
        read = read or functools.partial(alphabetic.read, voice or "")

        symbols: list[str] = []
        owners: list[int] = []
        text = espeak.as_plain_text(segment.spoken_form)
        for sound, owner in read(text, word_at_each_offset(segment)):
            for symbol in sound:
                if symbol in IDS and (symbol != " " or (symbols and symbols[-1] != " ")):
                    symbols.append(symbol)
                    owners.append(NO_WORD if symbol in GAPS else owner)
        if symbols[-1:] == [" "]:
            del symbols[-1], owners[-1]
        apply_lexicon(segment.words, symbols, close_gaps(owners), lambda ipa: _spell(ipa, voice))
        if GAPS.issuperset(symbols):
            return Transcription((), ())
        ids = (BOUNDARY_ID, *map(IDS.__getitem__, symbols), BOUNDARY_ID)
        return Transcription(ids, (NO_WORD, *owners, NO_WORD))


def _espeak_voice(language: str) -> str:
    family = espeak.subtags(language)[0]
    if family == "en":
        american = espeak.voice_for(language).startswith(alphabetic.AMERICAN)
        return alphabetic.AMERICAN if american else alphabetic.BRITISH
    if family in alphabetic.VOICES:
        return alphabetic.VOICES[family]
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


def _spell(phonemes: str, voice: str | None) -> list[str]:
    ipa = tidy_ipa(phonemes)
    return split_symbols(" ".join(alphabetic.in_alphabet(w, voice or "") for w in ipa.split()), IDS)
