import logging
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import piper
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from piper.phoneme_ids import DEFAULT_PHONEME_ID_MAP

from firstword.errors import FirstwordError
from firstword.phonemes.piper import PiperPhonemiser
from firstword.phonemes.transcription import NO_WORD
from tests.phonemes.reading import assert_well_formed, by_word, segment, spelt

SYMBOLS = {ids[0]: symbol for symbol, ids in DEFAULT_PHONEME_ID_MAP.items() if symbol not in "^$_"}


def config(voice, kind="espeak", id_map=DEFAULT_PHONEME_ID_MAP, **more):
    return piper.PiperConfig(256, 1, 22050, voice, id_map, piper.PhonemeType(kind), **more)


@pytest.fixture(scope="module")
def english():
    return PiperPhonemiser(config("en-us"), "en-US")


@pytest.mark.parametrize(
    ("voice_config", "language", "text"),
    [
        (config("en"), "en-US", "Sure, it's out of the box; really! Is that all? Yes"),
        (config("en-us", vowel_clusters={("a", "ɪ")}), "en-US", "I like my time."),
        (config("de"), "de-DE", "Ich möchte 1234 Äpfel, bitte."),
        (config("cmn"), "zh-CN", "你好，我在银行。"),
        (config("ar"), "ar-JO", "مرحبا بكم في العالم الجميل."),
        (config("en", "text"), "en", "plain letters, only."),
        (config("he", "hebrew"), "he-IL", "שלום, יש לי ספר חדש."),
        (config("ja", "japanese"), "ja-JP", "今日は東京へ行きます。いいですか？"),
    ],
)
def test_ids_are_those_of_piper_and_every_word_has_some(voice_config, language, text):
    upstream = piper.PiperVoice(session=None, config=voice_config)
    phonemes = [symbol for sentence in upstream.phonemize(text) for symbol in sentence]
    said = segment(text)
    result = PiperPhonemiser(voice_config, language).transcribe(said, language)
    assert list(result.ids) == upstream.phonemes_to_ids(phonemes)
    assert_well_formed(result, len(said.words))
    assert set(result.owners) == {NO_WORD, *range(len(said.words))}


def test_merged_and_expanded_words_keep_their_own_sounds(english):
    result = english.transcribe(segment("Out of the USB, for a test"), "en-US")
    assert by_word(result, SYMBOLS)[:3] == ["ˌaʊɾ", "əv", "ðə"]
    assert by_word(result, SYMBOLS)[4:] == ["fɚɹ", "ə", "tˈɛst"]
    german = by_word(english.transcribe(segment("Es kostet 1234 Euro"), "de"), SYMBOLS)
    assert german[2].startswith("ˈaɪn tˈaʊzənt")
    assert german[3] == "ˈɔøroː"


def test_padding_belongs_to_the_phoneme_before_it(english):
    result = english.transcribe(segment("Go, now."), "en")
    assert result.owners[:-1:2] == result.owners[1::2]
    assert spelt(result, SYMBOLS, NO_WORD) == ", ."


def test_words_keep_their_first_consonant_in_any_company(english):
    onsets = {"for": "f", "the": "ð", "that": "ð", "was": "w", "will": "w", "been": "b", "no": "n"}
    onsets |= {"one": "w", "did": "d", "not": "n", "such": "s", "few": "f", "42": "f", "BBC": "b"}
    vocabulary = [*onsets, "a", "of", "in", "I", "am", "it", "is", "at", "out", "are", "an"]
    draw = random.Random(1)
    for _ in range(300):
        words = draw.choices(vocabulary, k=8)
        readings = by_word(english.transcribe(segment(" ".join(words)), "en"), SYMBOLS)
        for word, reading in zip(words, readings, strict=True):
            assert reading, words
            assert reading.lstrip("ˈˌ").startswith(onsets.get(word, "")), (words, readings)


def test_language_picks_the_espeak_voice():
    british = PiperPhonemiser(config("en"), "en-US")

    def water(language):
        return spelt(british.transcribe(segment("water"), language), SYMBOLS)

    assert water("en-US") == water("en_us") == water("en") == water("") == "wˈɔːtə"
    assert water("de-AT") == water("de") != water("en")
    for unknown in ("xx", "../en", "ja"):
        with pytest.raises(FirstwordError):
            water(unknown)


def test_asking_for_english_does_not_make_letter_names_of_the_voices_own_script():
    russian = PiperPhonemiser(config("ru"), "ru-RU")
    assert russian.transcribe(segment("мир"), "en") == russian.transcribe(segment("мир"), "ru")


@pytest.mark.parametrize("text", ["say [[həloʊ]] now", "say [[[h@loU]]] now", "say \x0150S\0 now"])
def test_text_is_never_a_command(english, text):
    reading = spelt(english.transcribe(segment(text), "en"), SYMBOLS)
    assert "həl" not in reading
    assert reading.endswith("nˈaʊ")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text(st.sampled_from(".,!?:;-\"')([]…—a1I é。\n\x01\0_$^π😀\ud800"), max_size=12))
