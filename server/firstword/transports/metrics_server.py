"""The port that Prometheus scrapes."""

from aiohttp import web
from prometheus_client import CollectorRegistry, exposition

from firstword.core.service import Service
from firstword.transports.http.listener import HttpListener
from firstword.transports.security import Security


class MetricsTransport(HttpListener):
    def __init__(
        self, service: Service, address: str, registry: CollectorRegistry, security: Security
    ) -> None:
        super().__init__(service, address, "--metrics", security)
        self._registry = registry
        self.app.router.add_get("/metrics", self._scrape)

    async def _scrape(self, request: web.Request) -> web.Response:
        encode, content_type = exposition.choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=encode(self._registry), headers={"Content-Type": content_type})
