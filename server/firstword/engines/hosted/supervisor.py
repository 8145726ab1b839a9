"""Keeps a voice's worker running, and gives it one job at a time."""

import contextlib
import itertools
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from firstword.audio import NO_AUDIO, Floats
from firstword.engines.hosted.process import Process
from firstword.engines.hosted.voice_file import VoiceFile
from firstword.errors import FirstwordError, Status

log = logging.getLogger(__name__)

POLL_SECONDS = 0.2  # How soon the death of an idle worker is noticed.
FIRST_BACKOFF_SECONDS, LONGEST_BACKOFF_SECONDS = 0.25, 30.0
STEADY_SECONDS = 60.0  # A worker that lived this long was not crashing in a loop.
RELOAD_SECONDS = 900.0  # A first load has no limit, since it may download gigabytes.


@dataclass(frozen=True)
class Piece:
    audio: Floats
    last: bool
    unread: Sequence[int] = ()  # Words that the model gave up on.
    cause: str = ""


@dataclass(eq=False)
class Task:
    """A job for the worker, and what comes of it. None in `results` only wakes their reader."""

    job: dict[str, Any]
    most_samples: int  # More than this is a model that has lost its way.
    results: SimpleQueue[Piece | FirstwordError | None] = field(default_factory=SimpleQueue)
    settled: bool = False  # It has ended or been cancelled.
    stop: Callable[[], None] | None = None  # Set while the worker has it.

    def cancel(self) -> None:
        self.settled = True
        if stop := self.stop:
            stop()
        self.results.put(None)

    def fail(self, error: FirstwordError) -> None:
        self.results.put(error)
        self.cancel()


class Supervisor:
    def __init__(self, file: VoiceFile) -> None:
        self.loaded: Future[dict[str, Any]] = Future()  # What the adapter says of its voice.
        self.warm_up: Callable[[], Task] | None = None  # For a restarted worker.
        self._file = file
        self._tasks: SimpleQueue[Task] = SimpleQueue()
        self._unsettled: list[Task] = []
        self._numbers = itertools.count()
        self._process: Process | None = None
        self._closed = threading.Event()
        self._lock = threading.Lock()  # So that no task is queued just as the worker is lost.
        self._ready = False
        threading.Thread(target=self._supervise, name=f"host-{file.name}", daemon=True).start()

    def submit(self, task: Task) -> bool:
        """Returns whether it has to wait for another."""
        with self._lock:
            if not self._ready:
                raise self._restarting()
            self._unsettled = [*(other for other in self._unsettled if not other.settled), task]
            self._tasks.put(task)
            return len(self._unsettled) > 1

    def close(self) -> None:
        self._closed.set()
        if process := self._process:
            process.stop()

    def _restarting(self) -> FirstwordError:
        return FirstwordError(
            f"the engine of {self._file.name} is restarting: retry shortly", Status.UNAVAILABLE
        )

    def _supervise(self) -> None:
        backoff = 0.0
        while not self._closed.wait(backoff):
            try:
                served_seconds = self._run_worker()
            except Exception as error:
                if not self.loaded.done():
                    self.loaded.set_exception(error)
                    return
                served_seconds = 0.0
                self._log("engine restart failed", cause=str(error))
            backoff = 0.0 if served_seconds > STEADY_SECONDS else backoff
            backoff = min(max(2 * backoff, FIRST_BACKOFF_SECONDS), LONGEST_BACKOFF_SECONDS)

    def _run_worker(self) -> float:
        """One worker's whole life. Returns how long it served."""
        again = self.loaded.done()  # A crash must not lead to a download.
        self._process = Process(self._file.python, offline=again)
        with contextlib.closing(self._process) as process:
            voice = process.load(self._file.order, RELOAD_SECONDS if again else None)
            if self.warm_up and not self._perform(process, self.warm_up()):
                return 0.0
            self._ready, since = True, time.monotonic()
            if again:
                self._log("engine restarted", logging.INFO)
            else:
                self.loaded.set_result(voice)
            try:
                self._serve(process)
            finally:
                with self._lock:
                    self._ready = False
                    while not self._tasks.empty():
                        self._tasks.get().fail(self._restarting())
            return time.monotonic() - since

    def _serve(self, process: Process) -> None:
        while not self._closed.is_set():
            try:
                task = self._tasks.get(timeout=POLL_SECONDS)
            except Empty:
                task = None
            if not process.alive:
                self._log("engine lost", cause=process.stop())
                if task:
                    task.fail(self._restarting())
                return
            if task and not task.settled and not self._perform(process, task):
                return

    def _perform(self, process: Process, task: Task) -> bool:
        """Returns whether the worker survived it."""
        number = next(self._numbers)
        task.stop = partial(process.cancel, number)
        try:
            if task.settled:
                return True
            process.send({**task.job, "number": number})
            self._relay(process, task)
            return True
        except TimeoutError:
            cause = f"made no progress for {self._file.timeout_seconds:g} s (`timeout_seconds`)"
        except (OSError, EOFError, ValueError):
            cause = process.stop()
        finally:
            task.stop = None
        self._ready = False
        self._log("engine lost", cause=cause)
        task.fail(self._failure(f"{cause}, and is being restarted"))
        return False

    def _relay(self, process: Process, task: Task) -> None:
        samples, last = 0, False
        while not last:
            header, audio = process.receive(self._file.timeout_seconds)
            last, samples = header.get("last", False), samples + len(audio)
            if error := header.get("error", ""):
                self._log("engine failed", cause=error, place=header["place"])
            if task.settled:
                continue
            if error and "unread" not in header:
                task.fail(self._failure(f"raised {error}"))
            elif samples > task.most_samples:
                cause = "far too much audio for its text"
                self._log("engine failed", cause=cause)
                task.results.put(Piece(NO_AUDIO, True, range(len(task.job["words"])), cause))
                task.cancel()
            elif last or error or len(audio):
                task.settled |= last
                task.results.put(Piece(audio, last, header.get("unread", ()), error))

    def _failure(self, what: str) -> FirstwordError:
        message = f"the engine of {self._file.name} {what}: see the server's log"
        return FirstwordError(message, Status.INTERNAL)

    def _log(self, message: str, level: int = logging.ERROR, **fields: str) -> None:
        if not self._closed.is_set():
            log.log(level, message, extra={"fields": {"voice": self._file.name, **fields}})
