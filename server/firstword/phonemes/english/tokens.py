"""A segment's words and marks, and a view of them that records how far ahead it has looked."""

import enum
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import regex

from firstword.phonemes.misaki import MARKS
from firstword.text.segments import Ending, Segment

# Nothing is decided across one of these, since a segment may or may not be cut there.
PAUSES = frozenset(";:,.!?—…")
_SYMBOLS = {"%": "percent", "&": "and", "+": "plus", "@": "at", "=": "equals", "/": "slash"}
_LETTERS = r"(?:[\p{Latin}µ--\p{N}]\p{M}*)+"
_TOKEN = regex.compile(
    rf"(?V1)(?P<WORD>[A-Za-z](?:\.[A-Za-z])+\b|{_LETTERS}(?:['’ʼ‐‑-]{_LETTERS})*)|(?P<NUMBER>\d+)"
    r"|(?P<DOT>(?<=\w)\.(?=\w))|(?P<FOREIGN>[\p{L}\p{N}--\p{Lm}])|\S"
)
_TYPED = str.maketrans("’ʼ‐‑", "''--")


class Kind(enum.Enum):
    WORD = enum.auto()
    NUMBER = enum.auto()
    MARK = enum.auto()
    HYPHEN = enum.auto()  # Between the parts of a word that no lexicon has whole.
    FOREIGN = enum.auto()


@dataclass(slots=True)
class Token:
    text: str
    kind: Kind
    word: int  # Its index in `Segment.words`.
    start: int  # In the spoken form.
    end: int
    phonemes: str = ""
    special: bool = False  # The reading is a choice that espeak-ng would likely get wrong.
    needs: int = 0  # The reading holds once this many of the segment's words are settled.

    @property
    def pauses(self) -> bool:
        return self.kind is Kind.MARK and self.text in PAUSES


def tokenise(segment: Segment, knows: Callable[[str], bool]) -> Iterator[Token]:
    for index, word in enumerate(segment.words):
        for found in _TOKEN.finditer(segment.spoken_form[word.spoken_start : word.spoken_end]):
            start, end = (word.spoken_start + edge for edge in found.span())
            text = found[0].translate(_TYPED)
            if name := "dot" if found["DOT"] else _name(text):
                yield Token(name, Kind.WORD, index, start, end)
            elif found["WORD"] and "-" in text and not (knows(text) or knows(text.lower())):
                for part in regex.finditer("-|[^-]+", text):
                    kind = Kind.HYPHEN if part[0] == "-" else Kind.WORD
                    yield Token(part[0], kind, index, start + part.start(), start + part.end())
            elif found.lastgroup:
                yield Token(text, Kind[found.lastgroup], index, start, end)
            elif text in MARKS:
                yield Token(MARKS[text], Kind.MARK, index, start, end)
            elif found[0] == "-" and word.spoken_end - word.spoken_start == 1:
                yield Token("—", Kind.MARK, index, start, end)


def _name(symbol: str) -> str:
    if len(symbol) > 1 or symbol.isascii():
        return _SYMBOLS.get(symbol, "")
    name = unicodedata.name(unicodedata.normalize("NFKD", symbol)[0], "")
    is_greek = name.startswith("GREEK") and " LETTER " in name
    return name.split()[-1].lower().replace("lamda", "lambda") if is_greek else ""


class Neighbours:
    """The clause around a token. All looking ahead goes through here, so `Token.needs` is right."""

    def __init__(self, segment: Segment, tokens: Sequence[Token], place: int) -> None:
        self._segment = segment
        self._tokens = tokens
        self._place = place
        self.token = tokens[place]
        self.token.needs = self.token.word + 1

    def before(self, count: int) -> list[Token]:
        """Up to this many tokens, in order."""
        found: list[Token] = []
        for token in reversed(self._tokens[max(0, self._place - count) : self._place]):
            if token.pauses:
                break
            found.append(token)
        return found[::-1]

    def after(self, count: int) -> tuple[list[Token], bool]:
        """Up to this many tokens, and whether a pause comes before the last of them would."""
        found: list[Token] = []
        for token in self._tokens[self._place + 1 : self._place + 1 + count]:
            self.token.needs = max(self.token.needs, token.word + 1)
            if token.pauses:
                return found, True
            found.append(token)
        if len(found) == count:
            return found, False
        self.token.needs = len(self._segment.words) + 1
        return found, self._segment.ending not in (Ending.OPEN, Ending.WORD)

    def next_letter(self) -> str:
        """The first letter of the next word as written, if no mark comes between. No wait."""
        words, index = self._segment.words, self.token.word
        if self.token.end < words[index].spoken_end or index + 1 == len(words):
            return ""
        letter = words[index + 1].text[:1]
        return letter if letter.isascii() and letter.isalpha() else ""

    def is_tied(self) -> bool:
        """Whether a hyphen comes straight after it."""
        return self._segment.spoken_form.startswith("-", self.token.end)

    def next_word(self) -> Token | None:
        """Past any quotation marks and brackets, unless a pause comes first."""
        for count in range(1, 4):
            found, _ = self.after(count)
            if len(found) < count:
                break
            if found[-1].kind in (Kind.WORD, Kind.NUMBER):
                return found[-1]
        return None

    def is_last(self) -> bool:
        """Whether a pause follows."""
        return not self.next_letter() and not self.next_word() and self.after(3)[1]
