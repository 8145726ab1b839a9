"""Replies that nothing was tuned to, and what Distill-MOS and Whisper make of them."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from firstword.audio import Floats
from firstword_bench import mos, whisper
from firstword_harness.corpus import read_replies

FRESH_REPLIES = Path(__file__).with_name("fresh_replies.txt")  # Written by a model.
# Each model pads a clip to its window, of 8 and 30 seconds, so short clips share one.
MOS_CHARACTERS, WHISPER_CHARACTERS = 110, 330
GAP_SECONDS = 0.3


def fresh_replies() -> list[str]:
    return read_replies(FRESH_REPLIES)


def fresh_sentences() -> list[str]:
    return [each for reply in fresh_replies() for each in re.split(r"(?<=[.!?]) ", reply)]


def mean_mos(texts: Sequence[str], clips: Sequence[Floats], rate: int) -> float:
    groups = _grouped(texts, clips, rate, MOS_CHARACTERS)
    return float(np.mean([mos.score(audio, rate) for _, audio in groups]))


def word_errors(texts: Sequence[str], clips: Sequence[Floats], rate: int) -> float:
    """Per cent."""
    groups = _grouped(texts, clips, rate, WHISPER_CHARACTERS)
    rates = [whisper.error_rate(text, whisper.transcribe(audio, rate)) for text, audio in groups]
    return 100 * float(np.average(rates, weights=[len(text.split()) for text, _ in groups]))


def _grouped(
    texts: Sequence[str], clips: Sequence[Floats], rate: int, most: int
) -> list[tuple[str, Floats]]:
    """By the texts alone, so that all who speak them are grouped alike."""
    groups: list[tuple[str, Floats]] = []
    gap = np.zeros(round(GAP_SECONDS * rate), np.float32)
    for text, clip in zip(texts, clips, strict=True):
        if groups and len(groups[-1][0] + text) <= most:
            groups[-1] = f"{groups[-1][0]} {text}", np.concatenate([groups[-1][1], clip, gap])
        else:
            groups.append((text, np.concatenate([gap, clip, gap])))
    return groups
