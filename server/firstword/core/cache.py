"""Recent segments' audio, since assistants repeat themselves.

A hit shows in a reply's timing, and so would tell one client what another had said. Each phrase
therefore has a scope, and a stream finds only those of its own and the operator's warm phrases.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from firstword.audio import Floats
from firstword.engines.engine import Span
from firstword.phonemes.transcription import Sound

BYTES_PER_WORD = 400  # About what its span and its part of the key take.
BYTES_PER_SOUND = 150
BYTES_PER_ENTRY = 1_000
WARM, SHARED = "warm", "shared"  # Scopes that outlive a stream.


@dataclass(frozen=True)
class Phrase:
    """As the engine made it, so that it serves any sample rate, encoding and volume."""

    audio: Floats
    word_spans: Sequence[Span]
    sounds: Sequence[Sound]

    @property
    def size(self) -> int:
        times = BYTES_PER_WORD * len(self.word_spans) + BYTES_PER_SOUND * len(self.sounds)
        return self.audio.nbytes + times + BYTES_PER_ENTRY


class PhraseCache:
    """Drops the least recently used, but never a warm phrase. Safe from any thread."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.size = 0
        self._scopes: dict[Hashable, dict[Hashable, Phrase]] = {}
        self._by_age: OrderedDict[tuple[Hashable, Hashable], None] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, scope: Hashable, key: Hashable) -> Phrase | None:
        with self._lock:
            if phrase := self._scopes.get(WARM, {}).get(key):
                return phrase
            if phrase := self._scopes.get(scope, {}).get(key):
                self._by_age.move_to_end((scope, key))
            return phrase

    def put(self, scope: Hashable, key: Hashable, phrase: Phrase) -> None:
        with self._lock:
            if key in self._scopes.get(scope, ()) or phrase.size > self.most_bytes:
                return
            while self.size + phrase.size > self.most_bytes:
                if not self._by_age:
                    return
                self._remove(*next(iter(self._by_age)))
            self._scopes.setdefault(scope, {})[key] = phrase
            self.size += phrase.size
            if scope != WARM:
                self._by_age[scope, key] = None

    def forget(self, scope: Hashable) -> None:
        with self._lock:
            for key in list(self._scopes.get(scope, ())):
                self._remove(scope, key)

    def _remove(self, scope: Hashable, key: Hashable) -> None:
        self.size -= self._scopes[scope].pop(key).size
        self._by_age.pop((scope, key), None)
        if not self._scopes[scope]:
            del self._scopes[scope]


@dataclass(frozen=True)
class CacheScope:
    """The cache as one stream uses it."""

    cache: PhraseCache
    name: Hashable

    def get(self, key: Hashable) -> Phrase | None:
        return self.cache.get(self.name, key)

    def put(self, key: Hashable, phrase: Phrase) -> None:
        self.cache.put(self.name, key, phrase)

    def close(self) -> None:
        if self.name not in (WARM, SHARED):
            self.cache.forget(self.name)
