"""What comes out of gRPC, against the published graph and against Whisper."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from piper import PiperVoice, SynthesisConfig

from firstword.audio import Floats, quality
from firstword.engines.piper.catalogue import published_voice
from firstword_bench import whisper
from firstword_bench.compare.lab import EXACT, FAST, PIPER, Findings, Lab
from firstword_client.v1 import speech_pb2 as wire
from firstword_harness.corpus import Script
from firstword_harness.player import AUDIBLE
from firstword_harness.replay import speak
from firstword_harness.summary import table
from firstword_harness.targets import Endpoint

OTHER_VOICE, HIGH_VOICE = "en_US-john-medium", "en_GB-cori-high"
# Each is one segment with nothing to spell out, and none is used to calibrate a voice.
SENTENCES = (
    "Your parcel was left with a neighbour on the ground floor.",
    "Would you like me to read the rest of the message?",
    "The washing machine has finished its cycle.",
    "There is heavy snow in the mountains this weekend.",
    "I moved your haircut to the following Tuesday afternoon.",
    "Fresh basil should go in just before you serve the soup.",
    "Done.",
    "The garage door has been open for more than an hour.",
    "Venus is the brightest planet in the evening sky.",
    "Please hold on while I connect you to someone who can help.",
    "That song was first recorded by a jazz trio from Chicago.",
    "What a wonderful way to spend a birthday!",
    "The museum offers free entry on the first Sunday of every month.",
    "You can change the language in the settings menu.",
    "A short walk after lunch usually helps with concentration.",
    "Your flight is on time and boarding starts at the usual gate.",
    "Should I switch on the porch light when it gets dark?",
    "Thick curtains keep a surprising amount of heat in the room.",
    "The printer needs paper.",
    "Nobody has rung the doorbell since you left the house.",
)
PLAIN = {"variation": 0, "format": wire.AudioFormat(encoding=wire.ENCODING_PCM_F32LE)}


def align(reference: Floats, clip: Floats) -> tuple[Floats, Floats]:
    """Both on one timeline. Of the reference, only silence at either end may be missing."""
    size = len(reference) + len(clip)
    match = np.fft.irfft(np.fft.rfft(reference, size) * np.fft.rfft(clip, size).conj(), size)
    lag = (int(match.argmax()) + len(clip)) % size - len(clip)  # Where the clip starts in it.
    placed = np.pad(clip, (len(clip) + lag, size - lag))
    reference = np.pad(reference, (len(clip), 2 * len(clip)))
    audible = np.flatnonzero(np.abs(reference * gain([(reference, placed)])) > AUDIBLE)
    start = audible.min(initial=len(clip) + lag)
    end = audible.max(initial=2 * len(clip) + lag - 1) + 1
    return reference[start:end], placed[start:end]


def gain(pairs: list[tuple[Floats, Floats]]) -> float:
    """The one gain that best turns every reference into its clip."""
    references, clips = (np.concatenate(side, dtype=float) for side in zip(*pairs, strict=True))
    return float(references @ clips / (references @ references))


async def _pairs(lab: Lab, name: str, voice: str) -> tuple[list[tuple[Floats, Floats]], int]:
    """The published graph's audio, from piper-tts's own phonemes, with ours beside it."""
    published = PiperVoice.load(published_voice(voice, lab.cache_dir).model)
    plain = SynthesisConfig(noise_scale=0, noise_w_scale=0, normalize_audio=False)
    pairs = []
    async with (
        lab.start(name, voice) as server,
        Endpoint(server.endpoint.address, options=PLAIN).connect() as target,
    ):
        for text in SENTENCES[: len(lab.texts)]:
            clip, _ = (await speak(target, Script.whole(text))).clip()
            (chunk,) = published.synthesize(text, plain)
            pairs.append(align(chunk.audio_float_array, clip))
    return pairs, published.config.sample_rate


async def exact(lab: Lab) -> Findings:
    found, rows = Findings(), [["voice", "gain", "median SNR, dB", "worst"]]
    for voice in (lab.voice, HIGH_VOICE):
        pairs, _ = await _pairs(lab, EXACT, voice)
        level = gain(pairs)
        snrs = [quality.snr_db(reference * level, clip) for reference, clip in pairs]
        found.figures[voice] = {"gain": level, "snr_db": snrs}
        rows.append([voice, f"{level:.3f}", f"{statistics.median(snrs):.1f}", f"{min(snrs):.1f}"])
        found.check(f"{voice}, exact: worst SNR, dB", min(snrs), ">=", 55)
    found.tables.append(table(rows))
    return found


async def gate(lab: Lab) -> Findings:
    """The gain is the one that `exact` applies, so that a change of level by `fast` shows."""
    found = Findings()
    rows = [["voice", "log-mel, dB", "level", "pauses", "word errors, %", "published graph's"]]
    for voice in dict.fromkeys((lab.voice, OTHER_VOICE, HIGH_VOICE)):
        level = gain((await _pairs(lab, EXACT, voice))[0])
        pairs, rate = await _pairs(lab, FAST, voice)
        references, clips = [pair[0] * level for pair in pairs], [pair[1] for pair in pairs]
        apart = quality.difference(references, clips, rate)
        ours, theirs = (_word_errors(SENTENCES, side, rate) for side in (clips, references))
        figures = asdict(apart) | {"word_errors": ours, "published_word_errors": theirs}
        found.figures[voice] = figures
        rows.append([voice, *(f"{figure:.2f}" for figure in figures.values())])
        found.check(f"{voice}, fast: log-mel, dB", apart.log_mel_db, "<=", 0.7)
        found.check(f"{voice}, fast: level, dB", abs(apart.level_db), "<=", 1)
        found.check(f"{voice}, fast: more noise in pauses, dB", apart.pause_noise_db, "<=", 3)
        found.check(f"{voice}, fast: more word errors, points", ours - theirs, "<=", 0.5)
    found.tables.append(table(rows))
    return found


async def words(lab: Lab) -> Findings:
    """The corpus at LLM pace and default settings, as Whisper hears it."""
    errors = {}
    for name in (FAST, PIPER):
        async with lab.start(name) as server, server.endpoint.connect() as target:
            clips = [(await speak(target, Script.paced(text))).clip() for text in lab.texts]
        errors[name] = _word_errors(lab.texts, [clip for clip, _ in clips], clips[0][1])
    rows = [[name, f"{rate:.2f}"] for name, rate in errors.items()]
    found = Findings({"word_errors": errors}, [table([["", "word errors, %"], *rows])])
    found.check("Word errors against piper-tts's, %", errors[FAST], "<=", errors[PIPER])
    return found


def _word_errors(texts: Sequence[str], clips: Sequence[Floats], rate: int) -> float:
    """As a percentage of all the words."""
    heard = [whisper.transcribe(clip, rate) for clip in clips]
    rates = list(map(whisper.error_rate, texts, heard))
    return 100 * float(np.average(rates, weights=[len(t.split()) for t in texts[: len(clips)]]))
