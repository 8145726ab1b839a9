"""Cuts streaming text into passages: the first as early as is safe, later ones by the sentence."""

import io
import re
from collections import deque
from functools import partial
from itertools import takewhile

from firstword import languages
from firstword.text.boundaries.search import Cut, Search
from firstword.text.boundaries.vocabulary import ORDINAL_DOT_LANGUAGES
from firstword.text.lexicon import MAX_TEXT_LENGTH, Lexicon
from firstword.text.markup.annotations import Stop
from firstword.text.markup.reader import MarkupReader
from firstword.text.markup.transcript import LINE, SPEAKABLE, Excerpt, Transcript
from firstword.text.segments import Ending, Mark, Notice, Passage, Urgency
from firstword.text.spoken.characters import fold

_AMOUNT = re.compile(r"\$?\d[\d.,]*")
_READ_SIZE = 128
_LONGEST_SILENCE = 2048  # More markup than this in a row ends a passage, to bound one call's work.


def _stops_in_phrase(lexicon: Lexicon | None, text: str) -> bool:
    if lexicon is None:
        return False
    end = fold(text[-MAX_TEXT_LENGTH:])[0]
    return lexicon.undecided(end) < len(end.rstrip())


class Cutter:
    """Takes deltas and gives passages that tile them. Text is only looked at in `take`."""

    def __init__(
        self, language: str, *, plain: bool = False, lexicon: Lexicon | None = None
    ) -> None:
        self._lexicon = lexicon or None
        self._language = languages.primary(language)
        item_mark = "." if self._language in ORDINAL_DOT_LANGUAGES else ""
        self._transcript = Transcript(item_mark=item_mark)
        self._annotations = self._transcript.annotations
        self._reader = MarkupReader(self._transcript, plain=plain)
        self._start_search(first=True)
        self._raw = io.StringIO(newline="")
        self._length = self._read = self._taken = 0
        self._flushes: deque[int] = deque()
        self._finished = False
        self._doubtful_dot = False  # The last passage was hurried out at a dot with nothing after.

    @property
    def length(self) -> int:
        """How many code points have been pushed."""
        return self._length

    @property
    def taken(self) -> int:
        """The raw offset at which the next passage starts."""
        return self._taken

    @property
    def waiting_speech(self) -> bool:
        """After `take` returned None: whether something speakable is being held."""
        return self._search.has_speech or bool(_AMOUNT.match(self._reader.undecided))

    def push(self, delta: str) -> None:
        self._raw.seek(self._length)
        self._length += self._raw.write(delta)

    def flush(self) -> None:
        """Makes all the text so far takeable, with a passage ending exactly here."""
        if self._length > (self._flushes[-1] if self._flushes else self._taken):
            self._flushes.append(self._length)
        elif not self._flushes:
            self._doubtful_dot = False
            self._start_search(first=True)

    def finish(self) -> None:
        """Says that no more text will come."""
        self.flush()
        self._finished = True

    def take(self, urgency: Urgency = Urgency.PATIENT) -> Passage | None:
        """The next passage, or None if it must wait for more text or none is left."""
        limit = self._flushes[0] if self._flushes else self._length
        while True:
            self._read_on(limit)
            if self._annotations.stop:
                return self._take_to_stop() or self.take(urgency)
            text = self._transcript.text
            if cut := self._search.by_content(text, enclosed=self._reader.enclosed):
                return self._passage(cut)
            if self._read == limit:
                break
            silent_from = self._transcript.raw_offset(len(text)) if text else self._taken
            if self._reader.position - silent_from >= _LONGEST_SILENCE:
                return self._passage(Cut.after(text, unmarked=Ending.WORD), self._reader.position)
        if self._flushes:
            return self._take_to_flush()
        if self._finished:
            self._reader.finish()
            return self._passage(Cut(0, Ending.WORD), limit) if self._annotations.problems else None
        if urgency is Urgency.ABANDONED and self._reader.undecided.startswith(("&", "$")):
            urgency = Urgency.STALLED  # It may be "AT&T" or "US$5".
        if cut := self._search.by_urgency(text, urgency):
            self._doubtful_dot = cut.at == len(text) and text[-2:-1].isalpha() and text[-1] == "."
        return self._passage(cut) if cut else None

    def peek(self) -> Passage | None:
        """After `take` returned None: the passage under way, if it has anything to say.

        This consumes nothing, but no cut will fall in what it calls settled. So a passage that was
        looked at is left to run on to a mark, where a long or stalled one is cut between words.
        """
        if not self._search.has_speech:
            return None
        text = self._transcript.text
        excerpt = self._transcript.excerpt(len(text), self._taken, self._search.settle(text))
        if amount := _AMOUNT.match(self._reader.undecided):
            # It may yet be a formula, but it is the best guess at the next word.
            start = self._reader.position - self._taken
            origins = (*excerpt.origins, *range(start, start + amount.end()))
            excerpt = excerpt._replace(clean=excerpt.clean + amount[0], origins=origins)
        end = max(self._taken + excerpt.origins[-1] + 1, self._reader.position)
        marks = takewhile(lambda mark: mark.text_offset < end, self._annotations.marks)
        return self._build(excerpt, end, Ending.OPEN, tuple(marks))

    def _start_search(self, *, first: bool) -> None:
        asked = self._annotations.speaker.language
        language = languages.primary(asked) if asked else self._language
        self._search = Search(language, partial(_stops_in_phrase, self._lexicon), first=first)

    def _slice(self, start: int, end: int) -> str:
        self._raw.seek(start)
        return self._raw.read(end - start)

    def _read_on(self, limit: int) -> None:
        """Reads enough for one passage, if that much has come."""
        stop = min(limit, self._read + _LONGEST_SILENCE // 2)
        while self._read < stop and len(self._transcript.text) <= self._search.horizon:
            if self._annotations.stop:
                break
            end = min(stop, self._read + _READ_SIZE)
            self._reader.feed(self._slice(self._read, end))
            self._read = end
        if self._doubtful_dot and self._transcript.text:
            self._doubtful_dot = False
            # It was "config.yaml" after all, and its dot is still to be said.
            if self._transcript.text[0].islower() and not self._annotations.stop:
                self._transcript.restore_dot(self._taken)

    def _take_to_flush(self) -> Passage | None:
        self._reader.feed("", final=True)
        if self._annotations.stop:
            return self.take()
        text = self._transcript.text
        if cut := self._cut_within(text):
            return self._passage(cut)
        if self._finished and len(self._flushes) == 1:
            self._reader.finish()
        self._doubtful_dot = False
        return self._passage(Cut.after(text, unmarked=Ending.SENTENCE), self._flushes[0])

    def _take_to_stop(self) -> Passage | None:
        """None if there were only changes of speaker, with nothing to say before them."""
        while stop := self._annotations.stop:
            text = self._transcript.text[: stop.at]
            if cut := self._cut_within(text):
                return self._passage(cut)
            self._doubtful_dot = False
            if stop.pause is not None or SPEAKABLE.search(text):
                unmarked = Ending.WORD if stop.pause is None else Ending.CLAUSE
                return self._passage(Cut.after(text, unmarked=unmarked), stop.raw_end, stop)
            self._annotations.pass_stop()
            self._start_search(first=self._search.first)
        return None

    def _cut_within(self, text: str) -> Cut | None:
        """A cut before the end of text that nothing will be added to."""
        cut = self._search.by_content(text, final=True)
        return cut if cut and text[cut.at :].strip() else None

    def _passage(self, cut: Cut, end: int | None = None, stop: Stop | None = None) -> Passage:
        text = self._transcript.text[: stop.at if stop else None]
        length = len(text) - len(text[cut.at :].lstrip())
        ending = Ending.PARAGRAPH if text.endswith(LINE * 2, 0, length) else cut.ending
        end = self._transcript.raw_offset(length) if end is None else end
        excerpt = self._transcript.excerpt(length, self._taken)
        marks, problems = self._annotations.take_before(end)
        passage = self._build(excerpt, end, ending, marks, problems, stop.pause if stop else None)

        self._taken = end
        self._transcript.remove(length)
        if stop:
            self._annotations.pass_stop()
        first = self._search.first and not self._search.has_speech
        if self._flushes and self._flushes[0] == end:
            self._flushes.popleft()
            first = True
        self._start_search(first=first)
        return passage

    def _build(
        self,
        excerpt: Excerpt,
        end: int,
        ending: Ending,
        marks: tuple[Mark, ...],
        problems: tuple[Notice, ...] = (),
        pause: float | None = None,
    ) -> Passage:
        return Passage(
            text_start=self._taken,
            raw=self._slice(self._taken, end),
            ending=ending,
            marks=marks,
            pause=pause,
            tag_problems=problems,
            **excerpt._asdict(),
            **self._annotations.speaker._asdict(),
        )
