"""Wyoming's events on a socket."""

import asyncio
import contextlib
import io
from dataclasses import dataclass
from typing import cast

from wyoming.event import Event, async_read_event
from wyoming.event import write_event as serialise

from firstword.core.budget import Budget
from firstword.core.limits import MESSAGE_BYTES
from firstword.errors import FirstwordError
from firstword.transports import limits

BUFFER_BYTES = 1 << 16  # A connection's own. What an event needs beyond it is from the budget.
TOO_LARGE = f"the limit on message size is {MESSAGE_BYTES:,} bytes: send the text in chunks"
TOO_SLOW = "the next event did not come: send each whole, and end a reply with synthesize-stop"


@dataclass
class _BoundedReader:
    """The library reads as many bytes as a header claims, and takes a bad header for the end."""

    reader: asyncio.StreamReader
    budget: Budget
    held: contextlib.ExitStack
    deadline: asyncio.Timeout
    size: int = 0

    async def readline(self) -> bytes:
        pieces: list[bytes] = []
        while True:
            try:
                return b"".join([*pieces, await self.reader.readuntil()])
            except asyncio.LimitOverrunError as overrun:
                pieces.append(await self.readexactly(overrun.consumed))

    async def readexactly(self, size: int) -> bytes:
        before, self.size = self.size, self.size + size
        if self.size > MESSAGE_BYTES:
            raise FirstwordError(TOO_LARGE)
        if self.size <= BUFFER_BYTES:
            return await self.reader.readexactly(size)
        if before <= BUFFER_BYTES:
            self.deadline.reschedule(asyncio.get_running_loop().time() + limits.BODY_SECONDS)
        data = bytearray()
        while len(data) < size:  # Only what has arrived is counted, since a claim costs nothing.
            piece = await self.reader.readexactly(min(BUFFER_BYTES, size - len(data)))
            self.held.enter_context(self.budget.holding(len(piece)))
            data += piece
        return bytes(data)


async def read_event(
    reader: asyncio.StreamReader, budget: Budget, held: contextlib.ExitStack, seconds: float | None
) -> Event:
    """It is in the budget until `held` closes. Raises EOFError once the client has gone."""
    try:
        async with asyncio.timeout(seconds) as deadline:
            bounded = _BoundedReader(reader, budget, held, deadline)
            event = await async_read_event(cast("asyncio.StreamReader", bounded))
    except TimeoutError:
        raise FirstwordError(TOO_SLOW) from None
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
