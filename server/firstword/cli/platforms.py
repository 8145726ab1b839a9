"""Where the engines can run."""

import sys

from firstword.errors import FirstwordError

WINDOWS = sys.platform == "win32"


def refuse_windows() -> None:
    """Call it before importing an engine or the server, whose imports would fail there."""
    if WINDOWS:
        raise FirstwordError(
            "Firstword's server does not run on Windows itself: install it in WSL "
            "(`wsl --install`) or a Linux container. The Python client, `say --server` and "
            "`voices --server` work here"
        )
