"""What the GPU path costs the host, measured with no GPU: `python -m firstword_bench.gpu_host`.

The default voice runs with the GPU's workers, buckets and slots, but a replay does nothing and
gives a fixed tone. All else is real. So these figures bound what any GPU could reach on this host.
"""

import asyncio
import sys
import time
from collections.abc import Mapping
from typing import Any

import click
import torch
from torch import Tensor

from firstword.cli import main
from firstword.engines.engine import Engine, EngineSettings
from firstword.engines.loading import load_engine
from firstword.runtimes import StepControl
from firstword.runtimes.pytorch import LAYOUTS
from firstword.runtimes.pytorch.chain import Chain
from firstword.runtimes.pytorch.cuda import Work
from firstword.runtimes.pytorch.program import Program
from firstword.runtimes.pytorch.replays import RECORDERS
from firstword.settings import DEFAULT_VOICE, default_cache_dir
from firstword_bench import gpu_loads
from firstword_bench.gpu_checks import begin
from firstword_harness.corpus import read_replies
from firstword_harness.servers import HOST, free_port, running
from firstword_harness.summary import Figures, percentiles

FRAMES = (3.0, 2.0, 2.0)  # For each id in turn, which is near the voice's average.
CHANNELS, FRAME_SAMPLES = 192, 256


def make_networks_free() -> None:
    def encode(_: Program, feed: Mapping[str, Tensor]) -> list[Tensor]:
        batch, length = feed["ids"].shape
        frames = torch.tensor(FRAMES).repeat(length)[:length, None].expand(batch, -1, -1)
        return [torch.ones(batch, length, CHANNELS), torch.ones(batch, length, CHANNELS), frames]

    def synthesise(chain: Chain, constants: Tensor, rows: Tensor, inside: Tensor) -> list[Tensor]:
        samples = (rows.shape[1] - 2 * chain._context[0]) * FRAME_SAMPLES
        return [0.1 * torch.arange(samples).sin().repeat(len(rows), 1)]

    def record(work: Work) -> Work:
        outputs = work()
        return lambda: outputs

    Program.__call__, Chain._forward = encode, synthesise  # type: ignore[method-assign,assignment]
    LAYOUTS["cpu"], RECORDERS["cpu"] = LAYOUTS["cuda"], lambda: record


def engine_costs(engine: Engine[Any], texts: list[str]) -> None:
    seconds, samples, windows = dict.fromkeys(("text", "plan", "advance"), 0.0), 0, 0

    def timed(name: str, function: Any, *arguments: Any) -> Any:
        start = time.thread_time()
        result = function(*arguments)
        seconds[name] += time.thread_time() - start
        return result

    for first in range(0, len(texts), engine.device.batch):
        batch = texts[first : first + engine.device.batch]
        speaking = [timed("text", begin, engine, text) for text in batch]
        timed("plan", engine.plan, speaking, StepControl())
        while speaking := [speech for speech in speaking if speech.remaining]:
            samples += sum(map(len, timed("advance", engine.advance, speaking, 1, StepControl())))
            windows += len(speaking)
    for name, total in seconds.items():
        click.echo(f"{name}: {total * 1000 * engine.voice.sample_rate / samples:.3f} ms a second")
    click.echo(f"a stream's shortest window: {seconds['advance'] * 1e6 / windows:.0f} µs")


async def crowd(count: int, seconds: float) -> Figures:
    port = free_port()
    flags = ["--runtime=torch", "--cache-mb=0", f"--listen={HOST}:{port}"]
    serve = [sys.executable, "-m", "firstword_bench.gpu_host", "serve", *flags]
    async with running(serve, "grpc", port) as server:
        return await gpu_loads.listeners(server, read_replies(), count, seconds)


@click.command(help=__doc__)
@click.option("--listeners", type=click.IntRange(0), default=256, show_default=True)
@click.option("--seconds", type=click.FloatRange(0, min_open=True), default=10, show_default=True)
def command(listeners: int, seconds: float) -> None:
    make_networks_free()
    engine = load_engine(DEFAULT_VOICE, EngineSettings(default_cache_dir(), runtime="torch"))
    texts = gpu_loads.sentences()
    first = gpu_loads.milliseconds(lambda t: gpu_loads.first_audio(engine, t), texts, warm=True)
    click.echo(f"first audio: {first['p50']:.1f} ms")
    engine_costs(engine, texts * 4)
    click.echo(f"engine: {gpu_loads.throughput(engine, texts, seconds / 5):.0f} s a second")
    if listeners:
        found = asyncio.run(crowd(listeners, seconds))
        counts = ", ".join(f"{found[n]} {n}" for n in ("replies", "stalled", "refused", "failed"))
        click.echo(
            f"{listeners} listeners: {counts}; first audio from the first mark "
            f"{percentiles(found, 'from_mark_ms')} ms; "
            f"server CPU {found['server_cpu_ms_per_audio_s']:.2f} ms a second"
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["serve"]:
        make_networks_free()
        main()
    else:
        command()
