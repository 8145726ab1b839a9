"""hibari's lexicons and tagger, and CMUdict, kept as the sorted text of their files.

As Python objects they would take 100 MB and most of a second to load, and a clause needs a few
dozen of their 400,000 rows.
"""

import bisect
import functools
import gzip
import json
import re
from importlib import metadata, resources
from pathlib import Path
from typing import Any

from hibari.g2p.tagger import Tagger

_ENTRY_BY_TAG = re.compile(rb"(\{[^}]*\})")


class Table:
    """Finds a row by how it starts."""

    def __init__(self, rows: list[bytes]) -> None:
        rows.sort()
        self._text = b"\n%b\n" % b"\n".join(rows)

    def rest_of(self, start: str) -> str:
        text, key = self._text, b"\n" + start.encode(errors="replace")

        def row_at(offset: int) -> bytes:
            first = text.rfind(b"\n", 0, offset + 1)
            return text[first : first + len(key)]

        found = bisect.bisect_left(range(len(text) - 1), key, key=row_at)
        if not text.startswith(key, found):
            return ""
        return text[found + len(key) : text.index(b"\n", found + 1)].decode()


class JsonTable:
    """The members of a JSON object, each parsed when it is asked for."""

    def __init__(self, rows: list[bytes], closing: str = "") -> None:
        table = Table(rows)

        @functools.lru_cache(maxsize=1024)
        def get(key: str) -> Any:
            value = table.rest_of(key + '":')
            return json.loads(value + closing) if value else None

        self.get = get


def lexicon(name: str) -> JsonTable:
    parts = _ENTRY_BY_TAG.split(_asset(f"lexicon_{name}").strip()[2:-1])
    parts[::2] = [part.replace(b',"', b"\n") for part in parts[::2]]
    return JsonTable(b"".join(parts).split(b"\n"))


@functools.cache
def tagger() -> Tagger:
    head, _, weights = _asset("tagger").partition(b',"weights":{"')
    table = JsonTable(weights.strip().removesuffix(b"}}}").split(b'},"'), closing="}")
    return Tagger(json.loads(head + b"}") | {"weights": table})


@functools.cache
def cmudict() -> Table:
    """The package's code is not imported: it is under the GPL, while the data's licence is BSD."""
    path = metadata.distribution("cmudict").locate_file("cmudict/data/cmudict.dict")
    return Table(Path(str(path)).read_bytes().splitlines())


def _asset(name: str) -> bytes:
    return gzip.decompress((resources.files("hibari") / f"assets/{name}.json.gz").read_bytes())
