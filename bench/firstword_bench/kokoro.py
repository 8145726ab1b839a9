"""Kokoro as `firstword serve` speaks it, beside the published float32 graph on the same cores.

python -m firstword_bench.kokoro [first-audio] [replies] [quality] [--voice V]... [--json FILE]
"""

import asyncio
import json
import re
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
import onnxruntime

from firstword.audio import Floats
from firstword.cli.options import cache_dir_option
from firstword.engines.kokoro.catalogue import VoicePack, model_file
from firstword.engines.kokoro.source import SAMPLE_RATE
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.runtimes.cpus import available_cpus
from firstword.text.segments import Passage
from firstword.text.spoken import speak
from firstword_bench.compare.lab import Findings
from firstword_bench.kokoro_quality import quality
from firstword_bench.kokoro_voices import SHIPPED_VOICES, obtain
from firstword_harness.corpus import Script, read_replies
from firstword_harness.loads import alone
from firstword_harness.player import AUDIBLE
from firstword_harness.replay import Reply
from firstword_harness.servers import firstword_server
from firstword_harness.summary import machine, table

TIMED_VOICE = "af_heart"
REPLIES = 4
# Written by a model: 30 to 60 characters, with no mark at which a server could start early.
SENTENCES = (
    "The hallway light is now dimmed.",
    "Your taxi is waiting outside the hotel.",
    "Would you like me to read the next one?",
    "I have added coffee to your shopping list.",
    "The front door was locked ten minutes ago.",
    "Tomorrow will be sunny with a gentle breeze.",
    "Your next meeting starts in a quarter of an hour.",
    "Heavy traffic is expected on the way to the airport.",
    "There are two pharmacies open near the station tonight.",
)


def _published(pack: VoicePack, cache_dir: Path, threads: int) -> Callable[[str], Floats]:
    """With ONNX Runtime's default settings, and warm."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model_file(cache_dir), options)
    phonemiser = KokoroPhonemiser(pack.language)

    def render(text: str) -> Floats:
        ids = phonemiser.transcribe(speak(Passage.whole(text), pack.language), pack.language).ids
        feed = {"input_ids": [ids], "style": pack.style(len(ids))[None], "speed": [1.0]}
        audio: Floats = session.run(None, feed)[0][0]
        return audio

    render(SENTENCES[-1])
    return render


async def _served(voice: str, scripts: list[Script]) -> tuple[list[Reply], float, float]:
    """The replies, the server's processor seconds for them, and its memory."""
    async with firstword_server(voice) as server, server.endpoint.connect() as target:
        before = server.cpu_seconds()
        replies = [await alone(target, script) for script in scripts]
        return replies, server.cpu_seconds() - before, server.memory_mb()


def first_audio(pack: VoicePack, cache_dir: Path) -> Findings:
    replies, _, _ = asyncio.run(_served(pack.name, [Script.whole(text) for text in SENTENCES]))
    ours = [reply.first_audio_ms or np.inf for reply in replies]
    render, ready, heard = _published(pack, cache_dir, available_cpus()), [], []
    for text in SENTENCES:
        start = time.perf_counter()
        audio = render(text)
        ready.append(1000 * (time.perf_counter() - start))
        heard.append(ready[-1] + 1000 * int(np.argmax(np.abs(audio) > AUDIBLE)) / SAMPLE_RATE)
    times = {"published graph, ready": ready, "published graph, audible": heard, "Firstword": ours}
    rows = [
        [name, *(f"{each:.0f}" for each in np.percentile(values, [0, 50, 100]))]
        for name, values in times.items()
    ]
    findings = Findings(times, [table([["first audio, ms", "least", "median", "most"], *rows])])
    sooner = float(np.min(np.divide(heard, ours)))
    findings.check("Kokoro: times sooner to first audio, worst sentence", sooner, ">=", 4)
    findings.check("Kokoro: sentences that stalled", sum(bool(r.stall_ms) for r in replies), "=", 0)
    return findings


def whole_replies(pack: VoicePack, cache_dir: Path) -> Findings:
    texts = read_replies()[:REPLIES]
    replies, ours, memory = asyncio.run(_served(pack.name, [Script.paced(text) for text in texts]))

    def published_seconds(threads: int) -> float:
        render = _published(pack, cache_dir, threads)
        start = time.process_time()
        for text in texts:
            for sentence in re.split(r"(?<=[.!?]) ", text):
                render(sentence)
        return time.process_time() - start

    published = published_seconds(available_cpus())
    figures = {
        "processor seconds, published graph": published,
        "processor seconds, published graph on one thread": published_seconds(1),
        "processor seconds, Firstword": ours,
        "seconds of audio": sum(reply.player.audio_s for reply in replies),
        "first audio at an LLM's pace, median ms": float(
            np.median([reply.first_audio_ms or np.inf for reply in replies])
        ),
        "peak memory, MB": memory,
    }
    rows = [[name, f"{value:.1f}"] for name, value in figures.items()]
    findings = Findings(figures, [table([[f"{len(texts)} replies", "measured"], *rows])])
    findings.check("Kokoro: share of the published graph's compute", ours / published, "<=", 0.6)
    findings.check("Kokoro: replies that stalled", sum(bool(r.stall_ms) for r in replies), "=", 0)
    return findings


TIMINGS = {"first-audio": first_audio, "replies": whole_replies}
PARTS = [*TIMINGS, "quality"]


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--voice", "voices", multiple=True, type=click.Choice(SHIPPED_VOICES))
@click.option("--json", "results", type=click.Path(path_type=Path), help="Also write them here.")
@cache_dir_option
def main(
    parts: tuple[str, ...], voices: tuple[str, ...], results: Path | None, cache_dir: Path
) -> None:
    """Exits with 1 if a target is missed. --voice narrows the quality part."""
    timed, *judged = obtain([TIMED_VOICE, *(voices or SHIPPED_VOICES)], cache_dir)
    found = {}
    for part in parts or PARTS:
        findings = (
            TIMINGS[part](timed, cache_dir) if part in TIMINGS else quality(judged, cache_dir)
        )
        found[part] = findings
        click.echo("\n\n".join(findings.tables) + "\n")
    checks = [check for findings in found.values() for check in findings.checks]
    rows = [
        [c["what"], c["target"], f"{c['measured']:.2f}", "met" if c["met"] else "MISSED"]
        for c in checks
    ]
    click.echo(table([["target", "limit", "measured", "verdict"], *rows]))
    if results:
        figures = {"machine": machine(), "parts": {name: vars(f) for name, f in found.items()}}
        results.write_text(json.dumps(figures, indent=1, ensure_ascii=False) + "\n", "utf-8")
    raise SystemExit(not all(check["met"] for check in checks))


if __name__ == "__main__":
    main()
