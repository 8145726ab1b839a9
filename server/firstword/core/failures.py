"""What a client is told of an exception."""

import logging
import traceback

from firstword.errors import FirstwordError, Status

log = logging.getLogger(__name__)


def for_client(error: BaseException) -> FirstwordError:
    """A library's message may quote the text, so only where it was raised is logged."""
    if isinstance(error, FirstwordError):
        return error.with_traceback(None)
    place = "".join(traceback.format_tb(error.__traceback__))
    log.error("Synthesis failed with %s\n%s", type(error).__name__, place)
    message = f"synthesis failed with {type(error).__name__}: see the server's log"
    return FirstwordError(message, Status.INTERNAL)
