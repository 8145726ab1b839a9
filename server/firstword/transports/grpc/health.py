"""The standard health service, which needs no token and so bounds what its callers hold."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2

from firstword.core.limits import NAME_LENGTH
from firstword.transports import limits

Context = grpc.aio.ServicerContext[Any, Any]

READS_AT_ONCE = 8  # Each may be of the largest message. An unread call holds only its window.


class HealthService:
    def __init__(self, *names: str) -> None:
        self._names, self._servicer = names, health.aio.HealthServicer()
        self._reading = asyncio.Semaphore(READS_AT_ONCE)
        self._open = {"requests": 0, "watches": 0}

    def handler(self) -> grpc.GenericRpcHandler:
        """They take streams, which is the same on the wire, so that we choose when to read."""
        codec: dict[str, Any] = {
            "request_deserializer": health_pb2.HealthCheckRequest.FromString,
            "response_serializer": health_pb2.HealthCheckResponse.SerializeToString,
        }
        methods = {
            "Check": grpc.stream_unary_rpc_method_handler(self._check, **codec),
            "Watch": grpc.stream_stream_rpc_method_handler(self._watch, **codec),
        }
        return grpc.method_handlers_generic_handler(health.SERVICE_NAME, methods)

    async def set_serving(self, serving: bool) -> None:
        states = health_pb2.HealthCheckResponse
        for name in self._names:
            await self._servicer.set(name, states.SERVING if serving else states.NOT_SERVING)

    async def _check(self, _: object, context: Context) -> Any:
        return await self._servicer.Check(await self._read(context), context)

    async def _watch(self, _: object, context: Context) -> None:
        request = await self._read(context)
        async with self._one_of("watches", limits.HEALTH_WATCHES, context):
            await self._servicer.Watch(request, context)

    async def _read(self, context: Context) -> health_pb2.HealthCheckRequest:
        async with self._one_of("requests", limits.HEALTH_REQUESTS, context):
            try:
                async with asyncio.timeout(limits.HEALTH_REQUEST_SECONDS), self._reading:
                    name = getattr(await context.read(), "service", None)
            except TimeoutError:
                await context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, "the request did not come")
        if name is None or len(name) > NAME_LENGTH:
            del name  # The traceback would keep it.
            await context.abort(
                grpc.StatusCode.INVALID_ARGUMENT,
                f"send one request, whose `service` has at most {NAME_LENGTH} characters",
            )
        return health_pb2.HealthCheckRequest(service=name)  # Without its unknown fields.

    @contextlib.asynccontextmanager
    async def _one_of(self, kind: str, most: int, context: Context) -> AsyncIterator[None]:
        if self._open[kind] >= most:
            await context.abort(
                grpc.StatusCode.RESOURCE_EXHAUSTED,
                f"the limit on open health {kind} is {most:,}: retry shortly",
            )
        self._open[kind] += 1
        try:
            yield
        finally:
            self._open[kind] -= 1
