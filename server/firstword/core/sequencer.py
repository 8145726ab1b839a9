"""What an utterance does next: a job for the workers, a pause, a mark or a flush. No clock."""

import math
from collections import deque

from firstword.core import early_start, limits
from firstword.core.admission import Pressure
from firstword.core.audio_output import AudioOutput
from firstword.core.cache import CacheScope
from firstword.core.early_start import Commitment
from firstword.core.events import Flushed, Started, TimedSegment
from firstword.core.notices import Notices
from firstword.core.outbox import Outbox
from firstword.core.playback_clock import PlaybackClock
from firstword.core.requests import Start
from firstword.core.routing import Part, Router
from firstword.core.scheduler import SHARED_AUDIO_SECONDS
from firstword.core.segment_job import JobState, SegmentJob
from firstword.core.text_buffer import TextBuffer, speaks
from firstword.core.timeline import Marks
from firstword.core.voices import LoadedVoice, Voices
from firstword.text.segments import Notice, Passage

LONG_SILENCE = 1000  # Characters. After skipping this many, let other streams have the event loop.
JITTER_SECONDS = 0.05  # What the first audio must cover beyond the step after it.
FADE_LEAD_SECONDS = 0.02
# Between these, in seconds for a second of audio, a job gathers from none to all of its segment
# before it is heard. Then a host that cannot keep up pauses between segments, and not inside them.
KEEPING_UP, NOT_KEEPING_UP = 0.75, 1.05
LONG_BREAKS = (
    f"the break was shortened: the limits are {limits.BREAK_SECONDS_IN_A_ROW} s in a row and "
    f"{limits.BREAK_SECONDS_PER_UTTERANCE} s in an utterance"
)


