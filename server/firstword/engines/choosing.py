"""Chooses the fastest way to run a voice on this machine that passes the quality gate."""

import importlib.metadata
import importlib.util
import logging
import os
import time
import timeit
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from firstword.audio import Floats
from firstword.audio.quality import difference
from firstword.engines.engine import EngineSettings
from firstword.engines.prepared import Prepared, prepare, raise_if_shortage
from firstword.errors import FirstwordError
from firstword.runtimes.backends import Backend, candidates, plain_backend
from firstword.runtimes.cpus import cpu_description

log = logging.getLogger(__name__)

WORTHWHILE = 0.95  # A later candidate must take at most this share of the time, as timings vary.
TIMING_SECONDS = 10  # A large voice gets fewer rounds, which are long enough to be steady.
Renderer = Callable[[], Sequence[Floats]]


def chosen_backend(
    name: str, graphs: Prepared, settings: EngineSettings, chooser: str, **arguments: Any
) -> Backend:
    """The choice for this type of CPU or GPU, made once by `chooser`, which calls `choose`.

    It is called as `chooser(folder, graphs=..., facts=..., runtime=..., exact=..., **arguments)`.
    """
    plain = plain_backend(settings.runtime, settings.device)
    wishes = {"runtime": settings.runtime, "exact": settings.exact}
    only_one = settings.exact or not importlib.util.find_spec("openvino")
    if plain.device == "cuda":
        from firstword.runtimes.pytorch.cuda import description

        # The chooser's process inherits this, so what it compiles serves every start.
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(settings.cache_dir.absolute() / "compiled")
        wishes["runtime"] = "cuda compiled" if settings.compile else "cuda"
        key = [graphs.folder.name, wishes, description()]
    elif settings.runtime in ("onnx", "torch") or (settings.runtime is None and only_one):
        return plain
    else:
        key = [graphs.folder.name, wishes, cpu_description(), runtime_versions()]
    arguments |= {"graphs": graphs.folder, "facts": graphs.facts, **wishes}
    label = f"{name} (timing the runtimes)"
    choice = prepare(settings.cache_dir, f"{name}-choice", key, chooser, label, **arguments)
    return Backend(**choice.facts["backend"] | {"precompiled": tuple(choice.folder.iterdir())})


def choose(
    load: Callable[[Backend], Renderer],
    references: Sequence[Floats],
    sample_rate: int,
    most_log_mel_db: float,
    runtime: str | None,
    *,
    exact: bool,
) -> dict[str, Any]:
    """`load` gives a function that renders the references' texts with that backend."""
    backends = candidates(runtime, exact=exact)
    passing: dict[Backend, Renderer] = {}
    trials = {}
    for backend in backends:
        try:
            render = load(backend)
            found = difference(references, render(), sample_rate)
        except Exception as error:
            if backend is backends[0] or isinstance(error, FirstwordError):
                raise
            raise_if_shortage(error)  # The choice is kept, so only a lasting failure may decide it.
            # A CPU may lack a kernel, and a slim image the compiler that torch.compile needs.
            log.warning("%s will not be used, since it failed: %s", backend, error)
            continue
        trials[str(backend)] = asdict(found)
        passes = found.passes(most_log_mel_db) or (backend.exact and backend.device == "cpu")
        if backend is backends[0] and not passes:
            raise FirstwordError(
                f"{backend} does not make the model's audio ({found}): use --device cpu, "
                "and report this with what `firstword doctor` prints"
            )
        if passes:
            passing[backend] = render
    best, best_seconds = backends[0], float("inf")
    for backend, seconds in _seconds(passing).items():
        trials[str(backend)]["seconds"] = seconds
        if seconds < best_seconds * WORTHWHILE:
            best, best_seconds = backend, seconds
    return {"backend": asdict(best), "trials": trials}


def _seconds(renderers: dict[Backend, Renderer]) -> dict[Backend, float]:
    """They take turns, by processor time on a CPU, so that other work does not decide."""
    on_cpu = next(iter(renderers)).device == "cpu"
    timer, rounds = (time.process_time, 4) if on_cpu else (time.perf_counter, 20)
    times: dict[Renderer, list[float]] = {render: [] for render in renderers.values()}
    for done in range(rounds):
        if done >= 2 and sum(map(sum, times.values())) > TIMING_SECONDS:
            break
        for render, taken in times.items():
            taken.append(timeit.timeit(render, timer=timer, number=1))
    return {backend: min(times[render]) for backend, render in renderers.items()}


def runtime_versions() -> list[str]:
    return [
        package.version
        for name in ("onnxruntime", "openvino")
        for package in importlib.metadata.distributions(name=name)
    ]
