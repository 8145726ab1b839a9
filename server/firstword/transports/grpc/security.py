"""The token and TLS, as gRPC takes them."""

from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from grpc_health.v1 import health

from firstword.core.service import Refusal, Service
from firstword.transports.security import NO_TOKEN, Security, Tls


class TokenCheck(grpc.aio.ServerInterceptor):
    """Covers every method but health's, so that a new one is closed without being listed."""

    def __init__(self, service: Service, security: Security) -> None:
        self._service, self._security = service, security

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        call = handler_call_details
        authorization = str(dict(call.invocation_metadata).get("authorization", ""))
        is_health = call.method.startswith(f"/{health.SERVICE_NAME}/")
        if is_health or self._security.accepts(authorization):
            return await continuation(call)
        self._service.refusals[Refusal.UNAUTHENTICATED] += 1
        return grpc.stream_stream_rpc_method_handler(_refuse)  # It suits every kind of call.


async def _refuse(_: object, context: Any) -> None:
    await context.abort(grpc.StatusCode.UNAUTHENTICATED, NO_TOKEN)


def credentials(tls: Tls) -> grpc.ServerCredentials:
    given = None

    def renewed() -> Any:
        """Asked at each handshake. None keeps the certificate in use."""
        nonlocal given
        if given == tls.key_and_chain:
            return None
        given = tls.key_and_chain
        return grpc.ssl_server_certificate_configuration([given], tls.client_ca)

    return grpc.dynamic_ssl_server_credentials(renewed(), renewed, bool(tls.client_ca))
