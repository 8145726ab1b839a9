"""The maker's own package, unmodified and on one thread."""

import functools
import itertools
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from time import perf_counter
from typing import Any

from hibari import SAMPLE_RATE, Hibari

from firstword_harness.player import speech_seconds

VOICE = "heart"


@functools.cache
def stock() -> Any:
    speaker = Hibari(VOICE)
    speaker("This warms it up. It has a second sentence as well.")
    return speaker


def first_sentence_ms(text: str) -> float:
    """Until it returns, in this process. The silence that it begins with is not counted."""
    speaker, start = stock(), perf_counter()
    next(speaker.stream(text))
    return (perf_counter() - start) * 1000


def processes(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), stock)


def speech_per_second(texts: Sequence[str], seconds: float) -> float:
    """Of one process. Silence is measured afterwards, so that it costs the package nothing."""
    speaker, clips, start = stock(), [], perf_counter()
    for text in itertools.cycle(texts):
        clips.append(speaker(text))
        if (elapsed := perf_counter() - start) > seconds:
            break
    return sum(speech_seconds(clip, SAMPLE_RATE) for clip in clips) / elapsed
