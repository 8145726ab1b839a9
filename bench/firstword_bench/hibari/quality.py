"""Our audio against the published model's, and the figures for choosing an engine."""

import statistics
from collections.abc import Sequence

import numpy as np

from firstword.audio import Floats
from firstword.audio.quality import difference, snr_db
from firstword.engines.engine import EngineSettings
from firstword.engines.hibari.catalogue import published_voice
from firstword.engines.hibari.engine import HibariEngine
from firstword.engines.hibari.frames import HOP, SAMPLE_RATE
from firstword.engines.hibari.published import PublishedModel, published_audio
from firstword.runtimes import StepControl
from firstword.settings import Settings, default_cache_dir
from firstword_bench.compare.lab import Findings
from firstword_bench.gpu_checks import PIPER_VOICE, alone, begin, in_a_crowd
from firstword_bench.hibari.speed import most_listeners
from firstword_bench.hibari.stock import VOICE, stock
from firstword_bench.listening import mean_mos, word_errors
from firstword_harness import loads
from firstword_harness.corpus import Script
from firstword_harness.replay import speak
from firstword_harness.servers import firstword_server
from firstword_harness.summary import table

JUDGED_REPLIES = 40
ENGINES = {"hibari": VOICE, "Piper": PIPER_VOICE, "Kokoro": "af_heart"}


async def fidelity(texts: Sequence[str]) -> Findings:
    """Both are given the same ids and noise, and the same frames of each are judged.

    Rounding in either moves the pitch by a trace, and the phase of the pulses drifts with it. So
    the published spectra are also given our pulses. It can tip a duration too, rarely.
    """
    texts, file = texts[:JUDGED_REPLIES], published_voice(VOICE, default_cache_dir())
    engine = HibariEngine(file, EngineSettings(default_cache_dir()))
    model = PublishedModel(file.model)
    ours, theirs, aligned, in_phase = [alone(engine, text) for text in texts], [], [], []
    for index, text in enumerate(texts):
        engine.plan([speech := begin(engine, text)], StepControl())
        spectra = model.spectra(speech.script.ids)
        heard = slice(speech.frames.start * HOP, speech.frames.stop * HOP)
        theirs.append(published_audio(spectra, speech.seed)[heard] * engine.gain)
        if len(spectra[-1]) == len(speech.plan.pitch):
            same = published_audio([*spectra[:-1], speech.plan.pitch], speech.seed)
            aligned.append(index)
            in_phase.append(same[heard] * engine.gain)
    compared = [ours[index] for index in aligned]
    log_mel = difference(in_phase, compared, SAMPLE_RATE).log_mel_db
    drifting = difference([theirs[index] for index in aligned], compared, SAMPLE_RATE).log_mel_db
    (our_mos, our_errors), (mos, errors) = (_judged(texts, clips) for clips in (ours, theirs))
    rows = [
        ["", "Firstword", "published"],
        ["Distill-MOS", f"{our_mos:.3f}", f"{mos:.3f}"],
        ["Whisper's word errors, %", f"{our_errors:.2f}", f"{errors:.2f}"],
        ["replies of the same length", str(len(aligned)), str(len(texts))],
        ["log-mel dB, each with its own phase", f"{drifting:.2f}", ""],
    ]
    findings = Findings(tables=[table(rows)])
    findings.check("log-mel dB, with the same noise and phase", log_mel, "<=", 0.7)
    findings.check("fall in Distill-MOS", mos - our_mos, "<=", 0.03)
    findings.check("rise in Whisper's word errors, points", our_errors - errors, "<=", 0.5)
    windows = min(map(snr_db, ours, in_a_crowd(engine, texts)))
    findings.check("random windows against the longest, least dB SNR", windows, ">=", 60)
    return findings


async def engines(texts: Sequence[str]) -> Findings:
    """Each voice through a server of its own, with the phrase cache at its default size."""
    judged = texts[:JUDGED_REPLIES]
    rows = [["", "Distill-MOS", "word errors, %", "first audio, ms", "listeners", "memory, MB"]]
    for engine, voice in ENGINES.items():
        starting = firstword_server(voice, cache_mb=Settings.cache_mb)
        async with starting as server, server.endpoint.connect() as target:
            await loads.warm_up(target)
            replies = [await speak(target, Script.whole(text)) for text in judged]
            memory = server.memory_mb()
        clips = [reply.clip()[0] for reply in replies]
        mos, errors = _judged(judged, clips, replies[0].clip()[1])
        first = statistics.median(reply.first_audio_ms or np.inf for reply in replies)
        most, _ = await most_listeners(voice, texts)
        figures = f"{mos:.2f}", f"{errors:.1f}", f"{first:.1f}", str(most), f"{memory:.0f}"
        rows.append([f"{engine} `{voice}`", *figures])
    mos, errors = _judged(judged, [stock()(text) for text in judged])
    rows.append(["stock hibari", f"{mos:.2f}", f"{errors:.1f}", "", "", ""])
    return Findings(tables=[table(rows)])


def _judged(
    texts: Sequence[str], clips: Sequence[Floats], rate: int = SAMPLE_RATE
) -> tuple[float, float]:
    return mean_mos(texts, clips, rate), word_errors(texts, clips, rate)
