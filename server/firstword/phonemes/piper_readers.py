"""piper-tts's readings, with each symbol tied to its word."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from piper import PhonemeType, PiperVoice

from firstword.languages import LATIN_WORDS
from firstword.phonemes import espeak
from firstword.phonemes.lexicon import replace_sounds
from firstword.phonemes.ownership import GAPS, close_gaps, find_owners, ipa_outline
from firstword.phonemes.transcription import NO_WORD
from firstword.text.segments import Segment

# What these types would pass over in silence, and a letter of theirs to keep its place.
_SKIPPED = {
    PhonemeType.THAI: (LATIN_WORDS, "ก"),
    PhonemeType.HEBREW: (re.compile(rf"{LATIN_WORDS.pattern}|\d+(?:[.,:]\d+)*"), "ל"),
}
# Unpointed Hebrew, roughly: enough to tell one word from the next.
_HEBREW = dict(zip("בגדזחטכךלמםנןספףצץקרשת", "vɡdzχtχχlmmnnsffsskʁʃt", strict=True))
_HEBREW = {letter: sound + "a" for letter, sound in _HEBREW.items()} | dict.fromkeys("אהויע", "a")
_HEBREW[" "] = " "
_TONAL = ("cmn", "hak", "shn", "vi", "yue")  # espeak-ng writes their tone 3 as the vowel "ɜ".

Spell = Callable[[str], list[str]]


class Reading(NamedTuple):
    symbols: list[str]
    owners: list[int]
    unread: set[int]
    settled_words: int = 0
    in_ipa: Sequence[str] = ()  # Each symbol, where they are not IPA already.


class Swap(NamedTuple):
    """Part of a word that piper-tts reads a stand-in for, whose sounds are then replaced."""

    start: int
    end: int
    stand_in: str
    symbols: list[str]


class Part(NamedTuple):
    text: str
    word: int
    symbols: list[str]  # Empty: those of its text.


def read(voice: PiperVoice, segment: Segment, given: list[list[str]], spell: Spell) -> Reading:
    swaps = []
    if voice.config.phoneme_type in _SKIPPED:
        skipped, letter = _SKIPPED[voice.config.phoneme_type]
        for word in segment.words:
            for found in skipped.finditer(segment.spoken_form, word.spoken_start, word.spoken_end):
                ipa = espeak.read("he" if found[0][0].isdigit() else "en-us", found[0])
                if symbols := spell(ipa):
                    swaps.append(Swap(*found.span(), letter, symbols))
    reading = read_parts(voice, list(split_words(segment, given, swaps)))
    if voice.config.espeak_voice.partition("-")[0] in _TONAL:
        return reading._replace(in_ipa=[symbol.replace("ɜ", "3") for symbol in reading.symbols])
    return reading


def split_words(segment: Segment, given: list[list[str]], swaps: Iterable[Swap]) -> Iterator[Part]:
    """The parts tile the text. Each swap lies within one word."""
    text, waiting = espeak.as_plain_text(segment.spoken_form), list(swaps)[::-1]
    ends = [word.spoken_start for word in segment.words[1:]] + [len(text)]
    start = 0
    for index, end in enumerate(ends):
        while waiting and waiting[-1].start < end:
            swap = waiting.pop()
            if not given[index]:
                yield Part(text[start : swap.start], index, [])
                yield Part(swap.stand_in, index, swap.symbols)
                start = swap.end
        yield Part(text[start:end], index, given[index])
        start = end


def read_parts(voice: PiperVoice, parts: Sequence[Part]) -> Reading:
    texts = [part.text for part in parts]
    symbols = phonemise(voice, "".join(texts))
    hints, lost = _hints(voice, texts)
    if GAPS.issuperset(symbols):  # Some types answer one bad word by saying nothing at all.
        hints = [[*phonemise(voice, text), " "] for text in texts]
        symbols = [symbol for hint in hints for symbol in hint]
        lost = [GAPS.issuperset(hint) for hint in hints]
    spaced = voice.config.phoneme_type != PhonemeType.JAPANESE
    sounded = [place for place, hint in enumerate(hints) if hint or not spaced]
    outline = ipa_outline if spaced else lambda symbol: ipa_outline(symbol).strip()
    found = find_owners(symbols, [hints[place] for place in sounded], outline)
    owners = [sounded[owner] if owner != NO_WORD and sounded else NO_WORD for owner in found]
    replace_sounds([part.symbols for part in parts], symbols, owners)
    unread = {
        part.word
        for part, is_lost in zip(parts, lost, strict=True)
        if is_lost and not part.symbols and any(map(str.isalnum, part.text))
    }
    words = [owner if owner == NO_WORD else parts[owner].word for owner in owners]
    return Reading(symbols, close_gaps(words), unread)


def phonemise(voice: PiperVoice, text: str) -> list[str]:
    config = voice.config
    if config.phoneme_type == PhonemeType.ESPEAK:
        text += espeak.END_OF_TEXT
    symbols = [symbol for sentence in voice.phonemize(text) for symbol in sentence]
    if config.phoneme_type == PhonemeType.TEXT:  # Most of these voices have no capitals.
        return [s if s in config.phoneme_id_map else s.lower() for s in symbols]
    return symbols


def _hints(voice: PiperVoice, texts: list[str]) -> tuple[Sequence[Sequence[str]], list[bool]]:
    """Roughly how each text sounds, and whether it has letters that make no sound.

    No hint runs a neural model again.
    """
    hints: Sequence[Sequence[str]]
    match voice.config.phoneme_type:
        case PhonemeType.JAPANESE:
            from firstword.phonemes import kana

            sounds = iter(kana.read("".join(texts)))
            shares = [[next(sounds) for _ in text] for text in texts]
            hints = ["".join(filter(None, share)).replace("ː", "a") for share in shares]
            return hints, [None in share for share in shares]
        case PhonemeType.TEXT:
            hints, known = [phonemise(voice, text) for text in texts], voice.config.phoneme_id_map
            return hints, [any(s.isalnum() and s not in known for s in hint) for hint in hints]
        case PhonemeType.ESPEAK:
            name = voice.config.espeak_voice
            hints = [espeak.read(name, text) if _is_audible(text) else "" for text in texts]
        case PhonemeType.HEBREW:
            hints = ["".join(_HEBREW.get(letter, "") for letter in text) for text in texts]
        case _:
            hints = [phonemise(voice, text) for text in texts]
    return hints, [GAPS.issuperset(hint) for hint in hints]


def _is_audible(text: str) -> bool:
    """Alone, a mark that is silent among words would be read by its name."""
    return not all(character in GAPS or character in "-'’" for character in text)
