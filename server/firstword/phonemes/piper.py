"""Piper's phoneme ids, from piper-tts itself."""

import dataclasses
import re
import unicodedata
from pathlib import Path

from piper import PhonemeType, PiperConfig, PiperVoice
from piper.const import BOS, EOS, PAD

from firstword.errors import FirstwordError
from firstword.languages import LATIN_WORDS, language_to_read
from firstword.phonemes import espeak, piper_readers
from firstword.phonemes.lexicon import apply_lexicon, split_symbols, tidy_ipa
from firstword.phonemes.ownership import GAPS, close_gaps
from firstword.phonemes.transcription import NO_WORD, Transcription
from firstword.text.segments import Segment, Word

_NOT_IPA = (PhonemeType.TEXT, PhonemeType.PINYIN)
# What these types would pass over in silence, and a letter of theirs to keep its place.
_SKIPPED = {
    PhonemeType.PINYIN: (LATIN_WORDS, "啊"),
    PhonemeType.THAI: (LATIN_WORDS, "ก"),
    PhonemeType.HEBREW: (re.compile(rf"{LATIN_WORDS.pattern}|\d+(?:[.,:]\d+)*"), "ל"),
}


class PiperPhonemiser:
    def __init__(self, config: PiperConfig, language: str, download_dir: Path) -> None:
        self._config = config
        self._language = language
        self._own = espeak.text_half(config, download_dir=download_dir)
        piper_readers.load(self._own)
        bare = len(self._own.phonemes_to_ids([]))
        self._tail = len(config.phoneme_id_map[EOS])
        self._head = bare - self._tail
        # How many ids each symbol becomes, with the padding after it.
        self._widths = {
            symbol: len(self._own.phonemes_to_ids([symbol])) - bare
            for symbol in config.phoneme_id_map.keys() - {BOS, EOS, PAD}
        }
        # The default id map has diphthongs, but a voice has only learnt those that it lists.
        clusters = {"".join(cluster) for cluster in config.vowel_clusters or ()}
        self._alphabet = {
            symbol
            for symbol in self._widths
            if len(symbol) == 1 or symbol in clusters or config.phoneme_type == PhonemeType.PINYIN
        }

    def transcribe(self, segment: Segment, language: str) -> Transcription:
        voice = self._voice(language_to_read(segment.spoken_form, language, self._language))
        if not segment.words:
            return Transcription((), ())
        symbols, owners = self._read(voice, segment)
        known = [symbol for symbol in symbols if symbol in self._widths]
        if GAPS.issuperset(known):
            return Transcription((), ())
        id_owners = [NO_WORD] * self._head
        for symbol, owner in zip(symbols, owners, strict=True):
            id_owners += [owner] * self._widths.get(symbol, 0)
        id_owners += [NO_WORD] * self._tail
        return Transcription(tuple(self._own.phonemes_to_ids(known)), tuple(id_owners))

    def _read(self, voice: PiperVoice, segment: Segment) -> tuple[list[str], list[int]]:
        kind = voice.config.phoneme_type
        text = espeak.as_plain_text(segment.spoken_form)
        parts = [
            (index, part)
            for index, word in enumerate(segment.words)
            for part in _with_skipped_parts_spelt(word, text, kind)
        ]
        words = [part for _, part in parts]
        if kind in _SKIPPED:
            skipped, letter = _SKIPPED[kind]
            text = skipped.sub(lambda found: letter.center(len(found[0]), "x"), text)
        symbols = piper_readers.phonemise(voice, text)
        owners = piper_readers.owners_of(symbols, voice, text, words)
        apply_lexicon(words, symbols, owners, self._spell)
        owners = close_gaps([owner if owner == NO_WORD else parts[owner][0] for owner in owners])
        if kind == PhonemeType.TEXT:
            lost = any(symbol.isalnum() and symbol not in self._widths for symbol in symbols)
        else:  # These phonemisers report a failure by saying nothing.
            lost = kind != PhonemeType.ESPEAK and GAPS.issuperset(symbols)
        if lost and any(map(str.isalnum, text)):
            raise FirstwordError(
                "This voice cannot read some of the text's letters or digits. "
                "Write them in the voice's own alphabet, or use another voice."
            )
        return symbols, owners

    def _voice(self, language: str) -> PiperVoice:
        asked, own = espeak.subtags(language), espeak.subtags(self._language)
        kind = self._config.phoneme_type
        if not language or asked == own[: len(asked)]:
            return self._own
        if asked[0] == own[0] and kind != PhonemeType.ESPEAK:
            return self._own
        name = espeak.voice_for(language)
        if kind in _NOT_IPA or (asked[0] == own[0] and name == espeak.voice_for(self._language)):
            return self._own
        if name == "ja":  # espeak-ng would say "Chinese letter" for each kanji.
            raise FirstwordError("This voice cannot read Japanese. Use a Japanese voice.")
        config = dataclasses.replace(
            self._config, espeak_voice=name, phoneme_type=PhonemeType.ESPEAK
        )
        return espeak.text_half(config, use_tashkeel=False)

    def _spell(self, phonemes: str) -> list[str]:
        if self._config.phoneme_type == PhonemeType.PINYIN:
            if not re.search("[1-5]", phonemes):
                phonemes = piper_readers.english_in_pinyin(tidy_ipa(phonemes))
            syllables = (re.sub("^(?=[aeo])", "Ø", syllable) for syllable in phonemes.split())
            return split_symbols("".join(syllables).replace("ü", "v"), self._alphabet)
        if self._config.phoneme_type == PhonemeType.TEXT:
            return split_symbols(unicodedata.normalize("NFD", phonemes), self._alphabet)
        return split_symbols(tidy_ipa(phonemes), self._alphabet)


def _with_skipped_parts_spelt(word: Word, text: str, kind: PhonemeType) -> list[Word]:
    """Split a word so that each part that this type would skip has phonemes, from espeak-ng."""
    if word.phonemes or kind not in _SKIPPED:
        return [word]
    parts, start = [], word.spoken_start
    for found in _SKIPPED[kind][0].finditer(text, word.spoken_start, word.spoken_end):
        ipa = espeak.read("he" if found[0][0].isdigit() else "en-us", found[0])
        parts += [(start, found.start(), ""), (*found.span(), ipa)]
        start = found.end()
    return [
        dataclasses.replace(word, spoken_start=start, spoken_end=end, phonemes=ipa)
        for start, end, ipa in [*parts, (start, word.spoken_end, "")]
        if start < end
    ]
