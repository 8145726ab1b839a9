"""ONNX Runtime: float32, on any CPU."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
import onnxruntime

from firstword.audio import Floats
from firstword.runtimes import Copies, Feed, StepControl
from firstword.runtimes.cpus import threads_for_one_stream

SHARED_WEIGHT = "weight-"  # An input so named is the array in that file, beside the graph.
_weights: WeakValueDictionary[Path, Floats] = WeakValueDictionary()


class OnnxRuntime:
    def __init__(self, one_core_forms: Sequence[Path] = ()) -> None:
        """Each of those stands in for the graph of its name, in a run on a single core."""
        self._forms = {path.name: path for path in one_core_forms}

    def load(
        self, graph: Path, copies: Copies = Copies.ALL, lengths: Sequence[int] = ()
    ) -> "OnnxNetwork":
        threads = 1 if copies is Copies.FEW else None
        form = self._forms.get(graph.name)
        return OnnxNetwork(graph, one_copy=copies is Copies.ONE, threads=threads, one_core=form)


class OnnxNetwork:
    """A session's threads are fixed, so there is one for all cores and one for a single core.

    With `one_copy`, the first serves for both: half the memory, and a little slower under load.
    """

    rows_at_once = 1

    def __init__(
        self,
        graph: Path,
        *,
        one_copy: bool = False,
        threads: int | None = None,
        one_core: Path | None = None,
    ) -> None:
        threads = threads or threads_for_one_stream()
        self._all_cores = open_session(graph, threads, spin=not one_copy)
        shares = one_copy or (threads == 1 and not one_core)
        self._one_core = self._all_cores if shares else open_session(one_core or graph, 1)
        names = {value.name for value in self._all_cores.get_inputs()}
        shared = (name for name in names if name.startswith(SHARED_WEIGHT))
        self._weights = {name: _weight(graph.with_name(f"{name}.npy")) for name in shared}
        self.inputs = frozenset(names - self._weights.keys())

    def run(self, feed: Feed, control: StepControl) -> Sequence[Floats]:
        session = self._all_cores if control.all_cores else self._one_core
        options = onnxruntime.RunOptions()
        options.log_severity_level = 4  # It reports an interruption as an error.
        control.interrupt = partial(setattr, options, "terminate", True)
        control.check()
        try:
            outputs: list[Floats] = session.run(None, {**feed, **self._weights}, options)
        except Exception:
            control.check()
            raise
        return outputs


def _weight(path: Path) -> Floats:
    held = _weights.get(path)
    return _weights.setdefault(path, np.load(path)) if held is None else held


def open_session(
    graph: Path | bytes, threads: int, *, spin: bool = False
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_cpu_mem_arena = False  # An arena keeps its peak for ever.
    options.enable_mem_pattern = False  # So does its plan for each shape.
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spin)))
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Idle costs no CPU.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
