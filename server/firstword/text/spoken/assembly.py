"""From readings to a segment: which belong to one word, and which punctuation is kept."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from firstword.text.segments import PLAIN_PROSODY, Ending, Passage, Prosody, Segment, Word
from firstword.text.spoken.characters import UNSPACED
from firstword.text.spoken.rules import Reading

# What may lie between two readings, strongest first, as said in spaced text and in CJK text.
# Only one mark is kept for each gap, and a space follows it: espeak-ng names a mark inside a word.
_MARKS = [
    (re.compile(pattern), spaced, unspaced)
    for pattern, spaced, unspaced in [
        (r"[?؟‽]", "?", "？"),
        (r"!", "!", "！"),
        (r"…|⋯|\.\.|。。|・・", "...", "……"),
        (r"[.。।॥۔։።။។]", ".", "。"),
        (r"[;؛]", ";", "；"),
        (r":", ":", "："),
        (r"[,，،]", ",", "，"),
        (r"、", ",", "、"),
        (r"—|--|–|\s-\s|[()|•→⇒➔➜]|\s·\s", ",", "，"),
    ]
]
_HYPHEN_BEFORE_MARK = re.compile(r"-(?=[-,.;:?!，、。])")  # Of the letter "A-".
_SPACE = re.compile(r"\s")
_TAG = re.compile(r"(?:</?|\[(?=pause))([A-Za-z])[^<>\]]*[>\]]")
_SMALL_KANA = set("ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮー")
_OPENERS = re.compile(r"""[(\[{"'“‘„«‹「『《〈【〔¿¡]{0,8}$""")
_TRAILERS = re.compile(r"(?:[^\s(\[{“‘„「『《〈【〔¿¡]|[“‘](?!\w))*")


@dataclass(slots=True)
class _Draft:
    start: int  # In the folded text, without punctuation.
    end: int
    spoken: list[str]
    phonemes: str
    rate: float
    last: Reading
    space_before: str = ""

    @classmethod
    def of(cls, reading: Reading, space_before: str = "") -> "_Draft":
        start, end, spoken, phonemes, _, rate = reading
        return cls(start, end, [spoken], phonemes, rate, reading, space_before)


def assemble(
    passage: Passage,
    text: str,
    indices: list[int],
    readings: Iterable[Reading],
    *,
    cjk: bool,
    decided: int,
) -> Segment:
    """`text` is the folded text that was read, and `indices` its places in `passage.clean`."""
    origins = [passage.origins[index] for index in indices]
    drafts = _group(text, origins, _audible(readings), cjk)
    if drafts:
        last = drafts[-1]
        # An abbreviation's full stop may also be the sentence's.
        shared = text[last.end - 1] == "." and passage.ending in (Ending.SENTENCE, Ending.PARAGRAPH)
        last.spoken.append(_mark(text[last.end - shared :], cjk))

    words: list[Word] = []
    pieces: list[str] = []
    length = taken = 0
    for index, draft in enumerate(drafts):
        limit = drafts[index + 1].start if index + 1 < len(drafts) else len(text)
        start, end = _with_punctuation(passage.raw, text, origins, draft, taken, limit)
        taken = end
        spoken = _HYPHEN_BEFORE_MARK.sub("", "".join(draft.spoken))
        pieces += draft.space_before, spoken
        length += len(draft.space_before) + len(spoken)
        first, stop = origins[start], origins[end - 1] + 1
        words.append(
            Word(
                _without_tags(passage.raw, first, stop, origins[start:end]),
                passage.text_start + first,
                passage.text_start + stop,
                length - len(spoken),
                length,
                draft.phonemes,
                _prosody(passage, indices[draft.start], indices[draft.end - 1] + 1, draft.rate),
            )
        )
    return Segment(
        passage.text_start,
        passage.text_end,
        "".join(pieces),
        tuple(words),
        passage.ending,
        _count_settled(text, drafts, decided),
    )


def _count_settled(text: str, drafts: list[_Draft], decided: int) -> int:
    """Of the words that are read for good, only the last could still be joined by more."""
    count = sum(draft.last.start < decided for draft in drafts)
    if not count or (count < len(drafts) and drafts[count].start < decided):
        return count
    last = drafts[count - 1]
    gap = text[last.end : decided]
    return count - (not (last.last.ends_word or _SPACE.search(gap) or _mark(gap, False)))


def _audible(readings: Iterable[Reading]) -> list[Reading]:
    """A silent reading, such as an address's query, is part of the one that it touches."""
    kept: list[Reading] = []
    for reading in readings:
        if reading.spoken:
            kept.append(reading)
        elif kept and kept[-1].end == reading.start:
            kept[-1] = kept[-1]._replace(end=reading.end)
    return kept


def _prosody(passage: Passage, start: int, end: int, rate: float) -> Prosody:
    """A tag's own rate replaces the one at which a code is spelt."""
    touching = (d.prosody for d in passage.directions if d.start < end and start < d.end)
    asked = next((prosody for prosody in touching if prosody != PLAIN_PROSODY), PLAIN_PROSODY)
    return asked if rate == 1 or asked.rate != 1 else dataclasses.replace(asked, rate=rate)


def _without_tags(raw: str, start: int, end: int, origins: list[int]) -> str:
    """What looks like a tag stays if it was read, as it is in plain text."""
    if end - start == len(origins):
        return raw[start:end]
    read = {origin - start for origin in origins}
    return _TAG.sub(lambda tag: tag[0] if tag.start(1) in read else "", raw[start:end])


def _group(text: str, origins: list[int], readings: list[Reading], cjk: bool) -> list[_Draft]:
    drafts = [_Draft.of(reading) for reading in readings[:1]]
    for previous, reading in pairwise(readings):
        draft, gap = drafts[-1], text[previous.end : reading.start]
        mark = "" if gap == " " else _mark(gap, cjk)
        if gap == " " and reading.rate < previous.rate:  # A pause sets off what is spelt.
            mark = _mark(",", cjk)
        space = _space(text, previous, reading, mark, cjk)
        draft.spoken.append(mark)
        inseparable = origins[previous.end - 1] == origins[reading.start]
        if inseparable or (not mark and _same_word(text, previous, reading)):
            elided = gap == "'" and text[previous.end - 1].isalpha()  # As in "l'8 maggio".
            draft.spoken += gap if space and (gap == "-" or elided) else space, reading.spoken
            draft.end, draft.last = reading.end, reading
            draft.rate = min(draft.rate, reading.rate)
        else:
            drafts.append(_Draft.of(reading, space))
    return drafts


def _same_word(text: str, previous: Reading, reading: Reading) -> bool:
    gap = text[previous.end : reading.start]
    if previous.ends_word or previous.phonemes or reading.phonemes or _SPACE.search(gap):
        return False
    if text[reading.start] in _SMALL_KANA:
        return not gap
    return not (UNSPACED.match(text, previous.end - 1) or UNSPACED.match(text, reading.start))


def _space(text: str, previous: Reading, reading: Reading, mark: str, cjk: bool) -> str:
    if not cjk:
        joined = previous.end == reading.start and UNSPACED.match(previous.spoken[-1])
        return "" if joined and UNSPACED.match(reading.spoken) else " "
    if not (UNSPACED.match(previous.spoken[-1]) or UNSPACED.match(reading.spoken)):
        return "" if mark else " "
    # A space between two phrases or two numbers divides them. The one in "3 个" is only style.
    left, right = text[previous.end - 1], text[reading.start]
    alike = (left + right).isdigit() or (UNSPACED.match(left) and UNSPACED.match(right))
    return " " if alike and not mark and text[previous.end : reading.start].isspace() else ""


def _mark(gap: str, cjk: bool) -> str:
    if gap:
        for pattern, spaced, unspaced in _MARKS:
            if pattern.search(gap):
                return unspaced if cjk else spaced
    return ""


def _with_punctuation(
    raw: str, text: str, origins: list[int], draft: _Draft, taken: int, limit: int
) -> tuple[int, int]:
    """The draft's span with the marks that the client wrote against it, from `taken` to `limit`."""

    def written(index: int) -> bool:  # Not so the mark that stands for a table's bar or a tag.
        character = raw[origins[index]]
        return character not in "|<[" and unicodedata.category(character)[0] in "PS"

    start, end = draft.start, draft.end
    if start > taken and (openers := _OPENERS.search(text, max(taken, start - 8), start)):
        while start > openers.start() and origins[start - 1] > (
            origins[taken - 1] if taken else -1
        ):
            start -= 1
    if trailers := _TRAILERS.match(text, end, limit):
        bound = origins[limit] if limit < len(text) else len(raw)
        while end < trailers.end() and origins[end] < bound and written(end):
            end += 1
    return start, end
