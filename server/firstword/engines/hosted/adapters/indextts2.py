"""IndexTTS2: clones a voice from a clip, with emotion from another clip or from a vector."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import numpy as np

if TYPE_CHECKING:
    from firstword.engines.hosted.worker import Job, Samples, Setup

FULL_SCALE = 32767  # It yields floats, but on the scale of 16-bit samples.
CODEC, SPEAKER_ENCODER = "semantic_codec/model.safetensors", "campplus_cn_common.bin"


class IndexTts2:
    packages = ()  # Its makers publish none.
    licences: ClassVar = {
        "code and IndexTeam/IndexTTS-2": "bilibili Model Use License, which restricts some uses",
        "the four models that it builds on": "their own, given on each one's page: "
        "facebook/w2v-bert-2.0, amphion/MaskGCT (non-commercial), funasr/campplus and "
        "nvidia/bigvgan_v2_22khz_80band_256x",
    }
    settings: ClassVar = {
        "model": "IndexTeam/IndexTTS-2@740dcaff396282ffb241903d150ac011cd4b1ede",
        "semantic_model": "facebook/w2v-bert-2.0@da985ba0987f70aaeb84a80f2851cfac8c697a7b",
        "semantic_codec": "amphion/MaskGCT@265c6cef07625665d0c28d2faafb1415562379dc",
        "speaker_encoder": "funasr/campplus@e4b6ede7ce16997aff4ae69fbca1f0175e2afede",
        "vocoder": "nvidia/bigvgan_v2_22khz_80band_256x@633ff708ed5b74903e86ff1298cf4a98e921c513",
        "reference": "",
        "style_weight": 1.0,
        "half_precision": False,
    }
    sample_rate = 22050
    languages = ("en", "zh")
    controls = ("seed",)
    # In the order of its vector.
    emotions = ("happy", "angry", "sad", "afraid", "disgusted", "melancholic", "surprised", "calm")

    def __init__(self, setup: Setup) -> None:
        from indextts.infer_v2 import IndexTTS2

        settings, self._clips = setup.settings, setup.clips
        folder = setup.folder(settings["model"], "config.yaml", "*.pth", "*.pt", "*.model")
        # Left to find these itself, it probes the network and may choose another hub.
        helpers = {
            "w2v_bert": setup.folder(settings["semantic_model"], "*.json", "*.safetensors"),
            "semantic_codec": setup.folder(settings["semantic_codec"], CODEC) / CODEC,
            "campplus": setup.folder(settings["speaker_encoder"], SPEAKER_ENCODER)
            / SPEAKER_ENCODER,
            "bigvgan": setup.folder(settings["vocoder"], "config.json", "bigvgan_generator.pt"),
        }
        self._tts = IndexTTS2(
            cfg_path=str(folder / "config.yaml"),
            model_dir=str(folder),
            use_fp16=settings["half_precision"],
            device=setup.device,
            use_qwen_emo=False,
            aux_paths={name: str(path) for name, path in helpers.items()},
        )
        setup.check_before(self._tts.gpt.inference_model, self._tts.s2mel.models["cfm"].estimator)
        self._weight = settings["style_weight"]
        self.styles = [style for style in setup.clips if style]

    def speak(self, job: Job) -> Samples:
        vector = [job.emotion.get(name, 0.0) for name in self.emotions]
        pieces = self._tts.infer(
            spk_audio_prompt=self._clips[""].path,  # It keeps the last clip's encoding.
            text=job.text,
            output_path=None,
            emo_audio_prompt=self._clips[job.style].path if job.style else None,
            emo_alpha=self._weight if job.style else 1.0,
            emo_vector=self._tts.normalize_emo_vec(vector) if any(vector) else None,
            stream_return=True,
        )
        samples: Samples = np.concatenate([piece[0].float().numpy() for piece in pieces])
        return samples / FULL_SCALE
