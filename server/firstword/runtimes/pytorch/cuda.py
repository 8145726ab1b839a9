"""All that is particular to CUDA."""

import functools
import gc
import warnings
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

Work = Callable[[], Sequence[Tensor]]


def obstacle() -> str | None:
    """Why no GPU can be used, and the remedy."""
    if torch.version.cuda is None:
        return (
            f"PyTorch {torch.__version__} was built without CUDA. "
            "Install a CUDA build of it (see pytorch.org), or use --device cpu"
        )
    try:
        with warnings.catch_warnings(action="ignore"):  # The error below says it again.
            # Unlike `is_available`, this also finds a GPU that is full or that has no kernels.
            torch.ones(1, device="cuda").sum().item()
            torch.backends.cudnn.version()  # type: ignore[no-untyped-call]  # Raises on a mismatch.
    except Exception as error:  # Not all of torch's are RuntimeErrors.
        return (
            f"{str(error).partition(chr(10))[0]}. Check that `nvidia-smi` lists a GPU with free "
            f"memory and a driver for CUDA {torch.version.cuda}, that CUDA_VISIBLE_DEVICES does "
            "not hide it, and that a container was started with `--gpus all`"
        )
    return None


def description() -> dict[str, str]:
    gpu = torch.cuda.get_device_properties(0)
    return {
        "gpu": gpu.name,
        "memory": f"{gpu.total_memory / 2**30:.0f} GiB",
        "capability": f"{gpu.major}.{gpu.minor}",
        "torch": str(torch.__version__),
        "cuda": str(torch.version.cuda),
        "cudnn": str(torch.backends.cudnn.version()),  # type: ignore[no-untyped-call]
    }


@functools.cache
def _side_stream() -> torch.cuda.Stream:
    """Capture needs one, and graphs can share memory only if it is the same."""
    return torch.cuda.Stream()  # type: ignore[no-untyped-call]


class Recorder:
    """Captures one network's work as CUDA graphs.

    They share a pool of memory, so a replay may overwrite another's outputs. That is safe in any
    order, because inputs lie outside the pool and outputs are copied before the next replay.
    """

    def __init__(self) -> None:
        torch.backends.cudnn.benchmark = True  # It searches at a shape's first run, in warm-up.
        # Or float32 keeps only 10 bits. NVIDIA's images turn it on for matrix products too.
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
        gc.collect()  # Collecting an old graph during a capture would spoil the capture.
        self._pool = torch.cuda.graph_pool_handle()

    def __call__(self, work: Work) -> Work:
        stream, graph = _side_stream(), torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(2):  # What a library sets up at first use cannot be captured.
                work()
        # cuBLAS's workspace must lie in the graph's own pool. Otherwise it is the stream's, and
        # torch frees it when any graph of that stream is dropped, as with a voice that is replaced.
        torch.cuda.synchronize()
        torch._C._cuda_clearCublasWorkspaces()
        try:
            with torch.cuda.graph(graph, self._pool, stream, capture_error_mode="thread_local"):
                outputs = work()
        finally:
            torch._C._cuda_clearCublasWorkspaces()

        def replay() -> Sequence[Tensor]:
            graph.replay()
            return outputs

        replay()  # The first one uploads the graph.
        torch.cuda.synchronize()
        return replay
