import pytest

from firstword.errors import FirstwordError
from firstword.text.lexicon import MAX_ENTRIES, Entry, Lexicon
from firstword.text.segments import Ending, Passage
from firstword.text.spoken import speak

SOURCE = """\
# Brands
nginx = engine ex
Acme = ack me  # A comment.

Acme Cloud = the cloud
C# = see sharp
E=mc2 = Einstein's formula
Don = Donald
Siobhán = /ʃɪˈvɔːn/
Bix = /bɪks/
重庆 = 崇庆
"""


def read(text, lexicon=None, language="en"):
    passage = Passage(0, text, text, tuple(range(len(text))), Ending.SENTENCE)
    return speak(passage, language, lexicon or Lexicon.parse(SOURCE))


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Use NGINX, or Nginx.", "Use engine ex, or engine ex."),
        ("nginx’s log", "engine ex's log"),
        ("nginxes and openginx", "nginxes and openginx"),
        ("acme  CLOUD by Acme", "the cloud by ack me"),
        ("c# and E=mc2", "see sharp and Einstein's formula"),
        ("Don, don't.", "Donald, don't."),
        ("See nginx.org", "See engine ex dot org"),
    ],
)
def test_whole_words_and_phrases_match_in_any_case(text, spoken):
    assert read(text).spoken_form == spoken


def test_cjk_needs_no_spaces():
    assert read("在重庆用nginx吗", language="zh").spoken_form == "在崇庆用engine ex吗"


def test_phonemes_go_with_the_word_and_its_possessive():
    words = read("SIOBHA\u0301N, Siobhán's Bix's cat").words
    assert [word.phonemes for word in words] == ["ʃɪˈvɔːn", "ʃɪˈvɔːnz", "bɪksɪz", ""]


def test_an_utterance_overrides_the_server():
    lexicon = Lexicon([Entry("NGINX", "n jinx")], fallback=Lexicon.parse(SOURCE))
    assert read("nginx by Acme", lexicon).spoken_form == "n jinx by ack me"
    assert read("Acme", Lexicon([], fallback=lexicon)).spoken_form == "ack me"


def test_a_respelling_is_read_as_text():
    assert read("k8s", Lexicon([Entry("k8s", "[[kates]] 2")])).spoken_form == "kates two"


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "lexicon.txt"
    path.write_bytes(SOURCE.replace("\n", " \r\n\r\n").encode("utf-8-sig"))
    lexicon = Lexicon.parse(path.read_bytes().decode("utf-8-sig"))
    assert read("nginx Siobhán C#", lexicon) == read("nginx Siobhán C#")


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("nginx engine ex", 'no "="'),
        ("nginx =", "no reading"),
        ("= engine", "no text"),
        ("nginx = /ɛks", "unpaired"),
        ("n" * 101 + " = x", "more than 100"),
        ("n = " + "x" * 401, "more than 400"),
    ],
)
def test_an_error_names_its_line(line, fault):
    with pytest.raises(FirstwordError, match=f"line 3 .*{fault}") as error:
        Lexicon.parse(f"secret = b\x0c\r\n\n{line}\n")
    assert "secret" not in str(error.value)
    assert line not in str(error.value)


def test_entries_are_checked():
    with pytest.raises(FirstwordError, match="entry 1 has both"):
        Lexicon([Entry("a", "b", "c")])
    with pytest.raises(FirstwordError, match="at most"):
        Lexicon([Entry("a", "b")] * (MAX_ENTRIES + 1))
