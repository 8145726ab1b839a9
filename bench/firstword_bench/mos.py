"""Microsoft's Distill-MOS, which predicts how listeners would score a clip, from 1 to 5."""

import contextlib
import functools
import importlib.util
import io
import sys
import types
from typing import Any

import soxr

from firstword.audio import Floats
from firstword.errors import FirstwordError

SAMPLE_RATE = 16_000


def score(samples: Floats, sample_rate: int) -> float:
    import torch

    clip = torch.from_numpy(soxr.resample(samples, sample_rate, SAMPLE_RATE))
    with torch.inference_mode():
        return float(_model()(clip[None]))


@functools.cache
def _model() -> Any:
    if not importlib.util.find_spec("distillmos"):
        raise FirstwordError("Distill-MOS is missing: pip install --no-deps distillmos xls-r-sqa")
    # Only its command line uses torchaudio, which has no build for the newest torch.
    absent = not importlib.util.find_spec("torchaudio")
    if absent:
        sys.modules["torchaudio"] = types.ModuleType("torchaudio")
    try:
        import distillmos
    finally:
        if absent:
            del sys.modules["torchaudio"]
    with contextlib.redirect_stdout(io.StringIO()):
        return distillmos.ConvTransformerSQAModel().eval()
