"""Spoken forms: a passage as a person would read it, with each word tied to the raw text."""

import dataclasses
import functools
import importlib
import logging
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from firstword import languages
from firstword.text.segments import Ending, Passage, Segment
from firstword.text.spoken import other
from firstword.text.spoken.assembly import assemble
from firstword.text.spoken.characters import fold
from firstword.text.spoken.rules import Reading
from firstword.text.spoken.source import Source

if TYPE_CHECKING:
    from firstword.text.lexicon import Entry, Lexicon

__all__ = ["speak", "warm"]

_log = logging.getLogger(__name__)

# A language's module has `read(source, start, end)`. It is imported when first needed.
_MODULES = {"en": "english", "zh": "mandarin", "ja": "japanese"}
_CJK = {"zh", "yue", "ja"}
_LINE_ENDS = re.compile(r"\n+")
_POSSESSIVE = re.compile(r"'[sS]\b")
_Read = Callable[[Source, int, int], Iterator[Reading]]


def speak(passage: Passage, language: str, lexicon: "Lexicon | None" = None) -> Segment:
    """Reads a passage in a BCP 47 language. Pure, and safe to call from any thread."""
    primary = languages.primary(language)
    text, indices = fold(passage.clean)
    before = _context(passage, spaced=primary not in _CJK)
    start = len(before)
    source = Source(before + text, languages.region(language))
    if passage.ending is Ending.OPEN:
        # A space shows that the word before it is whole, even if a mark then takes its place.
        spaced = passage.clean.startswith(" ", passage.settled)
        arrived = bisect_left(indices, passage.settled + spaced)
        source.arrived = start + arrived
        source.unclaimed = start + (lexicon.undecided(text[:arrived]) if lexicon else arrived)
        source.decided = source.unclaimed
    try:
        readings = list(_read(source, start, language, lexicon))
    except Exception as error:
        # Only the type is logged: the message may quote the text.
        _log.error("Spoken forms failed with %s; reading as written.", type(error).__name__)
        source.doubt(0)
        readings = list(other.read(source, start, len(source.text)))
    if start:
        readings = [r._replace(start=r.start - start, end=r.end - start) for r in readings]
    decided = max(0, source.decided - start)
    segment = assemble(passage, text, indices, readings, cjk=primary in _CJK, decided=decided)
    if primary == "ja":  # It has a comma of its own.
        return dataclasses.replace(segment, spoken_form=segment.spoken_form.replace("，", "、"))
    return segment


def warm(language: str) -> None:
    """Loads whatever the language needs, so that no request pays for it."""
    for text in ("1st 1,234.5 ", "I am a ", "A", "St. ", "5 - "):
        whole = Passage.whole(text)
        speak(dataclasses.replace(whole, ending=Ending.OPEN, settled=len(text)), language)


def _context(passage: Passage, *, spaced: bool) -> str:
    """The text before, which touches the passage only where an address was cut at its dot."""
    before = _LINE_ENDS.sub("\n ", fold(passage.before)[0])  # `$` would match before a last one.
    apart = spaced and before[-1:].strip() and not passage.clean.startswith(".")
    return f"{before} " if apart else before


@functools.cache
def _reader(module: str) -> _Read:
    read: _Read = importlib.import_module(f"{__name__}.{module}").read
    return read


def _read(
    source: Source, first: int, language: str, lexicon: "Lexicon | None"
) -> Iterator[Reading]:
    read = _reader(_MODULES.get(languages.primary(language), "other"))
    text, position = source.text, first
    for start, end, entry in lexicon.find(text[first:]) if lexicon else ():
        start, end = first + start, first + end
        if start < position:
            continue
        yield from read(source, position, start)
        spoken, phonemes = _pronounce(entry, text[start:end], language)
        if _POSSESSIVE.match(text, end):
            end, spoken = end + 2, spoken + "'s"
            phonemes += _possessive_sound(phonemes) if phonemes else ""
        yield Reading(start, end, spoken, phonemes)
        position = end
    yield from read(source, position, len(text))


def _pronounce(entry: "Entry", written: str, language: str) -> tuple[str, str]:
    # A respelling is text like any other, so it too cannot carry a control sequence.
    spoken = _say(entry.respelling or written, language) or _say(entry.phonemes, language)
    return spoken, entry.phonemes


def _possessive_sound(phonemes: str) -> str:
    last = phonemes.rstrip("ːˈˌ ")[-1:]
    return "ɪz" if last in "szʃʒʧʤ" else "s" if last in "ptkfθ" else "z"


def _say(written: str, language: str) -> str:
    passage = Passage(0, written, written, tuple(range(len(written))), Ending.WORD)
    return speak(passage, language).spoken_form.rstrip(".,。，、")
