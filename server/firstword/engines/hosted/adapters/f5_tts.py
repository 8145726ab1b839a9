"""F5-TTS: clones a voice from a clip, a segment at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

if TYPE_CHECKING:
    from firstword.engines.hosted.worker import Clip, Job, Samples, Setup

WINDOW_SECONDS = 22  # The clip and the new speech together, as its makers limit them.
LONGEST_CLIP_SECONDS = 15


class F5Tts:
    packages = ("f5-tts>=1.1.22,<1.2",)
    licences: ClassVar = {
        "code": "MIT",
        "SWivid/F5-TTS": "CC-BY-NC-4.0, which forbids commercial use",
        "charactr/vocos-mel-24khz": "MIT",
    }
    settings: ClassVar = {
        "model": "SWivid/F5-TTS@84e5a410d9cead4de2f847e7c9369a6440bdfaca",
        "checkpoint": "F5TTS_v1_Base/model_1250000.safetensors",
        "vocabulary": "F5TTS_v1_Base/vocab.txt",
        "architecture": "F5TTS_v1_Base",
        "vocoder": "charactr/vocos-mel-24khz@0feb3fdd929bcd6649e0e7c5a688cf7dd012ef21",
        "languages": ["en", "zh"],
        "reference": "",
        "transcript": "",  # Without one, it would fetch Whisper.
        "steps": 32,
        "guidance": 2.0,
    }
    controls = ("speed", "seed")

    def __init__(self, setup: Setup) -> None:
        self._settings = settings = setup.settings
        if settings["steps"] < 1:
            raise ValueError("`steps` must be at least 1")
        self._prompts = {style: self._prompt(clip) for style, clip in setup.clips.items()}

        from f5_tts.api import F5TTS

        folder = setup.folder(settings["model"], settings["checkpoint"], settings["vocabulary"])
        vocoder = setup.folder(settings["vocoder"], "config.yaml", "pytorch_model.bin")
        self._tts = F5TTS(
            model=settings["architecture"],
            ckpt_file=str(folder / settings["checkpoint"]),
            vocab_file=str(folder / settings["vocabulary"]),
            vocoder_local_path=str(vocoder),
            device=setup.device,
        )
        setup.check_before(self._tts.ema_model.transformer)
        self.sample_rate = self._tts.target_sample_rate
        self.languages = settings["languages"]
        self.styles = [style for style in setup.clips if style]

    @staticmethod
    def _prompt(clip: Clip) -> tuple[Any, str, float]:
        """Not by `preprocess_ref_audio_text`, which cuts a long clip but not its transcript."""
        import torch
        from f5_tts.infer.utils_infer import target_sample_rate
        from torchaudio.functional import resample

        samples, rate = clip.read()
        if (seconds := len(samples) / rate) > LONGEST_CLIP_SECONDS:
            raise ValueError(
                f"the limit on a clip is {LONGEST_CLIP_SECONDS} seconds, and one has "
                f"{seconds:.0f}: cut it and its transcript"
            )
        audio = resample(torch.from_numpy(samples)[None], rate, target_sample_rate)
        text = clip.transcript + ("" if clip.transcript[-1] in ".!?。！？" else ".")
        most_bytes = len(text.encode()) / seconds * (WINDOW_SECONDS - seconds)
        return (audio, target_sample_rate), text, most_bytes

    def speak(self, job: Job) -> Samples:
        from f5_tts.infer.utils_infer import chunk_text, infer_batch_process

        audio, transcript, most_bytes = self._prompts[job.style]
        # A run that was stopped leaves its text behind, for the next run to speak.
        self._tts.ema_model.transformer.clear_cache()
        pieces = infer_batch_process(
            audio,
            transcript,
            chunk_text(job.text, max_chars=int(most_bytes * job.speed)),
            self._tts.ema_model,
            self._tts.vocoder,
            mel_spec_type=self._tts.mel_spec_type,
            progress=None,
            nfe_step=self._settings["steps"],
            cfg_strength=self._settings["guidance"],
            speed=job.speed,
            device=self._tts.device,
            streaming=True,  # This only slices finished audio, but it stays on this thread.
        )
        return np.concatenate([piece for piece, _ in pieces])
