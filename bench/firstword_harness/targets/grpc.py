"""Firstword over gRPC, on the bare stubs."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

import grpc

from firstword.errors import FirstwordError
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1 import speech_pb2_grpc
from firstword_harness.targets import Endpoint, authorisation
from firstword_harness.targets.contract import CUT_OFF, ContractTarget


def open_channel(endpoint: Endpoint) -> grpc.aio.Channel:
    own_connection = ("grpc.use_local_subchannel_pool", 1)  # As separate devices have.
    return grpc.aio.insecure_channel(endpoint.url.removeprefix("grpc://"), [own_connection])


@contextlib.asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator["GrpcTarget"]:
    async with open_channel(endpoint) as channel:
        yield GrpcTarget(channel, endpoint)


class GrpcTarget(ContractTarget):
    def __init__(self, channel: grpc.aio.Channel, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._stub: Any = speech_pb2_grpc.SpeechServiceStub(channel)
        self._call: Any = None

    async def _reopen(self) -> None:
        if self._call:
            self._call.cancel()
        self._call = self._stub.Synthesize(metadata=tuple(authorisation().items()))

    async def _write(self, request: wire.SynthesizeRequest) -> None:
        # A write to a broken call fails without the cause, which the reader gets.
        with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
            await self._call.write(request)

    async def _read(self) -> wire.SynthesizeResponse:
        try:
            response = await self._call.read()
        except grpc.aio.AioRpcError as error:
            raise FirstwordError(f"{error.code().name}: {error.details()}") from error
        if not isinstance(response, wire.SynthesizeResponse):
            raise FirstwordError(CUT_OFF)
        return response
