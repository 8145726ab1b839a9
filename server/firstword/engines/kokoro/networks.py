"""One copy of each of Kokoro's networks, for all the voices on a server."""

import functools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from firstword.engines.choosing import chosen_backend, runtime_versions
from firstword.engines.downloads import file_hash
from firstword.engines.engine import EngineSettings
from firstword.engines.kokoro.catalogue import MODEL_SHA256, VoicePack, model_file
from firstword.engines.kokoro.front import Front
from firstword.engines.kokoro.generator import Generator
from firstword.engines.kokoro.predictor import SHIPPED, Predictor
from firstword.engines.prepared import Prepared, prepare
from firstword.runtimes.backends import PLAIN, Backend
from firstword.runtimes.cpus import cpu_description
from firstword.runtimes.memory import expect_tensors
from firstword.runtimes.spare_cores import SpareCores

BUILDER_VERSION = 8  # Raise it with any change to what is prepared.
LARGEST_TENSOR_BYTES = 16 << 20
PREPARE = "firstword.engines.kokoro.prepare"


@functools.cache
def prepared_graphs(cache_dir: Path) -> Prepared:
    if not (cache_dir / "kokoro" / "model.onnx").exists():  # The builder checks its hash.
        model_file(cache_dir)
    key = [BUILDER_VERSION, MODEL_SHA256]
    return prepare(cache_dir, "kokoro", key, f"{PREPARE}:build_graphs", "Kokoro", cache=cache_dir)


def prepared_predictor(cache_dir: Path) -> Path:
    key, label = [BUILDER_VERSION, file_hash(SHIPPED)], "Kokoro (solving its predictor)"
    return prepare(cache_dir, "kokoro-predictor", key, f"{PREPARE}:solve_predictor", label).folder


def load_generator(cache_dir: Path, backend: Backend, *, streams: bool = True) -> Generator:
    graphs, tuned = prepared_graphs(cache_dir), None
    if backend.plain == PLAIN:
        key = [graphs.folder.name, cpu_description(), runtime_versions()]
        builder, label = f"{PREPARE}:tune_stages", "Kokoro (timing its layers)"
        sources = {"cache": cache_dir, "graphs": graphs.folder}
        tuned = prepare(cache_dir, "kokoro-tuned", key, builder, label, **sources).folder
    generator = Generator(graphs, backend, tuned, streams=streams)
    expect_tensors(LARGEST_TENSOR_BYTES)
    return generator


def as_served(backend: Backend) -> Backend:
    """Only the decoder bears int8, and OpenVINO beats overlap-save only in bfloat16."""
    if backend.exact or not backend.runs_any_graph:
        return backend
    return replace(backend, int8=True, coarse=False) if backend.bfloat16 else Backend(int8=True)


class Networks:
    def __init__(self, settings: EngineSettings) -> None:
        self._cache_dir = cache_dir = settings.cache_dir
        graphs, chooser = prepared_graphs(cache_dir), f"{PREPARE}:choose_backend"
        backend = as_served(chosen_backend("kokoro", graphs, settings, chooser, cache=cache_dir))
        self.predictor = None if settings.exact else Predictor.load(prepared_predictor(cache_dir))
        with ThreadPoolExecutor(1) as beside:
            front = beside.submit(Front, graphs.folder, backend.plain)
            if backend.plain.records_shapes:  # A GPU records one network at a time.
                front.result()
            self.generator = load_generator(cache_dir, backend, streams=not settings.exact)
        self.front = front.result()
        self.spare_cores = SpareCores()

    def gain(self, pack: VoicePack) -> float:
        graphs, builder = prepared_graphs(self._cache_dir), f"{PREPARE}:measure_level"
        key, label = [graphs.folder.name, pack.digest, pack.language], f"{pack.name} (its level)"
        sources = {"graphs": graphs.folder, "facts": graphs.facts, "voice": pack.path}
        level = prepare(self._cache_dir, "kokoro-level", key, builder, label, **sources)
        return float(level.facts["gain"])


_networks = functools.cache(Networks)


def networks(settings: EngineSettings) -> Networks:
    return _networks(replace(settings, fit=False))
