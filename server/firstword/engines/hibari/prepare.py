"""Turns a published hibari voice into streamed graphs, and checks them against it."""

from pathlib import Path
from typing import Any

import onnx

from firstword.audio import Floats
from firstword.audio.level import steady_gain
from firstword.audio.quality import Difference, difference
from firstword.engines.choosing import Renderer, choose
from firstword.engines.hibari.frames import HOP, SAMPLE_RATE
from firstword.engines.hibari.network_graphs import (
    build_decoder,
    build_encoder,
    build_prosody,
    decoder_margin,
)
from firstword.engines.hibari.networks import (
    DECODER,
    ENCODER,
    PROSODY,
    WAVEFORM,
    Networks,
    Plan,
    Script,
)
from firstword.engines.hibari.products import OnFixedGrids, in_floats
from firstword.engines.hibari.published import PublishedModel, published_audio
from firstword.engines.hibari.timing import slack_needed, sounding
from firstword.engines.hibari.waveform_graph import MARGIN, build_waveform
from firstword.engines.hibari.weights import Weights, find_weights
from firstword.engines.pipeline import render
from firstword.engines.prepared import raise_if_shortage
from firstword.errors import FirstwordError
from firstword.phonemes.misaki import BOUNDARY_ID, IDS
from firstword.runtimes import StepControl
from firstword.runtimes.backends import PLAIN, Backend, int8_twin
from firstword.runtimes.onnx_runtime import OnnxNetwork

MOST_LOG_MEL_DB = 0.65  # The gate is 0.7, on texts that this check has not seen.
# In float32 what differs is the published graph's own rounding, unless the design is another.
MOST_PLAIN_LOG_MEL_DB = 1.5
MOST_LENGTH_ERROR = 0.1  # Rounding may fairly tip a few durations by a step.
SEED = 0
# As phonemes, because loading the lexicons would take longer than all the rest.
CALIBRATION = (
    "ʌv kˈɔɹs, ðə kˈɪʧᵊn lˈIts ɑɹ nˈW swˈɪʧt ˈɔf.",
    "wʊd ju lˈIk θɹˈi ʌv ðˈOz ʤˈɑli hjˈuʤ ˈɔɹənʤ bˈɑksᵻz?",
    "θˈæŋks! jʊɹ ʃˈʌɾᵊl lˈivz ʤˈʌst pˈæst ðə zˈu",
)
CHECKS = (
    "ˌOkˈA.",
    "sˈɪks fˈɪfθs",
    "ɐ kwˈɪk bɹˈiz ʃˌʊd klˈɪɹ ðə fˈɔɡ,",
    "wˌɪʧ wˈʌn sˈWndz ɡˈʊd tə ju?",
)


def build_graphs(folder: Path, model: str) -> dict[str, Any]:
    try:
        weights = find_weights(onnx.load(model))
        margins = decoder_margin(weights), MARGIN
        _write_graphs(folder, weights, margins)
        published, scripts = PublishedModel(Path(model)), _scripts(CHECKS)
        spectra = [published.spectra(script.ids) for script in scripts]
        for backend, most in (Backend(int8=True), MOST_LOG_MEL_DB), (PLAIN, MOST_PLAIN_LOG_MEL_DB):
            networks = Networks(folder, margins, backend)
            plans = networks.plan(scripts, StepControl())
            clips = [_render(networks, plan) for plan in plans]
            if (found := _compare(plans, clips, spectra)).passes(most):
                return {"margins": margins, "int8": backend.int8} | _fit(plans, clips)
        raise ValueError(f"its streamed audio does not match the published graph's: {found}")
    except Exception as error:  # A strange graph can fail anywhere from reading it to running ours.
        raise_if_shortage(error)
        raise FirstwordError(
            f"{model} is not a model that hibari-tts 0.2 runs ({type(error).__name__}: {error}): "
            "export it again with its maker's export_onnx.py"
        ) from error


