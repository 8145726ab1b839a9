"""Runs a server as a child process on loopback, and reads its memory and processor time."""

import asyncio
import contextlib
import os
import re
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc

from firstword.errors import FirstwordError
from firstword_harness.targets import Endpoint, authorisation
from firstword_harness.targets.grpc import open_channel

HOST = "127.0.0.1"
START_S = 600  # A first start downloads and prepares the voice.
STOP_S = 10
POLL_S = 0.01
# The others could open more ports or change what is measured.
INHERITED_SETTINGS = ("TOKEN", "CACHE_DIR", "DEVICE", "RUNTIME", "PRECISION")


@dataclass(frozen=True)
class Server:
    endpoint: Endpoint
    process: psutil.Process
    launched_at: float = 0.0

    def memory_mb(self) -> float:
        """Resident memory, children included, in millions of bytes. On Linux, the peak so far."""
        return sum(map(_resident_bytes, self._family())) / 1e6

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._family())

    def _family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


def _resident_bytes(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text() if psutil.LINUX else ""
    peak = re.search(r"VmHWM:\s*(\d+) kB", status)
    return int(peak[1]) * 1024 if peak else process.memory_info().rss


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def firstword_server(
    *voices: str, flags: Sequence[str] = (), cache_mb: int = 0
) -> contextlib.AbstractAsyncContextManager[Server]:
    port = free_port()
    command = [sys.executable, "-m", "firstword", "serve", "--listen", f"{HOST}:{port}"]
    command += [*(f"--voice={voice}" for voice in voices), "--cache-mb", str(cache_mb), *flags]
    return running(command, "grpc", port)


@contextlib.asynccontextmanager
async def running(
    command: Sequence[str], scheme: str, port: int, folder: Path | None = None
) -> AsyncIterator[Server]:
    """Yields once the server is ready, and stops it afterwards."""
    endpoint = Endpoint(f"{scheme}://{HOST}:{port}")
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("FIRSTWORD_") or name.partition("_")[2] in INHERITED_SETTINGS
    }
    with tempfile.TemporaryFile() as log:
        launched_at = perf_counter()
        child = await asyncio.create_subprocess_exec(
            *command, stdout=log, stderr=log, cwd=folder, env=environment
        )
        try:
            while not await _is_ready(endpoint, port):
                if child.returncode is not None or perf_counter() > launched_at + START_S:
                    log.seek(0)
                    ending = log.read()[-2000:].decode(errors="replace").strip()
                    raise FirstwordError(f"the server did not start. Its log ends:\n{ending}")
                await asyncio.sleep(POLL_S)
            yield Server(endpoint, psutil.Process(child.pid), launched_at)
        finally:
            await _stop(child)


async def _is_ready(endpoint: Endpoint, port: int) -> bool:
    try:
        socket.create_connection((HOST, port), timeout=1).close()
        if endpoint.protocol != "grpc":
            return True
        async with open_channel(endpoint) as channel:
            stub: Any = health_pb2_grpc.HealthStub(channel)
            health = await stub.Check(
                health_pb2.HealthCheckRequest(), timeout=5, metadata=tuple(authorisation().items())
            )
    except (OSError, grpc.aio.AioRpcError):
        return False
    return bool(health.status == health_pb2.HealthCheckResponse.SERVING)


async def _stop(child: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        child.terminate()
        try:
            await asyncio.wait_for(child.wait(), STOP_S)
        except TimeoutError:
            child.kill()
            await child.wait()
