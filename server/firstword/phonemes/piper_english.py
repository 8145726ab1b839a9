"""English for Piper: espeak-ng's reading, with our own of homographs, acronyms and names."""

import itertools

from piper import PiperVoice
from rapidfuzz.distance import Prefix

from firstword.phonemes import english
from firstword.phonemes.english.accents import VOWELS, as_espeak
from firstword.phonemes.english.function_words import CONSONANT_LETTERS
from firstword.phonemes.ownership import GAPS
from firstword.phonemes.piper_readers import (
    Part,
    Reading,
    Spell,
    Swap,
    phonemise,
    read_parts,
    split_words,
)
from firstword.text.segments import Ending, Segment

_CONSONANT, _VOWEL = "cab", "egg"
# espeak-ng runs short words together ("of the"), links them to a vowel, and stresses them when no
# stress follows. Between them, these ways to go on bring out each change, by their first letter.
_SEQUELS = {
    "a": ("a cab", "an egg", "am", "are", "as", "at", "all"),
    "b": ("be", "been"),
    "h": ("have", "has", "had", "he", "her", "him", "hour"),
    "i": ("it", "is", "in", "I"),
    "n": ("not", "no"),
    "o": ("of", "one", "on", "out"),
    "s": ("some", "so", "she"),
    "t": ("to", "the", "to be", "that", "there", "them", "than"),
    "w": ("was", "were", "we", "will", "with"),
}


def read(voice: PiperVoice, segment: Segment, given: list[list[str]], spell: Spell) -> Reading:
    british = not voice.config.espeak_voice.startswith("en-us")
    tokens = english.reader(british).read(segment)
    swaps = []
    for token in tokens:
        if token.special and (symbols := spell(as_espeak(token.phonemes, british))):
            stand_in = _VOWEL if token.phonemes.lstrip("ˈˌ")[0] in VOWELS else _CONSONANT
            swaps.append(Swap(token.start, token.end, stand_in, symbols))
    parts = list(split_words(segment, given, swaps))
    if segment.ending is not Ending.OPEN:
        return read_parts(voice, parts)

    decided = english.settled_words(segment, tokens)
    certain = [part for part in parts if part.word < decided]
    rest = parts[len(certain) :]
    # The sounds of a fragment must not change those before it, as "h", read as "aitch", would.
    guess = [
        Part(f" {_CONSONANT} ", word, symbols)
        for word, group in itertools.groupby(rest, lambda part: part.word)
        if (symbols := read_parts(voice, list(group)).symbols)
    ]
    reading = read_parts(voice, certain + guess)
    next_word = segment.words[decided].text if decided < len(segment.words) else ""
    return reading._replace(settled_words=_unchanging(voice, certain, next_word))


def _unchanging(voice: PiperVoice, parts: list[Part], next_word: str) -> int:
    """How many of these words espeak-ng reads alike whatever follows."""
    if not parts:
        return 0
    text, letter = "".join(part.text for part in parts), next_word[:1].lower()
    begun = letter.isascii() and letter.isalpha()
    sequels = _SEQUELS.get(letter, ()) if begun else (".", *itertools.chain(*_SEQUELS.values()))
    linked = () if next_word[:1] in CONSONANT_LETTERS else (_VOWEL,)
    readings = [phonemise(voice, f"{text} {sequel}") for sequel in (*sequels, *linked, "you")]
    plain = [part._replace(symbols=[]) for part in parts]
    words = parts[-1].word + 1
    symbols, owners, *_ = read_parts(voice, [*plain, Part(f" {_CONSONANT}", words, [])])
    alike = min(Prefix.similarity(symbols, reading) for reading in readings)
    # A word that gains a sound, as "for" does before a vowel, has changed too.
    grew = any(reading[alike:] and reading[alike] not in GAPS for reading in readings)
    start = alike - 1 if grew and alike and symbols[alike - 1] not in GAPS else alike
    return next((owner for owner in owners[start:] if owner >= 0), words)
