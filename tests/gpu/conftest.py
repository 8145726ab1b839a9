import pytest

from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine
from firstword_bench.gpu_checks import PIPER_VOICE


@pytest.fixture(scope="module", autouse=True)
def torch_threads():
    """Loading a voice leaves torch one thread, and other tests want them all."""
    torch = pytest.importorskip("torch")
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module", params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")
    return request.param


@pytest.fixture(scope="module")
def reference(cache_dir):
    return load_engine(PIPER_VOICE, EngineSettings(cache_dir, exact=True))


@pytest.fixture(scope="module")
def piper(cache_dir, device):
    return load_engine(PIPER_VOICE, EngineSettings(cache_dir, True, "torch", device))