def choose_backend(
    folder: Path, graphs: str, facts: dict[str, Any], runtime: str | None, exact: bool
) -> dict[str, Any]:
    plain = Networks(Path(graphs), facts["margins"], PLAIN)
    plans = plain.plan(_scripts(CHECKS), StepControl())

    def load(backend: Backend) -> Renderer:
        networks = Networks(Path(graphs), facts["margins"], backend)
        return lambda: [_render(networks, plan)[_heard(plan)] for plan in plans]

    references = [_render(plain, plan)[_heard(plan)] for plan in plans]
    return choose(load, references, SAMPLE_RATE, MOST_LOG_MEL_DB, runtime, exact=exact)


def _write_graphs(folder: Path, weights: Weights, margins: tuple[int, int]) -> None:
    for name, build in ((ENCODER, build_encoder), (PROSODY, build_prosody)):
        onnx.save(build(weights, portable=True), folder / name)
        onnx.save(build(weights, portable=False), int8_twin(folder / name))
    decoder, waveform = build_decoder(weights, in_floats), build_waveform(weights.head, in_floats)
    onnx.save(decoder, folder / DECODER)
    onnx.save(waveform, folder / WAVEFORM)

    networks, first = Networks(folder, margins, PLAIN), OnnxNetwork(folder / DECODER, threads=1)
    decoder_feeds, waveform_feeds = [], []
    for plan in networks.plan(_scripts(CALIBRATION), StepControl()):
        tracks = networks.tracks(plan, sounding(plan.energy, plan.steps), SEED)
        decoder_feeds.append({"x": tracks.pop("x")[None]})
        feed = {name: track[None, margins[0] : -margins[0]] for name, track in tracks.items()}
        waveform_feeds.append(feed | {"x": first.run(decoder_feeds[-1], StepControl())[0]})
    in_int8 = build_decoder(weights, OnFixedGrids(decoder, decoder_feeds))
    onnx.save(in_int8, int8_twin(folder / DECODER))
    in_int8 = build_waveform(weights.head, OnFixedGrids(waveform, waveform_feeds))
    onnx.save(in_int8, int8_twin(folder / WAVEFORM))


def _compare(plans: list[Plan], clips: list[Floats], spectra: list[list[Floats]]) -> Difference:
    """With the same noise and pulses. Rounding moves the pitch by a trace, and so their phase."""
    references, compared = [], []
    for plan, clip, (*parts, pitch) in zip(plans, clips, spectra, strict=True):
        if abs(len(plan.pitch) - len(pitch)) > MOST_LENGTH_ERROR * len(pitch):
            raise ValueError("its durations do not match the published graph's")
        if len(plan.pitch) == len(pitch):
            heard = _heard(plan)
            references.append(published_audio([*parts, plan.pitch], SEED)[heard])
            compared.append(clip[heard])
    return difference(references, compared, SAMPLE_RATE)


def _fit(plans: list[Plan], clips: list[Floats]) -> dict[str, Any]:
    """The voice's level, and how much of the silence at its ends is not silent."""
    pairs = list(zip(plans, clips, strict=True))
    gain = steady_gain([clip[_heard(plan)] for plan, clip in pairs])
    slacks = (slack_needed(clip * gain, sounding(plan.energy, plan.steps)) for plan, clip in pairs)
    return {"gain": gain, "slack": max(slacks)}


def _heard(plan: Plan) -> slice:
    frames = sounding(plan.energy, plan.steps)
    return slice(frames.start * HOP, frames.stop * HOP)


def _render(networks: Networks, plan: Plan) -> Floats:
    run = networks.begin(plan, range(len(plan.pitch)), SEED)
    return render(networks.pipeline, run, StepControl())


def _scripts(phonemes: tuple[str, ...]) -> list[Script]:
    return [Script([BOUNDARY_ID, *map(IDS.__getitem__, each), BOUNDARY_ID]) for each in phonemes]
