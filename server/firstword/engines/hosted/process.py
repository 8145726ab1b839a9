"""One worker process, as the server sees it."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from firstword.audio import Floats
from firstword.engines.hosted import worker
from firstword.errors import FirstwordError, Status

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_MODE": "disabled",
}
OUTPUT_SHOWN = 2000  # Bytes of what a worker printed before it failed to load.


class Process:
    """On Linux it dies with the thread that makes it, so that thread has to stay."""

    def __init__(self, python: Path, *, offline: bool) -> None:
        # Our token and our collector's keys are none of an engine's business.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("FIRSTWORD_", "OTEL_"))
        }
        environment |= NO_TELEMETRY | ({"HF_HUB_OFFLINE": "1"} if offline else {})
        if "HF_ENDPOINT" in environment:  # Or large files would bypass the mirror.
            environment.setdefault("HF_HUB_DISABLE_XET", "1")
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._stopped = False
        self._socket, jobs = socket.socketpair()
        self._cancels, cancels = socket.socketpair()
        self._cancels.setblocking(False)
        self._file: Any = self._socket.makefile("rwb")
        with jobs, cancels:
            descriptors = jobs.fileno(), cancels.fileno()
            self._child = subprocess.Popen(
                [python, "-I", worker.__file__, *map(str, descriptors)],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=descriptors,
                env=environment,
                start_new_session=True,  # Ctrl-C is for the server, which drains first.
            )

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def load(self, order: Mapping[str, Any], timeout: float | None) -> dict[str, Any]:
        """Returns what the adapter says of its voice."""
        try:
            self.send(order)
            answer, _ = self.receive(timeout)
        except (OSError, EOFError):
            answer = {"error": f"its worker {self.stop()}"}
        if "error" in answer:
            self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - OUTPUT_SHOWN))
            printed = self._output.read().decode(errors="replace").strip()
            raise FirstwordError(
                f"{answer['error']}. Check the voice file and the engine's environment"
                + (printed and f". It printed:\n{printed}"),
                Status.UNAVAILABLE,
            )
        return answer

    def send(self, header: Mapping[str, Any]) -> None:
        worker.write_frame(self._file, header)

    def receive(self, timeout: float | None) -> tuple[dict[str, Any], Floats]:
        self._socket.settimeout(timeout)
        return worker.read_frame(self._file)

    def cancel(self, number: int) -> None:
        """Never waits, and takes no lock: it is called from the event loop and from finalisers."""
        with contextlib.suppress(OSError):
            self._cancels.send(b"%d\n" % number)

    def stop(self) -> str:
        """Ends it and its children, and says how it ended. Safe from any thread."""
        if not self._stopped:  # Later, its number may be another process's.
            self._stopped = True
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
        code = self._child.wait()
        return f"ended by signal {-code}" if code < 0 else f"exited with status {code}"

    def close(self) -> None:
        self.stop()
        for resource in (self._file, self._socket, self._cancels, self._output):
            with contextlib.suppress(OSError):
                resource.close()
