"""The same voice, a sentence at a time, in the ways that people usually run it on a GPU."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from hibari import Hibari
from torch import Tensor

from firstword.audio import Floats
from firstword.engines.engine import EngineSettings
from firstword.engines.hibari.catalogue import voice_path
from firstword.engines.kokoro.catalogue import model_file
from firstword.engines.loading import load_engine
from firstword.engines.piper.catalogue import own_voice, published_voice
from firstword.engines.piper.networks import ENCODER_FILE, stage_file
from firstword.runtimes.pytorch.program import Program
from firstword_bench.gpu_checks import alone, begin

Speaker = Callable[[str], Floats]
PROVIDERS = {
    "cuda": ("CUDAExecutionProvider", "TensorrtExecutionProvider"),
    "cpu": ("CPUExecutionProvider",),
}


def baselines(engine: Any, voice: str, settings: EngineSettings) -> Iterator[tuple[str, Speaker]]:
    """Each does the engine's own text work, so that they differ only in running the model."""
    if engine.voice.engine == "hibari":
        model = Path(voice) if voice.endswith(".onnx") else voice_path(voice, settings.cache_dir)
        stock = Hibari(model=str(model))  # It has no way to use a GPU.
        yield (
            "stock hibari, on the CPU",
            lambda text: stock.from_ids(begin(engine, text).script.ids),
        )
        return
    if engine.voice.engine == "piper":
        yield "eager PyTorch", _piper_on_torch(engine, settings.device, lambda function: function)
        if settings.compile:
            yield "torch.compile", _piper_on_torch(engine, settings.device, torch.compile)
        own = voice.endswith(".onnx")
        model = (
            own_voice(Path(voice)) if own else published_voice(voice, settings.cache_dir)
        ).model
    else:
        exact = load_engine(
            voice, EngineSettings(settings.cache_dir, True, "torch", settings.device)
        )
        yield "PyTorch, --precision exact", lambda text: alone(exact, text)
        model = model_file(settings.cache_dir)
    for provider in PROVIDERS[settings.device]:
        if provider in onnxruntime.get_available_providers():
            # TensorRT leaves what it cannot run to the CUDA provider.
            providers = list(dict.fromkeys([provider, PROVIDERS[settings.device][0]]))
            session = onnxruntime.InferenceSession(model, providers=providers)
            if session.get_providers()[0] == provider:  # It drops one that lacks its libraries.
                yield f"ONNX Runtime, {provider}", _published(engine, session)


def _piper_on_torch(engine: Any, device: str, compiler: Callable[[Any], Any]) -> Speaker:
    network, dtype = engine._network, torch.half if device == "cuda" else torch.float
    encoder = Program(network.folder / ENCODER_FILE, device)
    stages = [
        (stage, Program(network.folder / stage_file(index), device, dtype))
        for index, stage in enumerate(network.stages)
    ]

    def synthesise(x: Tensor, speaker: Tensor) -> Tensor:
        for stage, program in stages:
            rows, y = x.shape[1] * stage.factor, program({"x": x, "speaker": speaker})[0]
            x = y.narrow(1, (y.shape[1] - rows) // 2, rows)
        return x.flatten().float()

    encode, decode = compiler(lambda feed: encoder(feed)), compiler(synthesise)

    def speak(text: str) -> Floats:
        script = begin(engine, text).script
        ids, speaker = (torch.tensor([v], device=device) for v in (script.ids, script.speaker))
        mask = torch.ones((*ids.shape, 1), device=device)
        random = torch.Generator(device).manual_seed(0)  # Or each run has a new, cold shape.
        noise = torch.randn((*ids.shape, 2), generator=random, device=device)
        feed = {"ids": ids, "mask": mask, "noise": noise * script.duration_noise}
        for tensor in feed.values():  # With `dynamic=True` the weights' sizes would vary too.
            torch._dynamo.maybe_mark_dynamic(tensor, 1)
        mean, spread, durations = encode(feed | {"speaker": speaker})
        frames = (durations.flatten() * script.length_scale).ceil().long()
        mean, spread = torch.cat([mean, spread]).repeat_interleave(frames, dim=1)
        latent = mean + torch.randn_like(mean) * spread * script.noise
        latent = latent[None].to(dtype)
        torch._dynamo.maybe_mark_dynamic(latent, 1)
        audio: Floats = decode(latent, speaker).cpu().numpy()
        return audio

    return speak


def _published(engine: Any, session: onnxruntime.InferenceSession) -> Speaker:
    def speak(text: str) -> Floats:
        speech = begin(engine, text)
        feed: dict[str, np.ndarray]
        if engine.voice.engine == "piper":
            script = speech.script
            feed = {
                "input": np.array([script.ids]),
                "input_lengths": np.array([len(script.ids)]),
                # With no noise in the durations, a timed run has the shapes of its warm-up.
                "scales": np.array([script.noise, script.length_scale, 0], np.float32),
                "sid": np.array([script.speaker]),
            }
        else:
            script, speed = speech.scripts[0], np.ones(1, np.float32)
            feed = {
                "input_ids": np.array([script.ids]),
                "style": script.style[None],
                "speed": speed,
            }
        audio: Floats = session.run(None, {i.name: feed[i.name] for i in session.get_inputs()})[0]
        return audio.ravel()

    return speak
