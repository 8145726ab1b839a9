"""Firstword over its WebSocket, as a browser speaks it."""

import contextlib
from collections.abc import AsyncIterator

import aiohttp
from google.protobuf import json_format

from firstword.errors import FirstwordError
from firstword_client.v1 import speech_pb2 as wire
from firstword_harness.targets import Endpoint, authorisation
from firstword_harness.targets.contract import CUT_OFF, ContractTarget

PATH = "/v1/synthesize"


@contextlib.asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator["WebSocketTarget"]:
    async with (
        aiohttp.ClientSession(headers=authorisation()) as session,
        contextlib.AsyncExitStack() as open_socket,
    ):
        yield WebSocketTarget(session, open_socket, endpoint)


class WebSocketTarget(ContractTarget):
    def __init__(
        self,
        session: aiohttp.ClientSession,
        open_socket: contextlib.AsyncExitStack,
        endpoint: Endpoint,
    ) -> None:
        super().__init__(endpoint)
        self._session = session
        self._open_socket = open_socket

    async def _reopen(self) -> None:
        await self._open_socket.aclose()
        url = self._endpoint.url.rstrip("/").removesuffix(PATH) + PATH
        try:
            connecting = self._session.ws_connect(url, protocols=["firstword.v1"])
            self._socket = await self._open_socket.enter_async_context(connecting)
        except aiohttp.ClientError as error:
            raise FirstwordError(str(error)) from error

    async def _write(self, request: wire.SynthesizeRequest) -> None:
        with contextlib.suppress(ConnectionError):  # The reader reports it.
            await self._socket.send_json(json_format.MessageToDict(request))

    async def _read(self) -> wire.SynthesizeResponse:
        frame = await self._socket.receive()
        if frame.type is not aiohttp.WSMsgType.TEXT:
            raise FirstwordError(CUT_OFF)
        return json_format.Parse(frame.data, wire.SynthesizeResponse(), ignore_unknown_fields=True)
