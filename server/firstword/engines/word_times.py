"""From the durations of a model's input ids to the times of words."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from firstword.engines.engine import Span
from firstword.phonemes.transcription import Sound, Transcription
from firstword.phonemes.visemes import viseme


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
    """The phonemes, which tile the audio, from the duration of each id."""
    found = []
    edges = pairwise(accumulate(map(int, durations), initial=0))
    for symbol, (start, end) in zip(transcription.symbols, edges, strict=False):
        if end > start:
            found.append(Sound(symbol, viseme(symbol), start, end))
    return found
