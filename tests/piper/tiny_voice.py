"""A small Piper voice with random weights, made by Piper's own model code."""

import json
import sys
import types
import warnings

import torch
from piper.phoneme_ids import DEFAULT_PHONEME_ID_MAP

SPEAKERS = {"ann": 0, "bob": 1, "cy": 2}


def export_voice(path, *, speakers=1, stochastic_durations=True, **settings):
    # Only training uses this compiled module, which the wheel lacks.
    name = "piper.train.vits.monotonic_align"
    sys.modules.setdefault(name, types.ModuleType(name))
    from piper.train.vits.models import SynthesizerTrn

    torch.manual_seed(0)
    network = SynthesizerTrn(
        n_vocab=256, spec_channels=33, segment_size=8, inter_channels=16, hidden_channels=16,
        filter_channels=32, n_heads=2, n_layers=2, kernel_size=3, p_dropout=0.0, resblock="2",
        resblock_kernel_sizes=(3, 5), resblock_dilation_sizes=((1, 2), (2, 6)),
        upsample_rates=(8, 8, 4), upsample_initial_channel=32, upsample_kernel_sizes=(16, 16, 8),
        n_speakers=speakers, gin_channels=8 if speakers > 1 else 0, use_sdp=stochastic_durations,
    ).eval()  # fmt: skip
    with torch.no_grad():
        network.dec.remove_weight_norm()
        for weight in network.parameters():  # Many start at zero, which would hide mistakes.
            weight += torch.randn_like(weight) * 0.08

    def speak(ids, lengths, scales, sid=None):
        noise = {"noise_scale": scales[0], "length_scale": scales[1], "noise_scale_w": scales[2]}
        return network.infer(ids, lengths, sid=sid, **noise)[0].unsqueeze(1)

    network.forward = speak
    example = [torch.randint(256, (1, 40)), torch.tensor([40]), torch.tensor([0.6, 1.0, 0.8])]
    example += [torch.tensor([0])] * (speakers > 1)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(example),
            path,
            dynamo=False,
            opset_version=15,
            input_names=["input", "input_lengths", "scales", "sid"][: len(example)],
            output_names=["output"],
            dynamic_axes={"input": {1: "ids"}, "output": {3: "samples"}},
        )
    config = {
        "audio": {"sample_rate": 16000},
        "espeak": {"voice": "en-us"},
        "num_symbols": 256,
        "num_speakers": speakers,
        "speaker_id_map": SPEAKERS if speakers > 1 else {},
        "phoneme_id_map": DEFAULT_PHONEME_ID_MAP,
        **settings,
    }
    # With a byte-order mark, as Windows saves it.
    path.with_suffix(".onnx.json").write_text(json.dumps(config), "utf-8-sig")
    return path
