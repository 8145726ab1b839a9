"""Sends one reply to a server on schedule, and times what a listener would hear."""

import asyncio
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from firstword.audio import NO_AUDIO, Floats
from firstword.errors import FirstwordError
from firstword_harness.corpus import Script
from firstword_harness.player import Player
from firstword_harness.targets import Audio, Outcome, Segment, Target

PATIENCE_S = 120.0  # For a reply to end, once its last delta is due.


@dataclass
class Reply:
    """Times are readings of `perf_counter`."""

    script: Script
    player: Player = field(default_factory=Player)
    outcome: Outcome = Outcome.FAILED
    error: str = ""
    sent_at: list[float] = field(default_factory=list)  # Of each delta.
    cancelled_at: float | None = None
    ended_at: float | None = None
    segments: list[Segment] = field(default_factory=list)
    audio: list[Audio] = field(default_factory=list)  # Only if it was asked for.

    @property
    def first_audio_ms(self) -> float | None:
        return self._since_delta(0, self.player.first_audio_at)

    @property
    def from_mark_ms(self) -> float | None:
        """First audio, from the closing mark of the first clause."""
        return self._since_delta(self.script.first_clause_delta(), self.player.first_audio_at)

    @property
    def stall_ms(self) -> float | None:
        return None if self.player.first_audio_at is None else self.player.stall_s * 1000

    @property
    def whole_reply_ms(self) -> float | None:
        return self._since_delta(0, self.ended_at) if self.outcome is Outcome.COMPLETED else None

    @property
    def refusal_ms(self) -> float | None:
        return self._since_delta(0, self.ended_at) if self.outcome is Outcome.REFUSED else None

    @property
    def cancel_ms(self) -> float | None:
        if self.outcome is Outcome.CANCELLED and self.cancelled_at and self.ended_at:
            return (self.ended_at - self.cancelled_at) * 1000
        return None

    def clip(self) -> tuple[Floats, int]:
        """The samples and their rate."""
        samples = np.concatenate([NO_AUDIO, *(audio.samples() for audio in self.audio)])
        return samples, self.audio[0].rate if self.audio else 16_000

    def _since_delta(self, index: int, moment: float | None) -> float | None:
        if moment is None or index >= len(self.sent_at):
            return None
        return (moment - self.sent_at[index]) * 1000


async def replay(
    target: Target, script: Script, *, barge_in_s: float | None = None, keep_audio: bool = False
) -> Reply:
    """`barge_in_s` cancels it that long after first audio. A failure is recorded, not raised."""
    reply, stop = Reply(script), asyncio.Event()
    try:
        async with asyncio.timeout(script.due_s[-1] + PATIENCE_S):
            await target.begin()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_send(target, reply, stop))
                tasks.create_task(_listen(target, reply, stop, barge_in_s, keep_audio))
    except* TimeoutError:
        reply.outcome, reply.error = Outcome.FAILED, f"no end to a reply in {PATIENCE_S:.0f} s"
    except* (FirstwordError, OSError) as errors:
        reply.outcome, reply.error = Outcome.FAILED, str(errors.exceptions[0])
    return reply


async def _send(target: Target, reply: Reply, stop: asyncio.Event) -> None:
    """The only writer, since a gRPC call takes one write at a time."""
    script, start = reply.script, perf_counter()
    for index, (delta, due_s) in enumerate(zip(script.deltas, script.due_s, strict=True)):
        if due_s:
            await asyncio.sleep(start + due_s - perf_counter())
        if stop.is_set():
            break
        reply.sent_at.append(perf_counter())
        await target.send(delta, last=index == len(script.deltas) - 1)
    await stop.wait()
    if reply.ended_at is None:
        reply.cancelled_at = perf_counter()
        reply.player.wait_until(reply.cancelled_at)
        await target.cancel()


async def _listen(
    target: Target, reply: Reply, stop: asyncio.Event, barge_in_s: float | None, keep_audio: bool
) -> None:
    async for event in target.events():
        now = perf_counter()
        match event:
            case Audio() if reply.cancelled_at is None:
                reply.player.feed(event, now)
                if keep_audio:
                    reply.audio.append(event)
                if barge_in_s is not None and (heard_at := reply.player.first_audio_at):
                    asyncio.get_running_loop().call_later(heard_at + barge_in_s - now, stop.set)
                    barge_in_s = None
            case Segment():
                reply.segments.append(event)
            case Outcome():
                reply.outcome, reply.ended_at = event, now
    stop.set()


async def speak(target: Target, script: Script) -> Reply:
    """A reply with its audio, for when anything less than the whole of it is an error."""
    reply = await replay(target, script, keep_audio=True)
    if reply.outcome is not Outcome.COMPLETED:
        raise FirstwordError(
            f"the server did not speak ({reply.error or reply.outcome}): check its address, "
            "the voice and FIRSTWORD_TOKEN, and that it is not busy"
        )
    return reply
