"""Every HTTP failure, in OpenAI's shape."""

from aiohttp import web
from aiohttp.typedefs import Handler

from firstword.core import limits
from firstword.errors import FirstwordError, Status

HTTP_STATUS = {
    Status.INVALID_ARGUMENT: 400,
    Status.NOT_FOUND: 404,
    Status.RESOURCE_EXHAUSTED: 429,
    Status.UNAVAILABLE: 503,
}
REMEDIES = {
    404: "there is no such path: speech is at POST /v1/audio/speech",
    405: "this path does not take that method: see the Allow header",
    408: "the body was too slow to arrive: send all of it at once",
    413: f"the limit on message size is {limits.MESSAGE_BYTES:,} bytes: send less text at a time",
}


def error_response(status: int, message: str, code: str) -> web.Response:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {
        "message": message,
        "type": "rate_limit_error" if status == 429 else kind,
        "param": None,
        "code": code,
    }
    headers = {"Retry-After": "1"} if status in (429, 503) else {}
    return web.json_response({"error": error}, status=status, headers=headers)


@web.middleware
async def shape_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except FirstwordError as error:
        status = HTTP_STATUS.get(error.status, 500)
        return error_response(status, str(error), error.status.name.lower())
    except web.HTTPError as error:
        message = REMEDIES.get(error.status, error.text or error.reason)
        response = error_response(error.status, message, error.reason.lower().replace(" ", "_"))
        if allowed := error.headers.get("Allow"):
            response.headers["Allow"] = allowed
        return response
