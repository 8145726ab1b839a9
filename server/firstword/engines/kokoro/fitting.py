"""Checks the shipped predictor on a voice that it has not seen, and corrects it if it must."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from firstword.audio import Floats
from firstword.audio.quality import Difference, difference
from firstword.engines.kokoro.catalogue import mixed, read_voice
from firstword.engines.kokoro.corpus import REPLY_IDS, Corpus
from firstword.engines.kokoro.front import Front, Script
from firstword.engines.kokoro.generator import Clip
from firstword.engines.kokoro.networks import load_generator, prepared_graphs, prepared_predictor
from firstword.engines.kokoro.own_voices import CORRECTION_FILE
from firstword.engines.kokoro.predictor import Predictor
from firstword.engines.kokoro.regression import correction
from firstword.engines.kokoro.source import SAMPLE_RATE
from firstword.engines.pipeline import render
from firstword.runtimes import StepControl, idle_work
from firstword.runtimes.backends import PLAIN

LESSONS = (24, 72, 216)  # Each only if the one before falls short.
LONGEST_LESSON_IDS = 100  # Measuring takes 25 MB for each second of a clip.
# Against our own graphs in float32. That leaves room in the gate for the rest of the difference.
MOST_PREDICTION_DB = 1.2


class Fitter:
    def __init__(self, cache_dir: Path, *, idle: bool = False) -> None:
        self._idle, self._control = idle, StepControl()
        self.generator = load_generator(cache_dir, PLAIN)
        self._front = Front(prepared_graphs(cache_dir).folder)

    def fit(self, corpus: Corpus, shipped: Predictor) -> tuple[Predictor, list[Difference]]:
        """The last predictor that was tried, and how it did on the held-back phrases."""
        clips = [self._clip(script) for script in corpus.checks()]
        references = [self._whole(clip) for clip in clips]
        predictor = shipped
        lessons = (script for script in corpus.lessons() if len(script.ids) <= LONGEST_LESSON_IDS)
        places, targets = list[Floats](), list[Floats]()
        checks = self._check(predictor, clips, references)
        for count in LESSONS:
            if passes(checks):
                break
            for features, target in map(self.measure, islice(lessons, count - len(places))):
                places.append(shipped.space.place(features))
                targets.append(target)
            predictor = shipped.corrected(correction(shipped, places, targets))
            checks = self._check(predictor, clips, references)
        return predictor, checks

    def measure(self, script: Script) -> tuple[list[Floats], Floats]:
        """A clip's features, and what a predictor should make of them."""
        clip, generator = self._clip(script), self.generator
        statistics, _ = generator.measure(clip, self._turn())
        target = statistics - generator.styling.gaussian_statistics(clip.affines)
        return generator.features(clip, self._control), target

    def _check(
        self, predictor: Predictor, clips: Sequence[Clip], references: Sequence[Floats]
    ) -> list[Difference]:
        """On all the phrases, and on the shortest alone."""
        pairs, replies = [], []
        for clip, exact in zip(clips, references, strict=True):
            statistics = self.generator.predict(clip, predictor, self._turn())
            if statistics is None:  # A predictor that declines an ordinary phrase has failed on it.
                pairs.append((exact, np.zeros_like(exact)))
            else:
                run = self.generator.begin(clip, statistics, self._control)
                pairs.append((exact, render(self.generator.pipeline, run, self._control)))
            if len(clip.plan.script.ids) - 2 < REPLY_IDS:
                replies.append(pairs[-1])
        return [
            difference([exact for exact, _ in group], [ours for _, ours in group], SAMPLE_RATE)
            for group in (pairs, replies)
        ]

    def _clip(self, script: Script) -> Clip:
        return self.generator.decode(self._front.read([script], self._turn()), self._control)[0]

    def _whole(self, clip: Clip) -> Floats:
        return self.generator.whole(clip, self._turn())

    def _turn(self) -> StepControl:
        if self._idle:
            idle_work.wait_for_quota()
        return self._control


def passes(checks: Sequence[Difference]) -> bool:
    return all(check.passes(MOST_PREDICTION_DB) for check in checks)


def fit_voice(
    folder: Path, cache: str, parts: list[tuple[str, float]], idle: bool
) -> dict[str, Any]:
    """A failure is kept too, so that the voice is not fitted again."""
    if idle:
        idle_work.give_way()
    pack = mixed("", [(read_voice(Path(path)), share) for path, share in parts])
    with FileLock(folder.parent.with_name("kokoro-fitting.lock")):  # Each needs a model in memory.
        shipped = Predictor.load(prepared_predictor(Path(cache)))
        predictor, checks = Fitter(Path(cache), idle=idle).fit(Corpus(pack), shipped)
    if predictor is not shipped:
        np.savez(folder / CORRECTION_FILE, **vars(predictor.regressions[-1]))
    return {"passes": passes(checks), "checks": [asdict(check) for check in checks]}
