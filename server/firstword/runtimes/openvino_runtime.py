"""OpenVINO: bfloat16 and int8 on x86-64."""

import functools
import itertools
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from firstword.audio import Floats
from firstword.runtimes import Copies, Feed, StepControl
from firstword.runtimes.cpus import cpu_device, threads_for_one_stream


@functools.cache
def _core() -> Any:
    # Importing the model converter reports usage over the network. This keeps it from loading.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino

    return openvino.Core()


def has_bfloat16() -> bool:
    return "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


class OpenVinoRuntime:
    def __init__(self, *, bfloat16: bool, precompiled: Sequence[Path] = ()) -> None:
        self._precision, self._precompiled = "bf16" if bfloat16 else "f32", precompiled

    def load(
        self, graph: Path, copies: Copies = Copies.ALL, lengths: Sequence[int] = ()
    ) -> "OpenVinoNetwork":
        return OpenVinoNetwork(graph, self._precision, copies, lengths, self._precompiled)


class OpenVinoNetwork:
    """A model compiled for one length is up to a third faster than one that takes any.

    The latter also pays milliseconds and megabytes for each new length, so callers keep to a few.
    """

    def __init__(
        self,
        graph: Path,
        precision: str,
        copies: Copies,
        lengths: Sequence[int],
        precompiled: Sequence[Path],
    ) -> None:
        self._saved = {path.name: path for path in precompiled}
        self._graph, self._precision, self._lengths = graph, precision, frozenset(lengths)
        workers, self._threads = cpu_device().workers, threads_for_one_stream()
        # A model with one stream runs on its caller's thread. Several streams share one copy of
        # the weights, but each run is then handed to another thread and back.
        self._copies = workers if copies is Copies.PER_WORKER else 1
        self._streams = workers if copies is Copies.ALL else 1
        self.rows_at_once = min(self._copies, self._threads)
        self._local, self._callers = threading.local(), itertools.count()
        self._models: dict[tuple[int | None, bool, int], Any] = {}
        spreads = {False, self._streams > 1}
        shapes: Sequence[int | None] = lengths or (None,)
        for key in itertools.product(shapes, spreads, range(self.rows_at_once)):
            self.inputs = frozenset(port.any_name for port in self._compiled(*key).inputs)

    def run(self, feed: Feed, control: StepControl) -> Sequence[Floats]:
        control.check()
        length = feed["x"].shape[1] if self._lengths else None
        shape = length if length in self._lengths else None, control.all_cores and self._streams > 1
        rows = len(next(iter(feed.values()))) if self._lengths or self._copies > 1 else 1
        requests = [self._request(*shape, row) for row in range(rows)]
        for row, request in enumerate(requests[1:], 1):
            request.start_async({name: x[row : row + 1] for name, x in feed.items()}, None, True)
        first = feed if rows == 1 else {name: x[:1] for name, x in feed.items()}
        outputs = requests[0].infer(first, share_inputs=True, share_outputs=True).values()
        if rows == 1:
            return list(outputs)
        for request in requests[1:]:
            request.wait()
        results = ([tensor.data for tensor in request.output_tensors] for request in requests)
        return [np.concatenate(parts) for parts in zip(*results, strict=True)]

    def _request(self, length: int | None, spread: bool, row: int) -> Any:
        """This thread's own, on its own copy for the first row and on the next ones for others."""
        mine: dict[Any, Any] = self._local.__dict__
        if not mine:
            mine["copy"] = next(self._callers)
        if (key := (length, spread, row)) not in mine:
            compiled = self._compiled(length, spread, (mine["copy"] + row) % self._copies)
            mine[key] = compiled.create_infer_request()
        return mine[key]

    def save(self, folder: Path) -> None:
        """For `precompiled`, on this type of CPU. Loading is then four times as quick."""
        for length in (None, *self._lengths):
            exported = self._compiled(length, False, 0).export_model()
            (folder / self._file_name(length)).write_bytes(exported.getvalue())

    def _file_name(self, length: int | None) -> str:
        return f"{self._graph.stem}.{length or 'any'}.blob"

    def _compiled(self, length: int | None, spread: bool, copy: int) -> Any:
        if (key := (length, spread, copy)) not in self._models:
            settings = {
                "INFERENCE_PRECISION_HINT": self._precision,
                "INFERENCE_NUM_THREADS": self._threads if spread else self._streams,
                "NUM_STREAMS": 1 if spread else self._streams,
                "ENABLE_CPU_PINNING": False,
                "ENABLE_HYPER_THREADING": True,
            }
            if saved := self._saved.get(self._file_name(length)):
                self._models[key] = _core().import_model(saved.read_bytes(), "CPU", settings)
            else:
                model = _core().read_model(self._graph)
                if length:
                    model.reshape({port.any_name: _fixed(port, length) for port in model.inputs})
                self._models[key] = _core().compile_model(model, "CPU", settings)
        return self._models[key]


def _fixed(port: Any, length: int) -> list[int]:
    """An input's shape for a batch of one. Any other open axis is time."""
    return [
        1,
        *(size.get_length() if size.is_static else length for size in port.partial_shape[1:]),
    ]
