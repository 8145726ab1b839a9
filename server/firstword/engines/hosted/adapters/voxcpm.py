"""VoxCPM 1.5: clones a voice from a clip, and streams."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from firstword.engines.hosted.worker import Clip, Job, Samples, Setup


class VoxCpm:
    packages = ("voxcpm>=2.0.3,<2.1",)
    licences: ClassVar = {"code": "Apache-2.0", "openbmb/VoxCPM1.5": "Apache-2.0"}
    settings: ClassVar = {
        "model": "openbmb/VoxCPM1.5@8cdc403854cda0e3af12252d27da038fda5982ac",
        "reference": "",  # Without one, every segment would be in a different voice.
        "transcript": "",
        "steps": 10,
        "guidance": 2.0,
        "compile": False,
    }
    languages = ("en", "zh")
    controls = ("seed",)

    def __init__(self, setup: Setup) -> None:
        from voxcpm import VoxCPM
        from voxcpm.model import VoxCPMModel

        self._settings = setup.settings
        if self._settings["steps"] < 1:
            raise ValueError("`steps` must be at least 1")
        self._model = VoxCPM(
            str(setup.folder(self._settings["model"])),
            enable_denoiser=False,
            optimize=self._settings["compile"],
            device=setup.device,
        ).tts_model
        if not isinstance(self._model, VoxCPMModel):
            raise ValueError("`model` is a VoxCPM 2, which is not supported: give a VoxCPM 1.5")
        self.sample_rate = self._model.sample_rate
        self.styles = [style for style in setup.clips if style]
        self._prompts = {style: self._encode(clip) for style, clip in setup.clips.items()}

    def _encode(self, clip: Clip) -> dict[str, Any]:
        """What `build_prompt_cache` gives, without the system's FFmpeg that it reads files with."""
        import torch
        from torchaudio.functional import resample

        model, (samples, rate) = self._model, clip.read()
        audio = resample(torch.from_numpy(samples)[None], rate, self.sample_rate)
        short_by = -audio.shape[1] % (model.patch_size * model.chunk_size)
        with torch.inference_mode():
            audio = torch.nn.functional.pad(audio, (short_by, 0)).to(model.device)
            latents = model.audio_vae.encode(audio, self.sample_rate)[0].cpu()
        patches = latents.T.unflatten(0, (-1, model.patch_size))
        # The text to speak is appended to the transcript as it stands.
        space = " " if clip.transcript[-1].isascii() else ""
        return {"prompt_text": clip.transcript + space, "audio_feat": patches}

    def speak(self, job: Job) -> Iterator[Samples]:
        stream = self._model.generate_with_prompt_cache_streaming(
            target_text=job.text,
            prompt_cache=self._prompts[job.style],
            inference_timesteps=self._settings["steps"],
            cfg_value=self._settings["guidance"],
        )
        with contextlib.closing(stream):
            for audio, _, _ in stream:
                yield audio[0].numpy()