def test_any_text_is_read_and_leaves_nothing_behind(english, text):
    said = segment("go" + text)
    assert_well_formed(english.transcribe(said, "en"), len(said.words))
    assert spelt(english.transcribe(segment("cat"), "en"), SYMBOLS) == "kˈæt"


def test_nothing_to_say_has_no_ids(english):
    assert english.transcribe(segment(""), "en").ids == ()
    assert english.transcribe(segment(", ..."), "en").ids == ()


def test_lexicon_replaces_the_word_and_keeps_its_punctuation(english):
    result = english.transcribe(segment("Try Nginx, now.", Nginx="/'ɛn.d͡ʒɪn ɛks/"), "en")
    assert spelt(result, SYMBOLS) == "tɹˈaɪ ˈɛndʒɪn ɛks, nˈaʊ."
    assert by_word(result, SYMBOLS)[1] == "ˈɛndʒɪn ɛks"
    silent = english.transcribe(segment("Go | now", **{"|": "paɪp"}), "en")
    assert spelt(silent, SYMBOLS).split()[1] == "paɪp"


@pytest.mark.parametrize("phonemes", ["aЖ", "a$", "^a"])
def test_a_word_whose_phonemes_the_voice_lacks_is_read_as_written(english, phonemes):
    result = english.transcribe(segment("one word", word=phonemes), "en")
    assert result.ids == english.transcribe(segment("one word"), "en").ids
    assert result.ignored_phonemes == (1,)


@pytest.mark.parametrize(("voice", "text"), [("ru", "теперь дверь"), ("et", "kass palju kott")])
def test_the_start_symbol_inside_a_word_is_kept(voice, text):
    upstream = piper.PiperVoice(session=None, config=config(voice))
    (phonemes,) = upstream.phonemize(text)
    assert "^" in phonemes
    result = PiperPhonemiser(config(voice), voice).transcribe(segment(text), voice)
    assert list(result.ids) == upstream.phonemes_to_ids(phonemes)


def test_threads_and_other_users_of_piper_do_not_mix_voices(english):
    def read(language):
        piper.PiperVoice(session=None, config=config("it")).phonemize("ciao")
        return english.transcribe(segment("Hotel 12"), language)

    languages = ["en", "de", "fr"]
    expected = [english.transcribe(segment("Hotel 12"), language) for language in languages]
    assert len(set(expected)) == 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, languages * 20)) == expected * 20


def test_missing_phonemes_are_not_logged(caplog):
    id_map = {symbol: ids for symbol, ids in DEFAULT_PHONEME_ID_MAP.items() if symbol != "ʃ"}
    phonemiser = PiperPhonemiser(config("en", id_map=id_map), "en")
    with caplog.at_level(logging.DEBUG):
        assert spelt(phonemiser.transcribe(segment("ship"), "en"), SYMBOLS) == "ˈɪp"
    assert not caplog.records


def test_a_voice_of_letters_reads_capitals_and_names_what_it_lacks():
    phonemiser = PiperPhonemiser(config("en", "text"), "en")
    assert by_word(phonemiser.transcribe(segment("Hi You"), "en"), SYMBOLS) == ["hi", "you"]
    result = phonemiser.transcribe(segment("Hi Жук you"), "en")
    assert (spelt(result, SYMBOLS).split(), result.unread_words) == (["hi", "you"], (1,))


def test_hebrew_voices_say_digits_and_latin_words():
    phonemiser = PiperPhonemiser(config("he", "hebrew"), "he-IL")
    result = phonemiser.transcribe(segment("יש לי 3 phone חדש"), "he")
    assert spelt(result, SYMBOLS).split() == by_word(result, SYMBOLS)
    assert by_word(result, SYMBOLS)[1:4] == ["lˈi", "ʃalˈoʃ", "fˈoʊn"]


def test_pinyin_voices():
    from piper import phonemize_chinese

    id_map = phonemize_chinese.PHONEME_TO_ID
    symbols = {ids[0]: symbol for symbol, ids in id_map.items() if ids[0] > 2} | {72: ","}
    phonemiser = PiperPhonemiser(config("zh", "pinyin", id_map), "zh-CN")

    result = phonemiser.transcribe(segment("你好，银行。"), "zh")
    parts = "n i 3 h ao 3 ， y in 2 h ang 2 。"
    assert list(result.ids) == phonemize_chinese.phonemes_to_ids(parts.split())
    assert "".join(result.symbols) == "nixau|jinxaŋ|"
    assert by_word(result, symbols) == ["ni3", "hao3", "yin2", "hang2"]
    mixed = phonemiser.transcribe(segment("用WiFi，单", 单="shan4"), "zh")
    assert spelt(mixed, symbols) == "yong4wai1fai1,shan4"
    assert by_word(mixed, symbols) == ["yong4", "wai1fai1", "shan4"]


def test_a_missing_package_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyopenjtalk", None)
    with pytest.raises(FirstwordError, match=r'pip install "\.\[ja\]"'):
        PiperPhonemiser(config("ja", "japanese"), "ja-JP")


def test_english_imports_no_other_language():
    program = (
        "import sys, firstword.phonemes.piper, firstword.phonemes.kokoro as k;"
        "k.KokoroPhonemiser('en-US');"
        "print({'pypinyin', 'rjieba', 'pyopenjtalk', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
