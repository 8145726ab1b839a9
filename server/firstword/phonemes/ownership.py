"""Which word each phoneme sounds.

A phonemiser reads a whole segment and does not say where its words went: espeak-ng joins "of the"
and makes three words of "USB". So each word is also read alone, as a hint, and the two readings
are aligned.
"""

import itertools
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Levenshtein

from firstword.phonemes.transcription import NO_WORD, PAUSE
from firstword.phonemes.visemes import VOWELS
from firstword.text.segments import Ending, Segment, Word

# Symbols that lie between words.
GAPS = frozenset(' #.,;:!?"()“”—…。，、；：！？')
_MARKS_AFTER = frozenset("ːˑʲʰ↑↓")

# What a symbol is aligned as: one character, or none to leave it out.
Outline = Callable[[str], str]


def as_symbol(symbol: str) -> str:
    """For `Transcription.symbols`."""
    if symbol in GAPS:
        return " " if symbol in ' #"()“”' else PAUSE
    return symbol


def ipa_outline(symbol: str) -> str:
    """Keep what stays the same in and out of context: consonants, and where the vowels are."""
    if symbol in GAPS:
        return " "
    if symbol[0] in VOWELS:
        return "a"
    if symbol in _MARKS_AFTER or symbol in "ˈˌ":
        return ""
    return "t" if symbol in "ɾʔ" else symbol[0]


def find_owners(
    symbols: Sequence[str], hints: Sequence[Sequence[str]], outline: Outline = ipa_outline
) -> list[int]:
    """For each symbol, the index of the hint that it sounds. The indices never fall."""
    expected, expected_owners = "", list[int]()
    for index, hint in enumerate(hints):
        shape = "".join(map(outline, hint)).strip()
        expected += shape + outline(" ")
        expected_owners += [index] * len(shape) + [NO_WORD] * len(outline(" "))

    shapes = list(map(outline, symbols))
    places = [place for place, shape in enumerate(shapes) if shape]
    owners = [NO_WORD] * len(symbols)
    for run in Levenshtein.opcodes("".join(shapes), expected):
        matched = expected_owners[run.dest_start : run.dest_end]
        for place, owner in zip(places[run.src_start : run.src_end], matched, strict=False):
            if symbols[place] not in GAPS:
                owners[place] = owner
    _adopt_unmatched(symbols, shapes, owners)
    return close_gaps(owners)


def _adopt_unmatched(symbols: Sequence[str], shapes: Sequence[str], owners: list[int]) -> None:
    """Give each sound that has no match to a neighbour on its own side of any gap."""
    following = NO_WORD
    ahead = [NO_WORD] * len(owners)
    for place in reversed(range(len(owners))):
        if symbols[place] in GAPS:
            following = NO_WORD
        elif owners[place] != NO_WORD:
            following = owners[place]
        ahead[place] = following

    latest, after_gap = 0, True
    for place, symbol in enumerate(symbols):
        if symbol in GAPS:
            after_gap = True
            continue
        leads = after_gap or not (shapes[place] or symbol in _MARKS_AFTER)
        if owners[place] != NO_WORD or leads:
            latest = max(latest, ahead[place])
        owners[place], after_gap = latest, False


def close_gaps(owners: list[int]) -> list[int]:
    """Give a word the gaps inside its own reading, such as the space in "three dollars"."""
    previous = -1
    for place, owner in enumerate(owners):
        if owner != NO_WORD:
            if place - previous > 1 and previous >= 0 and owners[previous] == owner:
                owners[previous:place] = [owner] * (place - previous)
            previous = place
    return owners


def word_at_each_offset(segment: Segment) -> list[int]:
    """For each character of the spoken form, the latest word to start by then."""
    word_at = [0] * len(segment.spoken_form)
    ends = [word.spoken_start for word in segment.words[1:]] + [len(word_at)]
    for index, (word, end) in enumerate(zip(segment.words, ends, strict=True)):
        word_at[word.spoken_start : end] = [index] * (end - word.spoken_start)
    return word_at


def as_segment(text: str, word_at: Sequence[int] = ()) -> Segment:
    """Part of a spoken form, with a word for each run of one number in `word_at`."""
    lengths = [len(list(run)) for _, run in itertools.groupby(word_at)] or [len(text)]
    spans = itertools.pairwise(itertools.accumulate(lengths, initial=0))
    words = tuple(Word(text[start:end], start, end, start, end) for start, end in spans)
    return Segment(0, len(text), text, words, Ending.CLAUSE)
