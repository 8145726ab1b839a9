"""Languages whose packages are an optional install."""

import contextlib
from collections.abc import Iterator

from firstword.errors import FirstwordError, Status


@contextlib.contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise FirstwordError(
            f"This voice needs a package that is not installed ({error.name or error}). "
            f'In the Firstword checkout, run: pip install ".[{extra}]"',
            Status.UNAVAILABLE,
        ) from error
