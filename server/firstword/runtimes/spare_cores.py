"""Notices when other programs have the cores that a step would be spread over."""

import contextlib
import time
from collections.abc import Iterator

from firstword.runtimes import StepControl
from firstword.runtimes.cpus import threads_for_one_stream

LEAST_CORES = 1.5
SHORTEST_SECONDS = 0.01  # A shorter step says too little.
RETRY_SECONDS = 0.5


class SpareCores:
    """Threads that wait for one another on a busy host are slower than one thread alone."""

    def __init__(self) -> None:
        self.lacking, self._retry_at = False, 0.0

    @contextlib.contextmanager
    def used_by(self, control: StepControl) -> Iterator[None]:
        """Keeps the step to one core, or else sees how many it gets."""
        offered, start, used = control.all_cores, time.monotonic(), time.process_time()
        spreads = control.all_cores = offered and start >= self._retry_at
        try:
            yield
        finally:
            control.all_cores = offered
        end = time.monotonic()
        if spreads and threads_for_one_stream() > 1 and end - start >= SHORTEST_SECONDS:
            self.lacking = time.process_time() - used < LEAST_CORES * (end - start)
            self._retry_at = end + RETRY_SECONDS * self.lacking
