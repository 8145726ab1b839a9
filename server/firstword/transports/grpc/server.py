"""The gRPC transport, with standard health and reflection."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from typing import NoReturn

import grpc
from google.protobuf.message import DecodeError
from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection

from firstword.audio.encodings import Encoding
from firstword.core.limits import MESSAGE_BYTES, STREAMS
from firstword.core.requests import Cancel, Start
from firstword.core.service import Service
from firstword.core.stream import SHUTTING_DOWN, Stream
from firstword.errors import FirstwordError, Status
from firstword.transports import TRACE_HEADERS, limits
from firstword.transports.endpoints import Endpoint
from firstword.transports.grpc.health import Context, HealthService
from firstword.transports.grpc.messages import read_request, write_event, write_voice
from firstword.transports.grpc.security import TokenCheck, credentials
from firstword.transports.security import OPEN, Security, Tls
from firstword_client.v1 import speech_pb2 as wire
from firstword_client.v1 import speech_pb2_grpc

SERVICE_NAME = wire.DESCRIPTOR.services_by_name["SpeechService"].full_name
OPTIONS = {
    "grpc.so_reuseport": 0,  # Or a second server would silently take half of the calls.
    "grpc.max_receive_message_length": MESSAGE_BYTES,
    # By default gRPC cancels calls once 1,000 are waiting, as when a whole fleet reconnects.
    "grpc.server.max_pending_requests": 2 * STREAMS,
    "grpc.server.max_pending_requests_hard_limit": 4 * STREAMS,
    # Or each call could send megabytes that nobody has asked for. Text needs no wide window.
    "grpc.http2.bdp_probe": 0,
    "grpc.http2.lookahead_bytes": 65_535,
    "grpc.server_handshake_timeout_ms": int(limits.GREETING_SECONDS * 1000),
    "grpc.max_connection_idle_ms": int(limits.GRPC_IDLE_SECONDS * 1000),
    # Clients may ping an idle stream, and we ping them, to notice one that has vanished.
    "grpc.http2.min_ping_interval_without_data_ms": 5_000,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.keepalive_permit_without_calls": 1,
    "grpc.keepalive_time_ms": 30_000,
    "grpc.keepalive_timeout_ms": 20_000,
    "grpc.http2.ping_timeout_ms": 20_000,
}


class SpeechServicer(speech_pb2_grpc.SpeechServiceServicer):
    def __init__(self, service: Service) -> None:
        self._service = service
        self._usable_encodings = {Encoding.PCM_S16LE, Encoding.PCM_F32LE}

    async def Synthesize(  # type: ignore[override]  # It writes, where the stub would yield.
        self, requests: AsyncIterator[wire.SynthesizeRequest], context: Context
    ) -> None:
        metadata = context.invocation_metadata() or ()
        trace = {key: str(value) for key, value in metadata if key in TRACE_HEADERS}
        try:
            stream = self._service.open_stream(trace)
        except FirstwordError as error:
            await _abort(context, error)
        # A proxy resets a call that the server ends first, and gRPC then drops what is unread.
        stream.lingers = True
        with stream:
            reading = asyncio.create_task(self._read(requests, stream))
            try:
                async for utterance_id, event in stream:
                    await context.write(write_event(utterance_id, event))
            except grpc.aio.BaseError:
                return  # The client went away in the middle of a write.
            finally:
                reading.cancel()
            if reading.done() and not reading.cancelled() and (fault := reading.result()):
                await _abort(context, fault)
            if not stream.input_ended:
                await _abort(context, FirstwordError(SHUTTING_DOWN, Status.UNAVAILABLE))

    async def ListVoices(
        self, _: wire.ListVoicesRequest, context: Context
    ) -> wire.ListVoicesResponse:
        try:
            voices = self._service.voices.listing
        except FirstwordError as error:
            await _abort(context, error)
        return wire.ListVoicesResponse(voices=map(write_voice, voices))

    async def _read(
        self, requests: AsyncIterator[wire.SynthesizeRequest], stream: Stream
    ) -> FirstwordError | None:
        """Returns the error that ends the call, if there is one."""
        try:
            async for message in requests:
                request = read_request(message)
                if isinstance(request, Start) and request.encoding not in self._usable_encodings:
                    # Most servers never need its memory, and the import would hold up the loop.
                    await asyncio.to_thread(importlib.import_module, "firstword.audio.codecs")
                    self._usable_encodings = set(Encoding)
                await stream.send(message.utterance_id, request)
        except DecodeError:
            await stream.send("", Cancel())
            return FirstwordError(
                "a message is not a SynthesizeRequest with valid UTF-8: fix the client"
            )
        finally:
            stream.end_input()
        return None


async def _abort(context: Context, error: FirstwordError) -> NoReturn:
    await context.abort(grpc.StatusCode[error.status.name], str(error))


class GrpcTransport:
    def __init__(self, service: Service, address: str, security: Security = OPEN) -> None:
        endpoint = Endpoint("--listen", address, security, authenticates=True)
        checks = [TokenCheck(service, security)] if security.token else []
        connections = limits.within_open_files(limits.GRPC_CONNECTIONS, 1 / 2)
        options = OPTIONS | {"grpc.max_allowed_incoming_connections": connections}
        self._server = grpc.aio.server(interceptors=checks, options=list(options.items()))
        self._health = HealthService("", SERVICE_NAME)
        speech_pb2_grpc.add_SpeechServiceServicer_to_server(SpeechServicer(service), self._server)
        self._server.add_generic_rpc_handlers([self._health.handler()])
        names = (SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection(names, self._server)
        with endpoint.binding():
            endpoint.port = self._bind(str(endpoint), security.tls)
        self.address = str(endpoint)

    async def start(self) -> None:
        await self.set_serving(False)
        await self._server.start()

    async def set_serving(self, serving: bool) -> None:
        await self._health.set_serving(serving)

    async def stop(self) -> None:
        await self._server.stop(0.2)

    def _bind(self, target: str, tls: Tls | None) -> int:
        try:
            if tls:
                return self._server.add_secure_port(target, credentials(tls))
            return self._server.add_insecure_port(target)
        except RuntimeError:  # gRPC does not say why.
            raise OSError("it is in use, or cannot be had") from None
