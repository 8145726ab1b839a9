"""Firstword's own protocol, on the bare stubs. An endpoint's options are fields of `Start`."""

import asyncio
import contextlib
import random
from collections.abc import AsyncIterator
from typing import Any

import grpc

from firstword.errors import FirstwordError, Status
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1 import speech_pb2_grpc
from firstword_harness.targets import Audio, Endpoint, Event, Outcome, Segment, authorisation


def open_channel(endpoint: Endpoint) -> grpc.aio.Channel:
    own_connection = ("grpc.use_local_subchannel_pool", 1)  # As separate devices have.
    return grpc.aio.insecure_channel(endpoint.url.removeprefix("grpc://"), [own_connection])


@contextlib.asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator["GrpcTarget"]:
    async with open_channel(endpoint) as channel:
        yield GrpcTarget(channel, endpoint)


class GrpcTarget:
    def __init__(self, channel: grpc.aio.Channel, endpoint: Endpoint) -> None:
        stub: Any = speech_pb2_grpc.SpeechServiceStub(channel)
        self._call: grpc.aio.StreamStreamCall[wire.SynthesizeRequest, wire.SynthesizeResponse]
        self._call = stub.Synthesize(metadata=tuple(authorisation().items()))
        self._endpoint = endpoint
        self._id = "0"

    async def begin(self) -> None:
        self._id = str(int(self._id) + 1)
        # A new seed each time, so that a server's phrase cache cannot answer.
        fields = {"seed": random.getrandbits(63), **self._endpoint.options}
        await self._write(start=wire.Start(voice=self._endpoint.voice, **fields))

    async def send(self, delta: str, *, last: bool) -> None:
        await self._write(text=delta)
        if last:
            await self._write(finish=wire.Finish())

    async def cancel(self) -> None:
        await self._write(cancel=wire.Cancel())

    async def events(self) -> AsyncIterator[Event]:
        rate, width = 0, 2
        while True:
            response = await self._read()
            if response.utterance_id != self._id:
                continue
            match response.WhichOneof("event"):
                case "audio":
                    yield Audio(response.audio, rate, width)
                case "segment":
                    yield Segment(response.segment.text_end, response.segment.spoken_form)
                case "started":
                    rate = response.started.format.sample_rate_hz
                    width = 4 if response.started.format.encoding == wire.ENCODING_PCM_F32LE else 2
                case "ended":
                    yield _outcome(response.ended)
                    return

    async def _write(self, **action: Any) -> None:
        # A write to a broken call fails without the cause, which the reader gets.
        with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
            await self._call.write(wire.SynthesizeRequest(utterance_id=self._id, **action))

    async def _read(self) -> wire.SynthesizeResponse:
        try:
            response = await self._call.read()
        except grpc.aio.AioRpcError as error:
            raise FirstwordError(f"{error.code().name}: {error.details()}") from error
        if not isinstance(response, wire.SynthesizeResponse):
            raise FirstwordError("the server closed the stream in the middle of a reply")
        return response


def _outcome(ended: wire.Ended) -> Outcome:
    if ended.reason == wire.END_REASON_COMPLETED:
        return Outcome.COMPLETED
    if ended.reason == wire.END_REASON_CANCELLED:
        return Outcome.CANCELLED
    if ended.error_code == Status.RESOURCE_EXHAUSTED:
        return Outcome.REFUSED
    raise FirstwordError(ended.error_message)
