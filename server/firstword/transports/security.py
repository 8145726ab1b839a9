"""Who may connect: the bearer token, and TLS."""

import hashlib
import hmac
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from firstword.errors import FirstwordError

NO_TOKEN = "the token is missing or wrong: send FIRSTWORD_TOKEN as `Authorization: Bearer TOKEN`"


class Tls:
    """The certificate in use. HTTP takes it as `context`, and gRPC as the bytes of PEM files."""

    def __init__(self, cert: Path, key: Path, client_ca: Path | None = None) -> None:
        self._cert, self._key = cert, key
        self.context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.client_ca: bytes | None = None
        if client_ca:
            try:
                self.context.load_verify_locations(client_ca)
                self.client_ca = client_ca.read_bytes()
            except OSError as error:
                raise FirstwordError(
                    f"cannot use --tls-client-ca {client_ca} ({error}): give PEM certificates"
                ) from None
            self.context.verify_mode = ssl.CERT_REQUIRED
        self.reload()

    def reload(self) -> None:
        """New connections get the certificate that is on disk now. A bad one changes nothing."""
        try:
            pair = self._key.read_bytes(), self._cert.read_bytes()
            # A load that fails spoils its context, so it is tried on a spare one first.
            for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self.context):
                context.load_cert_chain(self._cert, self._key, password=b"")
        except OSError as error:
            raise FirstwordError(
                f"cannot use --tls-cert {self._cert} with --tls-key {self._key} ({error}): give a "
                "PEM certificate chain and its own key, with no passphrase"
            ) from None
        self.key_and_chain = pair


@dataclass(frozen=True)
class Security:
    token: str = field(default="", repr=False)  # Empty: there is none.
    tls: Tls | None = None
    allow_unauthenticated: bool = False

    def __post_init__(self) -> None:
        if not (self.token.isascii() and self.token.isprintable()):
            raise FirstwordError(
                "FIRSTWORD_TOKEN has characters that a header cannot carry: use printable ASCII, "
                "as from `openssl rand -hex 32`"
            )

    def accepts(self, authorization: str) -> bool:
        """Whether this `Authorization` header will do."""
        if not self.token:
            return True
        scheme, _, offered = authorization.partition(" ")
        # Digests are compared, so that the time taken does not tell the token's length either.
        matches = hmac.compare_digest(_digest(offered.strip()), _digest(self.token))
        return matches and scheme.lower() == "bearer"


OPEN = Security()


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
