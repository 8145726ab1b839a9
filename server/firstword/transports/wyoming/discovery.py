"""Announces the Wyoming address over mDNS, where Home Assistant looks for it."""

import ipaddress
import socket

import zeroconf
from zeroconf.asyncio import AsyncZeroconf

from firstword.errors import FirstwordError
from firstword.transports.endpoints import Endpoint

SERVICE_TYPE = "_wyoming._tcp.local."
MDNS_GROUP = ("224.0.0.251", 5353)


class Announcer:
    def __init__(self, endpoint: Endpoint) -> None:
        if endpoint.is_local:
            raise FirstwordError(
                "--zeroconf would announce an address that no other machine can reach: give "
                f"--wyoming one beyond loopback, such as 0.0.0.0:{endpoint.port or 10200}"
            )
        self._host, self._port = endpoint.host, endpoint.port
        self._responder: AsyncZeroconf | None = None

    async def announce(self) -> None:
        # Home Assistant tells servers apart by this name, so it must outlast a restart.
        name = f"firstword-{socket.gethostname().partition('.')[0][:40]}-{self._port}"
        try:
            host = self._reachable_host()
            service = zeroconf.ServiceInfo(
                SERVICE_TYPE, f"{name}.{SERVICE_TYPE}", self._port, parsed_addresses=[host]
            )
            self._responder = AsyncZeroconf(interfaces=[host])
            await self._responder.async_register_service(service, allow_name_change=True)
        except (OSError, zeroconf.Error) as error:
            raise FirstwordError(
                f"cannot announce the server ({error!r}): drop --zeroconf, and give Home Assistant "
                "the address by hand"
            ) from error

    async def withdraw(self) -> None:
        if responder := self._responder:
            self._responder = None
            await responder.async_close()

    def _reachable_host(self) -> str:
        if not ipaddress.ip_address(self._host).is_unspecified:
            return self._host
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect(MDNS_GROUP)  # Sends nothing, but picks the interface that mDNS would use.
            return str(probe.getsockname()[0])
