"""The HTTP transport: OpenAI's speech API, a WebSocket and the playground."""

import functools
from collections.abc import Sequence
from importlib import resources

from aiohttp import web
from aiohttp.typedefs import Handler

from firstword.core.service import Service
from firstword.transports import sockets
from firstword.transports.http import speech, websocket
from firstword.transports.http.listener import HttpListener
from firstword.transports.http.origins import OriginGuard
from firstword.transports.security import OPEN, Security

PLAYGROUND = {
    "/": ("index.html", "text/html"),
    "/playground.css": ("playground.css", "text/css"),
    "/playground.js": ("playground.js", "text/javascript"),
    "/player.js": ("player.js", "text/javascript"),
}
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class HttpTransport(HttpListener):
    def __init__(
        self,
        service: Service,
        address: str,
        allowed_origins: Sequence[str] = (),
        security: Security = OPEN,
    ) -> None:
        super().__init__(service, address, "--http", security, PLAYGROUND)
        guard = OriginGuard(allowed_origins, loopback=sockets.is_loopback(self._listener))
        self.app.middlewares.insert(0, guard.check)  # A browser's preflight carries no token.
        self.app.on_response_prepare.append(guard.share)
        self.app.add_routes(
            [
                web.post("/v1/audio/speech", functools.partial(speech.speak, service)),
                web.get("/v1/audio/voices", self._voices),
                web.get("/v1/models", self._models),
                web.get("/v1/synthesize", functools.partial(websocket.synthesize, service)),
                *(web.get(path, _page(*file)) for path, file in PLAYGROUND.items()),
            ]
        )

    async def _voices(self, _: web.Request) -> web.Response:
        voices = [
            {
                "id": voice.name,
                "name": voice.name,
                "engine": voice.engine,
                "languages": voice.languages,
                "speakers": voice.speakers,
                "model_version": voice.model_version,
            }
            for voice in (loaded.engine.voice for loaded in self._service.voices.by_name.values())
        ]
        return web.json_response({"voices": voices})

    async def _models(self, _: web.Request) -> web.Response:
        """Any model name is accepted, but front ends ask for a list to choose from."""
        model = {"id": "firstword", "object": "model", "created": 0, "owned_by": "firstword"}
        return web.json_response({"object": "list", "data": [model]})


def _page(name: str, content_type: str) -> Handler:
    text = (resources.files("firstword.transports.http") / "playground" / name).read_text("utf-8")

    async def send(_: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type, headers=PAGE_HEADERS)

    return send
