import itertools

import pytest
from piper.phoneme_ids import DEFAULT_PHONEME_ID_MAP

from firstword.engines.word_times import sounds
from firstword.phonemes import misaki
from firstword.phonemes.hibari import HibariPhonemiser
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.phonemes.piper import PiperPhonemiser
from firstword.phonemes.transcription import Sound, Transcription
from firstword.phonemes.visemes import SILENCE, VISEMES, viseme
from tests.phonemes.reading import segment
from tests.phonemes.test_piper_phonemes import config


def heard(phonemiser, text, language):
    said = phonemiser.transcribe(segment(text), language)
    assert len(said.symbols) == len(said.ids)
    found = sounds(said, [10] * len(said.ids))
    assert (found[0].start, found[-1].end) == (0, 10 * len(said.ids))
    assert all(left.end == right.start for left, right in itertools.pairwise(found))
    assert all(bool(sound.symbol) == (sound.viseme != SILENCE) for sound in found)
    return " ".join(f"{sound.symbol}:{sound.viseme}" for sound in found)


def test_english_has_the_same_timeline_from_any_engine():
    expected = ":sil tʃ:CH eɪ:E s:SS m:PP aɪ:aa b:PP oʊ:oh t:DD :sil dʒ:CH ɛ:E f:FF :sil"
    for phonemiser in (HibariPhonemiser("en-US"), PiperPhonemiser(config("en-us"), "en-US")):
        assert heard(phonemiser, "Chase my boat, Jeff.", "en-US") == expected


@pytest.mark.parametrize(
    ("make", "language", "text", "expected"),
    [
        (KokoroPhonemiser, "zh", "朋友", ":sil pʰ:PP ə:E ŋ:kk j:ih o:oh u:ou :sil"),
        (KokoroPhonemiser, "ja", "今日", ":sil kʲ:kk oː:oh :sil"),
        (PiperPhonemiser.typical, "fr", "bon", ":sil b:PP ɔ̃:oh :sil"),
        (PiperPhonemiser.typical, "de", "mich", ":sil m:PP ɪ:ih ç:CH :sil"),
        (PiperPhonemiser.typical, "vi", "ba má", ":sil b:PP aː:aa m:PP aː:aa :sil"),
    ],
)
def test_marks_of_length_and_tone_belong_to_their_sound(make, language, text, expected):
    assert heard(make(language), text, language) == expected


def test_stress_starts_its_vowel_and_a_space_is_shared():
    said = Transcription((0,) * 7, (0,) * 7, ("", "b", "ˈ", "i", " ", "m", ""))
    assert sounds(said, [100, 10, 20, 30, 10, 40, 50]) == [
        Sound("", "sil", 0, 100),
        Sound("b", "PP", 100, 110),
        Sound("i", "ih", 110, 165),
        Sound("m", "PP", 165, 210),
        Sound("", "sil", 210, 260),
    ]


def test_every_letter_of_every_alphabet_has_a_mouth_shape():
    symbols = {*DEFAULT_PHONEME_ID_MAP, *misaki.ordinary("".join(misaki.IDS))}
    letters = {s for s in symbols if s.isalpha() and not set(s) <= set("ˈˌːˑʰʲʷʦˤ˞ᵝʼ")}
    assert not {letter for letter in letters if viseme(letter) == SILENCE}
    assert len(VISEMES) == 15
