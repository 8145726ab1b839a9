"""Fuzzes the text path, from deltas to phoneme ids. Run by hand, not in CI:

    pip install atheris
    python scripts/fuzz_text.py -max_total_time=600

The arguments are libFuzzer's. Name a saved input to run only that.
"""

import logging
import random
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["firstword"]):
    from firstword.engines.piper.catalogue import published_voice
    from firstword.engines.piper.config import read_config
    from firstword.errors import FirstwordError
    from firstword.phonemes.piper import PiperPhonemiser
    from firstword.settings import default_cache_dir
    from firstword.text.cutter import Cutter
    from firstword.text.lexicon import Lexicon
    from firstword.text.segments import Passage, Segment, Urgency
    from firstword.text.spoken import speak, warm

    LANGUAGES = ("en-US", "en-GB", "zh-CN", "ja-JP", "de-DE")
    for each in LANGUAGES:
        warm(each)

PIPER_VOICE = "en_US-ljspeech-medium"
LEXICON = Lexicon.parse("nginx = engine ex\nNew York = /nuː jɔːk/\n行长 = 航掌")
# Coverage cannot see inside a regular expression, so the seeds show what they look for.
SEEDS = (
    "Dr. Wu paid $1,234.50 on Nov. 12, 2030 at 7:15 PM, i.e. 2 1/4% of €3.5M; call (555) 010-4477.",
    "# Plan\n1. **Mix** 5-10 kg at -3°C, [it](https://e.org/a.b), a@b.co 👍🏽\n- `x<5` &amp; v1.2",
    "| a | b |\n|---|---|\n| 1st |\n```py\nx\n```\n<think>no</think>$\\frac{1}{2}$ nginx's [[h]]",
    '<speak><prosody rate="80%">Hi <spell>A1</spell></prosody><break time="1s"/>[pause:2s] ✅ ⭐⭐',
    '<voice name="a"><sub alias="b">c</sub><mark name="m"/> <phoneme ph="a">d</phoneme> ~~e~~',
    "行长说，售价¥3,680，下午3:30出发，比分3:1，电话13912345678，2030年5月1日，增长12%。",
    "4月8日の午後3時に3人で、1,200円を2.5%「払う」。New York, 1990s, 6 * 7 = 42, 1e-9 km/h, 5'11\"",
)


class Raise(logging.Handler):
    """A reading that fails is logged and then spoken as written, which would hide it from us."""

    def emit(self, record: logging.LogRecord) -> None:
        raise AssertionError(record.getMessage())


def cut(text: str, language: str, dice: random.Random) -> list[Passage]:
    cutter, passages = Cutter(language, plain=dice.random() < 0.2, lexicon=LEXICON), []
    points = sorted(dice.sample(range(len(text)), dice.randint(0, len(text)) // 3))
    for start, end in pairwise([0, *points, len(text)]):
        cutter.push(text[start:end])
        if dice.random() < 0.02:
            cutter.flush()
        urgency = dice.choice(list(Urgency))
        while passage := cutter.take(urgency):
            passages.append(passage)
        if dice.random() < 0.2 and (passage := cutter.peek()):
            speak(passage, language, LEXICON)
    cutter.finish()
    return passages + list(iter(cutter.take, None))


def check_words(segment: Segment, text: str) -> None:
    position, spoken = segment.text_start, 0
    for word in segment.words:
        assert position <= word.text_start < word.text_end <= segment.text_end
        written = text[word.text_start : word.text_end]
        assert word.text == written or "<" in written  # Tags are left out.
        assert spoken <= word.spoken_start < word.spoken_end <= len(segment.spoken_form)
        position, spoken = word.text_end, word.spoken_end
    assert "[[" not in segment.spoken_form  # espeak-ng would take what follows as phonemes.


def try_one(data: bytes, phonemiser: PiperPhonemiser) -> None:
    """The first byte chooses the language, the deltas and the urgencies."""
    choice, text = sum(data[:1]), data[1:].decode(errors="ignore")
    language = LANGUAGES[choice % len(LANGUAGES)]
    passages = cut(text, language, random.Random(choice))
    assert "".join(passage.raw for passage in passages) == text
    for passage in passages:
        segment = speak(passage, language, LEXICON)
        check_words(segment, text)
        if segment.words and language.startswith("en"):
            try:
                transcription = phonemiser.transcribe(segment, language)
            except FirstwordError:
                continue
            assert len(transcription.ids) == len(transcription.owners)


def main() -> None:
    logging.getLogger("firstword").addHandler(Raise(logging.ERROR))
    config, language = read_config(published_voice(PIPER_VOICE, default_cache_dir()).config)
    phonemiser = PiperPhonemiser(config, language)
    arguments = [sys.argv[0], "-max_len=512", "-timeout=5", "-rss_limit_mb=1024", *sys.argv[1:]]
    if all(argument.startswith("-") for argument in arguments[1:]):
        arguments.append(corpus := tempfile.mkdtemp(prefix="firstword-fuzz-"))
        for number in range(len(SEEDS) * len(LANGUAGES)):
            seed = bytes([number]) + SEEDS[number // len(LANGUAGES)].encode()
            Path(corpus, str(number)).write_bytes(seed)
    atheris.Setup(arguments, lambda data: try_one(data, phonemiser))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
