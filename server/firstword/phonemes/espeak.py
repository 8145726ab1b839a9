"""espeak-ng, through the one copy that piper-tts holds behind its own lock."""

import dataclasses
import functools
import logging
import re
from typing import Any, cast

import piper
from piper import espeakbridge
from piper.phonemize_espeak import ESPEAK_DATA_DIR

from firstword.errors import FirstwordError
from firstword.languages import primary, region, script_runs, writes
from firstword.text.segments import Segment

# piper-tts logs the text that it cannot read.
logging.getLogger("piper").setLevel(logging.CRITICAL + 1)

# piper-tts selects the voice before every text, which takes twenty times as long as reading a
# clause. Skipping repeats at the bridge stays right for every user of piper-tts in this process.
espeakbridge.set_voice = functools.lru_cache(maxsize=1)(espeakbridge.set_voice)

# espeak-ng keeps a character that it has looked ahead at, and says it at the start of the next
# text, whoever sent that. Let it be a space.
END_OF_TEXT = " "

# Control characters, lone surrogates, the second bracket of piper-tts's [[raw phonemes]], and the
# second of just two full stops, which is read as "dot".
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]|(?<=\[)\[|(?<=\.)(?<!\.\.)\.(?!\.)")
_ALIASES = {"en": "en-us", "en-gb": "en", "no": "nb", "zh": "cmn", "zh-hk": "yue"}
_ALIASES |= {f"es-{region}": "es-419" for region in ("ar", "cl", "co", "mx", "pe", "us")}
_ALIASES |= {f"en-{region}": "en" for region in ("au", "ie", "in", "nz", "za")}


def as_plain_text(text: str) -> str:
    """Blank whatever a phonemiser would take for a command. Offsets stay as they were."""
    return _UNSAFE.sub(" ", text)


def in_own_script(segment: Segment, language: str) -> tuple[Segment, set[int]]:
    """Blanks letters that would be dropped or called "Chinese letter", and names their words."""
    text, unread = segment.spoken_form, set()
    for start, end, script in script_runs(text):
        if not writes(language, script):
            text = text[:start] + " " * (end - start) + text[end:]
            spans = ((word.spoken_start, word.spoken_end) for word in segment.words)
            unread |= {i for i, (first, last) in enumerate(spans) if first < end and start < last}
    return dataclasses.replace(segment, spoken_form=text), unread


def voice_for(language: str) -> str:
    """The espeak-ng voice closest to a BCP 47 tag. Its own names, such as en-gb-x-rp, are tags."""
    written, family = language.lower().replace("_", "-"), primary(language)
    first = written.partition("-")[0]  # It tells Cantonese and Bokmål from their families.
    for name in (written, f"{family}-{region(language).lower()}", first, family):
        if (name := _ALIASES.get(name, name)) in _voices():
            return name
    raise FirstwordError(
        f"The language {language[:35]!r} is not one that espeak-ng reads. "
        "Give a BCP 47 tag such as en-US, or none for the voice's own language."
    )


@functools.cache
def _voices() -> frozenset[str]:
    files = (ESPEAK_DATA_DIR / "lang").rglob("*")
    return frozenset(file.name.lower() for file in files if file.is_file())


def text_half(config: piper.PiperConfig, **options: Any) -> piper.PiperVoice:
    """A Piper voice with no model: all that `phonemize` and `phonemes_to_ids` need."""
    return piper.PiperVoice(session=cast(Any, None), config=config, **options)


@functools.cache
def _reader(voice: str) -> piper.PiperVoice:
    config = piper.PiperConfig(0, 0, 0, voice, {}, piper.PhonemeType.ESPEAK)
    return text_half(config, use_tashkeel=False)


def read(voice: str, text: str) -> str:
    """The IPA for plain text, with its clause marks."""
    return " ".join("".join(sentence) for sentence in _reader(voice).phonemize(text + END_OF_TEXT))
