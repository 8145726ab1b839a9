"""English in misaki's symbols, which hibari and Kokoro were trained on.

A word's sounds depend on the clause before it and on a few words after it, so most of a clause
that is still arriving is already certain.
"""

import functools
import re
from collections.abc import Sequence

from hibari.g2p.lexicon import apply_stress

from firstword.languages import region
from firstword.phonemes import misaki
from firstword.phonemes.english import function_words
from firstword.phonemes.english.homographs import Homographs
from firstword.phonemes.english.tokens import Kind, Neighbours, Token, tokenise
from firstword.phonemes.english.words import Words
from firstword.phonemes.misaki import Piece
from firstword.phonemes.transcription import NO_WORD, Transcription
from firstword.text.segments import Ending, Segment

_BRITISH_REGIONS = ("GB", "AU", "IE", "IN", "NZ", "ZA")
_AS_TRAINED = str.maketrans("ɾʔ", "Tt")
_SOUNDED = {Kind.WORD, Kind.NUMBER}


class EnglishReader:
    def __init__(self, british: bool) -> None:
        self._words = Words(british)
        self._homographs = Homographs(self._words)
        self._from_ipa = misaki.BRITISH if british else misaki.AMERICAN

    def transcribe(self, segment: Segment) -> Transcription:
        tokens = self.read(segment)
        settled = settled_words(segment, tokens)
        return misaki.transcription(segment, pieces(tokens), self._from_ipa, settled)

    def read(self, segment: Segment) -> list[Token]:
        tokens = list(tokenise(segment, self._words.knows))
        for place, token in enumerate(tokens):
            around = Neighbours(segment, tokens, place)
            if token.kind is Kind.WORD:
                token.phonemes = self._in_context(around).translate(_AS_TRAINED)
            elif token.kind is Kind.NUMBER:
                token.phonemes = self._words.number(token.text).translate(_AS_TRAINED)
        return tokens

    def _in_context(self, around: Neighbours) -> str:
        token = around.token
        if re.fullmatch(r"(?:.\.)+.", token.text):
            return self._words.letters(token.text)
        if chosen := self._homographs.choose(around):
            token.special = True
        else:
            chosen = function_words.choose(around, self._words)
        if chosen:
            return apply_stress(chosen, 0.5) if token.special else chosen
        phonemes, token.special = self._words.say(token.text)
        return phonemes


@functools.cache
def reader(british: bool, /) -> EnglishReader:
    """One for each accent serves all voices."""
    return EnglishReader(british)


def is_british(language: str) -> bool:
    return region(language) in _BRITISH_REGIONS


def pieces(tokens: Sequence[Token]) -> list[Piece]:
    found: list[Piece] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and (before.end < token.start or {before.kind, token.kind} <= _SOUNDED):
            found.append((" ", NO_WORD))
        if token.kind is Kind.MARK:
            found.append((token.text, NO_WORD))
        elif token.kind is not Kind.HYPHEN:
            found.append((token.phonemes or None, token.word))
    return found


def settled_words(segment: Segment, tokens: Sequence[Token]) -> int:
    if segment.ending is not Ending.OPEN:
        return 0
    waiting = (token.word for token in tokens if token.needs > segment.settled_words)
    return min(next(waiting, segment.settled_words), segment.settled_words)
