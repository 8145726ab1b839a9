"""What capture needs of our code, checked with no GPU. It says nothing of CUDA's own calls."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from firstword.audio.quality import snr_db
from firstword.core.admission import Admission
from firstword.core.costs import Costs
from firstword.engines.engine import EngineSettings
from firstword.engines.kokoro.networks import prepared_graphs
from firstword.engines.loading import load_engine
from firstword.engines.pipeline import render
from firstword.engines.slot_pipeline import SlotPipeline
from firstword.engines.windows import Stage
from firstword.runtimes import StepControl
from firstword.runtimes.backends import Backend
from firstword.runtimes.pytorch import LAYOUTS, Buckets, Layout
from firstword.runtimes.pytorch.program import Program
from firstword.runtimes.pytorch.replays import RECORDERS
from firstword_bench.gpu_checks import LEAST_SNR_DB, PIPER_VOICE, alone, in_a_crowd

aten = torch.ops.aten
HOST_WORK = (aten._local_scalar_dense, aten.nonzero, aten.lift_fresh, aten.is_nonzero)


class Recording(TorchDispatchMode):
    """Like a CUDA graph, it repeats the same kernels on the same memory, and no Python."""

    def __init__(self, work):
        super().__init__()
        self.calls = []
        with self:
            self.outputs = work()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        assert function.overloadpacket not in HOST_WORK
        result = function(*args, **kwargs or {})
        if not function.is_view:
            self.calls.append((function, args, kwargs or {}, result))
        return result

    def __call__(self):
        for function, args, kwargs, result in self.calls:
            fresh = tree_leaves(function(*args, **kwargs))
            for fixed, values in zip(tree_leaves(result), fresh, strict=True):
                fixed.copy_(values)
        return self.outputs


def small_layout(longest):
    return Layout(
        LAYOUTS["cpu"].device, Buckets((1, 4), (longest,), 256), Buckets((1, 2), (16,), 32), 4
    )


def test_recordings_serve_every_request(cache_dir, reference, monkeypatch):
    monkeypatch.setitem(RECORDERS, "cpu", lambda: Recording)
    monkeypatch.setitem(LAYOUTS, "cpu", small_layout(32))
    engine = load_engine(PIPER_VOICE, EngineSettings(cache_dir, runtime="torch"))
    monkeypatch.delattr(Program, "__call__")
    texts = ["Yes.", "Not yet.", "Oh"]
    for text, audio in zip(texts, in_a_crowd(engine, texts), strict=True):
        assert snr_db(alone(reference, text), audio) >= LEAST_SNR_DB


def test_kokoro_needs_no_value_on_the_host_and_no_tensor_from_it(cache_dir, monkeypatch):
    """A `meta` tensor has no values to read, and does not mix with the host's."""
    recorded = []

    def record(work):
        recorded.append(Recording(work).outputs[0].shape)
        return work

    monkeypatch.setitem(RECORDERS, "meta", lambda: record)
    monkeypatch.setitem(
        LAYOUTS, "meta", Layout(None, Buckets((2,), (4,), 8), Buckets((2,), (16,), 32), 2)
    )
    graphs = prepared_graphs(cache_dir)
    stages = [Stage(**stage) for stage in graphs.facts["stages"]]
    paths = [graphs.folder / f"stage{index}.onnx" for index in range(len(stages))]
    backend = Backend("torch", device="meta", float16=True)
    for name in ("text", "prosody", "decoder"):
        backend.load(graphs.folder / f"{name}.onnx")
    SlotPipeline(stages, paths, backend, exact_end=True)
    assert recorded == [(2, 4, 1), (2, 4, 2), (2, 8, 512), (2, 16 * 300)]


def test_the_compiler_takes_a_step_as_one_graph(reference, monkeypatch):
    graphs, compile_ = [], torch.compile

    def keep(graph, _):
        graphs.append(graph)
        return graph

    monkeypatch.setattr(torch, "compile", lambda f, **options: compile_(f, backend=keep, **options))
    network = reference._network
    paths = [network.folder / f"stage{index}.onnx" for index in range(len(network.stages))]
    rows = np.random.default_rng(0).standard_normal((5, 192), np.float32)
    expected, audio = (
        render(pipeline, pipeline.begin(rows), StepControl())
        for pipeline in (
            network.pipeline,
            SlotPipeline(network.stages, paths, Backend("torch", compiled=True)),
        )
    )
    assert len(graphs) == 1
    assert snr_db(expected, audio) >= LEAST_SNR_DB


@given(st.sampled_from(["segments", "steps"]), st.integers(1, 100), st.integers(1, 2000))
def test_all_work_fits_a_shape_that_was_prepared(kind, batch, length):
    buckets = getattr(LAYOUTS["cuda"], kind)
    shape = buckets.fit(batch, length)
    assert shape in buckets.shapes()
    assert shape[1] >= min(length, buckets.lengths[-1])
    assert shape[0] * shape[1] <= buckets.most_rows


def test_device_memory_does_not_grow(cache_dir):
    if not torch.cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")
    engine = load_engine(PIPER_VOICE, EngineSettings(cache_dir, device="cuda"))
    before = torch.cuda.memory_stats()["allocation.all.allocated"]
    in_a_crowd(engine, [f"There are {count} of them." for count in range(200)])
    assert torch.cuda.memory_stats()["allocation.all.allocated"] == before


def test_with_every_slot_in_use_only_newcomers_are_refused():
    layout, costs = LAYOUTS["cuda"], Costs()
    admission = Admission(layout.device)
    for stream in range(layout.slots):
        assert admission.admits(stream, costs, now=0)
        admission.hold(stream, costs, until=1)
    assert not admission.admits("newcomer", costs, now=0)
    assert admission.admits(0, costs, now=0)
    admission.release(0)
    assert admission.admits("newcomer", costs, now=0)
