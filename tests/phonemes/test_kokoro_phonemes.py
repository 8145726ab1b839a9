import json
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given, settings
from hypothesis import strategies as st

from firstword.errors import FirstwordError
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.phonemes.misaki import IDS
from firstword.phonemes.transcription import NO_WORD
from tests.phonemes.reading import assert_well_formed, by_word, segment, spelt

SYMBOLS = {id_: symbol for symbol, id_ in IDS.items()}


def read(text, language, **lexicon):
    return KokoroPhonemiser(language).transcribe(segment(text, **lexicon), language)


def test_ids_are_the_published_tokenizers():
    path = Path(hf_hub_download("onnx-community/Kokoro-82M-v1.0-ONNX", "tokenizer.json"))
    assert json.loads(path.read_bytes())["model"]["vocab"] == IDS | {"$": 0}


@pytest.mark.parametrize(
    ("language", "text", "phonemes"),
    [
        ("en-US", "Hello, a little water now?!", "həlˈO, ɐ lˈɪTᵊl wˈɔTəɹ nˈW?!"),
        ("en-US", 'Choose a "bird" (or jay) — yes…', 'ʧˈuz ɐ "bˈɜɹd" (ɔɹ ʤˈA) — jˈɛs…'),
        ("en-GB", "Go there, happy dancer.", "ɡˌQ ðˈɛː, hˈapi dˈɑːnsə."),
        ("es", "¿Mucho aire?", "mˈuʧo ˈIɾe?"),
        ("fr", "Les amis", "lez amˈi"),
        ("hi", "नमस्ते।", "nəmˈʌsteː."),
        ("it", "Adesso la pizza", "adˈɛSo la pˈiʦːa"),
        ("pt-BR", "Não, mais", "nˈɐ̃ʊ̃, mˈIs"),
        ("zh", "银行在哪里？请说：“是”。", "i↗nxa↗ŋ ʦai↘ na↗li↓? ʨʰi↓ŋ ʂwo→: “ʂɨ↘”."),
        ("zh", "打开Bluetooth，用iPhone", "ta↓kʰai→ blu→tʰu↘θ, jʊ↘ŋ ai→ fou→n"),
        ("ja", "東京へ行きますか？", "toːkʲoː e ikʲi masɨ ka?"),
        ("ja", "三百、待って。「いい」", "sambʲakɯ, maʔte. “iː”"),
        ("ja", "Slackは23人", "slˈæk βa ɲiʥɨːsaɲɲiɴ"),
    ],
)
def test_conventions(language, text, phonemes):
    result = read(text, language)
    assert spelt(result, SYMBOLS) == phonemes
    assert result.ids[0] == result.ids[-1] == 0
    assert_well_formed(result, len(segment(text).words))


def test_each_word_owns_its_sounds_and_no_marks():
    result = read("Out of the box, yes.", "en-US")
    assert by_word(result, SYMBOLS) == ["ˈWt", "ʌv", "ðə", "bˈɑks", "jˈɛs"]
    assert spelt(result, SYMBOLS, NO_WORD) == "   , ."
    assert by_word(read("用Zoom还款。", "zh"), SYMBOLS) == ["jʊ↘ŋ", "zu→m", "xwa↗n", "kʰwa↓n"]
    assert by_word(read("私は食べる", "ja"), SYMBOLS) == ["βataɕi", "βa", "ta", "be", "ɾɯ"]


def test_lexicon_takes_ipa_or_kokoros_own_symbols():
    for phonemes in ("/ˈdʒaɪ.goʊ/", "ˈʤIɡO"):
        assert spelt(read("Hi, Xq!", "en-US", Xq=phonemes), SYMBOLS) == "hˈI, ʤˈIɡO!"
    assert by_word(read("单老师", "zh", 单="ʂa↘n"), SYMBOLS)[0] == "ʂa↘n"
    lacking = read("Hi", "en-US", Hi="Ж")
    assert (spelt(lacking, SYMBOLS), lacking.ignored_phonemes) == ("hˈI", (0,))


@pytest.mark.parametrize(
    ("language", "text", "unread"),
    [
        ("zh", "这是䤈ж字。", "ж"),
        ("zh", "这是\u4db6字。", "\u4db6"),
        ("ja", "これは\u4db6です。", "\u4db6"),
        ("en-US", "Moscow Москва is big", "Москва"),
    ],
)
def test_what_cannot_be_read_is_named_and_costs_no_other_word(language, text, unread):
    words, result = segment(text).words, read(text, language)
    assert any(unread in words[index].text for index in result.unread_words)
    assert not {0, len(words) - 1} & set(result.unread_words)
    assert 0 in result.owners
    assert max(result.owners) == len(words) - 1


def test_languages_can_change_by_utterance():
    phonemiser = KokoroPhonemiser("en-GB")
    assert phonemiser.transcribe(segment("go"), "en") == read("go", "en-GB") != read("go", "en-US")
    assert phonemiser.transcribe(segment("hola"), "es-MX") == read("hola", "es")
    with pytest.raises(FirstwordError, match="does not speak"):
        phonemiser.transcribe(segment("Hallo"), "de")


def test_asking_for_english_does_not_make_letter_names_of_the_voices_own_script():
    assert KokoroPhonemiser("zh").transcribe(segment("你好"), "en") == read("你好", "zh")


def test_a_language_that_is_not_loaded_or_installed_is_a_clear_error():
    program = """
import sys
from firstword.phonemes.kokoro import KokoroPhonemiser
from firstword.errors import FirstwordError
from firstword.text.segments import Ending, Segment
sys.modules["rjieba"] = None
english, nothing = KokoroPhonemiser("en"), Segment(0, 0, "", (), Ending.WORD)
for attempt in (lambda: KokoroPhonemiser("zh"), lambda: english.transcribe(nothing, "ja")):
    try:
        attempt()
    except FirstwordError as error:
        print(error)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert 'pip install ".[zh]"' in output
    assert "--voice jf_alpha" in output


@pytest.mark.parametrize("language", ["en-US", "zh", "ja"])
@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    text=st.text(
        st.sampled_from('.,!?"([]…—a1I é。「」\n\x01\0π😀\ud800一不行著ー〇ｱ%'), max_size=12
    )
)
def test_any_text_is_read(language, text):
    word = {"en-US": "go ", "zh": "好", "ja": "猫 "}[language]
    result = read(word + text, language)
    assert 0 in result.owners
    assert_well_formed(result, len(segment(word + text).words))
