"""Accepts a port's connections, and keeps those that ask for nothing from using the server up."""

import asyncio
import contextlib
import logging
import socket
import ssl
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from firstword.transports import limits

log = logging.getLogger(__name__)

ACCEPTS_AT_ONCE = 32  # Between them the loop serves its listeners.
SPARED_SECONDS = 0.5  # A client that opens many connections at once is slow to use the first.
RETRY_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class _Idle:
    socket: socket.socket
    since: float
    deadline: asyncio.TimerHandle | None = None


class Acceptor:
    """A connection is idle unless it is `busy`. Until it is admitted, it also has a deadline.

    asyncio's own server would hide a connection until its TLS handshake is over.
    """

    def __init__(self, listener: socket.socket, tls: ssl.SSLContext | None = None) -> None:
        self._listener, self._tls = listener, tls
        self._most_idle = limits.within_open_files(limits.IDLE_CONNECTIONS, 1 / 8)
        self._idle: dict[int, _Idle] = {}  # By descriptor, oldest first. Some have closed since.
        self._tasks: set[asyncio.Task[None]] = set()
        self._retry: asyncio.TimerHandle | None = None

    def start(self, protocol: Callable[[], asyncio.BaseProtocol]) -> None:
        self._protocol, self._loop = protocol, asyncio.get_running_loop()
        self._listener.setblocking(False)
        self._resume()

    async def stop(self) -> None:
        if self._listener.fileno() >= 0:
            asyncio.get_running_loop().remove_reader(self._listener)
        self._listener.close()
        if self._retry:
            self._retry.cancel()
        self.drop_idle()
        await asyncio.gather(*self._tasks)

    def admit(self, transport: asyncio.BaseTransport | None) -> None:
        """It has made an authenticated request, so it has no deadline and is the newest."""
        with self.busy(transport):
            pass

    @contextlib.contextmanager
    def busy(self, transport: asyncio.BaseTransport | None) -> Iterator[None]:
        """Around the life of a stream, since the limit on those then bounds the connections."""
        connection = transport.get_extra_info("socket") if transport else None
        idle = self._forget(connection.fileno()) if connection else None
        try:
            yield
        finally:
            if idle and idle.socket.fileno() >= 0:
                self._idle[idle.socket.fileno()] = _Idle(idle.socket, self._loop.time())

    def drop_idle(self) -> None:
        for descriptor in list(self._idle):
            self._drop(descriptor)

    def _accept(self) -> None:
        for _ in range(ACCEPTS_AT_ONCE):
            if not self._has_room():
                self._pause()
                return
            try:
                connection, _ = self._listener.accept()
            except (BlockingIOError, ConnectionAbortedError):
                return
            except OSError as error:
                log.warning("cannot accept a connection: %s", error.strerror)
                self._pause()
                return
            self._add(connection)

    def _has_room(self) -> bool:
        """Whether there is, or the oldest idle connection has had its chance and may go."""
        if len(self._idle) >= self._most_idle:
            for descriptor in [fd for fd, idle in self._idle.items() if idle.socket.fileno() < 0]:
                self._forget(descriptor)
        if len(self._idle) < self._most_idle:
            return True
        return self._loop.time() - next(iter(self._idle.values())).since >= SPARED_SECONDS

    def _add(self, connection: socket.socket) -> None:
        descriptor = connection.fileno()
        self._forget(descriptor)
        if len(self._idle) >= self._most_idle:
            log.warning("too many idle connections: dropping the oldest")
            self._drop(next(iter(self._idle)))
        deadline = self._loop.call_later(limits.GREETING_SECONDS, self._drop, descriptor)
        self._idle[descriptor] = _Idle(connection, self._loop.time(), deadline)
        task = self._loop.create_task(self._connect(connection))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _connect(self, connection: socket.socket) -> None:
        try:
            await self._loop.connect_accepted_socket(self._protocol, connection, ssl=self._tls)
        except OSError:  # It failed the handshake, or has gone already.
            connection.close()

    def _drop(self, descriptor: int) -> None:
        """Whoever is reading from it sees its end, and closes it."""
        if idle := self._forget(descriptor):
            with contextlib.suppress(OSError):
                idle.socket.shutdown(socket.SHUT_RDWR)

    def _forget(self, descriptor: int) -> _Idle | None:
        idle = self._idle.pop(descriptor, None)
        if idle and idle.deadline:
            idle.deadline.cancel()
        return idle

    def _pause(self) -> None:
        self._loop.remove_reader(self._listener)
        self._retry = self._loop.call_later(RETRY_SECONDS, self._resume)

    def _resume(self) -> None:
        self._loop.add_reader(self._listener, self._accept)
