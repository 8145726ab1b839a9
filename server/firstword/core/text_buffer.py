"""An utterance's incoming text, and how long to wait for more of it."""

import io
import math
from collections import deque

from firstword.core import limits
from firstword.core.early_start import DeltaPace
from firstword.errors import FirstwordError
from firstword.text.cutter import Cutter
from firstword.text.lexicon import Lexicon
from firstword.text.markup.transcript import SPEAKABLE
from firstword.text.segments import Passage, Urgency

# With less audio than this left to play, a clause will do, and then a run of words.
CLAUSE_LEAD, WORDS_LEAD = 0.2, 0.1
FEWEST_CHARACTERS = 12  # Speaking word by word sounds worse than a pause.
STALL_SECONDS = 0.25  # With no delta, or three times the usual gap between them if that is longer.
LONGEST_WAIT = 1.0  # For a mark, while deltas trickle in and nothing is playing.
ABANDONED_SECONDS = 1.5


def speaks(passage: Passage) -> bool:
    """As far as can be told without reading it."""
    return bool(SPEAKABLE.search(passage.clean)) or any(d.alias for d in passage.directions)


class TextBuffer:
    def __init__(self, language: str, *, plain: bool, lexicon: Lexicon | None) -> None:
        self._cutter = Cutter(language, plain=plain, lexicon=lexicon)
        self._text = io.StringIO(newline="")
        self._peeked = False  # A stall then cuts the passage only at a closing mark.
        self._flushes: deque[int] = deque()
        self._flush_count = 0
        self._ahead: Passage | None = None  # Cut already, to see whether there is speech.
        self._least_useful = 0  # Any lower urgency has given nothing since the text last changed.
        self.pace = DeltaPace()
        self.waiting_since = 0.0  # When the speech that is being held began to arrive.
        self.first_passage_at: float | None = None
        self.position = 0  # All text before this has been handed out.
        self.finished = False
        self._unflushed = False  # Whether there is text since the start or the last flush.

    @property
    def length(self) -> int:
        return self._cutter.length

    @property
    def text(self) -> str:
        return self._text.getvalue()

    @property
    def exhausted(self) -> bool:
        """Whether it is finished, and all of it has been dealt with."""
        if not self.finished or self.position < self.length or self._flushes:
            return False
        self._look_ahead(Urgency.PATIENT, self.pace.last_at)  # It may report an unclosed tag.
        return not self._ahead

    @property
    def resting(self) -> bool:
        """Whether it has nothing to do until more text comes: white space aside, it is flushed."""
        return not (self._unflushed or self._flushes or self.finished)

    def push(self, delta: str, now: float) -> None:
        if not delta:
            return
        if self.finished:
            raise FirstwordError("text came after `finish`: send it as a new utterance")
        if self.length + len(delta) > limits.TEXT_PER_UTTERANCE:
            raise FirstwordError(
                f"the limit on text per utterance is {limits.TEXT_PER_UTTERANCE:,} characters: "
                "send it as several utterances"
            )
        self.pace.add(now, after_flush=not self._unflushed)
        if not self._cutter.waiting_speech:
            self.waiting_since = now
        self._unflushed |= not delta.isspace()
        self._text.write(delta)
        self._cutter.push(delta)
        self._least_useful = 0

    def flush(self) -> None:
        self._flush_count += 1
        if self._flush_count > limits.FLUSHES_PER_UTTERANCE:
            raise FirstwordError(
                f"the limit on flushes per utterance is {limits.FLUSHES_PER_UTTERANCE:,}: "
                "flush only where the text pauses"
            )
        self._cutter.flush()
        self._flushes.append(self.length)
        self._unflushed, self._least_useful = False, 0

    def finish(self) -> None:
        self._cutter.finish()
        self.finished, self._least_useful = True, 0

    def reached_flush(self) -> int | None:
        """The offset of a flush whose text has all been handed out, once."""
        reached = self._flushes and self._flushes[0] <= self.position
        return self._flushes.popleft() if reached else None

    def has_speech(self, now: float) -> bool:
        """Whether the next text to be handed out will be spoken."""
        self._look_ahead(Urgency.PATIENT, now)
        if self._ahead:
            return speaks(self._ahead)
        return self._cutter.waiting_speech

    def take(self, now: float, dry_at: float, *, early: bool) -> Passage | None:
        """`dry_at` is when the next passage must be begun for the player not to run dry.

        With `early`, a clause can be spoken while it arrives, so late text is no reason to cut it.
        """
        self._look_ahead(Urgency.PATIENT, now)
        deadlines = self._deadlines(dry_at, early=early)
        if due := [urgency for urgency, time in deadlines.items() if time <= now]:
            self._look_ahead(max(due), now)
        passage, self._ahead = self._ahead, None
        if passage:
            self.position = passage.text_end
        return passage

    def peek(self) -> Passage | None:
        """After `take` gave None: the passage that is arriving, if some of it is settled."""
        passage = self._cutter.peek() if self._cutter.waiting_speech else None
        self._peeked |= passage is not None
        return passage if passage and passage.settled else None

    def wake_at(self, now: float, dry_at: float, *, early: bool) -> float:
        """When `take` may next give a passage although no more text has come."""
        if not self._cutter.waiting_speech:
            return math.inf
        times = self._deadlines(dry_at, early=early).values()
        return min((time for time in times if time > now), default=math.inf)

    def _look_ahead(self, urgency: Urgency, now: float) -> None:
        if self._ahead or urgency < self._least_useful:
            return
        if not (passage := self._cutter.take(urgency)):
            self._least_useful = urgency + 1
            return
        self._ahead, self.waiting_since, self._peeked = passage, now, False
        self._least_useful = 0
        if self.first_passage_at is None and speaks(passage):
            self.first_passage_at = now

    def _deadlines(self, dry_at: float, *, early: bool) -> dict[Urgency, float]:
        last = self.pace.last_at
        words = last + max(STALL_SECONDS, 3 * self.pace.usual_gap)
        if not early:
            words = min(words, self.waiting_since + LONGEST_WAIT)
            playing = dry_at + WORDS_LEAD > self.waiting_since
            if playing and self.length - self.position >= FEWEST_CHARACTERS:
                words = min(words, dry_at - WORDS_LEAD)
        elif not self._peeked:
            words = math.inf
        return {
            Urgency.STARVING: dry_at - CLAUSE_LEAD,
            Urgency.STALLED: max(words, dry_at - WORDS_LEAD),
            Urgency.ABANDONED: max(last + ABANDONED_SECONDS, dry_at),
        }
