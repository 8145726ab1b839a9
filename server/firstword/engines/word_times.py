"""From the durations of a model's input ids to the times of words."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from unicodedata import normalize

from firstword.engines.engine import Span
from firstword.phonemes.transcription import PAUSE, Sound, Transcription
from firstword.phonemes.visemes import SILENCE, viseme

# Diphthongs and affricates, which most models get as two symbols.
_PAIRS = ("aɪ", "aʊ", "eɪ", "oʊ", "əʊ", "ɔɪ", "ɔʏ", "ɔø", "tʃ", "dʒ", "tɕ", "dʑ", "tʂ", "ʈʂ")
_TONES = "˥˦˧˨˩↑↓0123456789-"


def word_spans(owners: Sequence[int], durations: Iterable[int], words: int) -> list[Span]:
    """In the durations' unit. A word with no id of its own is an instant after the one before."""
    found: dict[int, Span] = {}
    edges = pairwise(accumulate(durations, initial=0))
    for owner, (start, end) in zip(owners, edges, strict=True):
        found[owner] = (found.get(owner, (start, end))[0], end)
    spans, last = [], 0
    for word in range(words):
        spans.append(found.get(word, (last, last)))
        last = spans[-1][1]
    return spans


def estimated_spans(weights: Sequence[int], samples: int) -> list[Span]:
    """For a model that gives no durations: shares out the audio by the words' lengths."""
    total = max(sum(weights), 1)
    return list(pairwise(edge * samples // total for edge in accumulate(weights, initial=0)))


def sounds(transcription: Transcription, durations: Iterable[int]) -> list[Sound]:
    """The phonemes and pauses, which tile the audio, from the duration of each id."""
    found: list[Sound] = []
    edges = list(accumulate(map(int, durations), initial=0))
    for symbol, first, last in _phonemes(transcription.symbols[: len(edges) - 1]):
        start, end = edges[first], edges[last]
        # Padding and spaces are the way from one sound to the next, or else part of a pause.
        if not found:
            found.append(Sound("", SILENCE, 0, start))
        before = found[-1]
        if not symbol:
            start = before.end
        elif before.symbol:
            start = (before.end + start) // 2
        if symbol or before.symbol:
            found[-1:] = before._replace(end=start), Sound(symbol, viseme(symbol), start, end)
    if found:
        last_sound = found.pop()
        start = last_sound.end if last_sound.symbol else last_sound.start
        found += [last_sound._replace(end=start), Sound("", SILENCE, start, edges[-1])]
    return [sound for sound in found if sound.end > sound.start]


def _phonemes(symbols: Sequence[str]) -> list[tuple[str, int, int]]:
    """Each phoneme, or "" for a pause, with its range of ids."""
    found: list[tuple[str, int, int]] = []
    stress, joinable = None, False
    for place, symbol in enumerate(symbols):
        if symbol in ("ˈ", "ˌ"):  # It is heard as the start of its vowel.
            stress, joinable = place, False
        elif symbol in (" ", PAUSE):
            found += [("", place, place + 1)] * (symbol == PAUSE)
            stress, joinable = None, False
        elif joinable and symbol and (viseme(symbol) == SILENCE or found[-1][0] + symbol in _PAIRS):
            sound, first, _ = found[-1]
            found[-1] = (normalize("NFC", sound + symbol.strip(_TONES)), first, place + 1)
        elif viseme(symbol) != SILENCE:
            found.append((symbol, place if stress is None else stress, place + 1))
            stress, joinable = None, True
    return found
