"""A language is an ordered list of rules. At each token, the first that gives a reading wins.

Letters that no rule takes are read as written. Anything else that no rule takes is silent.
Every pattern either takes what it scans or looks a bounded way ahead, which keeps a scan linear.
"""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import regex

from firstword.text.spoken.characters import UNSPACED, word_end
from firstword.text.spoken.source import GROUP_NAME, Source, end_detector

CONTEXT = 48  # How many characters a rule sees to either side, unless it asks for more.
_CHUNK = re.compile(r"\S+")
_STANDS_ALONE = re.compile(r"\\[1-9]|\(\?(?:P=|\(|[a-z]+\))")  # Refers to a group, or sets a flag.
_CLITIC = re.compile(r"'(?=[^\W\d_])")


class Reading(NamedTuple):
    """What is said for `text[start:end]`."""

    start: int
    end: int
    spoken: str
    phonemes: str = ""
    ends_word: bool = False  # Even if no space follows.
    rate: float = 1.0


@dataclass(frozen=True, slots=True)
class Found:
    """A rule's match, with a view of the text around it."""

    match: re.Match[str]
    source: Source

    def __getitem__(self, group: int | str) -> str:
        return self.match[group] or ""

    @property
    def region(self) -> str:
        return self.source.region

    def follows(self, pattern: re.Pattern[str], reach: int = CONTEXT) -> re.Match[str] | None:
        """Searches the text just before; end the pattern with `$` to make it adjacent."""
        start = self.match.start()
        return pattern.search(self.match.string, max(0, start - reach), start)

    def precedes(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Matches the text just after. Ask last: the reading then waits for that text."""
        source, (start, end) = self.source, self.match.span()
        if start < source.decided and end + CONTEXT > source.arrived:
            detector = end_detector(pattern.pattern)
            if detector.match(source.text, end, source.arrived, partial=True):
                source.doubt(start)
        return pattern.match(source.text, end, end + CONTEXT)


class Part(NamedTuple):
    """A piece of something long, such as a code, which can be said before the rest has come."""

    spoken: str
    then: "Rules | None" = None  # Tried first on what follows.
    ends_word: bool = False
    rate: float = 1.0


# None declines. A list has a reading for each written word, where the match has that many.
Said = str | list[str] | Part | None
Reader = Callable[[Found], Said]
_Rule = tuple[re.Pattern[str], Reader]


class Rules:
    def __init__(self, *parts: "Rules") -> None:
        self._rules: list[_Rule] = []
        for part in parts:
            self._rules += part._rules

    def add(self, pattern: str) -> Callable[[Reader], Reader]:
        def register(reader: Reader) -> Reader:
            self._rules.append((re.compile(pattern), reader))
            return reader

        return register

    def say(self, pattern: str, spoken: str) -> None:
        self.add(pattern)(lambda _: spoken)

    def read(self, source: Source, start: int, end: int) -> Iterator[Reading]:
        text, first = source.text, None
        while start < end:
            if text[start].isspace():
                start += 1
                continue
            ruled = None
            if not UNSPACED.match(text, start):
                ruled = first and first._apply(source, start, end)
                ruled = ruled or self._apply(source, start, end)
            first = None
            if ruled:
                match, said = ruled
                if isinstance(said, Part):
                    first = said.then
                    yield Reading(*match.span(), said.spoken, "", said.ends_word, said.rate)
                else:
                    yield from _align(match, said)
                start = match.end()
            elif (stop := min(end, _written_word_end(text, start))) > start:
                if stop + (text[stop : stop + 1] == "'") >= source.unclaimed:
                    source.doubt(start)
                yield Reading(start, stop, unicodedata.normalize("NFC", text[start:stop]))
                start = stop
            else:
                start += 1

    @functools.cached_property
    def _end_detector(self) -> regex.Pattern[str]:
        return end_detector(*(pattern.pattern for pattern, _ in self._rules))

    @functools.cached_property
    def _shortcut(self) -> tuple[re.Pattern[str], dict[str | None, list[_Rule]]]:
        """One pattern that names the first rule to match, and the rules to try for each name."""
        joined: list[str] = []
        apart: list[_Rule] = []
        remaining: dict[str | None, list[_Rule]] = {None: apart}
        for index, rule in enumerate(self._rules):
            if _STANDS_ALONE.search(rule[0].pattern):
                apart.append(rule)
            else:
                joined.append(f"(?:{GROUP_NAME.sub('(', rule[0].pattern)})(?P<rule{index}>)")
                remaining[f"rule{index}"] = apart + self._rules[index:]
        return re.compile("|".join(joined)), remaining

    def _candidates(self, text: str, start: int, end: int) -> list[_Rule]:
        pattern, remaining = self._shortcut
        first = pattern.match(text, start, end)
        return remaining[first.lastgroup if first else None]

    def _apply(
        self, source: Source, start: int, end: int
    ) -> tuple[re.Match[str], str | list[str] | Part] | None:
        text, limit = source.text, source.unclaimed
        # One look rules out all the rules at once for most words.
        at_risk = (
            start < source.decided
            and end >= limit
            and self._end_detector.match(text, start, limit, partial=True)
        )
        for pattern, reader in self._rules if at_risk else self._candidates(text, start, end):
            if at_risk and end_detector(pattern.pattern).match(text, start, limit, partial=True):
                source.doubt(start)
                at_risk = False
            match = pattern.match(text, start, end)
            if match and (said := reader(Found(match, source))) is not None:
                return match, said
        return None


def _written_word_end(text: str, start: int) -> int:
    end = word_end(text, start)
    if UNSPACED.match(text, start):
        return end
    while end > start and _CLITIC.match(text, end) and not UNSPACED.match(text, end + 1):
        end = word_end(text, end + 1)
    return end


def _align(match: re.Match[str], said: str | list[str]) -> Iterator[Reading]:
    parts = [said] if isinstance(said, str) else [part for part in said if part]
    spans = [chunk.span() for chunk in _CHUNK.finditer(match.string, *match.span())]
    if len(spans) != len(parts):
        spans, parts = [(spans[0][0], spans[-1][1])], [" ".join(parts)]
    for (start, end), part in zip(spans, parts, strict=True):
        yield Reading(start, end, " ".join(part.split()))


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words` that fits."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=len, reverse=True))) + ")"


def table(source: str) -> dict[str, str]:
    """Reads "a b=one; c=two words" as {"a": "one", "b": "one", "c": "two words"}."""
    rows = (row.rpartition("=") for row in source.split(";"))
    return {key: " ".join(value.split()) for keys, _, value in rows for key in keys.split()}


def words(source: str) -> list[str]:
    return source.split()
