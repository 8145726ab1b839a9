"""Finds where one passage ends, in a transcript that only grows. Each place is judged once."""

from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from firstword.text.boundaries import gaps, marks
from firstword.text.boundaries.verdict import NoCut, Verdict
from firstword.text.markup.syntax import UNSPACED
from firstword.text.markup.transcript import LINE, SPEAKABLE, WHOLE
from firstword.text.segments import Ending, Urgency

# Lengths are weights: about one for each phoneme that the text will become.
FIRST_CAP = 100
CLAUSE_CAP = 250
HARD_CAP = 300
LONGEST_ADDRESS = 600  # In characters. An address is kept whole past the hard cap.
_LONGEST_WHOLE = 1400  # So is a formula, which the reader bounds.

_CAP_STEP = 50
_LOOK_AHEAD = 64  # No verdict needs more characters than this.
# A last token that is said in parts as it comes: a long number, an address, or unspaced text.
_SAID_IN_PARTS = regex.compile(
    rf"(?r)(?:\d[\d-]{{3}}\d|(?:\w@|://|www\.|\p{{L}}\w\.\p{{Ll}})[!-~]*|[{UNSPACED}{WHOLE}])"
)
_LAST_WORD = regex.compile(rf"(?r)[^\s\x01\x02{UNSPACED}{WHOLE}]*")


@lru_cache(maxsize=4096)
def _weight(char: str) -> int:
    if char.isdigit():
        return 7
    return 3 if char >= "\u2e80" or char in "$€£¥%&@/°" else 1


class Cut(NamedTuple):
    at: int
    ending: Ending

    @classmethod
    def after(cls, text: str, *, unmarked: Ending) -> "Cut":
        """The cut that takes all of the text."""
        end = len(text.rstrip(" "))
        last = [mark[0] for mark in marks.MARK.finditer(text) if mark.end() == end]
        return cls(len(text), marks.ending_of(last[0]) if last else unmarked)


