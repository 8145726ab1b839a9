"""Kokoro as `firstword serve` speaks it, beside the published float32 graph on the same cores.

    python -m firstword_bench.kokoro [PART]... [--runtime onnx] [--voice V]... [--json FILE]

The parts are cost, first-audio, server, voices and quality. The last runs only if it is named.
"""

import asyncio
import json
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from firstword.audio import Floats
from firstword.cli.options import cache_dir_option
from firstword.engines.engine import Delivery, EngineSettings
from firstword.engines.kokoro.catalogue import VOICES, find_voice
from firstword.engines.kokoro.engine import KokoroEngine, KokoroSpeech
from firstword.engines.kokoro.source import SAMPLE_RATE
from firstword.runtimes import StepControl
from firstword.text.segments import Passage
from firstword.text.spoken import speak
from firstword_bench.compare.lab import Findings
from firstword_bench.kokoro_published import PublishedKokoro
from firstword_bench.kokoro_quality import quality
from firstword_bench.kokoro_voices import obtain
from firstword_harness.corpus import Script, read_replies
from firstword_harness.loads import alone
from firstword_harness.player import AUDIBLE, speech_seconds
from firstword_harness.replay import Reply
from firstword_harness.servers import firstword_server
from firstword_harness.summary import machine, table

ENGLISH, MANDARIN = "af_heart", "zf_xiaoxiao"
BLENDS = ("af_bella+af_sky", "am_adam(2)+bf_alice(1)")
STREAMED = ("af_sky", "am_adam", "bf_alice", "ef_dora", "ff_siwis", *BLENDS)
# One for each language, and the blends.
JUDGED: tuple[str, ...] = (
    "af_sky",
    "bf_alice",
    "ef_dora",
    "ff_siwis",
    "hm_omega",
    "im_nicola",
    "jm_kumo",
)
JUDGED += ("pf_dora", "zf_xiaobei", *BLENDS)
STEP = 2 * SAMPLE_RATE  # What a server asks for once a listener has audio in hand.
# Written by a model: 2 to 3.5 s long, with no mark at which a server could start early.
SENTENCES = {
    ENGLISH: (
        "The hallway light is now dimmed.",
        "Your taxi is waiting outside the hotel.",
        "Would you like me to read the next one?",
        "I have added coffee to your shopping list.",
        "The front door was locked ten minutes ago.",
        "Tomorrow will be sunny with a gentle breeze.",
        "Your next meeting starts in a quarter of an hour.",
        "Heavy traffic is expected on the way to the airport.",
        "There are two pharmacies open near the station tonight.",
    ),
    MANDARIN: (
        "走廊的灯已经调暗了。",
        "出租车正在酒店门口等您。",
        "我已经把咖啡加到购物清单里了。",
        "您的下一个会议将在十五分钟后开始。",
        "车站附近今晚有两家药店还在营业。",
    ),
}


def _engine(voice: str, settings: EngineSettings) -> KokoroEngine:
    return KokoroEngine(find_voice(voice, settings.cache_dir), settings)


def _begin(engine: KokoroEngine, text: str) -> KokoroSpeech:
    language = engine.voice.languages[0]
    return engine.begin(speak(Passage.whole(text), language), Delivery(language))


def _flags(settings: EngineSettings) -> list[str]:
    runtime = [f"--runtime={settings.runtime}"] if settings.runtime else []
    return [f"--cache-dir={settings.cache_dir}", *runtime]


def cost(settings: EngineSettings) -> Findings:
    """On one core, taking turns. Ours makes a first short step, as it does for a listener."""
    graph = PublishedKokoro(settings.cache_dir, threads=1)
    runtimes = {"--runtime onnx": "onnx", "by default": None}
    engines = {name: _engine(ENGLISH, replace(settings, runtime=r)) for name, r in runtimes.items()}

    def render(name: str, text: str) -> Floats:
        engine = engines.get(name, engines["by default"])
        speech, control = _begin(engine, text), StepControl(all_cores=False)
        if name not in engines:
            return graph.render(speech.scripts[0])
        engine.plan([speech], control)
        pieces = engine.advance([speech], 1, control)
        while speech.remaining:
            pieces += engine.advance([speech], STEP, control)
        return np.concatenate(pieces)

    totals = {name: np.zeros(2) for name in ("published graph", *engines)}
    for turn, text in enumerate(SENTENCES[ENGLISH][::-1]):
        for name, total in totals.items():
            start = time.process_time()
            audio = render(name, text)
            if turn:  # The first warms it.
                total += time.process_time() - start, speech_seconds(audio, SAMPLE_RATE)
    paces = {name: float(speech / spent) for name, (spent, speech) in totals.items()}
    rows = [[name, f"{pace:.2f}"] for name, pace in paces.items()]
    findings = Findings(paces, [table([["", "seconds of speech a core-second"], *rows])])
    for name in engines:
        gain = paces[name] / paces["published graph"]
        findings.check(f"Kokoro: times the published graph's speech, {name}", gain, ">=", 1.8)
    return findings


