"""One utterance: its state, and the account of what was sent and heard. No I/O and no clock."""

import enum
import math
from array import array

from firstword.core.admission import Pressure
from firstword.core.budget import SPEAKING_BYTES, UTTERANCE_BYTES
from firstword.core.cache import CacheScope
from firstword.core.events import (
    Audio,
    Ended,
    EndReason,
    Event,
    FirstAudio,
    Flushed,
    Report,
    TimedSegment,
)
from firstword.core.failures import for_client
from firstword.core.playback_clock import PlaybackClock
from firstword.core.requests import Start
from firstword.core.scheduler import Demand
from firstword.core.segment_job import JobState, SegmentJob
from firstword.core.sequencer import Sequencer
from firstword.core.voices import LoadedVoice, Voices
from firstword.errors import FirstwordError

RETRY_SECONDS, LONGEST_VOICE_WAIT = 0.05, 10.0


class State(enum.Enum):
    """An utterance goes down this list, and may go back from DELAYED. It can end from any."""

    SILENT = enum.auto()  # It has had nothing to say.
    UNADMITTED = enum.auto()  # It has, and the server has yet to answer.
    SPEAKING = enum.auto()
    DELAYED = enum.auto()  # Its next part is for another voice, which has no room yet.
    FAILING = enum.auto()  # It ends once what was made before the failure has been sent.


