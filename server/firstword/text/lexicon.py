"""How to say names and brands: a table from words and phrases to respellings or phonemes."""

import bisect
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from firstword.errors import FirstwordError
from firstword.text.spoken.characters import fold, word_end

MAX_ENTRIES = 100_000
MAX_TEXT_LENGTH = 100
MAX_READING_LENGTH = 400

_FORMAT = 'write "text = respelling" or "text = /phonemes/"'
_LINE_END = re.compile(r"\r\n?|\n")  # As an editor counts lines, which `splitlines` does not.
_COMMENT = re.compile(r"^\s*#|\s#(?:\s|$)")
# A match may not end or start here, in the middle of "don't" or "3.5". A possessive may follow.
_INSIDE = re.compile(r"(?<=\w)'(?![sS]\b)[a-zA-Z]|(?<=\d)[.,]\d|(?<=\d[.,])\d|(?<=\w')[stST]\b")
_MAY_GO_ON = re.compile(r"'[sS]?|(?<=\d)[.,]")
_ROOT = 0


@dataclass(frozen=True, slots=True)
class Entry:
    text: str
    respelling: str = ""
    phonemes: str = ""


class Lexicon:
    """Immutable once built. Its entries take precedence over those of `fallback`."""

    def __init__(self, entries: Iterable[Entry], fallback: "Lexicon | None" = None) -> None:
        # A trie of tokens, so that a lookup costs the same whatever the number of entries.
        self._edges: dict[tuple[int, str], int] = {}
        self._entries: dict[int, Entry] = {}
        for number, entry in enumerate(entries, 1):
            if number > MAX_ENTRIES:
                raise FirstwordError(f"A lexicon holds at most {MAX_ENTRIES:,} entries: trim it.")
            if fault := _fault(entry):
                raise FirstwordError(f"Lexicon entry {number} {fault}.")
            node = _ROOT
            for token, _ in _tokens(fold(entry.text)[0].strip(), 0):
                node = self._edges.setdefault((node, token), len(self._edges) + 1)
            self._entries[node] = entry
        self._branches = {node for node, _ in self._edges}
        self._vocabulary = sorted({token for _, token in self._edges})
        below: tuple[Lexicon, ...] = fallback._layers if fallback else ()
        self._below = below

    @classmethod
    def parse(cls, source: str) -> Self:
        """Reads lines of `text = respelling` or `text = /phonemes/`. `#` starts a comment."""
        return cls(parse_entries(source))

    def __len__(self) -> int:
        return sum(len(layer._entries) for layer in self._layers)

    def find(self, text: str) -> Iterator[tuple[int, int, Entry]]:
        """The start, end and entry of each match in folded text: leftmost, then longest."""
        start = 0
        layers = self._layers
        while start < len(text):
            matches = [match for layer in layers if (match := layer._longest(text, start))]
            if matches and not _INSIDE.match(text, start):
                end, entry = max(matches, key=lambda match: match[0])
                yield start, end, entry
                start = end
            else:
                start = _token_end(text, start)

    def undecided(self, text: str) -> int:
        """The first place where a match may start or change if the folded text goes on."""
        start = 0
        while start < len(text) and not any(layer._goes_on(text, start) for layer in self._layers):
            start = _token_end(text, start)
        return start

    def _goes_on(self, text: str, start: int) -> bool:
        node = _ROOT
        for token, end in _tokens(text, start):
            if end == len(text) and token:  # It may grow, and its last letter gain an accent.
                nearest = bisect.bisect_left(self._vocabulary, stem := token[:-1] or token)
                return any(t.startswith(stem) for t in self._vocabulary[nearest : nearest + 1])
            if not (node := self._edges.get((node, token), _ROOT)):
                return False
            if node in self._entries and _MAY_GO_ON.fullmatch(text, end):
                return True
        return node in self._branches

    @property
    def _layers(self) -> "tuple[Lexicon, ...]":
        return (self, *self._below)

    def _longest(self, text: str, start: int) -> tuple[int, Entry] | None:
        node, longest = _ROOT, None
        for token, end in _tokens(text, start):
            if not (node := self._edges.get((node, token), _ROOT)):
                break
            if node in self._entries and not _INSIDE.match(text, end):
                longest = end, self._entries[node]
        return longest


def _token_end(text: str, start: int) -> int:
    end = start + 1
    if text[start].isspace():
        while text[end : end + 1].isspace():
            end += 1
    return max(end, word_end(text, start, digits=True))


def _tokens(text: str, start: int) -> Iterator[tuple[str, int]]:
    """Each word, gap, symbol or CJK character from `start`, without its case, and its end."""
    while start < len(text):
        end = _token_end(text, start)
        yield unicodedata.normalize("NFC", text[start:end].casefold()).strip(), end
        start = end


def _fault(entry: Entry) -> str:
    reading = entry.respelling or entry.phonemes
    if len(entry.text) > MAX_TEXT_LENGTH:
        return f"has a text of more than {MAX_TEXT_LENGTH} characters: shorten it"
    if len(reading) > MAX_READING_LENGTH:
        return f"has a reading of more than {MAX_READING_LENGTH} characters: shorten it"
    if not fold(entry.text)[0].strip():
        return "has no text: give the word or phrase to match"
    if entry.respelling and entry.phonemes:
        return "has both a respelling and phonemes: keep one"
    if not any(map(str.isalnum, reading)):
        return "has no reading: give a respelling or phonemes"
    return ""


def parse_entries(source: str) -> Iterator[Entry]:
    for number, whole in enumerate(_LINE_END.split(source), 1):
        line = _COMMENT.split(whole, maxsplit=1)[0].replace("＝", "=").strip()
        if not line:
            continue
        # The last sign divides them, since a text may hold one ("E=mc2") and a reading never does.
        text, equals, reading = (part.strip() for part in line.rpartition("="))
        if not equals:
            raise FirstwordError(f'Lexicon line {number} has no "=": {_FORMAT}.')
        if reading.startswith("/") != reading.endswith("/"):
            raise FirstwordError(f'Lexicon line {number} has an unpaired "/": {_FORMAT}.')
        if reading.startswith("/"):
            entry = Entry(text, phonemes=reading[1:-1].strip())
        else:
            entry = Entry(text, respelling=reading)
        if fault := _fault(entry):
            raise FirstwordError(f"Lexicon line {number} {fault}.")
        yield entry
