"""The GPU's correctness checks and benchmark: `python -m firstword_bench.gpu`.

It exits with 1 if a check fails or, on a GPU, if a target is missed.
"""

import asyncio
import gc
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from firstword.audio import Floats
from firstword.audio.quality import difference, snr_db
from firstword.cli.options import cache_dir_option
from firstword.engines.engine import Engine, EngineSettings
from firstword.engines.loading import load_engine
from firstword.errors import FirstwordError
from firstword.runtimes.pytorch import require
from firstword_bench import gpu_checks, gpu_hibari, gpu_loads
from firstword_harness.corpus import read_replies
from firstword_harness.servers import firstword_server
from firstword_harness.summary import Figures, holds, machine, table

MOST_LOG_MEL_DB = {"hibari": 0.7, "piper": 0.7, "kokoro": 1.3}
MOST_FIRST_AUDIO_MS = {"hibari": 8, "piper": 8, "kokoro": 25}
TINY_TEXTS = ["Yes.", "It is on its way."]


@dataclass(frozen=True)
class Size:
    checked: Sequence[str]
    timed: Sequence[str]
    replies: Sequence[str]
    listeners: int
    seconds: float


@dataclass(frozen=True)
class Finding:
    name: str
    value: float
    target: str = ""
    met: bool = True
    speed: bool = False  # Its target is for a GPU.


def at_least(name: str, value: float, least: float, *, speed: bool = False) -> Finding:
    return Finding(name, value, f">= {least}", value >= least, speed)


def at_most(name: str, value: float, most: float, *, speed: bool = False) -> Finding:
    return Finding(name, value, f"<= {most}", value <= most, speed)


def check(
    engine: Engine[Any], voice: str, settings: EngineSettings, texts: Sequence[str]
) -> Iterator[Finding]:
    reference = load_engine(voice, EngineSettings(settings.cache_dir, exact=True))
    kind, snr = engine.voice.engine, partial(at_least, least=gpu_checks.LEAST_SNR_DB)
    if kind == "hibari":
        exact = load_engine(voice, replace(settings, exact=True))
        stages = gpu_hibari.hibari_checks(exact, reference, texts)
        yield from (snr(f"float32 {name}, dB SNR", value) for name, value in stages)
        expected, clips = gpu_hibari.from_the_same_plans([reference, engine], texts)
        yield _gate(engine, expected, clips)
        return
    if kind == "piper":
        exact = load_engine(voice, replace(settings, exact=True))
        expected = [gpu_checks.alone(reference, text) for text in texts]
        alone = [gpu_checks.alone(exact, text) for text in texts]
        for name, clips in (("alone", alone), ("in a crowd", gpu_checks.in_a_crowd(exact, texts))):
            yield snr(f"float32 {name}, dB SNR", float(np.min(list(map(snr_db, expected, clips)))))
    else:
        stages = gpu_checks.kokoro_stages(engine, texts[:4], settings.cache_dir, settings.device)
        yield from (snr(f"float32 {name}, dB SNR", value) for name, value in stages)
    expected = [gpu_checks.alone(reference, text, variation=0) for text in texts]
    clips = gpu_checks.in_a_crowd(engine, texts, variation=0)
    unequal = sum(len(ours) != len(theirs) for ours, theirs in zip(clips, expected, strict=True))
    yield at_most("clips of the wrong length", unequal, 0)
    if not unequal:
        yield _gate(engine, expected, clips)


def _gate(engine: Engine[Any], expected: Sequence[Floats], clips: Sequence[Floats]) -> Finding:
    found = difference(expected, clips, engine.voice.sample_rate)
    passes = found.passes(MOST_LOG_MEL_DB[engine.voice.engine])
    return Finding("as served, dB log-mel", found.log_mel_db, "the gate", passes)


