"""Carries one listener's utterances over a `Synthesize` call, and over a new one when it fails.

Everything here runs on the channel's event loop.
"""

import asyncio
import contextlib
from dataclasses import dataclass, field
from functools import partial

import grpc

from firstword_client.channel import Backoff, Channel, post
from firstword_client.errors import SpeechError
from firstword_client.utterance import BaseUtterance
from firstword_client.v1 import speech_pb2 as pb

_CODES = {code.value[0]: code for code in grpc.StatusCode}
_Rpc = grpc.aio.StreamStreamCall[pb.SynthesizeRequest, pb.SynthesizeResponse]


@dataclass
class _OpenUtterance:
    """An utterance that awaits its `ended`, with what a retry must send again."""

    utterance: BaseUtterance
    backoff: Backoff
    requests: list[pb.SynthesizeRequest] = field(default_factory=list)

    def prepare_retry(self, code: grpc.StatusCode) -> bool:
        # While there is nothing to say, an outage costs nothing and uses up no retries.
        has_work = len(self.requests) > 1
        return self.backoff.allows(code, counts=has_work) and self.utterance._forget_received()


class _Call:
    def __init__(self) -> None:
        self.open: dict[str, _OpenUtterance] = {}
        # None half-closes the call.
        self.unsent: asyncio.Queue[pb.SynthesizeRequest | None] = asyncio.Queue()
        self.utterance_left = asyncio.Event()

    def add(self, entry: _OpenUtterance) -> None:
        self.open[entry.utterance.id] = entry
        for request in entry.requests:
            self.unsent.put_nowait(request)

    def remove(self, entry: _OpenUtterance) -> None:
        del self.open[entry.utterance.id]
        self.utterance_left.set()

    async def write(self, rpc: _Rpc) -> None:
        # The reader reports why a call broke.
        with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
            while (request := await self.unsent.get()) is not None:
                entry = self.open.get(request.utterance_id)
                # A cancel does not queue behind the text that it makes pointless.
                if request.HasField("cancel") or (entry and not entry.utterance.cancelled):
                    await rpc.write(request)
            await rpc.done_writing()


class RetryingStream:
    """New utterances join the current call. An older call lasts until its own have ended."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._calls: list[_Call] = []
        self._current: _Call | None = None
        self._accepting = True

    def connect(self) -> _Call:
        return self._current or self._open_call(0, None)

    def send(self, utterance: BaseUtterance, request: pb.SynthesizeRequest) -> None:
        if request.HasField("start"):
            self.connect().add(_OpenUtterance(utterance, Backoff(self._channel.retry_s)))
        for call in self._calls:
            if entry := call.open.get(utterance.id):
                entry.requests.append(request)
                call.unsent.put_nowait(request)
                return
        if request.HasField("cancel") and self._current:
            self._current.unsent.put_nowait(request)

    def close_when_done(self) -> None:
        self._accepting = False
        self._close_idle_calls()

    def close(self) -> None:
        for call in self._calls:
            for entry in call.open.values():
                utterance = entry.utterance
                heard = utterance.heard_text()
                message = "Closed before the utterance ended. Read its audio, or cancel it, first."
                rest = utterance.text[len(heard) :]
                utterance._abort(SpeechError(grpc.StatusCode.CANCELLED, message, heard, rest))
        self.close_when_done()

    def _open_call(self, delay_s: float, previous: _Call | None) -> _Call:
        call = self._current = _Call()
        self._calls.append(call)
        self._channel.closers.add(self.close)
        self._channel.spawn(self._run(call, delay_s, previous))
        return call

    def _close_idle_calls(self) -> None:
        # Never sooner, as half-closing would finish the open utterances and bar their cancels.
        for call in self._calls:
            if not call.open and not (self._accepting and call is self._current):
                call.unsent.put_nowait(None)

    async def _run(self, call: _Call, delay_s: float, previous: _Call | None) -> None:
        code, message = grpc.StatusCode.CANCELLED, "The client stopped before the utterance ended."
        try:
            if previous is not None:
                await asyncio.sleep(delay_s)
                # Keep the order: wait for earlier utterances, unless they are waiting for text.
                while any(entry.utterance._finished for entry in previous.open.values()):
                    previous.utterance_left.clear()
                    await previous.utterance_left.wait()
            await self._exchange(call)
            code, message = grpc.StatusCode.UNAVAILABLE, "The server ended the call. Try again."
        except grpc.aio.AioRpcError as error:
            code, message = await self._channel.explain(error)
        finally:
            if call is self._current:
                self._current = None
            while call.open:
                self._retry_or_fail(call, next(iter(call.open.values())), code, message)
            self._calls.remove(call)
            if not self._calls:
                self._channel.closers.discard(self.close)

    async def _exchange(self, call: _Call) -> None:
        rpc = self._channel.stub.Synthesize(metadata=self._channel.metadata)
        writer = self._channel.spawn(call.write(rpc))
        try:
            async for response in rpc:
                if (entry := call.open.get(response.utterance_id)) is None:
                    continue
                if response.HasField("ended"):
                    self._end(call, entry, response.ended)
                else:
                    entry.utterance._receive(response)
                    await _wait_for_reader(entry.utterance)
        finally:
            rpc.cancel()
            writer.cancel()

    def _end(self, call: _Call, entry: _OpenUtterance, ended: pb.Ended) -> None:
        if ended.reason == pb.END_REASON_FAILED:
            code = _CODES.get(ended.error_code, grpc.StatusCode.UNKNOWN)
            if not self._retry_or_fail(call, entry, code, ended.error_message):
                entry.utterance._end(ended)
        else:
            call.remove(entry)
            entry.utterance._end(ended)
        self._close_idle_calls()

    def _retry_or_fail(
        self, call: _Call, entry: _OpenUtterance, code: grpc.StatusCode, why: str
    ) -> bool:
        """Move `entry` to a new call, with the utterances after it so that they stay after it."""
        later = list(call.open.values())[list(call.open).index(entry.utterance.id) + 1 :]
        call.remove(entry)
        if self._channel.closed or not entry.prepare_retry(code):
            entry.utterance._fail(code, why)
            return False
        target = self._current
        if target is None or target is call:
            target = self._open_call(entry.backoff.next_delay_s(), call)
        target.add(entry)
        for follower in later:
            if follower.prepare_retry(code):
                call.remove(follower)
                target.add(follower)
                cancel = pb.Cancel(played_ms=0)
                call.unsent.put_nowait(
                    pb.SynthesizeRequest(utterance_id=follower.utterance.id, cancel=cancel)
                )
        return True


async def _wait_for_reader(utterance: BaseUtterance) -> None:
    while utterance._full():
        changed = asyncio.Event()
        with utterance._lock:
            if not utterance._full():
                return
            utterance._watch(partial(post, asyncio.get_running_loop(), changed.set))
        await changed.wait()
