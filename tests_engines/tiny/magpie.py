"""A Magpie with two speakers and two languages, and its codec, with random weights."""

import json
import tarfile
from pathlib import Path

import numpy as np
import torch
from nemo.collections.tts.models import AudioCodecModel, MagpieTTSModel
from omegaconf import OmegaConf


def part(place, **arguments):
    return {"_target_": f"nemo.collections.{place}", **arguments}


torch.manual_seed(0)
Path("model").mkdir()
MODULES, LOSSES = "tts.modules.audio_codec_modules", "tts.losses.audio_codec_loss"
TOKENIZERS = "common.tokenizers.text_to_speech.tts_tokenizers"
rates = [8, 8, 4, 4]
codec = {
    "sample_rate": 22_050,
    "samples_per_frame": 1024,
    "audio_encoder": part(
        f"{MODULES}.HiFiGANEncoder", encoded_dim=4, down_sample_rates=rates, base_channels=2
    ),
    "audio_decoder": part(
        f"{MODULES}.HiFiGANDecoder", input_dim=4, up_sample_rates=rates, base_channels=64
    ),
    "vector_quantizer": part(
        f"{MODULES}.GroupFiniteScalarQuantizer", num_groups=2, num_levels_per_group=[16, 16]
    ),
    "generator_loss": part(f"{LOSSES}.GeneratorSquaredLoss"),
    "discriminator_loss": part(f"{LOSSES}.DiscriminatorSquaredLoss"),
    "loss_resolutions": [[32, 8, 32]],
    "mel_loss_dims": [5],
    "commit_loss_scale": 0,
}
codec = AudioCodecModel(OmegaConf.create(codec))
for name, parameter in codec.audio_decoder.named_parameters():
    if name.endswith("bias"):  # Or the audio is a hum that ignores the input.
        torch.nn.init.zeros_(parameter)
codec.save_to("codec.nemo")

layers = {"n_layers": 1, "d_model": 16, "d_ffn": 16, "sa_n_heads": 1, "kernel_size": 1}
config = {
    "codecmodel_path": str(Path("codec.nemo").absolute()),
    "model_type": "decoder_ce",
    "embedding_dim": 16,
    "text_tokenizers": {
        "english": part(f"{TOKENIZERS}.EnglishCharsTokenizer"),
        "german_letters": part(f"{TOKENIZERS}.GermanCharsTokenizer"),
    },
    "language_to_tokenizer_mapping": {"en": ["english"], "de": ["german_letters"]},
    "encoder": layers,
    "context_encoder": layers,
    "decoder": layers | {"has_xattn": True, "xa_d_memory": 16, "xa_n_heads": 1},
    "local_transformer_type": "autoregressive",
    "local_transformer_hidden_dim": 16,
    "prior_end_step": 2,
    "prior_scaledown_start_step": 1,
    "inference_parameters": {"max_decoder_steps": 60, "min_generated_frames": 60},
}
model = MagpieTTSModel(OmegaConf.create(config))
model.baked_context_embedding = torch.nn.Embedding(2, 4 * 16)
model._baked_embedding_T, model._baked_embedding_D = torch.tensor(4), torch.tensor(16)
model.baked_context_embedding_len = torch.tensor([4, 4])
for parameter in [*model.decoder.parameters(), *model.local_transformer.parameters()]:
    torch.nn.init.normal_(parameter, std=0.5)  # Enough for the speaker to matter.
model.save_to("model/tiny.nemo")
Path("speakers.json").write_text(json.dumps({"one": 0, "two": 1}))
with tarfile.open("model/tiny.nemo", "a") as archive:
    archive.add("speakers.json")
Path("keys.json").write_text(json.dumps({"model": "model"}))

theirs = MagpieTTSModel.restore_from("model/tiny.nemo", map_location="cpu").eval()
torch.manual_seed(5)
np.save("expected.npy", theirs.do_tts("See you there.")[0][0].numpy())
