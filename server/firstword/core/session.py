"""One stream's utterances, as a state machine with no I/O and no clock.

- Every utterance gets exactly one `Ended`, and nothing after it.
- One utterance is the speaker at a time. Only it is worked on and only its events go out, apart
  from the `Ended` of one that is cancelled or fails, which does not wait.
- It stays the speaker until it ends or rests. The oldest with work to do then takes over.
- The session calls nothing outside itself. What it needs of the server, `advance` returns.
"""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from firstword.core import limits
from firstword.core.admission import Pressure
from firstword.core.budget import MESSAGE_BYTES, request_bytes
from firstword.core.cache import CacheScope
from firstword.core.events import Audio, Ended, EndReason, Event, Report
from firstword.core.failures import for_client
from firstword.core.playback_clock import PlaybackClock
from firstword.core.requests import Cancel, Finish, Flush, Request, Start
from firstword.core.segment_job import SegmentJob
from firstword.core.utterance import State, Utterance
from firstword.core.voices import LoadedVoice, Voices
from firstword.errors import FirstwordError

REMEMBERED_IDS = 1024
ENTRY_CHARACTERS = 32  # What an entry of a trace context counts for by itself.


@dataclass(frozen=True, slots=True)
class AdmissionWanted:
    """To be answered by `Session.answer` before the next `advance`."""

    utterance_id: str
    voice: LoadedVoice


@dataclass(frozen=True, slots=True)
class UtteranceEnded:
    report: Report
    job: SegmentJob | None  # Which is no longer wanted.


Effect = AdmissionWanted | UtteranceEnded