def first_audio(settings: EngineSettings) -> Findings:
    async def served(voice: str, texts: Sequence[str]) -> list[Reply]:
        async with (
            firstword_server(voice, flags=_flags(settings)) as server,
            server.endpoint.connect() as target,
        ):
            return [await alone(target, Script.whole(text)) for text in texts]

    findings, graph, rows = Findings(), PublishedKokoro(settings.cache_dir), []
    for voice, texts in SENTENCES.items():
        ours = [reply.first_audio_ms or np.inf for reply in asyncio.run(served(voice, texts))]
        engine, heard = _engine(voice, settings), []
        for text in (texts[0], *texts):
            start = time.perf_counter()
            audio = graph.render(_begin(engine, text).scripts[0])
            silence = int(np.argmax(np.abs(audio) > AUDIBLE)) / SAMPLE_RATE
            heard.append(1000 * (time.perf_counter() - start + silence))
        times = {f"{voice}, published graph": heard[1:], f"{voice}, Firstword": ours}
        findings.figures |= times
        rows += [
            [name, *(f"{each:.0f}" for each in np.percentile(values, [0, 50, 100]))]
            for name, values in times.items()
        ]
        sooner = float(np.median(np.divide(heard[1:], ours)))
        findings.check(f"Kokoro: times sooner to first audio, {voice}, median", sooner, ">=", 8)
    findings.tables.append(table([["first audible audio, ms", "least", "median", "most"], *rows]))
    return findings


def server(settings: EngineSettings) -> Findings:
    """A warm start, and then replies at an LLM's pace while a busy loop takes a core."""

    async def run() -> tuple[float, list[Reply], float]:
        async with (
            firstword_server(ENGLISH, flags=_flags(settings)) as running,
            running.endpoint.connect() as target,
        ):
            ready = time.perf_counter() - running.launched_at
            busy = await asyncio.create_subprocess_exec(sys.executable, "-c", "while True: pass")
            try:
                replies = [await alone(target, Script.paced(text)) for text in read_replies()[:4]]
            finally:
                busy.kill()
                await busy.wait()
            return ready, replies, running.memory_mb()

    _engine(ENGLISH, settings)  # Prepares it.
    ready, replies, memory = asyncio.run(run())
    findings = Findings({"stalls, ms": [reply.stall_ms for reply in replies]})
    stalled = sum(reply.stall_ms or 0 for reply in replies)
    findings.check("Kokoro: ms stalled beside a busy loop", stalled, "=", 0)
    findings.check("Kokoro: an English server's peak memory, MB", memory, "<", 900)
    findings.check("Kokoro: seconds to a warm start", ready, "<=", 5)
    return findings


def voices(settings: EngineSettings) -> Findings:
    """How long each takes to stream, beside a first voice. Only a first run measures its level."""
    _engine(ENGLISH, settings)
    seconds = {}
    for voice in STREAMED:
        start = time.perf_counter()
        engine = _engine(voice, settings)
        speech = _begin(engine, SENTENCES[ENGLISH][0])
        engine.plan([speech], StepControl())
        streams = not isinstance(speech.parts[0], np.ndarray)
        seconds[voice] = time.perf_counter() - start if streams else np.inf
    rows = [[voice, f"{each:.1f}"] for voice, each in seconds.items()]
    findings = Findings(seconds, [table([["voice", "seconds until it streams"], *rows])])
    streaming = sum(map(np.isfinite, seconds.values()))
    findings.check("Kokoro: voices and blends that stream", int(streaming), "=", len(STREAMED))
    return findings


TIMINGS = {"cost": cost, "first-audio": first_audio, "server": server, "voices": voices}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*TIMINGS, "quality"]))
@click.option("--runtime", type=click.Choice(["onnx", "openvino"]))
@click.option("--voice", "judged", multiple=True, default=JUDGED, help="For the quality part.")
@click.option("--json", "results", type=click.Path(path_type=Path), help="Also write them here.")
@cache_dir_option
def main(
    parts: tuple[str, ...],
    runtime: str | None,
    judged: tuple[str, ...],
    results: Path | None,
    cache_dir: Path,
) -> None:
    """Exits with 1 if a target is missed."""
    obtain(VOICES, cache_dir)
    settings, found = EngineSettings(cache_dir, runtime=runtime), {}
    for part in parts or TIMINGS:
        if part in TIMINGS:
            found[part] = TIMINGS[part](settings)
        else:
            found[part] = quality([find_voice(voice, cache_dir) for voice in judged], settings)
        click.echo("".join(f"{each}\n\n" for each in found[part].tables), nl=False)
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
