"""Where a transport listens. It is the only way to an address, so none escapes the checks here."""

import contextlib
import ipaddress
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from firstword.errors import FirstwordError, Status
from firstword.transports import limits
from firstword.transports.security import Security

# A peer that has vanished is noticed within a minute, as on gRPC. Not every system has all three.
KEEPALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 4}
SOCKET_MODE = 0o660  # Connecting to a Unix socket takes write permission.


class Endpoint:
    """From HOST:PORT or unix:PATH, or the same as a tcp:// or unix:// URI.

    It refuses an address that strangers could use, unless the operator has allowed that.
    """

    def __init__(self, flag: str, address: str, security: Security, *, authenticates: bool) -> None:
        self._flag, self._given = flag, address
        self.path, self.host, self.port = "", "", 0
        if address.startswith("unix:"):
            self.path = address.removeprefix("unix:").removeprefix("//")
        if not self.path:
            self.host, self.port = self._resolve(address.removeprefix("tcp://"))
        if not (self.is_local or security.allow_unauthenticated):
            self._check_exposure(security, authenticates)

    def __str__(self) -> str:
        if self.path:
            return f"unix:{self.path}"
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_local(self) -> bool:
        if self.path:
            return True
        ip = ipaddress.ip_address(self.host)
        return (getattr(ip, "ipv4_mapped", None) or ip).is_loopback

    def listen(self) -> socket.socket:
        """Fills in `port` if it was 0. Connections inherit the options set here."""
        with self.binding():
            if self.path:
                return socket.create_server(
                    self.path,
                    family=socket.AF_UNIX,
                    backlog=limits.BACKLOG,
                )
            six = ":" in self.host
            listener = socket.create_server(
                (self.host, self.port),
                family=socket.AF_INET6 if six else socket.AF_INET,
                backlog=limits.BACKLOG,
                dualstack_ipv6=six,
            )
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in KEEPALIVE.items():
            if hasattr(socket, name):
                listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
        self.port = listener.getsockname()[1]
        return listener

    @contextlib.contextmanager
    def binding(self) -> Iterator[None]:
        """Around the call that binds, for a library that makes its own socket."""
        try:
            with self._socket_file() if self.path else contextlib.nullcontext():
                yield
        except (OSError, ValueError) as error:
            raise FirstwordError(
                f"cannot listen on {self._given} ({error}): give {self._flag} an address of this "
                "machine that is free, and that this user may have",
                Status.UNAVAILABLE,
            ) from None

    @contextlib.contextmanager
    def _socket_file(self) -> Iterator[None]:
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(self.path) == 0:
                raise OSError("it is in use")
        if Path(self.path).is_socket():  # A server that has gone left it.
            Path(self.path).unlink()
        umask = os.umask(0o777 & ~SOCKET_MODE)
        try:
            yield
        finally:
            os.umask(umask)

    def _resolve(self, address: str) -> tuple[str, int]:
        """Of a name's addresses only one is used, and IPv4 comes first."""
        try:
            parts = urlsplit(f"//{address}")
            if not parts.hostname or parts.port is None or parts.netloc != address:
                raise ValueError
            found = socket.getaddrinfo(parts.hostname, None, type=socket.SOCK_STREAM)
        except (OSError, ValueError) as error:
            fault = "has an unknown host" if isinstance(error, OSError) else "is malformed"
            raise FirstwordError(
                f"the address {self._given!r} {fault}: give {self._flag} HOST:PORT, such as "
                "127.0.0.1:8000 or [::1]:8000, or unix:PATH"
            ) from None
        return min((str(each[4][0]) for each in found), key=lambda ip: (":" in ip, ip)), parts.port

    def _check_exposure(self, security: Security, authenticates: bool) -> None:
        exposed = f"{self._flag} {self._given} is beyond loopback"
        consent = "add --allow-unauthenticated if everyone who can reach it may use it"
        if not authenticates:
            raise FirstwordError(f"{exposed}, and its protocol has no authentication: {consent}")
        if not (security.token or (security.tls and security.tls.client_ca)):
            raise FirstwordError(
                f"{exposed}, and nothing authenticates its clients: set FIRSTWORD_TOKEN (not "
                f"empty), give --tls-client-ca, or {consent}"
            )
