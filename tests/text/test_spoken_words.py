"""Words and their offsets, and what never reaches a phonemiser."""

import logging
import random
import re

import pytest

from firstword.text.cutter import Cutter
from firstword.text.lexicon import Entry, Lexicon
from firstword.text.segments import Ending, Passage
from firstword.text.spoken import speak
from firstword.text.spoken.english import money


def segment_of(text, language="en", start=0):
    return speak(Passage(start, text, text, tuple(range(len(text))), Ending.SENTENCE), language)


def pairs(segment):
    return [(w.text, segment.spoken_form[w.spoken_start : w.spoken_end]) for w in segment.words]


def test_each_written_word_has_its_own_reading():
    assert pairs(segment_of('... "Pay $3.50, at 90 km/h—now!"')) == [
        ('"Pay', "Pay"),
        ("$3.50,", "three dollars and fifty cents,"),
        ("at", "at"),
        ("90", "ninety"),
        ("km/h—", "kilometers per hour,"),
        ('now!"', "now!"),
    ]


def test_a_cjk_word_is_a_character_a_number_or_a_latin_word():
    assert pairs(segment_of("用Python跑2次。", "zh")) == [
        ("用", "用"),
        ("Python", "Python"),
        ("跑", "跑"),
        ("2", "两"),
        ("次。", "次。"),
    ]
    assert [word.text for word in segment_of("「ちょっと」５０％", "ja").words] == [
        "「ちょっ",
        "と」",
        "５０％",
    ]


@pytest.mark.parametrize("language", ["en", "zh", "ja", "de"])
def test_punctuation_alone_has_no_words(language):
    segment = segment_of("… !? -- ** _ |", language)
    assert (segment.words, segment.spoken_form) == ((), "")


def test_chinese_inside_english_stays_unspaced():
    assert segment_of("Say 你好 twice.").spoken_form == "Say 你好 twice."


def test_any_script_of_digits_is_read():
    assert segment_of("٤٢ or ４２ or 𝟜𝟚").spoken_form == "forty-two or forty-two or forty-two"


@pytest.mark.parametrize(("language", "seven"), [("en", "seven"), ("zh", "七"), ("ja", "ナナ")])
@pytest.mark.parametrize("form", ["{}", "${}", "{}th", "1/{}", "{}%", "{}-1 kg"])
def test_a_huge_number_is_read_digit_by_digit(language, seven, form):
    assert segment_of(form.format("7" * 5000), language).spoken_form.count(seven) == 5000


def test_a_failure_keeps_the_segment_and_logs_no_text(monkeypatch, caplog):
    def fail(written):
        raise ValueError(written)

    monkeypatch.setattr(money, "cardinal", fail)
    with caplog.at_level(logging.ERROR):
        assert segment_of("Send $4711 today.").spoken_form == "Send $4711 today."
    assert "ValueError" in caplog.text
    assert "4711" not in caplog.text


PIECES = re.findall(
    r"\S+",
    """0 1 2 12 05 1999 3,500 4.25 1/2 ½ ² ⁻ ① ㎏ ℃ ５ ٣ $ € ¥ % km m in h s am
    p.m. Oct. St. Dr. No. IV I A a x th Henry code call nginx 's e.g. www. .com @
    http:// : / - – — ~ + = < > * ** _ # | ` [[ ]] ( ) " ' . , ! ? … ^ & &amp; <b>
    \\ 年 月 第 个 比分 ょ ー ｶﾞ 。 ， 「 」 é \u0301 \u200b \x00 \x01 😀 ﬁ""",
)


@pytest.mark.parametrize("language", ["en-US", "en-GB", "zh", "ja", "fr", "ru"])
def test_offsets_hold_for_any_text(language, caplog):
    chance = random.Random(language)
    lexicon = Lexicon([Entry("nginx", phonemes="ɛks"), Entry("km", "[[clicks]] 2")])
    for _ in range(1200):
        pieces = chance.choices([*PIECES, *" " * 30, "\n"], k=chance.randint(1, 14))
        text = "".join(pieces)
        cutter = Cutter(language, plain=chance.random() < 0.5)
        cutter.push(text)
        cutter.finish()
        position = 0
        while passage := cutter.take():
            segment = speak(passage, language, chance.choice([lexicon, None]))
            spoken, said = segment.spoken_form, 0
            for word in segment.words:
                assert position <= word.text_start < word.text_end <= segment.text_end, text
                written = text[word.text_start : word.text_end]
                assert word.text in (written, re.sub("<[A-Za-z][^<>]*>", "", written)), text
                assert said <= word.spoken_start < word.spoken_end, text
                assert not spoken[said : word.spoken_start].strip(), text
                position, said = word.text_end, word.spoken_end
            assert said == len(spoken), text
            assert not re.search(r"[\x00-\x1f\[\]_|`\\]", spoken), text
            assert language in ("fr", "ru") or not re.search(r"[\d*#<>$%/]", spoken), text
            assert segment.words or not re.search("[a-z0-9]", passage.clean), text
        assert not caplog.records, text
