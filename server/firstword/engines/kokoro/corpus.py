"""Scripts to fit a predictor on, and others to check it on, from the lines under phrases/."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, groupby
from pathlib import Path

import numpy as np

from firstword.engines.kokoro.catalogue import VoicePack
from firstword.engines.kokoro.front import Script
from firstword.languages import primary
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.phonemes.misaki import BOUNDARY_ID, IDS
from firstword.text.segments import Passage
from firstword.text.spoken import speak

SLOWEST, FASTEST = 0.5, 2.0  # The speeds that a voice is checked for.
HELD_BACK = 6  # One line in this many.
REPLY_IDS = 16  # A line with fewer is a reply of a word or two.
SPACE = IDS[" "]
MARKS = [IDS[mark] for mark in ".,!?;:—"]
ENDINGS = [[IDS[mark] for mark in ending] for ending in (*"....,,,!?:", "", "")]
Ids = list[int]


class Corpus:
    def __init__(self, pack: VoicePack) -> None:
        self._pack = pack
        path = Path(__file__).with_name("phrases") / f"{primary(pack.language)}.txt"
        read = KokoroPhonemiser(pack.language).transcribe
        lines = [
            list(read(speak(Passage.whole(text), pack.language), pack.language).ids[1:-1])
            for text in path.read_text(encoding="utf-8").splitlines()
        ]
        self._held_back = lines[::HELD_BACK]
        self._lines = [line for index, line in enumerate(lines) if index % HELD_BACK]

    def checks(self) -> list[Script]:
        """The held-back lines at a range of speeds, and last a long segment of them."""
        speeds = cycle((1.0, FASTEST, 1.0, SLOWEST))
        scripts = [self._script(line, next(speeds)) for line in self._held_back]
        return [*scripts, self._script(_joined(self._held_back[-3:]), 1.0)]

    def lessons(self, seed: int = 0) -> Iterator[Script]:
        """Endless. Most are short: those cost least and vary most."""
        random = np.random.default_rng(seed)
        replies = [line for line in self._lines if len(line) < REPLY_IDS]
        sentences = [line for line in self._lines if len(line) >= REPLY_IDS]

        def pick(lines: list[Ids]) -> Ids:
            return lines[random.integers(len(lines))]

        def excerpt(line: Ids, count: int) -> Ids:
            words = [list(ids) for gap, ids in groupby(line, SPACE.__eq__) if not gap]
            start = random.integers(max(len(words) - count, 0) + 1)
            ids = _joined(words[start : start + count])
            return ids[: -1 if ids[-1] in MARKS and ids[1:] else None] + pick(ENDINGS)

        while True:
            for ids in (
                *(excerpt(pick(replies), 2) for _ in range(4)),
                *(excerpt(pick(sentences), n) for n in (1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8)),
                *(pick(sentences) for _ in range(4)),
                _joined([pick(replies), pick(sentences)]),
                _joined([pick(replies), excerpt(pick(sentences), 3)]),
                _joined([pick(sentences) for _ in range(random.integers(2, 5))]),
            ):
                speed = np.exp(random.uniform(np.log(SLOWEST * 0.95), np.log(FASTEST * 1.05)))
                # The style depends on the length. Borrowing long scripts' styles covers them.
                longer = int(random.integers(300)) * (len(ids) > 40 and random.random() < 0.4)
                script = self._script(ids, float(speed) if random.random() < 0.7 else 1.0, longer)
                shift = np.full(len(script.ids), random.normal(0, 4), np.float32).clip(-12, 12)
                yield replace(script, semitones=shift) if random.random() < 0.15 else script

    def _script(self, ids: Ids, speed: float, longer: int = 0) -> Script:
        whole = [BOUNDARY_ID, *ids, BOUNDARY_ID]
        return Script(whole, self._pack.style(len(whole) + longer), speed)


def _joined(parts: list[Ids]) -> Ids:
    return [each for part in parts for each in (SPACE, *part)][1:]
