"""Which voice says what, and what is skipped. Each word of the fake voices lasts 300 ms."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstword.core.events import EndReason
from firstword.core.requests import Finish, Start
from firstword.errors import Status
from firstword.text.lexicon import Entry
from tests.core.rig import Rig
from tests.fakes import FakeEngine

LANGUAGES = {"en": "en-US", "zh": "zh-CN", "ja": "ja", "ru": "ru-RU", "hi": "hi"}


def rig_of(names):
    return Rig(*(FakeEngine(name, LANGUAGES[name]) for name in names.split()))


def say(names, text, start=None):
    rig = rig_of(names)
    rig.send("a", start or Start(), text, Finish())
    rig.wait()
    return rig


def skipped(rig, text):
    return [text[each.text_start : each.text_end] for each in rig.end("a").skipped]


def parts(rig):
    """Each voice's words as written, with neighbours of the same voice merged."""
    found = []
    for segment in rig.segments("a"):
        if not found or found[-1][0] != segment.voice:
            found.append([segment.voice, ""])
        found[-1][1] += "".join(word.text for word in segment.words)
    return [tuple(part) for part in found]


@pytest.mark.parametrize(
    ("text", "last_words", "left_out"),
    [
        ("Moscow (Москва) is big.", "is big.", ["Москва"]),
        ("The word for cat is 猫. It is short.", "It is short.", ["猫"]),
        ("Say नमस्ते दुनिया to them.", "to them.", ["नमस्ते दुनिया"]),
        ("Ask Andrеw now.", "Ask Andrew now.", []),
        ("Cuneiform 𒀀𒀁 is old.", "is old.", ["𒀀𒀁"]),
        ("I have no siŋ here.", "here.", ["siŋ"]),
    ],
)
def test_what_no_voice_reads_is_skipped_and_reported(text, last_words, left_out):
    rig = say("en", text)
    assert rig.end("a").reason is EndReason.COMPLETED
    assert " ".join(rig.spoken("a")).endswith(last_words)
    assert skipped(rig, text) == left_out
    assert not any(word in each.reason for each in rig.end("a").skipped for word in left_out)


@pytest.mark.parametrize("face", ["¯\\_(ツ)_/¯", "ಠ_ಠ", "(ノಠ益ಠ)ノ彡┻━┻"])
@pytest.mark.parametrize("voices", ["en", "en ja zh"])
def test_a_face_is_not_read_and_fails_nothing(face, voices):
    for text, spoken in ((face, []), (f"No idea {face}", ["en"])):
        rig = say(voices, text)
        assert rig.end("a").reason is EndReason.COMPLETED
        assert [voice for voice, _ in parts(rig)] == spoken


def test_it_fails_only_if_none_of_its_words_could_be_read():
    text = "Привет, мир."
    rig = say("en zh", text)
    assert rig.end("a").error.status is Status.INVALID_ARGUMENT
    assert "'ru'" in str(rig.end("a").error)
    assert "".join(skipped(rig, text)).replace(", ", "") == "Приветмир"


@pytest.mark.parametrize(
    ("voices", "text", "expected"),
    [
        ("en zh", "Water is 水 in it.", [("en", "Wateris"), ("zh", "水"), ("en", "init.")]),
        ("en zh", "我用 iPhone 打了3个电话。", [("zh", "我用iPhone打了3个电话。")]),
        ("en zh", "你好。That means hello.", [("zh", "你好。"), ("en", "Thatmeanshello.")]),
        ("en zh ja", "はい、了解。", [("ja", "はい、了解。")]),
        ("zh ja", "今日は天気がいいです。", [("ja", "今日は天気がいいです。")]),
        ("zh", "这是我の家里最好的东西。", [("zh", "这是我家里最好的东西。")]),
        ("en ru", "It is Київ now.", [("en", "Itis"), ("ru", "Київ"), ("en", "now.")]),
        ("ru en", "Это Google Maps.", [("ru", "ЭтоGoogleMaps.")]),
        ("en hi", "नमस्ते दुनिया।", [("hi", "नमस्तेदुनिया।")]),
        ("en ru", 'A <voice name="ru">b</voice> c.', [("en", "A"), ("ru", "b"), ("en", "c.")]),
        ("en ru", 'A <lang xml:lang="ru">b</lang>', [("en", "A"), ("ru", "b")]),
    ],
)
def test_each_run_of_script_goes_to_its_voice(voices, text, expected):
    rig = say(voices, text)
    assert parts(rig) == expected
    assert all(segment.language == LANGUAGES[segment.voice] for segment in rig.segments("a"))
    assert {voice.name for voice in rig.reports[0].work} == {voice for voice, _ in expected}


def test_a_lexicon_makes_a_foreign_name_readable():
    rig = say("en", "Fly to 北京.", Start(lexicon=(Entry("北京", "Beijing"),)))
    assert rig.spoken("a") == ["Fly to Beijing."]


def test_another_voice_takes_only_the_settings_that_it_has():
    engines = FakeEngine(speakers=("x",)), FakeEngine("zh", "zh", controls=("speed",))
    rig = Rig(*engines)
    rig.send("a", Start(speaker="x", speed=2, variation=0.5, seed=3), "Say 你好.", Finish())
    rig.wait()
    assert rig.end("a").reason is EndReason.COMPLETED
    delivery = engines[1].delivery
    assert (delivery.speaker, delivery.speed, delivery.variation, delivery.seed) == ("", 2, 1, None)


def test_another_voice_must_be_admitted_too():
    rig = rig_of("en zh")
    rig.full = ["zh"]
    rig.send("refused", "你好。", Finish())
    rig.send("a", "Well, 你好。", Finish())
    rig.wait(2)
    assert rig.end("refused").error.status is Status.RESOURCE_EXHAUSTED
    assert parts(rig) == [("en", "Well,")]
    rig.full = False
    rig.wait(0.1)
    assert parts(rig) == [("en", "Well,"), ("zh", "你好。")]
    rig.full = ["zh"]
    rig.send("late", "Well, 你好。", Finish())
    rig.wait(11)
    assert (rig.end("late").heard_text, rig.end("late").reason) == ("Well,", EndReason.FAILED)


PIECES = ["cat", "dog", "猫", "ねこ", "кот", "बिल्ली", "한국", "𒀀", "12", ", ", ". ", " ", "(", ")"]


@settings(max_examples=300)
@given(st.sampled_from(["en", "en zh", "zh ja ru", "ru hi"]), st.lists(st.sampled_from(PIECES)))
def test_every_letter_is_spoken_or_reported_once(voices, pieces):
    text = "".join(pieces)
    rig = say(voices, text)
    words = [word for segment in rig.segments("a") for word in segment.words]
    assert [word.text_start for word in words] == sorted({word.text_start for word in words})
    for index, character in enumerate(text):
        covered = (
            each.text_start <= index < each.text_end for each in (*words, *rig.end("a").skipped)
        )
        assert any(covered) or not character.isalnum()
    assert rig.end("a").reason is EndReason.COMPLETED or not words
