"""The quality gate for Kokoro as it is served: predictor and arithmetic together."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from firstword.audio import Floats
from firstword.audio.quality import MOST_LEVEL_DB, MOST_PAUSE_NOISE_DB, difference
from firstword.engines.engine import Delivery, EngineSettings
from firstword.engines.kokoro.catalogue import VoicePack
from firstword.engines.kokoro.engine import KokoroEngine
from firstword.engines.kokoro.front import Front
from firstword.engines.kokoro.networks import networks
from firstword.engines.kokoro.predictor import MOST_LOG_MEL_DB
from firstword.engines.kokoro.source import SAMPLE_RATE
from firstword.languages import primary
from firstword.runtimes import StepControl
from firstword.text.segments import Passage
from firstword.text.spoken import speak
from firstword_bench import whisper
from firstword_bench.compare.lab import Findings
from firstword_bench.kokoro_published import PublishedKokoro
from firstword_harness.summary import Figures, table

# Written by a model, and in no predictor's fitting. For each language: three one-word replies,
# three sentences and a long segment, said at these speeds.
SPEEDS = (1.0, 0.5, 2.0, 1.0, 0.5, 2.0, 1.0)
TEXTS = {
    "en": (
        "Sure.",
        "Done!",
        "Pardon?",
        "Your taxi is waiting outside the hotel.",
        "Did the plumber call back?",
        "Unfortunately, the last train has already left.",
        "The sky looks blue because air scatters blue light much more than red light, so blue "
        "reaches your eyes from every direction, while the sun itself seems a little yellow.",
    ),
    "es": (
        "Listo.",
        "¡Hecho!",
        "¿Perdón?",
        "Su taxi espera delante del hotel.",
        "¿Ha llamado el fontanero?",
        "Por desgracia, el último tren ya ha salido.",
        "El cielo se ve azul porque el aire dispersa la luz azul mucho más que la roja.",
    ),
    "fr": (
        "Entendu.",
        "Terminé !",
        "Comment ?",
        "Votre taxi attend devant l'hôtel.",
        "Le plombier a-t-il rappelé ?",
        "Malheureusement, le dernier train est déjà parti.",
        "Le ciel paraît bleu parce que l'air diffuse bien plus la lumière bleue que la rouge.",
    ),
    "hi": (
        "ज़रूर।",
        "हो गया!",
        "क्यों?",
        "आपकी टैक्सी होटल के बाहर खड़ी है।",
        "क्या उसने फ़ोन किया?",
        "अफ़सोस, आख़िरी गाड़ी जा चुकी है।",
        "आसमान नीला दिखता है क्योंकि हवा नीली रोशनी को लाल से ज़्यादा बिखेरती है।",
    ),
    "it": (
        "Subito.",
        "Finito!",
        "Come?",
        "Il suo taxi aspetta davanti all'albergo.",
        "Ha richiamato l'idraulico?",
        "Purtroppo l'ultimo treno è già partito.",
        "Il cielo appare azzurro perché l'aria diffonde la luce blu molto più di quella rossa.",
    ),
    "pt": (
        "Certo.",
        "Feito!",
        "Como?",
        "Seu táxi está esperando na frente do hotel.",
        "O encanador ligou de volta?",
        "Infelizmente, o último trem já partiu.",
        "O céu parece azul porque o ar espalha a luz azul muito mais do que a vermelha.",
    ),
    "zh": (
        "好的。",
        "明白！",
        "什么？",
        "出租车已经在酒店门口等您了。",
        "师傅回电话了吗？",
        "很遗憾，最后一班火车已经开走了。",
        "天空之所以是蓝色的，是因为空气对蓝光的散射比红光强得多，所以蓝光会从各个方向进入我们的眼睛。",
    ),
    "ja": (
        "了解。",
        "できた！",
        "何？",
        "タクシーがホテルの前で待っています。",
        "電話はありましたか？",
        "残念ですが、最終電車はもう出ました。",
        "空が青く見えるのは、空気が赤い光よりも青い光を強く散らし、あらゆる方向から青い光が目に届くからです。",
    ),
}
GAP = np.zeros(SAMPLE_RATE // 3, np.float32)


@dataclass(frozen=True)
class Take:
    published: Floats
    trimmed: Floats  # The part of it that we speak.
    ours: Floats
    streamed: bool


def _take(
    engine: KokoroEngine, graph: PublishedKokoro, front: Front, text: str, speed: float
) -> Take:
    language, control = engine.voice.languages[0], StepControl()
    speech = engine.begin(speak(Passage.whole(text), language), Delivery(language, speed=speed))
    engine.plan([speech], control)
    streamed = not isinstance(speech.parts[0], np.ndarray)
    (ours,) = engine.advance([speech], speech.remaining, control)
    audible = front.read(speech.scripts, control)[0].audible
    published = graph.render(speech.scripts[0]) * engine.gain
    return Take(published, published[audible.start : audible.stop], ours, streamed)


def _judge(pack: VoicePack, settings: EngineSettings, graph: PublishedKokoro) -> Figures:
    engine, front = KokoroEngine(pack, settings), networks(settings).front
    texts = TEXTS[primary(pack.language)]
    takes = [_take(engine, graph, front, *pair) for pair in zip(texts, SPEEDS, strict=True)]
    each = [difference([take.trimmed], [take.ours], SAMPLE_RATE).log_mel_db for take in takes]
    worst = int(np.argmax(each))

    def error_rate(clips: list[Floats]) -> float:
        joined = np.concatenate([piece for clip in clips for piece in (clip, GAP)])
        heard = whisper.transcribe(joined, SAMPLE_RATE, pack.language)
        return 100 * whisper.error_rate(" ".join(texts), heard, pack.language)

    overall = difference([t.trimmed for t in takes], [t.ours for t in takes], SAMPLE_RATE)
    return asdict(overall) | {
        "one_word_db": float(np.mean(each[:3])),
        "long_db": each[-1],
        "worst_db": each[worst],
        "worst_text": f"{texts[worst][:24]} at {SPEEDS[worst]}",
        "whisper_published": error_rate([take.published for take in takes]),
        "whisper_ours": error_rate([take.ours for take in takes]),
        "not_streamed": sum(not take.streamed for take in takes),
    }


def quality(packs: Sequence[VoicePack], settings: EngineSettings) -> Findings:
    graph = PublishedKokoro(settings.cache_dir)
    voices = {pack.name: _judge(pack, settings, graph) for pack in packs}
    columns = {
        "log_mel_db": "log-mel dB",
        "one_word_db": "one word",
        "long_db": "long",
        "level_db": "level dB",
        "pause_noise_db": "pauses dB",
        "whisper_published": "Whisper %, published",
        "whisper_ours": "ours",
        "worst_db": "worst text dB",
    }
    rows = [
        [name, *(f"{found[key]:.2f}" for key in columns), found["worst_text"]]
        for name, found in voices.items()
    ]
    findings = Findings(voices, [table([["voice", *columns.values(), "which"], *rows])])
    found = list(voices.values())
    worst = max(voices, key=lambda name: voices[name]["log_mel_db"])
    rise = float(np.mean([each["whisper_ours"] - each["whisper_published"] for each in found]))
    for what, measured, most in (
        (f"log-mel dB of the worst voice, {worst}", voices[worst]["log_mel_db"], MOST_LOG_MEL_DB),
        ("level dB", max(abs(each["level_db"]) for each in found), MOST_LEVEL_DB),
        ("noise in pauses dB", max(each["pause_noise_db"] for each in found), MOST_PAUSE_NOISE_DB),
        ("rise in Whisper's error rate, points", rise, 0.5),
        ("texts that were not streamed", sum(each["not_streamed"] for each in found), 0),
    ):
        findings.check(f"Kokoro: {what}", measured, "<=", most)
    return findings
