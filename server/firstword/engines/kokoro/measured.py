"""Exact audio on torch, which cannot run the published graph: our stages, on a whole clip."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from firstword.audio import Floats
from firstword.engines.kokoro.front import Prosody
from firstword.engines.kokoro.generator import Generator
from firstword.engines.kokoro.source import Source
from firstword.engines.prepared import Prepared, prepare
from firstword.runtimes import StepControl
from firstword.runtimes.backends import Backend

SOURCE_FILE = "source.npz"


class Measured:
    """Stands in for `Published`. It is loaded at once, so that no request waits for a capture."""

    def __init__(self, cache_dir: Path, model: Path, graphs: Prepared, backend: Backend) -> None:
        builder = f"{__name__}:build_graphs"
        folder = prepare(cache_dir, "kokoro-whole", graphs.folder.name, builder, model=model).folder
        with np.load(folder / SOURCE_FILE) as arrays:
            self._source = Source(**arrays)
        self._generator = Generator(graphs, backend, measure_all=True)

    def load(self) -> None:
        pass

    def trimmed(self, prosody: Prosody, control: StepControl) -> Floats:
        (rows,) = self._generator.decode([prosody], control)
        _, audio = self._generator.measure(
            prosody, rows, self._source.spectra(prosody.pitch), control
        )
        return audio[prosody.audible.start : prosody.audible.stop, 0].copy()


def build_graphs(folder: Path, model: str) -> dict[str, Any]:
    from firstword.engines.kokoro.fitting import measure_source
    from firstword.engines.kokoro.weights import Weights

    weights = Weights(Path(model))
    np.savez(folder / SOURCE_FILE, **asdict(measure_source(weights)))
    return {}
