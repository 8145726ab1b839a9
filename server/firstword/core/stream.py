"""A session on the event loop: what every transport talks to."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from typing import Self

from firstword.core import limits
from firstword.core.admission import Pressure
from firstword.core.budget import SPEAKING_BYTES, request_bytes
from firstword.core.cache import CacheScope
from firstword.core.events import Audio, Ended, EndReason, Event, Report
from firstword.core.requests import Cancel, Finish, Request
from firstword.core.resources import SHUTTING_DOWN, Refusal, Resources
from firstword.core.segment_job import SegmentJob
from firstword.core.session import AdmissionWanted, Session, UtteranceEnded
from firstword.core.voices import Voices
from firstword.core.workers import Workers
from firstword.errors import FirstwordError, Status

__all__ = ["SHUTTING_DOWN", "Stream"]

MOST_UNREAD_BYTES = 1 << 20  # Of ends.
LINGER_SECONDS = 1.0
NO_PRESSURE = Pressure()


class Stream:
    """Use it in a `with` block, whose end cancels all that is left.

    `send` requests, call `end_input`, and iterate over `(utterance id, event)`. An event counts as
    sent when it is taken, so take the next only once the last is written. Iteration ends when the
    input has, or the server is shutting down, and every utterance has ended.
    """

    def __init__(
        self,
        resources: Resources,
        cache: CacheScope,
        on_close: "Callable[[Stream], None]",
        trace_context: Mapping[str, str] | None = None,
        *,
        background: bool = False,
        own_voices: Voices | None = None,
    ) -> None:
        self._resources, self._cache, self._on_close = resources, cache, on_close
        self._background, self._own_voices = background, own_voices
        self._session = Session(cache, trace_context)
        self._loop = asyncio.get_running_loop()
        self._readable, self._writable = asyncio.Event(), asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = math.inf
        self._workers: Workers | None = None  # Those of its step, whether wanted or running.
        self._counted_by: set[Workers] = set()
        self._charged = 0  # To the budget.
        self._stopping: Report | None = None  # Of a cancelled utterance whose step still runs.
        self.input_ended = False
        # Whether a drain leaves it open until the client has had time to read all that was sent.
        self.lingers = False
        self._read_by = -math.inf
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.input_ended, self._closed, self._read_by = True, True, -math.inf
        self._session.handle("", Cancel(), time.monotonic())
        self._update()
        self._on_close(self)

    async def send(self, utterance_id: str, request: Request) -> None:
        """Waits only for a client that goes on sending while it reads nothing."""
        session, resources = self._session, self._resources
        while session.unread_bytes > MOST_UNREAD_BYTES:
            self._writable.clear()
            await self._writable.wait()
        now = time.monotonic()
        opens = session.is_new(utterance_id) and not isinstance(request, Cancel | FirstwordError)
        try:
            if opens and not self._own_voices:
                resources.check_open()
            self._check_budget(utterance_id, request, opens=opens)
            if opens:
                session.open(utterance_id, request, self._own_voices or resources.voices, now)
            else:
                session.handle(utterance_id, request, now)
        except FirstwordError as error:
            session.fail(utterance_id[: limits.NAME_LENGTH + 1], request, error, now)
        self._update()

    def end_input(self) -> None:
        self.input_ended = True
        self._session.finish_all(time.monotonic())
        self._update()

    def shut_down(self, *, spare_admitted: bool) -> None:
        self.lingers &= spare_admitted
        error = FirstwordError(SHUTTING_DOWN, Status.UNAVAILABLE)
        self._session.fail_all(error, time.monotonic(), spare_admitted=spare_admitted)
        self._update()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> tuple[str, Event]:
        while not (item := self._session.next_event(now := time.monotonic())):
            if self._over(now):
                raise StopAsyncIteration
            self._readable.clear()
            self._set_timer(now)
            await self._readable.wait()
        self._read_by = now + self._session.clock.lead(now) + LINGER_SECONDS
        self._writable.set()
        # Most events only make way for the next, and a full update would double their cost.
        outbox = self._session.speaker.outbox if self._session.speaker else None
        if isinstance(event := item[1], Audio) and event.first:
            self._loop.call_soon(self._update)  # Once it has been written.
        elif outbox and outbox.events and (outbox.full or not isinstance(event, Audio | Ended)):
            self._hold_capacity(now)
        else:
            self._update()
        return item

    def next_job(self) -> SegmentJob:
        assert self._session.speaker is not None
        assert self._session.speaker.job is not None
        return self._session.speaker.job

    def end_step(self, job: SegmentJob) -> None:
        self._session.collect(job)
        if report := self._stopping:
            self._stopping, report.cancel_seconds = None, time.monotonic() - report.ended_at
            self._report(report)
        self._update(dispatch=False)

    def _check_budget(self, utterance_id: str, request: Request, *, opens: bool) -> None:
        """What ends an utterance frees memory, and is never refused."""
        size = request_bytes(request) + SPEAKING_BYTES * opens
        if len(utterance_id) > limits.NAME_LENGTH:
            size += 4 * len(utterance_id)  # It is sent back with its error.
        elif isinstance(request, Cancel | Finish | FirstwordError) and not opens:
            return
        if not self._own_voices:
            self._resources.budget.check(size, self._charged, background=self._background)

    def _update(self, *, dispatch: bool = True) -> None:
        """Brings the session up to date, and then the workers, the budget and the reader."""
        session, now = self._session, time.monotonic()
        running = self._workers.running_job(self) if self._workers else None
        while effects := session.advance(now, running, self._pressure(now)):
            for effect in effects:
                if isinstance(effect, AdmissionWanted):
                    self._answer(effect, now)
                else:
                    self._note_end(effect, running)
        self._hold_capacity(now)
        if not running:  # A stream has one step at a time, even if that one has been cancelled.
            self._ask_for_step(now, dispatch=dispatch)
        size = 0 if self._closed else session.size
        self._resources.budget.held += size - self._charged
        self._charged = size
        if self._closed and not running:
            self._cache.close()
        self._set_timer(now)

    def _pressure(self, now: float) -> Pressure:
        speaker = self._session.speaker or self._session.admitted
        if not speaker:
            return NO_PRESSURE
        return self._resources.workers_for(speaker.voices[1]).admission.pressure(self, now)

    def _answer(self, question: AdmissionWanted, now: float) -> None:
        refusal = None
        if not self._own_voices:
            refusal = self._resources.capacity_refusal(
                self, question.voice, now, background=self._background
            )
        if self._session.answer(question.utterance_id, refusal, now):
            self._resources.refusals[Refusal.CAPACITY] += 1

    def _note_end(self, ended: UtteranceEnded, running: SegmentJob | None) -> None:
        report = ended.report
        cancelled = report.reason is EndReason.CANCELLED
        if self._workers and running and running is ended.job:
            self._workers.abandon(self)
            if cancelled:
                self._stopping = report
                return
        report.cancel_seconds = time.monotonic() - report.ended_at if cancelled else None
        self._report(report)

    def _hold_capacity(self, now: float) -> None:
        if not (utterance := self._session.admitted):
            while self._counted_by:
                self._counted_by.pop().admission.release(self)
            return
        until = utterance.busy_until(now)
        for voice in set(utterance.voices):
            workers = self._resources.workers_for(voice)
            self._counted_by.add(workers)
            if self._background:
                workers.admission.hold_background(self)
            else:
                workers.admission.hold(self, voice.costs, until)

    def _ask_for_step(self, now: float, *, dispatch: bool) -> None:
        speaker = self._session.speaker
        demand = speaker.demand(now, background=self._background) if speaker else None
        workers = self._resources.workers_for(speaker.voices[1]) if speaker and demand else None
        previous, self._workers = self._workers, workers
        if previous and previous is not workers:
            previous.scheduler.want(self, None)
        if workers:
            workers.scheduler.want(self, demand)
            if dispatch or workers is not previous:
                workers.dispatch()

    def _set_timer(self, now: float) -> None:
        send_at = self._session.send_at(now)
        if send_at <= now or self._over(now):
            self._readable.set()
        wake_at = min(self._session.wake_at, send_at if send_at > now else math.inf)
        if self._resources.draining and self._read_by > now:
            wake_at = min(wake_at, self._read_by)
        # A timer that fires early does no harm, and most deltas only put the time off.
        if wake_at < self._timer_at or (wake_at == math.inf and self._timer):
            if self._timer:
                self._timer.cancel()
            self._timer_at = wake_at
            self._timer = (
                self._loop.call_later(wake_at - now, self._wake) if wake_at < math.inf else None
            )

    def _over(self, now: float) -> bool:
        drained = self._resources.draining and not (self.lingers and now < self._read_by)
        return self._session.idle and (self.input_ended or drained)

    def _wake(self) -> None:
        self._timer, self._timer_at = None, math.inf
        self._update()

    def _report(self, report: Report) -> None:
        if not self._own_voices:
            self._resources.report(report)
