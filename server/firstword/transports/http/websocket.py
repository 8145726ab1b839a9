"""`Synthesize` for browsers: the contract's messages, as proto JSON, over a WebSocket."""

import asyncio
import base64
import contextlib
import json

from aiohttp import WSCloseCode, WSMsgType, web
from google.protobuf import json_format

from firstword.core import limits
from firstword.core.events import Audio, Event
from firstword.core.service import Service
from firstword.core.stream import SHUTTING_DOWN, Stream
from firstword.errors import FirstwordError
from firstword.transports.grpc.messages import read_request, write_event
from firstword.transports.http.speech import trace_context
from firstword.transports.tasks import first_to_end
from firstword_client.v1 import speech_pb2 as wire

PROTOCOL = "firstword.v1"
CLOSE_SECONDS = 1.0


async def synthesize(service: Service, request: web.Request) -> web.StreamResponse:
    socket = web.WebSocketResponse(
        protocols=[PROTOCOL], max_msg_size=limits.MESSAGE_BYTES, compress=False
    )
    code, reason = WSCloseCode.GOING_AWAY, SHUTTING_DOWN
    with service.open_stream(trace_context(request)) as stream:
        await socket.prepare(request)
        try:
            with contextlib.suppress(ConnectionError):
                await first_to_end(_read(socket, stream), _write(socket, stream))
        except FirstwordError as error:
            code, reason = WSCloseCode.INVALID_TEXT, str(error)
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(socket.close(code=code, message=reason.encode()), CLOSE_SECONDS)
    return socket


async def _read(socket: web.WebSocketResponse, stream: Stream) -> None:
    async for frame in socket:
        if frame.type is WSMsgType.ERROR:  # The library has closed it, with the right code.
            return
        try:
            message = json_format.Parse(frame.data, wire.SynthesizeRequest())
        except (json_format.ParseError, UnicodeError):
            raise FirstwordError(
                "a message is not a SynthesizeRequest in proto JSON: fix the client"
            ) from None
        await stream.send(message.utterance_id, read_request(message))
        await asyncio.sleep(0)  # Reading what is buffered never yields to other streams.


async def _write(socket: web.WebSocketResponse, stream: Stream) -> None:
    async for utterance_id, event in stream:
        await socket.send_frame(_json(utterance_id, event), WSMsgType.TEXT)


def _json(utterance_id: str, event: Event) -> bytes:
    # The libraries would spend twice as long again on its base64.
    if isinstance(event, Audio) and not event.first:
        fields = json.dumps(utterance_id).encode(), base64.b64encode(event.data)
        return b'{"utterance_id": %b, "audio": "%b"}' % fields
    message = json_format.MessageToDict(
        write_event(utterance_id, event),
        always_print_fields_with_no_presence=True,
        preserving_proto_field_name=True,
    )
    return json.dumps(message).encode()