class Search:
    def __init__(self, language: str, joins: Callable[[str], bool], *, first: bool) -> None:
        """`joins` says whether a text may stop in the middle of a lexicon's phrase."""
        self._joins = joins
        self.first = first
        self._language = language
        self._cap = FIRST_CAP if first else HARD_CAP
        self._weights = [0]  # Of each prefix of the text.
        self._speech_at: int | None = None
        self._next_mark = self._next_gap = 0  # What lies before these has its verdict.
        self._clauses: list[Cut] = []
        self._gaps: list[int] = []
        self._settled: int | None = None  # Once it is being spoken, no cut may come before this.

    @property
    def has_speech(self) -> bool:
        return self._speech_at is not None

    @property
    def horizon(self) -> int:
        """More text than this is never needed to find a cut, or to raise the cap."""
        return self._cap + _LOOK_AHEAD

    def by_content(self, text: str, *, enclosed: bool = False, final: bool = False) -> Cut | None:
        """The cut that the text itself calls for. `enclosed`: markup is open at its end."""
        weighed = len(self._weights) - 1
        if self._speech_at is None and (speech := SPEAKABLE.search(text, weighed)):
            self._speech_at = self._next_mark = self._next_gap = speech.start()
        self._weights[-1:] = accumulate(map(_weight, text[weighed:]), initial=self._weights[-1])
        while True:
            full = bisect_right(self._weights, self._cap) - 1  # The most characters that fit.
            settled = final or len(text) > full + _LOOK_AHEAD
            found = self._judge_marks(text, full, enclosed=enclosed, final=final)
            if isinstance(found, Cut):
                return found
            if full == len(text) or (found is NoCut.WAIT and not settled):
                return None
            if self._clauses:
                return self._best_clause()
            if self._judge_gaps(text, full) is NoCut.WAIT and not settled:
                return None
            if at := self._best_gap(text, full):
                return Cut(at, Ending.WORD)
            self._cap += _CAP_STEP

    def by_urgency(self, text: str, urgency: Urgency) -> Cut | None:
        """The best cut in text for which `by_content` found none."""
        if urgency is Urgency.PATIENT or not self.has_speech:
            return None
        abandoned = urgency is Urgency.ABANDONED
        if abandoned and gaps.is_finished(text, self._language) and not self._joins(text):
            return Cut.after(text, unmarked=Ending.WORD)
        stalled = urgency >= Urgency.STALLED
        if mark := marks.MARK.search(text, self._next_mark):
            verdict = marks.judge_last(text, mark, self._language, stalled=stalled)
            if isinstance(verdict, Ending):
                return Cut(mark.end(), verdict)
        cuts = self._clauses[-1:]
        if abandoned or (stalled and self._settled is None):
            self._judge_gaps(text, len(text))
            cuts += [Cut(gap, Ending.WORD) for gap in self._gaps[-1:]]
        if abandoned:
            free = gaps.free_gaps(text, self._speech_at or 0, self._settled or 0)
            last = next((gap for gap in free if not self._joins(text[: gap + 1])), None)
            cuts += [Cut(last, Ending.WORD)] if last else []
        allowed = (cut for cut in cuts if cut.at >= (self._settled or 0))
        return max(allowed, key=lambda cut: cut.at, default=None)

    def settle(self, text: str) -> int:
        """Gives up the cuts in as much as it can of text that has none yet, and says how much."""
        # Past this weight, room is left to find a good cut before the hard cap.
        end = min(self._next_mark, bisect_right(self._weights, CLAUSE_CAP) - 1)
        if self._clauses:
            end = self._clauses[0].at
        elif (end < self._next_mark or end == len(text)) and not _SAID_IN_PARTS.match(text, 0, end):
            word = _LAST_WORD.match(text, 0, end)
            assert word
            end = word.start()
        end = len(text[:end].rstrip()) if end > (self._speech_at or 0) else 0
        self._settled = max(self._settled or 0, end)
        return self._settled

    def _judge_marks(self, text: str, full: int, *, enclosed: bool, final: bool) -> Cut | NoCut:
        if not self.has_speech:
            return NoCut.NEVER
        seen = text + LINE if final else text  # A line end settles every verdict.
        while mark := marks.MARK.search(seen, self._next_mark):
            self._next_mark = mark.start()
            if mark.start() > min(full, len(text) - 1) or mark.end() > full + _LOOK_AHEAD:
                return NoCut.NEVER
            closer_due = enclosed and mark.end() == len(seen)
            verdict: Verdict
            if self.first and not closer_due and marks.closes_at_once(seen, mark):
                verdict = marks.ending_of(mark[0])
            else:
                verdict = marks.judge(seen, mark, self._language, hurry=self.first)
            if verdict is NoCut.WAIT:
                return verdict
            if isinstance(verdict, Ending):
                if self.first or verdict is not Ending.CLAUSE:
                    return Cut(mark.end(), verdict)
                self._clauses.append(Cut(mark.end(), verdict))
            self._next_mark = mark.end()
        self._next_mark = len(text)
        return NoCut.NEVER

    def _judge_gaps(self, text: str, end: int) -> NoCut | None:
        """Collects the safe gaps up to `end`, as far as the text settles them."""
        if not self.has_speech:
            return None
        for gap in gaps.GAP.finditer(text, self._next_gap, end + _LOOK_AHEAD):
            if gap.start() > end:
                break
            self._next_gap = gap.start()
            verdict = gaps.judge(text, gap.start())
            if verdict is NoCut.WAIT:
                return verdict
            if verdict is Ending.WORD and not self._joins(text[: gap.end()]):
                self._gaps.append(gap.start())
            self._next_gap += 1
        # The last few characters may yet turn out to start a Chinese word.
        self._next_gap = max(self._next_gap, min(end, len(text)) - gaps.LONGEST_CJK_WORD)
        return None

    def _best_clause(self) -> Cut:
        weights = self._weights
        middling = [cut for cut in self._clauses if CLAUSE_CAP / 2 <= weights[cut.at] <= CLAUSE_CAP]
        return (middling or self._clauses)[-1]

    def _best_gap(self, text: str, full: int) -> int | None:
        """Where to cut text that is too long and has no mark. None: let it run on a little."""
        safe = [gap for gap in self._gaps if (self._settled or 0) <= gap <= full]
        late = [gap for gap in safe if self._weights[gap] > self._cap / 3]
        if natural := [gap for gap in late if gaps.starts_phrase(text, gap, full)]:
            return natural[-1]
        if late and self._cap > FIRST_CAP and not self._settled:
            return late[-1]
        if self._cap < HARD_CAP:
            return None
        if safe:
            return safe[-1]
        if self._settled and self._cap < 2 * HARD_CAP:
            return None
        if full < _LONGEST_WHOLE and text[full] == WHOLE:
            return None
        if full < LONGEST_ADDRESS and marks.ADDRESS.search(marks.token_before(text, full + 1)):
            return None
        return gaps.last_resort(text, max(self._speech_at or 0, self._settled or 0), full)