class Sequencer:
    def __init__(
        self, start: Start, voices: Voices, cache: CacheScope, clock: PlaybackClock
    ) -> None:
        self._router, self._cache, self._clock = Router(voices, start), cache, clock
        self.chosen = chosen = self._router.chosen
        self.output = AudioOutput(start, chosen.listed.sample_rate)
        started = Started(chosen.listed, start.encoding, self.output.rate)
        self.outbox = Outbox(started, self.output.joinable)
        self.text = TextBuffer(
            chosen.delivery.language, plain=start.plain_text, lexicon=chosen.lexicon
        )
        self.notices = Notices()
        self.job: SegmentJob | None = None
        self.job_at = 0.0  # When the job was last given text.
        self.voice = chosen.voice  # The one in use, for which the stream has been admitted.
        self.wanted_voice: LoadedVoice | None = None  # The next part waits to be admitted for it.
        self.wake_at = math.inf  # When `prepare` may have more to do although nothing has changed.
        self._parts: deque[Part] = deque()
        self._marks = Marks()
        self._spoken_to = 0
        timing_matters = start.wait_for_clause or start.seed is not None
        self._may_start_early = chosen.listed.starts_early and not timing_matters
        self._last_look: tuple[int, int, bool] | None = None  # At an open passage.

    @property
    def busy(self) -> bool:
        return bool(self.job or self._parts or self.outbox.events)

    @property
    def due(self) -> float:
        """When the listener will have heard all that has been made."""
        return self._clock.dry_at + self.outbox.seconds

    def admit_voice(self) -> None:
        self.voice, self.wanted_voice = self.wanted_voice or self.voice, None

    def prepare(self, now: float, pressure: Pressure) -> None:
        """Gives the workers something to do, if it is time to. Not called while a step runs."""
        self.wake_at, position = math.inf, self.text.position
        if self.job and self.job.state is JobState.AWAITING_TEXT:
            self._go_on(self.job, now, pressure)
        while not self.job and not self.wanted_voice:
            if self._parts:
                if self.outbox.full:
                    return
                self._next_part(now, pressure)
                continue
            while (offset := self.text.reached_flush()) is not None:
                self._post_marks(offset)
                self.outbox.post(self.output.pause() + self.output.drain())
                self.outbox.post([Flushed(offset, self.output.milliseconds)])
            if self.text.exhausted:
                self._post_marks(self.text.length)
                self.outbox.post(self.output.drain())
                return
            if self.output.owes_pause and self.text.has_speech(now):
                self.outbox.post(self.output.pause())  # At once, since it buys time.
            if self.text.position - position > LONG_SILENCE:
                self.wake_at = now
                return
            if self.outbox.full:
                return
            early = self._may_start_early and pressure.load <= early_start.MOST_LOAD
            if not self._take(now, early=early):
                if early:
                    self._begin_early(now, pressure)
                if not self._parts:
                    return

    def collect(self, job: SegmentJob) -> None:
        """Takes what a step has made."""
        self.outbox.post(
            self._marks.reached_in(event) if isinstance(event, TimedSegment) else event
            for event in job.events
        )
        job.events, self._spoken_to = [], job.spoken_to
        if job.state is JobState.DONE:
            self.job = None
            self.notices.skip(job.skipped)
            self.notices.report_tags(job.tag_problems)
            if job.rest:
                self._parts.appendleft(Part(job.rest, job.choice, job.part.pause))
            elif not job.commitment and not job.error:
                self._post_break(job.part)

    def _take(self, now: float, *, early: bool) -> bool:
        begin_by = self._begin_by(now)
        if not (passage := self.text.take(now, begin_by, early=early)):
            self.wake_at = self.text.wake_at(now, begin_by, early=early)
            return False
        route = self._router.route(passage)
        self.notices.skip(route.skipped, lost_words=route.lost_words)
        self.notices.report_tags(route.tag_problems)
        self._marks.add(passage.marks)
        self._parts += route.parts
        return True

    def _next_part(self, now: float, pressure: Pressure) -> None:
        part = self._parts[0]
        if isinstance(part.text, Passage) and not part.text.clean.strip():
            self._post_break(self._parts.popleft())
        elif part.choice.voice not in (self.voice, self.chosen.voice):
            self.wanted_voice = part.choice.voice
        else:
            if not isinstance(part.text, Passage) or speaks(part.text):
                self.outbox.post(self.output.pause())
            self._begin_job(self._parts.popleft(), now, pressure)

    def _begin_job(
        self, part: Part, now: float, pressure: Pressure, commitment: Commitment | None = None
    ) -> None:
        self.voice, costs = part.choice.voice, part.choice.voice.costs
        self.job = job = SegmentJob(part, self.output, self._cache, self._spoken_to)
        self.job_at, job.commitment = now, commitment
        job.cushion = JITTER_SECONDS + 2 * costs.step_seconds.at(now)
        job.cushion += SHARED_AUDIO_SECONDS * pressure.shared
        pace = max(costs.pace.at(now), pressure.utilisation)
        job.head_start = min(max(0.0, pace - KEEPING_UP) / (NOT_KEEPING_UP - KEEPING_UP), 1.0)

    def _begin_early(self, now: float, pressure: Pressure) -> None:
        since = self.text.waiting_since
        start_at = max(self.text.pace.known_at(since), self._commit_by(now))
        last_chance = max(start_at, since + early_start.LONGEST_WAIT_SECONDS)
        if self.text.has_speech(now):
            self._wake(now, start_at, last_chance)
        if now < start_at or not (passage := self._look(final=now >= last_chance)):
            return
        if self._router.sole_choice(passage) == self.chosen:
            playing = self.due > since
            commitment = early_start.to_begin(self.text.pace, now, now - since, playing=playing)
            self._marks.add(passage.marks)
            self._begin_job(Part(passage, self.chosen), now, pressure, commitment)
        else:  # Another voice may have to say it, so it is cut as for one that cannot start early.
            self._last_look = None
            self._take(now, early=False)

    def _go_on(self, job: SegmentJob, now: float, pressure: Pressure) -> None:
        """An open job gets its closed passage, or more words if the player will soon need them."""
        if self._take(now, early=True):
            if self._parts[0].choice == job.choice:
                job.revise(self._parts.popleft())
                self.job_at, job.commitment = now, None
            else:
                self.outbox.post(job.fade_out())
                self.job = None
            return
        commit_at, fade_at = self._commit_by(now), self.due - FADE_LEAD_SECONDS
        passage = self._look(final=False) if now >= commit_at else None
        if passage and self._router.sole_choice(passage) == job.choice:
            self._marks.add(passage.marks)
            job.revise(Part(passage, job.choice))
            self.job_at, job.commitment = now, early_start.to_go_on(pressure.load)
        elif job.needs_fade and now >= fade_at and not self.outbox.events:
            self.outbox.post(job.fade_out())
        else:
            self._wake(now, commit_at, fade_at)

    def _look(self, *, final: bool) -> Passage | None:
        """The open passage, unless it was looked at like this and nothing came of it."""
        look = self.text.length, self._spoken_to, final
        if look == self._last_look:
            return None
        self._last_look = look
        return self.text.peek()

    def _wake(self, now: float, *times: float) -> None:
        self.wake_at = min([self.wake_at, *(time for time in times if time > now)])

    def _begin_by(self, now: float) -> float:
        """When work must begin for the player not to run dry."""
        unsent = self.outbox.seconds
        due = max(self._clock.dry_at, now) + unsent if unsent else self._clock.dry_at
        waiting = min(self.text.length - self.text.position, 300)
        return due - self.voice.costs.next_audio_seconds(waiting, now)

    def _commit_by(self, now: float) -> float:
        return self._begin_by(now) - early_start.MARGIN_SECONDS

    def _post_break(self, part: Part) -> None:
        if part.pause is None:
            return
        text = part.text
        self._post_marks(text.text_end, even_none=not self.output.samples)
        if not self.output.add_break(part.pause):
            self.notices.report_tags([Notice(text.text_start, text.text_end, LONG_BREAKS)])
        self.outbox.post(self.output.pause())

    def _post_marks(self, text_end: int, *, even_none: bool = False) -> None:
        """Those that no word follows, in a segment of their own."""
        at_ms, choice = self.output.milliseconds, self.chosen
        if (marks := self._marks.before(text_end, at_ms)) or even_none:
            names = choice.listed.name, choice.delivery.language
            self.outbox.post(
                [TimedSegment(text_end, text_end, "", at_ms, (), False, *names, (), marks)]
            )
