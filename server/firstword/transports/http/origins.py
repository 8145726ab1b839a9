"""Keeps the pages of other sites from using the server through a visitor's browser.

A browser names the page's origin on every POST and WebSocket, preflighted or not. A site can also
point its own name at this machine (DNS rebinding) to look like us, but then `Host` has its name.
"""

import ipaddress
from collections.abc import Sequence

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from firstword.errors import FirstwordError
from firstword.transports.http.errors import error_response

# Names that no site on the internet can have.
THIS_MACHINE = (".localhost", ".host.docker.internal")
THIS_NETWORK = (".local", ".internal", ".home.arpa", ".lan")


class OriginGuard:
    def __init__(self, allowed: Sequence[str], *, loopback: bool) -> None:
        self._loopback = loopback
        self._any = "*" in allowed
        origins = [_read_origin(origin) for origin in allowed if origin != "*"]
        self._origins = {str(origin) for origin in origins}
        self._hosts = {origin.raw_host for origin in origins}

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        origin, host = request.headers.get("Origin"), request.headers.get("Host")
        if self._allows(origin):
            return _preflight(request) if request.method == "OPTIONS" else await handler(request)
        if origin is not None and origin.partition("://")[2] != host:
            message = "pages of other origins may not use this server: start it with --allow-origin"
            return error_response(403, message, "origin_not_allowed")
        # Beyond loopback, programs may know the server by any name.
        if host and (self._loopback or origin) and not (self._any or self._is_ours(host)):
            message = (
                "this server does not answer to that host name: use its IP address, or start it "
                "with --allow-origin http://NAME:PORT"
            )
            return error_response(403, message, "host_not_allowed")
        return await handler(request)

    async def share(self, request: web.Request, response: web.StreamResponse) -> None:
        """Lets an allowed page read the response."""
        response.headers["Vary"] = "Origin"
        if self._allows(origin := request.headers.get("Origin")):
            response.headers["Access-Control-Allow-Origin"] = origin or ""
            response.headers["Access-Control-Expose-Headers"] = "Firstword-Skipped, Retry-After"

    def _allows(self, origin: str | None) -> bool:
        return origin is not None and (self._any or origin in self._origins)

    def _is_ours(self, authority: str) -> bool:
        try:
            name = URL(f"//{authority}").raw_host or ""
            local = not self._loopback and ("." not in name or name.endswith(THIS_NETWORK))
            if not (local or name in self._hosts or f".{name}".endswith(THIS_MACHINE)):
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return True


def _read_origin(text: str) -> URL:
    """As a browser writes it: in lower case, and with no default port or path."""
    try:
        return URL(text).origin()
    except ValueError:
        raise FirstwordError(
            f"--allow-origin {text!r} is not an origin: give one like https://example.com, or *"
        ) from None


def _preflight(request: web.Request) -> web.Response:
    headers = {
        "Access-Control-Allow-Methods": "GET, POST",
        "Access-Control-Allow-Headers": request.headers.get("Access-Control-Request-Headers", ""),
        "Access-Control-Max-Age": "600",
    }
    return web.Response(status=204, headers=headers)
