"""Owns one device's running steps, on threads, so that inference never blocks the event loop."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Protocol

from firstword.core.admission import Admission
from firstword.core.costs import Usage
from firstword.core.scheduler import Batch, Scheduler
from firstword.core.segment_job import SegmentJob
from firstword.core.step import run_step
from firstword.runtimes import Device, StepControl


class Client(Protocol):
    def next_job(self) -> SegmentJob:
        """The job that its demand was for."""

    def end_step(self, job: SegmentJob) -> None: ...


@dataclass(eq=False)
class _Step:
    batch: Batch[Client]
    jobs: dict[Client, SegmentJob]
    control: StepControl
    started_at: float
    abandoned: set[Client] = field(default_factory=set)


class Workers:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.scheduler: Scheduler[Client] = Scheduler(device)
        self.admission = Admission(device)
        self._threads = ThreadPoolExecutor(device.workers, f"firstword-{device.name}")
        self._loop = asyncio.get_running_loop()
        self._steps: list[_Step] = []
        self._idle = asyncio.Event()
        self._idle.set()

    @property
    def longest_running(self) -> float:
        """Seconds since the oldest unfinished step began."""
        return time.monotonic() - self._steps[0].started_at if self._steps else 0.0

    def running_job(self, stream: Client) -> SegmentJob | None:
        for step in self._steps:
            if job := step.jobs.get(stream):
                return job
        return None

    def dispatch(self) -> None:
        while len(self._steps) < self.device.workers:
            now = time.monotonic()
            if not (batch := self.scheduler.next_batch(now, [step.batch for step in self._steps])):
                break
            jobs = {stream: stream.next_job() for stream in batch.streams}
            step = _Step(batch, jobs, StepControl(batch.all_cores), now)
            self._steps.append(step)
            self._idle.clear()
            self._threads.submit(self._run, step)

    def abandon(self, stream: Client) -> None:
        """Its step is stopped once nobody else in the batch wants it either."""
        step = next(step for step in self._steps if stream in step.jobs)
        step.abandoned.add(stream)
        if len(step.abandoned) == len(step.jobs):
            step.control.abort()

    async def close(self) -> None:
        await self._idle.wait()
        self._threads.shutdown()

    def _run(self, step: _Step) -> None:
        usage = None
        try:
            usage = run_step(list(step.jobs.values()), step.batch.audio_seconds, step.control)
        except BaseException as crash:  # Such as a library's SystemExit.
            for job in step.jobs.values():
                job.fail(crash)
        self._loop.call_soon_threadsafe(self._finish, step, usage)

    def _finish(self, step: _Step, usage: Usage | None) -> None:
        self._steps.remove(step)
        if usage:
            workers_used = self.device.workers if step.batch.all_cores else 1
            step.batch.costs.record(usage, workers_used, time.monotonic())
        for stream, job in step.jobs.items():
            stream.end_step(job)
        self.dispatch()
        if not self._steps:
            self._idle.set()
