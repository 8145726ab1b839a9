"""Whether Whisper gets six-character codes back from a telephone line: 8 kHz, G.711 µ-law.

Run as `python -m firstword_bench.spelt_codes`. Exits with 1 if a target is missed.
"""

import random
import re
import string
from typing import Any

import av
import click
import numpy as np
import soxr

from firstword.audio import Floats
from firstword.audio.codecs import g711
from firstword.engines.engine import Delivery, Engine, EngineSettings
from firstword.engines.loading import load_engine
from firstword.runtimes import StepControl
from firstword.settings import default_cache_dir
from firstword.text.cutter import Cutter
from firstword.text.spoken import speak
from firstword.text.spoken.english.numbers import cardinal
from firstword_bench import whisper
from firstword_bench.compare.lab import Findings
from firstword_bench.verdict import conclude

RATE = 8000
TARGET = 19 / 20
FORMS = {
    "tagged": 'Your code is <say-as interpret-as="characters">{}</say-as>.',
    "untagged": "Your confirmation code is {}.",
}
_NAMES = {cardinal(digit).upper(): digit for digit in string.digits}
_NAMES |= {
    "TO": "2",
    "FOR": "4",
    "YOU": "U",
    "OH": "O",
}  # The same sounds.


def random_code(chance: random.Random) -> str:
    """Any letters and digits, with at least one of each."""
    while True:
        code = "".join(chance.choices(string.ascii_uppercase + string.digits, k=6))
        if not (code.isalpha() or code.isdigit()):
            return code


def over_the_phone(engine: Engine[Any], text: str) -> Floats:
    cutter, pieces = Cutter("en-US"), []
    cutter.push(text)
    cutter.finish()
    while passage := cutter.take():
        speech = engine.begin(speak(passage, "en-US"), Delivery("en-US", seed=1))
        engine.plan([speech], StepControl())
        while speech.remaining:
            pieces += engine.advance([speech], speech.remaining, StepControl())
    narrow = soxr.resample(np.concatenate(pieces), engine.voice.sample_rate, RATE)
    decoder = av.CodecContext.create("pcm_mulaw", "r")
    decoder.sample_rate, decoder.layout = RATE, "mono"
    frames = decoder.decode(av.Packet(g711("pcm_mulaw", narrow)))
    pcm = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return np.asarray(pcm / 32768, np.float32)


def written_down(transcript: str) -> str:
    """What follows "is", with no marks, and with a character for its name."""
    words = re.findall(
        r"[A-Z\d]+", transcript.upper().partition(" IS")[2].replace("THE LETTER", "")
    )
    return "".join(_NAMES.get(word, word) for word in words)


def study(engine: Engine[Any], form: str, codes: list[str], model: str) -> Findings:
    findings, misses = Findings(), []
    for code in codes:
        heard = whisper.transcribe(
            over_the_phone(engine, FORMS[form].format(code)), RATE, model=model
        )
        if written_down(heard) != code:
            misses.append(f"{form} {code} was heard as: {heard}")
    findings.tables += ["\n".join(misses)] if misses else []
    findings.check(
        f"{form}: share of {len(codes)} codes", 1 - len(misses) / len(codes), ">=", TARGET
    )
    return findings


@click.command()
@click.option("--voice", default="heart", show_default=True)
@click.option("--codes", "count", default=20, show_default=True, type=click.IntRange(min=1))
@click.option("--seed", default=0, show_default=True, help="Chooses the codes.")
@click.option("--whisper", "model", default=whisper.MODEL, show_default=True)
def main(voice: str, count: int, seed: int, model: str) -> None:
    engine = load_engine(voice, EngineSettings(default_cache_dir()))
    chance = random.Random(seed)
    codes = [random_code(chance) for _ in range(count)]
    conclude(study(engine, form, codes, model) for form in FORMS)


if __name__ == "__main__":
    main()
