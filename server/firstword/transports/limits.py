"""What a peer may hold before it has authenticated, or while it asks for nothing."""

import resource

from firstword.core.limits import STREAMS

GREETING_SECONDS = 10.0  # For a new connection to make its first request, TLS included.
BODY_SECONDS = 30.0  # For an HTTP request's body, or a large Wyoming event, to arrive.
SILENT_SECONDS = 300.0  # For a Wyoming client to send a reply's next text, or to read its audio.
IDLE_CONNECTIONS = 512  # On each port but gRPC's. The oldest makes way for a new one.
BACKLOG = 1_024  # Connections that wait in the kernel meanwhile.
HTTP_HEADERS = 64  # In one request.

GRPC_CONNECTIONS = 3 * STREAMS
GRPC_IDLE_SECONDS = 60.0  # With no call on a connection. Its client reconnects by itself.
HEALTH_REQUESTS = 1_024  # Calls whose message has not been read yet.
HEALTH_REQUEST_SECONDS = 3.0
HEALTH_WATCHES = STREAMS

OPEN_FILES = 8 * STREAMS


def raise_open_files() -> None:
    """The usual soft limit of 1,024 files would be reached before any of ours."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard < 0 else min(OPEN_FILES, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def within_open_files(connections: int, share: float) -> int:
    """Fewer where the system allows few files, so that one port cannot take them all."""
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return connections if soft < 0 else min(connections, int(soft * share))
