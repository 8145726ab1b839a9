"""What differs between Piper's phoneme types: loading, word hints, and Latin words."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from piper import PhonemeType, PiperVoice

from firstword.errors import FirstwordError, Status
from firstword.languages import HAN
from firstword.phonemes import espeak
from firstword.phonemes.extras import needs_extra
from firstword.phonemes.ownership import GAPS, VOWELS, find_owners, ipa_outline
from firstword.text.segments import Word

# The extra that each type needs, and a text that makes piper-tts load all of it.
_NEEDS = {
    PhonemeType.PINYIN: ("pinyin", "银行还款。"),
    PhonemeType.JAPANESE: ("ja", "何の方です。"),
    PhonemeType.THAI: ("th", "สวัสดี"),
    PhonemeType.HEBREW: ("", "שלום"),
}
# Unpointed Hebrew, roughly: enough to tell one word from the next.
_HEBREW = dict(zip("בגדזחטכךלמםנןספףצץקרשת", "vɡdzχtχχlmmnnsffsskʁʃt", strict=True))
_HEBREW = {letter: sound + "a" for letter, sound in _HEBREW.items()} | dict.fromkeys("אהויע", "a")
_HEBREW[" "] = " "
_PINYIN_TONES = frozenset("12345")


def load(voice: PiperVoice) -> None:
    """piper-tts loads and downloads on first use, which must not be a request."""
    kind = voice.config.phoneme_type
    extra, sample = _NEEDS.get(kind, ("", "سلام" if voice.config.espeak_voice == "ar" else "a"))
    with needs_extra(extra):
        if kind == PhonemeType.PINYIN:
            _download_g2pw(voice.download_dir / "g2pW")
        try:
            symbols = phonemise(voice, sample)
        except RuntimeError as error:
            raise FirstwordError(
                f"The voice's phonemiser did not load ({error}). Check its .onnx.json file."
            ) from error
        owners_of(symbols, voice, sample, [Word(sample, 0, len(sample), 0, len(sample))])


def _download_g2pw(folder: Path) -> None:
    from piper.phonemize_chinese import download_model

    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    # piper-tts unpacks in place, and would take an interrupted download for a whole one.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        try:
            download_model(Path(scratch) / folder.name)
        except OSError as error:
            raise FirstwordError(
                f"Could not download this voice's pronunciation model, g2pW ({error}). "
                "Check that huggingface.co can be reached.",
                Status.UNAVAILABLE,
            ) from error
        if not folder.exists():
            (Path(scratch) / folder.name).rename(folder)


def phonemise(voice: PiperVoice, text: str) -> list[str]:
    config = voice.config
    if config.phoneme_type == PhonemeType.ESPEAK:
        text += espeak.END_OF_TEXT
    symbols = [symbol for sentence in voice.phonemize(text) for symbol in sentence]
    if config.phoneme_type == PhonemeType.TEXT:  # Most of these voices have no capitals.
        return [s if s in config.phoneme_id_map else s.lower() for s in symbols]
    return symbols


def owners_of(symbols: list[str], voice: PiperVoice, text: str, words: Sequence[Word]) -> list[int]:
    """For each symbol of the text's reading, its word. No hint runs a neural model again."""
    spans = [slice(word.spoken_start, word.spoken_end) for word in words]
    match voice.config.phoneme_type:
        case PhonemeType.ESPEAK:
            name = voice.config.espeak_voice
            return find_owners(symbols, [espeak.read(name, text[span]) for span in spans])
        case PhonemeType.PINYIN:
            tones = ["1" * sum(map(len, HAN.findall(text[span]))) for span in spans]
            return find_owners(symbols, tones, lambda s: "1" if s in _PINYIN_TONES else "")
        case PhonemeType.JAPANESE:
            from firstword.phonemes import kana

            sounds = kana.read(text)
            hints = ["".join(sounds[span]).replace("ː", "a") for span in spans]
            return find_owners(symbols, hints, lambda s: ipa_outline(s).strip())
        case PhonemeType.HEBREW:
            hints = ["".join(_HEBREW.get(c, "") for c in text[span]) for span in spans]
            return find_owners(symbols, hints)
        case _:
            return find_owners(symbols, [phonemise(voice, text[span]) for span in spans])


# A pinyin voice has only Mandarin's sounds, so English borrows the closest, as loanwords do.
_FINALS = {"aɪ": "ai", "aʊ": "ao", "eɪ": "ei", "oʊ": "ou", "ɔɪ": "ui", "ɔ": "ao", "ɛ": "ai"}
_FINALS |= dict.fromkeys("æɑʌa", "a") | dict.fromkeys("iɪᵻ", "i") | dict.fromkeys("uʊ", "u")
_INITIALS = {"tʃ": "ch", "dʒ": "zh", "ʃ": "sh", "ʒ": "r", "ɹ": "r", "θ": "s", "ð": "z", "v": "w"}
_INITIALS |= {"ɡ": "g", "j": "y", "ŋ": "n", "ɾ": "t", "ʔ": "t"} | {c: c for c in "bpmfdtnlkhszw"}
_VOWEL = "|".join(["aɪ", "aʊ", "eɪ", "oʊ", "ɔɪ", *sorted(VOWELS)])
_SYLLABLE = re.compile(f"({'|'.join(_INITIALS)})?([ˈˌ]?)({_VOWEL})?")


def english_in_pinyin(ipa: str) -> str:
    syllables = []
    for consonant, stress, vowel in _SYLLABLE.findall("".join(c for c in ipa if c not in GAPS)):
        initial = _INITIALS.get(consonant, "Ø")
        if vowel:
            syllables.append(initial + _FINALS.get(vowel, "e") + ("1" if stress else "4"))
        elif consonant:
            filler = "i" if initial in ("s", "z", "sh", "ch", "zh") else "e"
            syllables.append(initial + ("u" if initial in "bpmfw" else filler) + "5")
    return " ".join(syllables)
