"""The HTTP transport: OpenAI's speech API, a WebSocket and the playground."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import resources
from importlib.resources.abc import Traversable

from aiohttp import web
from aiohttp.typedefs import Handler

from firstword.core.service import Service
from firstword.transports.http import speech, websocket
from firstword.transports.http.bodies import CaptionedBody, FileBody, openai_body
from firstword.transports.http.listener import HttpListener
from firstword.transports.http.origins import OriginGuard
from firstword.transports.http.speech_request import SpeechRequest, read_request
from firstword.transports.security import OPEN, Security

PAGE_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
PLAYGROUND = {
    "/" + file.name.removesuffix("index.html"): file
    for file in (resources.files("firstword.transports.http") / "playground").iterdir()
    if file.name.rpartition(".")[2] in PAGE_TYPES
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
        public_lists: bool = False,
    ) -> None:
        lists = {
            "/v1/audio/voices": self._voices,
            "/v1/audio/models": _models,
            "/v1/models": _models,
        }
        public = [*PLAYGROUND, *(lists if public_lists else ())]
        super().__init__(service, address, "--http", security, public)
        guard = OriginGuard(allowed_origins, loopback=self._endpoint.is_local)
        self.app.middlewares.insert(0, guard.check)  # A browser's preflight carries no token.
        self.app.on_response_prepare.append(guard.share)
        self.app.add_routes(
            [
                web.post("/v1/audio/speech", partial(self._speak, openai_body)),
                web.post("/dev/captioned_speech", partial(self._speak, CaptionedBody)),
                web.get("/v1/models/{id:.+}", _model),
                *(web.get(path, handler) for path, handler in lists.items()),
                web.get("/v1/synthesize", self._synthesize),
                *(web.get(path, _page(file)) for path, file in PLAYGROUND.items()),
            ]
        )

    async def _speak(
        self, body_for: Callable[[SpeechRequest], FileBody], request: web.Request
    ) -> web.StreamResponse:
        asked = await read_request(self._service, request)
        with self._acceptor.busy(request.transport):
            return await speech.speak(self._service, request, asked, body_for(asked))

    async def _synthesize(self, request: web.Request) -> web.StreamResponse:
        with self._acceptor.busy(request.transport):
            return await websocket.synthesize(self._service, request)

    async def _voices(self, _: web.Request) -> web.Response:
        voices = [
            {
                "id": voice.name,
                "name": voice.name,
                "engine": voice.engine,
                "languages": voice.languages,
                "speakers": voice.speakers,
                "controls": voice.controls,
                "model_version": voice.model_version,
            }
            for voice in self._service.voices.listing
        ]
        return web.json_response({"voices": voices})


async def _models(_: web.Request) -> web.Response:
    """Front ends want a list to choose from. Open WebUI reads `models`, and the others `data`."""
    models = [_describe_model("firstword")]
    return web.json_response({"object": "list", "data": models, "models": models})


async def _model(request: web.Request) -> web.Response:
    """Speech takes any model's name, so there is a model of any name."""
    return web.json_response(_describe_model(request.match_info["id"]))


def _describe_model(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "firstword"}


def _page(file: Traversable) -> Handler:
    text, content_type = file.read_text("utf-8"), PAGE_TYPES[file.name.rpartition(".")[2]]

    async def send(_: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type, headers=PAGE_HEADERS)

    return send
