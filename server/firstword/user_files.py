"""The operator's text files. An error names the file and the line, and quotes none of it."""

from pathlib import Path

from firstword.errors import FirstwordError
from firstword.text.lexicon import Entry, parse_entries


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise FirstwordError(f"cannot read {path} ({error.strerror}): check its path") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FirstwordError(f"{path}, line {line}, is not UTF-8: save the file as that") from None


def read_lexicon(path: Path) -> tuple[Entry, ...]:
    source = read_text(path)
    try:
        return tuple(parse_entries(source))
    except FirstwordError as error:
        raise FirstwordError(f"{path}: {error}") from None
