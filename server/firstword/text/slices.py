"""Parts of passages and segments, with their offsets kept true."""

from collections.abc import Iterator
from dataclasses import replace

from firstword.text.segments import Ending, Passage, Segment, Word

CLAUSE_MARKS = tuple(",;:.!?…，、；：。！？")


def slice_passage(passage: Passage, start: int, end: int) -> Passage:
    """`clean[start:end]`. Slices that tile the clean text tile the raw text too."""
    last = end == len(passage.clean)
    raw_start = passage.origins[start] if start else 0
    raw_end = len(passage.raw) if last else max(passage.origins[end], passage.origins[end - 1] + 1)
    first_offset, clean = passage.text_start + raw_start, passage.clean[start:end]
    raw = passage.raw[raw_start:raw_end]
    return replace(
        passage,
        text_start=first_offset,
        raw=raw,
        clean=clean,
        origins=tuple(origin - raw_start for origin in passage.origins[start:end]),
        ending=passage.ending if last else _ending_of(clean),
        before=passage.before + passage.clean[:start],
        directions=tuple(
            replace(each, start=max(each.start, start) - start, end=min(each.end, end) - start)
            for each in passage.directions
            if each.start < end and each.end > start
        ),
        marks=tuple(m for m in passage.marks if 0 <= m.text_offset - first_offset < len(raw)),
        pause=passage.pause if last else None,
    )


def slice_segment(segment: Segment, start: int, end: int) -> Segment:
    """`words[start:end]`. Slices that tile the words tile the raw text too."""
    words, last = segment.words[start:end], end >= len(segment.words)
    if not words:
        return Segment(segment.text_end, segment.text_end, "", (), segment.ending)
    shift = words[0].spoken_start
    spoken_form = segment.spoken_form[shift : words[-1].spoken_end]
    return Segment(
        words[0].text_start if start else segment.text_start,
        segment.text_end if last else segment.words[end].text_start,
        spoken_form,
        tuple(
            replace(
                word, spoken_start=word.spoken_start - shift, spoken_end=word.spoken_end - shift
            )
            for word in words
        ),
        segment.ending if last else _ending_of(spoken_form),
        max(0, min(segment.settled_words, end) - start),
    )


def spoken_length(segment: Segment) -> int:
    return sum(map(_length, segment.words))


def split_segment(segment: Segment, most: int) -> tuple[Segment, Segment]:
    """The longest start with a `spoken_length` of at most `most`, and the rest.

    It ends at a mark if there is one in its second half. A word that is too long by itself is cut
    into pieces, of which only the first has the word's text.
    """
    if _length(segment.words[0]) > most:
        pieces = _pieces(segment.words[0], segment.spoken_form, most)
        segment = replace(segment, words=(*pieces, *segment.words[1:]))
    length = count = at_mark = 0
    for word in segment.words:
        if (length := length + _length(word)) > most and count:
            count = at_mark or count
            break
        count += 1
        if length >= most / 2 and segment.spoken_form.endswith(CLAUSE_MARKS, 0, word.spoken_end):
            at_mark = count
    return slice_segment(segment, 0, count), slice_segment(segment, count, len(segment.words))


def _length(word: Word) -> int:
    return max(word.spoken_end - word.spoken_start, len(word.phonemes)) + 1


def _pieces(word: Word, spoken_form: str, most: int) -> Iterator[Word]:
    sounds = word.phonemes or spoken_form[word.spoken_start : word.spoken_end]
    cut = sounds.rfind(" ", 1, most)
    if len(sounds) < most:  # Its phonemes fit, and its spelling is not read.
        yield word
        return
    cut, gap = (cut, 1) if cut > 0 else (max(1, most - 1), 0)
    rest = replace(word, text="", text_start=word.text_end)
    if word.phonemes:
        yield replace(word, phonemes=sounds[:cut])
        yield replace(rest, phonemes=sounds[cut + gap :])
    else:
        yield replace(word, spoken_end=word.spoken_start + cut)
        yield replace(rest, spoken_start=word.spoken_start + cut + gap)


def _ending_of(text: str) -> Ending:
    return Ending.CLAUSE if text.rstrip().endswith(CLAUSE_MARKS) else Ending.WORD