class Utterance:
    def __init__(
        self,
        identifier: str,
        start: Start,
        voices: Voices,
        cache: CacheScope,
        clock: PlaybackClock,
        report: Report,
    ) -> None:
        self.id, self.report, self._clock = identifier, report, clock
        self._sequencer = sequencer = Sequencer(start, voices, cache, clock)
        self.text, self.outbox = sequencer.text, sequencer.outbox
        report.voice = sequencer.chosen.listed
        self.max_lead = start.max_lead_ms / 1000 or math.inf
        self.state = State.SILENT
        self.error: FirstwordError | None = None
        self.request_bytes = 0
        self.queued = False  # Whether its audio was sent while another's was still playing.
        self._delayed_since = self._retry_at = 0.0
        self._first_work: tuple[float, float, float] | None = None
        self._after_flush = False  # The client expects a gap there.
        self._middles, self._text_ends = array("f"), array("I")  # Of the words that were sent.

    @property
    def job(self) -> SegmentJob | None:
        return self._sequencer.job

    @property
    def voices(self) -> tuple[LoadedVoice, LoadedVoice]:
        """The one that was chosen, and the one in use."""
        return self._sequencer.chosen.voice, self._sequencer.voice

    @property
    def admitted(self) -> bool:
        return self.outbox.started

    @property
    def size(self) -> int:
        """About the bytes that it holds."""
        speaking = bool(self.job or self.outbox.seconds)
        return UTTERANCE_BYTES + self.request_bytes + SPEAKING_BYTES * speaking

    @property
    def resting(self) -> bool:
        """It has no text yet, or is flushed and fully sent, so another may speak."""
        return self.text.resting and not self._sequencer.busy and self.state is not State.FAILING

    @property
    def outcome(self) -> EndReason | None:
        """How it has ended by itself, if it has."""
        if self.state is State.FAILING:
            return None if self.outbox.events else EndReason.FAILED
        return EndReason.COMPLETED if self.text.exhausted and not self._sequencer.busy else None

    def notice_speech(self, now: float) -> None:
        # Looking also notes when the first passage closed, though it may have to wait its turn.
        speaks = self.text.first_passage_at is not None or self.text.has_speech(now)
        if self.state is State.SILENT and (speaks or self.admitted):
            self.state = State.SPEAKING if self.admitted else State.UNADMITTED

    def voice_to_admit(self, now: float) -> LoadedVoice | None:
        if self.state is State.UNADMITTED:
            return self._sequencer.chosen.voice
        due = self.state is State.SPEAKING or (
            self.state is State.DELAYED and now >= self._retry_at
        )
        return self._sequencer.wanted_voice if due else None

    def admit(self) -> None:
        if self.state is not State.UNADMITTED:
            self._sequencer.admit_voice()
        self.state = State.SPEAKING
        self.outbox.start()

    def refuse(self, error: FirstwordError, now: float) -> None:
        """A reply that is under way waits for room, since a retry would say it all again."""
        if self.state is State.SPEAKING and self._sequencer.output.samples:
            self.state, self._delayed_since = State.DELAYED, now
        if self.state is State.DELAYED and now < self._delayed_since + LONGEST_VOICE_WAIT:
            self._retry_at = now + RETRY_SECONDS
        else:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        self.state, self.error = State.FAILING, for_client(error)

    def prepare(self, now: float, pressure: Pressure) -> None:
        """Not called while a step runs."""
        if self.state in (State.SILENT, State.SPEAKING):
            try:
                self._sequencer.prepare(now, pressure)
                self.notice_speech(now)
            except Exception as error:
                self.fail(error)
        lost = self._sequencer.notices.lost
        if lost and self.outcome is EndReason.COMPLETED and not self._middles:
            self.fail(FirstwordError(f"none of the text could be read, because {lost.reason}"))

    def demand(self, now: float, *, background: bool) -> Demand | None:
        job, sequencer = self.job, self._sequencer
        if not job or job.state is JobState.AWAITING_TEXT or self.outbox.full:
            return None
        if self.state not in (State.SILENT, State.SPEAKING):
            return None
        if self.outbox.seconds and not self.report.first_audio:
            return None  # The next step would take the GIL from the sending of first audio.
        return Demand.estimate(
            job.choice.voice.costs,
            max(sequencer.due, sequencer.job_at) if sequencer.output.samples else sequencer.job_at,
            now,
            job.characters if job.state is JobState.UNPLANNED else 0,
            first_audio=not sequencer.output.samples,
            background=background,
            voice=job.choice.voice,
        )

    def busy_until(self, now: float) -> float:
        """Until when it is known to be speaking. A reader that has stopped does not extend it."""
        working = self.job and self.job.state is not JobState.AWAITING_TEXT and not self.outbox.full
        return max(self._sequencer.due, now if working else self.text.pace.last_at)

    @property
    def wake_at(self) -> float:
        if self.state is State.DELAYED:
            return self._retry_at
        idle = not self.job or self.job.state is JobState.AWAITING_TEXT
        return self._sequencer.wake_at if idle and self.state is not State.FAILING else math.inf

    def collect(self, job: SegmentJob) -> None:
        """Takes what a step has made."""
        report, voice = self.report, job.choice.listed
        if job.events and self._first_work is None:
            closed_at = None if job.commitment else self.text.first_passage_at
            text_at = closed_at or self._sequencer.job_at
            self._first_work = text_at, job.text_seconds, job.synthesis_seconds
            report.voice = voice
        made = sum(event.seconds for event in job.events if isinstance(event, Audio))
        worked = 0.0
        if job.events or job.state is not JobState.SOUNDING:
            worked = job.text_seconds + job.synthesis_seconds
            job.text_seconds = job.synthesis_seconds = 0.0
        audio, compute = report.work.get(voice, (0.0, 0.0))
        report.work[voice] = audio + made, compute + worked
        report.compute_seconds += worked
        report.cache_hits += job.cache_hit
        if job.error:
            report.voice = voice
            self.fail(job.error)
        self._sequencer.collect(job)

    def send(self, now: float) -> Event:
        event = self.outbox.take()
        if isinstance(event, Audio):
            if self.report.first_audio:
                self._account_for_gap(now)
            else:
                self.report.first_audio = self._time_first_audio(now)
                self.queued = self._clock.dry_at > now
                event = Audio(event.data, event.seconds, self.report.first_audio)
            self._after_flush = False
            self._clock.send(self.id, event.seconds, now)
            self.report.audio_seconds += event.seconds
        elif isinstance(event, TimedSegment):
            self.report.segments += bool(event.words)
            self._middles.extend((word.start_ms + word.end_ms) / 2 for word in event.words)
            self._text_ends.extend(word.text_end for word in event.words)
        elif isinstance(event, Flushed):
            self._after_flush = True
        return event

    def end(self, reason: EndReason, played: float, error: FirstwordError | None) -> Ended:
        """`played` is in seconds."""
        report, notices = self.report, self._sequencer.notices
        report.text_length = self.text.length
        report.skipped, report.tag_problems = len(notices.skipped), len(notices.tag_problems)
        audio_ms = int(report.audio_seconds * 1000 + 1e-3)
        played_ms = round(min(max(played, 0) * 1000, audio_ms))
        heard = self.text.text
        if reason is not EndReason.COMPLETED:
            words = zip(self._middles, self._text_ends, strict=True)
            ends = (end for middle, end in words if played_ms and middle <= played_ms)
            heard = heard[: max(ends, default=0)]
        return Ended(
            reason,
            heard,
            audio_ms,
            played_ms,
            report.first_audio,
            error,
            tuple(sorted(notices.skipped, key=lambda notice: notice.text_start)),
            tuple(notices.tag_problems),
            report.text_stall_seconds,
        )

    def _time_first_audio(self, now: float) -> FirstAudio:
        first_delta = now if self.text.pace.first_at is None else self.text.pace.first_at
        text_at, *work = self._first_work or (first_delta, 0.0, 0.0)
        return FirstAudio(now - first_delta, text_at - first_delta, *work)

    def _account_for_gap(self, now: float) -> None:
        """A gap is the text's doing if the player was dry before the text was there to speak."""
        report, dry_at = self.report, self._clock.dry_at
        if now > dry_at > self._sequencer.job_at:
            report.stall_seconds += now - dry_at
        elif now > dry_at and not self._after_flush:
            report.text_stall_seconds += now - dry_at
