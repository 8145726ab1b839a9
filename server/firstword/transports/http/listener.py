"""What every HTTP port has: TLS, the token, errors in one shape, and a health check."""

import logging
from collections.abc import Collection

from aiohttp import web
from aiohttp.typedefs import Handler

from firstword.core.limits import MESSAGE_BYTES
from firstword.core.service import Refusal, Service
from firstword.transports import limits
from firstword.transports.acceptor import Acceptor
from firstword.transports.endpoints import Endpoint
from firstword.transports.http.errors import error_response, shape_errors
from firstword.transports.security import NO_TOKEN, Security


def _without_detail(record: logging.LogRecord) -> bool:
    """aiohttp's exceptions quote the bytes of a malformed request, which may be users' text."""
    if record.exc_info and record.exc_info[0]:
        record.msg, record.args = "An HTTP request failed with %s", (record.exc_info[0].__name__,)
        record.exc_info = None
    return True


log = logging.getLogger(__name__)
log.addFilter(_without_detail)
# Its warning about unknown subprotocols quotes them, and one of them may be the token.
logging.getLogger("aiohttp.websocket").setLevel(logging.ERROR)


class HttpListener:
    """A transport. Add routes to `app`: all but `public_paths` need the token."""

    def __init__(
        self,
        service: Service,
        address: str,
        flag: str,
        security: Security,
        public_paths: Collection[str] = (),
    ) -> None:
        self._service, self._security, self._serving = service, security, False
        self._public_paths = {"/health", *public_paths}
        self._endpoint = Endpoint(flag, address, security, authenticates=True)
        tls = security.tls.context if security.tls else None
        self._acceptor = Acceptor(self._endpoint.listen(), tls)
        self.address = str(self._endpoint)
        self.app = web.Application(
            middlewares=[shape_errors, self._check_token], client_max_size=MESSAGE_BYTES
        )
        self.app.router.add_get("/health", self._health)
        self._runner = web.AppRunner(
            self.app,
            handler_cancellation=True,  # On a disconnect, even while nothing is being written.
            auto_decompress=False,
            max_headers=limits.HTTP_HEADERS,
            shutdown_timeout=0.2,
            access_log=None,
            logger=log,
        )

    async def start(self) -> None:
        await self._runner.setup()
        assert self._runner.server
        self._acceptor.start(self._runner.server)

    async def set_serving(self, serving: bool) -> None:
        self._serving = serving

    async def stop(self) -> None:
        await self._acceptor.stop()
        if self._runner.server:
            await self._runner.cleanup()

    async def _health(self, _: web.Request) -> web.Response:
        status, code = ("SERVING", 200) if self._serving else ("NOT_SERVING", 503)
        return web.json_response({"status": status}, status=code)

    @web.middleware
    async def _check_token(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if self._security.accepts(_authorization(request)):
            self._acceptor.admit(request.transport)
            return await handler(request)
        if request.path in self._public_paths:
            response = await handler(request)
        else:
            self._service.refusals[Refusal.UNAUTHENTICATED] += 1
            response = error_response(401, NO_TOKEN, "invalid_api_key")
            response.headers["WWW-Authenticate"] = "Bearer"
        response.force_close()  # Or its deadline might fall in the middle of a later request.
        return response


def _authorization(request: web.Request) -> str:
    """A browser's WebSocket can set no such header, so it offers a subprotocol `bearer.<hex>`."""
    for protocol in request.headers.get("Sec-WebSocket-Protocol", "").split(","):
        name, _, digits = protocol.strip().partition(".")
        if name == "bearer":
            try:
                return f"Bearer {bytes.fromhex(digits).decode()}"
            except ValueError:
                return ""
    return request.headers.get("Authorization", "")