def measure(
    engine: Engine[Any], voice: str, settings: EngineSettings, size: Size
) -> Iterator[Finding]:
    import torch

    from firstword_bench.gpu_baselines import baselines

    gc.collect()
    kind, memory = engine.voice.engine, torch.cuda.memory_allocated()
    ours = gpu_loads.milliseconds(partial(gpu_loads.first_audio, engine), size.timed, warm=False)
    yield at_most("first audio, p50 ms", ours["p50"], MOST_FIRST_AUDIO_MS[kind], speed=True)
    yield Finding("first audio, slowest ms", ours["max"])
    pace = "seconds of audio a second", gpu_loads.throughput(engine, size.timed, size.seconds / 6)
    yield at_least(*pace, 1000, speed=True) if kind != "kokoro" else Finding(*pace)
    if settings.device == "cuda":
        # A Kokoro clip that is spoken whole gives its worker a workspace, once.
        allowed = 256 if kind == "kokoro" else 0
        growth = (torch.cuda.memory_allocated() - memory) / 1e6
        yield at_most("growth of device memory, MB", growth, allowed)
        yield Finding("device memory, MB", torch.cuda.memory_reserved() / 1e6)
    times = []
    for name, speak in baselines(engine, voice, settings):
        times.append(gpu_loads.milliseconds(speak, size.timed, warm=True)["p50"])
        yield Finding(f"{name}, p50 ms", times[-1])
    if kind != "kokoro":
        yield at_least("times sooner than the best", min(times) / ours["p50"], 2, speed=True)
        crowd = asyncio.run(serve(voice, settings, size))
        troubles = crowd["stalled"] + crowd["refused"] + crowd["failed"]
        name = f"{size.listeners} listeners"
        yield Finding(
            f"{name}: stalled, refused or failed", troubles, "0", holds(crowd), speed=True
        )
        p95 = crowd.get("from_mark_ms", {}).get("p95", np.inf)
        yield at_most(f"{name}: first audio from the first mark, p95 ms", p95, 50, speed=True)


async def serve(voice: str, settings: EngineSettings, size: Size) -> Figures:
    flags = ["--runtime=torch", f"--device={settings.device}", f"--cache-dir={settings.cache_dir}"]
    flags += ["--compile"] * settings.compile
    async with firstword_server(voice, flags=flags) as server:
        return await gpu_loads.listeners(server, size.replies, size.listeners, size.seconds)


@click.command(help=__doc__)
@click.option(
    "--voice", "voices", multiple=True, default=["heart", gpu_checks.PIPER_VOICE, "af_heart"]
)
@click.option("--device", type=click.Choice(["cuda", "cpu"]), default="cuda", show_default=True)
@click.option("--compile", "compiled", is_flag=True, help="Try torch.compile too: minutes more.")
@click.option("--tiny", is_flag=True, help="Two short texts and two listeners, to try it out.")
@click.option("--json", "output", type=click.File("w", lazy=False), help="Also write figures here.")
@cache_dir_option
def command(
    voices: Sequence[str], device: str, compiled: bool, tiny: bool, output: Any, cache_dir: Path
) -> None:
    settings = EngineSettings(cache_dir, False, "torch", device, compile=compiled)
    texts = gpu_loads.sentences()
    size = Size(texts[:24], texts, read_replies(), listeners=256, seconds=30)
    if tiny:
        size = Size(TINY_TEXTS, TINY_TEXTS, TINY_TEXTS, listeners=2, seconds=0.5)
    host, results = machine(), dict[str, list[Finding]]()
    try:
        require(device)
        if device == "cuda":
            from firstword.runtimes.pytorch.cuda import description

            host |= description()
        click.echo(", ".join(f"{name} {value}" for name, value in host.items()))
        for voice in voices:
            engine = load_engine(voice, settings)
            found = [*check(engine, voice, settings, size.checked)]
            found += measure(engine, voice, settings, size)
            if device == "cpu" or tiny:
                found = [Finding(each.name, each.value) if each.speed else each for each in found]
            rows = [[f.name, f"{f.value:.2f}", f.target, "" if f.met else "MISSED"] for f in found]
            click.echo(f"\n{table([[voice, 'measured', 'target', ''], *rows])}")
            results[voice] = found
    except FirstwordError as error:
        raise click.ClickException(str(error)) from error
    if output:
        json.dump({"machine": host, "voices": results}, output, indent=1, default=asdict)
    sys.exit(not all(each.met for found in results.values() for each in found))


if __name__ == "__main__":
    command()
