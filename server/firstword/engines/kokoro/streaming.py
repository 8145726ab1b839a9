"""A voice's predictor and the shared generator, from prosody to a run of windows."""

from collections.abc import Sequence
from dataclasses import dataclass

from firstword.audio import Floats
from firstword.engines.kokoro.front import Prosody
from firstword.engines.kokoro.generator import SHORT_FRAMES, Generator
from firstword.engines.kokoro.predictor import FASTEST, SLOWEST, Predictor
from firstword.engines.pipeline import Run, render
from firstword.runtimes import StepControl

SLACK = 1e-4  # A speed arrives as a float32.


@dataclass(frozen=True)
class Streamer:
    generator: Generator
    predictor: Predictor

    def begin(self, prosodies: Sequence[Prosody], control: StepControl) -> list[Run | None]:
        """None for a clip outside what the predictor is known to be good for."""
        covered = [SLOWEST - SLACK <= each.script.speed <= FASTEST + SLACK for each in prosodies]
        chosen = [each for each, yes in zip(prosodies, covered, strict=True) if yes]
        rows = iter(self.generator.decode(chosen, control) if chosen else ())
        return [
            self._begin(each, next(rows), control) if yes else None
            for each, yes in zip(prosodies, covered, strict=True)
        ]

    def render(self, prosody: Prosody, control: StepControl) -> Floats | None:
        (run,) = self.begin([prosody], control)
        return render(self.generator.pipeline, run, control) if run else None

    def _begin(self, prosody: Prosody, rows: Floats, control: StepControl) -> Run | None:
        features = self.generator.features(prosody, rows, control)
        if not self.predictor.regression.novelty(features) <= 1:
            return None
        statistics = self.predictor.regression.predict(features)
        spectra = self.predictor.source.spectra(prosody.pitch)
        if prosody.frames.sum() <= SHORT_FRAMES:
            return self.generator.begin_short(prosody, rows, spectra, statistics, control)
        return self.generator.begin(prosody, rows, spectra, statistics)
