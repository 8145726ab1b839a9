"""The ways of loading a server. Each is a number of listeners calling `replay`."""

import asyncio
import itertools
import math
import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import TypeVar

from firstword.errors import FirstwordError
from firstword_harness.corpus import Script
from firstword_harness.player import speech_seconds
from firstword_harness.replay import Reply, replay, speak
from firstword_harness.targets import Endpoint, Outcome, Target

WARM_UP = "This is only a warm-up, and it is not measured. It has a second sentence as well."
SETTLE_S = 0.1  # Between timed replies, for the last server's threads to go to sleep.
CHARACTERS_PER_SECOND = 15  # Of speech, roughly.
LONG_TEXT_CHARACTERS = 2000
LATEST_CANCEL_S = 0.1
MOST_REPLIES_PER_SECOND = 20  # Of one listener.
CALLERS = 4  # Enough to keep a small machine's cores busy.
MOST_TEXTS = 10_000  # In a throughput run.
MOST_TRIALS = 6
MOST_LISTENERS = 1000
T = TypeVar("T")


def rotated(contenders: Sequence[T], turn: int) -> list[T]:
    """The order for one turn, so that none is always first."""
    first = turn % len(contenders)
    return [*contenders[first:], *contenders[:first]]


async def warm_up(target: Target) -> None:
    for script in (Script.whole(WARM_UP), Script.paced(WARM_UP), Script.whole(WARM_UP)):
        await speak(target, script)


async def alone(
    target: Target, script: Script, barge_in_s: float | None = None, settle_s: float = SETTLE_S
) -> Reply:
    """One reply on an idle server, where a failure leaves nothing worth measuring."""
    await asyncio.sleep(settle_s)
    reply = await replay(target, script, barge_in_s=barge_in_s)
    if reply.error:
        raise FirstwordError(f"a reply failed: {reply.error}")
    return reply


async def interrupted(target: Target, texts: Sequence[str], seed: int) -> Reply:
    """Cancels a text long enough that the server is still at work on it."""
    chance = random.Random(seed)
    text = " ".join(chance.choices(texts, k=LONG_TEXT_CHARACTERS))[:LONG_TEXT_CHARACTERS]
    return await alone(target, Script.whole(text), chance.uniform(0, LATEST_CANCEL_S))


def repeated(texts: Sequence[str]) -> list[str]:
    return list(itertools.islice(itertools.cycle(texts), MOST_TEXTS))


@dataclass(frozen=True)
class Throughput:
    audio_per_second: float
    speech_per_second: float  # With silence left out.


async def throughput(
    endpoints: Sequence[Endpoint], texts: Sequence[str], most_seconds: float = 30
) -> Throughput:
    """Each endpoint is one caller, who takes the next text as soon as its last has arrived."""
    waiting, start = iter(texts), perf_counter()

    async def call(endpoint: Endpoint) -> list[Reply]:
        replies = []
        async with endpoint.connect() as target:
            for text in waiting:
                reply = await replay(target, Script.whole(text), keep_audio=True)
                if reply.error:
                    raise FirstwordError(f"a reply failed: {reply.error}")
                replies.append(reply)
                if reply.outcome is Outcome.REFUSED or perf_counter() > start + most_seconds:
                    break
        return replies

    replies = [reply for part in await asyncio.gather(*map(call, endpoints)) for reply in part]
    seconds = perf_counter() - start
    return Throughput(
        sum(reply.player.audio_s for reply in replies) / seconds,
        sum(speech_seconds(*reply.clip()) for reply in replies) / seconds,
    )


async def listeners(
    endpoints: Sequence[Endpoint],
    texts: Sequence[str],
    seconds: float,
    barge_ins: float = 0,
    pace: Callable[[str], Script] = Script.paced,
) -> list[list[Reply]]:
    """Each endpoint's replies. It is one listener, who asks for more on hearing the last out.

    They arrive at random over the length of an average reply, and ask for `seconds` after that.
    `barge_ins` is the share of replies that are interrupted.
    """
    arrivals_s = min(sum(map(_speaking_time, texts)) / len(texts), seconds)
    start = perf_counter()
    end = start + arrivals_s + seconds

    async def listen(index: int, endpoint: Endpoint) -> list[Reply]:
        chance, replies = random.Random(index), []
        ask_at = start + chance.uniform(0, arrivals_s)
        async with endpoint.connect() as target:
            for text in chance.choices(texts, k=math.ceil(MOST_REPLIES_PER_SECOND * seconds)):
                await asyncio.sleep(ask_at - perf_counter())
                barges = chance.random() < barge_ins
                barge_in_s = chance.uniform(0, _speaking_time(text)) if barges else None
                replies.append(await replay(target, pace(text), barge_in_s=barge_in_s))
                ask_at = _done_at(replies[-1], barge_in_s)
                if replies[-1].error or max(ask_at, perf_counter()) > end:
                    break
        return replies

    return await asyncio.gather(*(listen(*pair) for pair in enumerate(endpoints)))


def _speaking_time(text: str) -> float:
    return len(text) / CHARACTERS_PER_SECOND


def _done_at(reply: Reply, barge_in_s: float | None) -> float:
    heard_at = reply.player.first_audio_at
    if heard_at is None:  # One who was refused keeps offering the load of one listener.
        return perf_counter() + _speaking_time(reply.script.text)
    return min(reply.player.empty_at, math.inf if barge_in_s is None else heard_at + barge_in_s)


async def most_held(holds: Callable[[int], Awaitable[bool]], guess: float) -> int:
    """The largest number of listeners seen to hold, in a few trials that start from a guess."""
    held, broken, count = 0, None, min(max(1, round(guess)), MOST_LISTENERS)
    for _ in range(MOST_TRIALS):
        if await holds(count):
            held = count
        else:
            broken = count
        if broken is None:
            count = min(math.ceil(held * 1.3), MOST_LISTENERS)
        else:
            count = (held + broken) // 2
        if count <= held * 1.03:
            break
    return held
