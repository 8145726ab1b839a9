"""Finds out whether a server answers from a cache, which would make repeated texts look fast."""

import dataclasses
import random
from collections.abc import Sequence

from firstword.errors import FirstwordError
from firstword_harness.corpus import Script
from firstword_harness.replay import speak
from firstword_harness.targets import Endpoint

TRIALS = 3
WORDS = 16
CACHED_SHARE = 0.4  # Of the first time. Synthesis varies by far less, and a cache saves far more.


async def uncached(endpoint: Endpoint, texts: Sequence[str]) -> Endpoint:
    """The endpoint, changed if need be so that the server synthesises every reply."""
    if not await _caches(endpoint, texts):
        return endpoint
    varied = dataclasses.replace(endpoint, vary_speed=True)
    if not await _caches(varied, texts):
        return varied
    raise FirstwordError(
        f"{endpoint.address} answers repeated text from a cache, so its times would mean nothing: "
        "turn the cache off (for Firstword, --cache-mb 0)"
    )


async def _caches(endpoint: Endpoint, texts: Sequence[str]) -> bool:
    """Whether sentences that nobody has sent before come much sooner the second time."""
    words = [word for text in texts for word in text.split() if word.isalpha()] or texts
    first, again = list[float](), list[float]()
    async with endpoint.connect() as target:
        for _ in range(TRIALS):
            sentence = " ".join([*random.choices(words, k=WORDS), f"{random.randrange(10_000)}"])
            for times in (first, again):
                times.append((await speak(target, Script.whole(sentence))).whole_reply_ms or 0)
    return min(again) < CACHED_SHARE * min(first)
