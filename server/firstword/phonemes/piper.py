"""Piper's phoneme ids: those of piper-tts, but for the words that it is known to misread."""

import dataclasses
import unicodedata

from piper import PhonemeType, PiperConfig, PiperVoice
from piper.const import BOS, EOS, PAD
from piper.phoneme_ids import DEFAULT_PHONEME_ID_MAP

from firstword.errors import FirstwordError
from firstword.languages import language_to_read, primary, region
from firstword.phonemes import espeak, piper_english, piper_readers
from firstword.phonemes.extras import needs_extra
from firstword.phonemes.lexicon import given_symbols, split_symbols, tidy_ipa
from firstword.phonemes.ownership import GAPS, as_segment, as_symbol
from firstword.phonemes.piper_readers import Reading
from firstword.phonemes.transcription import NO_WORD, Transcription
from firstword.text.segments import Segment

_NOT_IPA = (PhonemeType.TEXT, PhonemeType.PINYIN)
# The extra that each type needs, and a text that loads all of it before any request.
_NEEDS = {
    PhonemeType.PINYIN: ("zh", "还行 OK。"),
    PhonemeType.JAPANESE: ("ja", "何の方です。"),
    PhonemeType.THAI: ("th", "สวัสดี"),
    PhonemeType.HEBREW: ("", "שלום"),
}


class PiperPhonemiser:
    def __init__(self, config: PiperConfig, language: str) -> None:
        self._config = config
        self._language = language
        self._own = espeak.text_half(config)
        kind, known = config.phoneme_type, set(config.phoneme_id_map)
        # espeak-ng writes "^" inside some Russian and Estonian words, and the voices learnt that.
        self._known = known if kind == PhonemeType.ESPEAK else known - {BOS, EOS, PAD}
        # The default id map has diphthongs, but a voice has only learnt those that it lists.
        clusters = {"".join(cluster) for cluster in config.vowel_clusters or ()}
        self._alphabet = {
            symbol
            for symbol in known - {BOS, EOS, PAD}
            if len(symbol) == 1 or symbol in clusters or kind == PhonemeType.PINYIN
        }
        extra, sample = _NEEDS.get(kind, ("", "سلام" if config.espeak_voice == "ar" else "a"))
        try:
            with needs_extra(extra):
                self.transcribe(as_segment(sample), language)
        except RuntimeError as error:
            raise FirstwordError(
                f"The voice's phonemiser did not load ({error}). Check its .onnx.json file."
            ) from error

    @classmethod
    def typical(cls, language: str) -> "PiperPhonemiser":
        """That of a voice which reads the language with espeak-ng, as nearly all do."""
        name = espeak.voice_for(language)
        return cls(PiperConfig(0, 0, 0, name, DEFAULT_PHONEME_ID_MAP, PhonemeType.ESPEAK), language)

    def transcribe(self, segment: Segment, language: str) -> Transcription:
        language = language_to_read(segment.spoken_form, language or self._language, self._language)
        voice = self._voice(language)
        given, ignored = given_symbols(segment.words, self._spell)
        foreign: set[int] = set()
        if voice.config.phoneme_type == PhonemeType.ESPEAK:
            segment, foreign = espeak.in_own_script(segment, language)
        reading = self._read(voice, segment, given)
        unread = tuple(word for word in sorted(reading.unread | foreign) if not given[word])
        if GAPS.issuperset(self._known.intersection(reading.symbols)):
            return Transcription((), (), (), unread, reading.settled_words, ignored)
        ids, owners, symbols = zip(*self._with_padding(reading), strict=True)
        return Transcription(ids, owners, symbols, unread, reading.settled_words, ignored)

    def _read(self, voice: PiperVoice, segment: Segment, given: list[list[str]]) -> Reading:
        kind = voice.config.phoneme_type
        if not segment.words:
            return Reading([], [], set())
        if kind == PhonemeType.PINYIN:
            from firstword.phonemes import piper_pinyin

            return piper_pinyin.read(segment, given)
        if kind == PhonemeType.ESPEAK and voice.config.espeak_voice.partition("-")[0] == "en":
            return piper_english.read(voice, segment, given, self._spell)
        return piper_readers.read(voice, segment, given, self._spell)

    def _with_padding(self, reading: Reading) -> list[tuple[int, int, str]]:
        """Each id, with its owner and symbol. A pinyin voice pads syllables, not phonemes."""
        ids_of, by_syllable = (
            self._config.phoneme_id_map,
            self._config.phoneme_type == PhonemeType.PINYIN,
        )
        rows = [(id_, NO_WORD, "") for id_ in (*ids_of[BOS], *(() if by_syllable else ids_of[PAD]))]
        for place, (symbol, owner) in enumerate(zip(reading.symbols, reading.owners, strict=True)):
            if symbol in self._known:
                first, *rest = ids_of[symbol]
                sound = reading.in_ipa[place] if reading.in_ipa else symbol
                rows.append((first, owner, "" if symbol in (BOS, EOS, PAD) else as_symbol(sound)))
                padding = () if by_syllable and symbol.isalpha() else ids_of[PAD]
                rows += [(id_, owner, "") for id_ in (*rest, *padding)]
        return rows + [(id_, NO_WORD, "") for id_ in ids_of[EOS]]

    def _voice(self, language: str) -> PiperVoice:
        kind, related = self._config.phoneme_type, primary(language) == primary(self._language)
        if language == self._language or (related and kind != PhonemeType.ESPEAK):
            return self._own
        name = espeak.voice_for(language)
        alike = related and (not region(language) or name == espeak.voice_for(self._language))
        if kind in _NOT_IPA or alike:
            return self._own
        if name == "ja":  # espeak-ng would say "Chinese letter" for each kanji.
            raise FirstwordError("This voice cannot read Japanese. Use a Japanese voice.")
        config = dataclasses.replace(
            self._config, espeak_voice=name, phoneme_type=PhonemeType.ESPEAK
        )
        return espeak.text_half(config, use_tashkeel=False)

    def _spell(self, phonemes: str) -> list[str]:
        if self._config.phoneme_type == PhonemeType.PINYIN:
            from firstword.phonemes import piper_pinyin

            return split_symbols(piper_pinyin.tidy(phonemes), self._alphabet)
        if self._config.phoneme_type == PhonemeType.TEXT:
            return split_symbols(unicodedata.normalize("NFD", phonemes), self._alphabet)
        return split_symbols(tidy_ipa(phonemes), self._alphabet)