class Session:
    def __init__(self, cache: CacheScope, trace_context: Mapping[str, str] | None = None) -> None:
        self._cache, self._trace_context = cache, _bounded(trace_context or {})
        self._open: dict[str, Utterance] = {}
        self._ended: dict[str, None] = {}
        self._unread_ends: deque[tuple[str, Ended]] = deque()
        self._effects: list[Effect] = []
        self.clock = PlaybackClock()
        self.speaker: Utterance | None = None
        self.unread_bytes = 0  # Of the ends that the client has not read.

    @property
    def idle(self) -> bool:
        return not self._open and not self._unread_ends

    @property
    def size(self) -> int:
        """About the bytes that it holds."""
        return self.unread_bytes + sum(utterance.size for utterance in self._open.values())

    @property
    def admitted(self) -> Utterance | None:
        """The utterance whose load the stream stands for."""
        if self.speaker and self.speaker.admitted:
            return self.speaker
        return next((utterance for utterance in self._open.values() if utterance.admitted), None)

    def is_new(self, identifier: str) -> bool:
        """Whether any request but a cancel needs `open` first."""
        return identifier not in self._open and identifier not in self._ended

    def open(self, identifier: str, request: Request, voices: Voices, now: float) -> None:
        """Takes a new utterance's first request."""
        start = request if isinstance(request, Start) else Start()
        try:
            self._check_room(identifier)
            report = self._new_report(request, now)
            utterance = Utterance(identifier, start, voices, self._cache, self.clock, report)
        except FirstwordError as error:
            self.fail(identifier, request, error, now)
            return
        self._open[identifier], utterance.request_bytes = utterance, request_bytes(start)
        if request is not start:
            self.handle(identifier, request, now)

    def handle(self, identifier: str, request: Request, now: float) -> None:
        try:
            if isinstance(request, Cancel):
                self._cancel(identifier, request.played_ms, now)
            elif utterance := self._open.get(identifier):
                self._apply(utterance, request, now)
            elif isinstance(request, FirstwordError):
                raise request
            elif isinstance(request, Start):  # Its client is waiting for an answer.
                raise FirstwordError("this `utterance_id` has ended: give each utterance a new one")
        except Exception as error:
            self.fail(identifier, request, error, now)

    def fail(self, identifier: str, request: Request, error: Exception, now: float) -> None:
        """Refuses a request, and with it its utterance."""
        if identifier not in self._ended or isinstance(request, Start):
            self._end(identifier, EndReason.FAILED, now, error=for_client(error), request=request)

    def finish_all(self, now: float) -> None:
        for identifier in list(self._open):
            self.handle(identifier, Finish(), now)

    def fail_all(self, error: FirstwordError, now: float, *, spare_admitted: bool) -> None:
        for utterance in list(self._open.values()):
            if not (spare_admitted and utterance.admitted):
                self._end(utterance.id, EndReason.FAILED, now, error=error)

    def answer(self, identifier: str, refusal: FirstwordError | None, now: float) -> bool:
        """True if the refusal ends the utterance."""
        if not (utterance := self._open.get(identifier)):
            return False
        if refusal is None:
            utterance.admit()
        elif utterance.state is State.UNADMITTED:
            self._end(identifier, EndReason.FAILED, now, error=refusal)
        else:
            utterance.refuse(refusal, now)
        return utterance.state in (State.UNADMITTED, State.FAILING)

    def advance(self, now: float, running: SegmentJob | None, pressure: Pressure) -> list[Effect]:
        """Does whatever is due. Called after each change and at `wake_at`, until it gives nothing.

        `running` is the job that a worker has, if one has.
        """
        while not self._effects and (speaker := self._choose_speaker()):
            if running is None or speaker.job is not running:
                speaker.prepare(now, pressure)
            if voice := speaker.voice_to_admit(now):
                self._effects.append(AdmissionWanted(speaker.id, voice))
            elif outcome := speaker.outcome:
                self._end(speaker.id, outcome, now, error=speaker.error)
            elif not speaker.resting:
                break
        effects, self._effects = self._effects, []
        return effects

    @property
    def wake_at(self) -> float:
        return self.speaker.wake_at if self.speaker else math.inf

    def collect(self, job: SegmentJob) -> None:
        """Takes a job back from a step, unless its utterance has ended meanwhile."""
        if self.speaker and self.speaker.job is job:
            self.speaker.collect(job)

    def next_event(self, now: float) -> tuple[str, Event] | None:
        if self._unread_ends:
            self.unread_bytes -= _end_bytes(*self._unread_ends[0])
            return self._unread_ends.popleft()
        if not self.speaker or self.send_at(now) > now:
            return None
        return self.speaker.id, self.speaker.send(now)

    def send_at(self, now: float) -> float:
        """When `next_event` will have something, as things stand."""
        if self._unread_ends:
            return now
        if not self.speaker or not self.speaker.outbox.events:
            return math.inf
        event = self.speaker.outbox.events[0]
        if not isinstance(event, Audio):
            return now
        lead = self.clock.lead(now)
        wait = min(lead, lead + event.seconds - self.speaker.max_lead)
        return now + wait if wait > 1e-6 else now

    def _apply(self, utterance: Utterance, request: Request, now: float) -> None:
        match request:
            case str():
                utterance.text.push(request, now)
            case Flush():
                utterance.text.flush()
            case Finish():
                utterance.text.finish()
            case Start():
                raise FirstwordError("`start` came late: send it once, before anything else")
            case FirstwordError():
                raise request
        utterance.request_bytes += request_bytes(request)
        silent = utterance.state is State.SILENT
        utterance.notice_speech(now)
        if silent and (voice := utterance.voice_to_admit(now)):
            self._effects.append(AdmissionWanted(utterance.id, voice))

    def _check_room(self, identifier: str) -> None:
        if not 0 < len(identifier) <= limits.NAME_LENGTH:
            raise FirstwordError(
                f"`utterance_id` must have 1 to {limits.NAME_LENGTH} characters: "
                "give each utterance a short id of its own"
            )
        if len(self._open) >= limits.OPEN_UTTERANCES:
            raise FirstwordError(
                f"the limit on open utterances per stream is {limits.OPEN_UTTERANCES}: "
                "finish or cancel some, and wait for them to end"
            )

    def _choose_speaker(self) -> Utterance | None:
        if not self.speaker or self.speaker.resting:
            self.speaker = next((each for each in self._open.values() if not each.resting), None)
        return self.speaker

    def _cancel(self, identifier: str, played_ms: int | None, now: float) -> None:
        targets = [identifier] if identifier else list(self._open)
        for place, target in enumerate(targets):
            if target in self._ended:
                continue
            played = 0.0
            if utterance := self._open.get(target):
                played = utterance.report.audio_seconds - self.clock.unplayed(target, now)
            if utterance and played_ms is not None:
                # With no id, the position may be in an earlier utterance that has ended here.
                most = played if utterance.queued and not identifier else math.inf
                played = 0.0 if place else min(played_ms / 1000, most)
            self._end(target, EndReason.CANCELLED, now, played)
        # Also for one that has ended, whose audio the client was still playing.
        self.clock.discard(identifier, now)

    def _new_report(self, request: Request | None, now: float) -> Report:
        own = _bounded(request.trace_context) if isinstance(request, Start) else None
        return Report(now, trace_context=own or self._trace_context)

    def _end(
        self,
        identifier: str,
        reason: EndReason,
        now: float,
        played: float = math.inf,
        error: FirstwordError | None = None,
        request: Request | None = None,
    ) -> None:
        utterance = self._open.pop(identifier, None)
        if utterance is self.speaker:
            self.speaker = None
        if 0 < len(identifier) <= limits.NAME_LENGTH:
            self._ended[identifier] = None
        if len(self._ended) > REMEMBERED_IDS:
            del self._ended[next(iter(self._ended))]
        ended = utterance.end(reason, played, error) if utterance else Ended(reason, error=error)
        self._unread_ends.append((identifier, ended))
        self.unread_bytes += _end_bytes(identifier, ended)
        report = utterance.report if utterance else self._new_report(request, now)
        report.ended_at, report.reason, report.error = now, reason, error
        self._effects.append(UtteranceEnded(report, utterance.job if utterance else None))


def _end_bytes(identifier: str, ended: Ended) -> int:
    messages = 5 + len(ended.skipped) + len(ended.tag_problems)
    return 4 * (len(identifier) + len(ended.heard_text)) + MESSAGE_BYTES * messages


def _bounded(trace_context: Mapping[str, str]) -> dict[str, str]:
    """The shortest entries, so that oversized baggage cannot cost the trace its parent."""
    kept, room = {}, limits.TRACE_CONTEXT_CHARACTERS
    for key, value in sorted(trace_context.items(), key=lambda pair: len(pair[0]) + len(pair[1])):
        if (room := room - len(key) - len(value) - ENTRY_CHARACTERS) >= 0:
            kept[key] = value
    return kept
