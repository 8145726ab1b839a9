"""Runs one device's steps on threads, so that inference never blocks the event loop."""

from __future__ import annotations

import asyncio
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from firstword.core.costs import Usage
from firstword.core.narration import Narration, run_step
from firstword.core.scheduler import Scheduler, Step
from firstword.runtimes import Device, StepControl


class Client(Protocol):
    def begin_step(self, workers: Workers) -> Narration: ...

    def end_step(self, narration: Narration) -> None: ...


@dataclass(eq=False)
class _Running:
    step: Step[Client]
    narrations: list[Narration]
    control: StepControl
    started_at: float = field(default_factory=time.monotonic)
    abandoned: int = 0


class Workers:
    def __init__(self, device: Device) -> None:
        self.scheduler: Scheduler[Client] = Scheduler(device)
        self._threads = ThreadPoolExecutor(device.workers, f"firstword-{device.name}")
        self._loop = asyncio.get_running_loop()
        self._running: dict[Narration, _Running] = {}
        self._idle = asyncio.Event()
        self._idle.set()

    @property
    def longest_running(self) -> float:
        """Seconds since the oldest unfinished step began."""
        now = time.monotonic()
        return max((now - running.started_at for running in self._running.values()), default=0.0)

    def dispatch(self) -> None:
        while step := self.scheduler.next_step(time.monotonic()):
            narrations = [stream.begin_step(self) for stream in step.streams]
            running = _Running(step, narrations, StepControl(step.all_cores))
            self._running |= dict.fromkeys(narrations, running)
            self._idle.clear()
            future = self._threads.submit(run_step, narrations, step.audio_seconds, running.control)
            future.add_done_callback(partial(self._hand_back, running))

    def abandon(self, narration: Narration) -> None:
        """Its step is stopped once nobody else in the batch wants it either."""
        running = self._running[narration]
        running.abandoned += 1
        if running.abandoned == len(running.narrations):
            running.control.abort()

    async def close(self) -> None:
        await self._idle.wait()
        self._threads.shutdown()

    def _hand_back(self, running: _Running, future: Future[Usage | None]) -> None:
        self._loop.call_soon_threadsafe(self._finish, running, future)

    def _finish(self, running: _Running, future: Future[Usage | None]) -> None:
        crash = future.exception()  # `run_step` lets only the likes of SystemExit through.
        self.scheduler.finish(running.step, None if crash else future.result())
        for stream, narration in zip(running.step.streams, running.narrations, strict=True):
            del self._running[narration]
            if crash:
                narration.fail(crash)
            stream.end_step(narration)
        self.dispatch()
        if not self._running:
            self._idle.set()
