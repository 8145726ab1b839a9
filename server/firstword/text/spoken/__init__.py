"""Spoken forms: a passage as a person would read it, with each word tied to the raw text."""

import dataclasses
import functools
import importlib
import logging
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING

from firstword import languages
from firstword.text.segments import Direction, Ending, Passage, Segment
from firstword.text.spoken import as_written
from firstword.text.spoken.assembly import assemble
from firstword.text.spoken.characters import fold
from firstword.text.spoken.directions import read_directed, reading_directions
from firstword.text.spoken.language import Language
from firstword.text.spoken.rules import Reading
from firstword.text.spoken.source import Source

if TYPE_CHECKING:
    from firstword.text.lexicon import Entry, Lexicon

__all__ = ["speak", "warm"]

_log = logging.getLogger(__name__)

# Each has `load(language, region)`, and is imported when first needed. The rest use `cldr`.
_MODULES = {"en": "english", "zh": "mandarin", "ja": "japanese"}
_CJK = {"zh", "yue", "ja"}
_LINE_ENDS = re.compile(r" *\n+")
_POSSESSIVE = re.compile(r"'[sS]\b")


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
    directed = [
        (start + bisect_left(indices, d.start), start + bisect_left(indices, d.end), d)
        for d in reading_directions(passage.directions)
    ]
    try:
        readings = list(_read(source, start, language, lexicon, directed))
    except Exception as error:
        # Only the type is logged: the message may quote the text.
        _log.error("Spoken forms failed with %s; reading as written.", type(error).__name__)
        source.doubt(0)
        readings = list(as_written.RULES.read(source, start, len(source.text)))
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
    formula = Passage.whole(r"\alpha")
    speak(dataclasses.replace(formula, directions=(Direction(0, 6, say_as="math"),)), language)


def _context(passage: Passage, *, spaced: bool) -> str:
    """The text before, which touches the passage only where an address was cut at its dot."""
    before = fold(passage.before)[0].replace(" ,", ",")
    before = _LINE_ENDS.sub("\n ", before)  # `$` would match before a last one.
    apart = spaced and before[-1:].strip() and not passage.clean.startswith(".")
    return f"{before} " if apart else before


@functools.lru_cache(maxsize=64)
def _load(primary: str, region: str) -> Language:
    module = importlib.import_module(f"{__name__}.{_MODULES.get(primary, 'cldr')}")
    language: Language = module.load(primary, region)
    return language


def _read(
    source: Source,
    position: int,
    language: str,
    lexicon: "Lexicon | None",
    directed: list[tuple[int, int, Direction]],
) -> Iterator[Reading]:
    """A tag outranks the lexicon, and that the language's rules."""
    rules = _load(languages.primary(language), source.region)
    say = functools.partial(_say, language=language)
    for start, end, direction in directed:
        if readings := read_directed(direction, source.text, start, end, rules, say):
            yield from _read_untagged(source, position, start, language, lexicon)
            if end > source.arrived:
                source.doubt(start)
            yield from readings
            position = end
    yield from _read_untagged(source, position, len(source.text), language, lexicon)


def _read_untagged(
    source: Source, first: int, stop: int, language: str, lexicon: "Lexicon | None"
) -> Iterator[Reading]:
    read = _load(languages.primary(language), source.region).read
    text, position = source.text, first
    for start, end, entry in lexicon.find(text[first:stop]) if lexicon else ():
        start, end = first + start, first + end
        if start < position:
            continue
        yield from read(source, position, start)
        spoken, phonemes = _pronounce(entry, text[start:end], language)
        if _POSSESSIVE.match(text, end, stop):
            end, spoken = end + 2, spoken + "'s"
            phonemes += _possessive_sound(phonemes) if phonemes else ""
        yield Reading(start, end, spoken, phonemes)
        position = end
    yield from read(source, position, stop)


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
