"""Wyoming's events on a socket."""

import asyncio
import contextlib
import io
from typing import cast

from wyoming.event import Event, async_read_event
from wyoming.event import write_event as serialise

from firstword.core.budget import Budget
from firstword.core.limits import MESSAGE_BYTES
from firstword.errors import FirstwordError
from firstword.transports import limits

BUFFER_BYTES = 1 << 16  # A connection's own. What an event needs beyond it is from the budget.
TOO_LARGE = f"the limit on message size is {MESSAGE_BYTES:,} bytes: send the text in chunks"


class _BoundedReader:
    """The library reads as many bytes as a header claims, and takes a bad header for the end."""

    def __init__(
        self, reader: asyncio.StreamReader, budget: Budget, held: contextlib.ExitStack
    ) -> None:
        self._reader, self._budget, self._held = reader, budget, held
        self._size = 0

    async def readline(self) -> bytes:
        pieces: list[bytes] = []
        while True:
            try:
                return b"".join([*pieces, await self._reader.readuntil()])
            except asyncio.LimitOverrunError as overrun:
                pieces.append(await self.readexactly(overrun.consumed))

    async def readexactly(self, size: int) -> bytes:
        self._size += size
        if self._size > MESSAGE_BYTES:
            raise FirstwordError(TOO_LARGE)
        if self._size > BUFFER_BYTES:
            self._held.enter_context(self._budget.holding(size))
        return await self._reader.readexactly(size)


async def read_event(
    reader: asyncio.StreamReader, budget: Budget, held: contextlib.ExitStack
) -> Event:
    """It is in the budget until `held` closes. Raises EOFError once the client has gone."""
    try:
        bounded = cast("asyncio.StreamReader", _BoundedReader(reader, budget, held))
        event = await async_read_event(bounded)
    except (AttributeError, KeyError, TypeError, RecursionError):  # JSON of the wrong shape.
        event = None
    if event is None or not isinstance(event.data or {}, dict):
        raise FirstwordError("that is not a Wyoming event: use a Wyoming client on this port")
    return Event(event.type, event.data or {})


async def write_event(event: Event, writer: asyncio.StreamWriter) -> None:
    """In one write: the library's own makes three, and each would be a packet."""
    whole = io.BytesIO()
    serialise(event, whole)
    writer.write(whole.getvalue())
    if writer.transport.get_write_buffer_size() or writer.is_closing():
        async with asyncio.timeout(limits.SILENT_SECONDS):
            await writer.drain()
