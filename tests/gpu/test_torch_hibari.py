"""hibari on torch makes ONNX Runtime's audio, whatever else is in the batch."""

import pytest

from firstword.audio.quality import snr_db
from firstword.engines.engine import EngineSettings
from firstword.engines.loading import load_engine
from firstword.runtimes.pytorch import LAYOUTS
from firstword_bench.gpu_checks import LEAST_SNR_DB
from firstword_bench.gpu_hibari import hibari_checks
from tests.hibari.test_hibari_early import in_parts

pytest.importorskip("torch")

TEXTS = ["Oh", "The oven is hot.", "Shall I lock the back door, or is someone still outside?"]


def test_each_network_in_a_batch(cache_dir, device):
    engine = load_engine("heart", EngineSettings(cache_dir, True, "torch", device))
    reference = load_engine("heart", EngineSettings(cache_dir, exact=True))
    found = dict(hibari_checks(engine, reference, TEXTS))
    assert len(found) == 4
    assert min(found.values()) >= LEAST_SNR_DB, found
    _, pieces = in_parts(engine, [(2, 1), (6, 4)])
    assert all(map(len, pieces))


def test_a_recording_of_each_step_serves_every_request(cache_dir, monkeypatch):
    from firstword.runtimes.pytorch.program import Program
    from firstword.runtimes.pytorch.replays import RECORDERS
    from firstword_bench.gpu_checks import alone
    from tests.gpu.test_torch_capture import Recording, small_layout

    settings = EngineSettings(cache_dir, runtime="torch")
    monkeypatch.setitem(LAYOUTS, "cpu", small_layout(64))
    expected = alone(load_engine("heart", settings), "Oh")
    monkeypatch.setitem(RECORDERS, "cpu", lambda: Recording)
    engine = load_engine("heart", settings)
    monkeypatch.delattr(Program, "__call__")
    assert snr_db(expected, alone(engine, "Oh")) >= LEAST_SNR_DB
