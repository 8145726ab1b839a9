"""What tags do to a reading, in every language, and that a wrong one costs no speech."""

import dataclasses
import random

import pytest

from firstword.text.lexicon import Lexicon
from firstword.text.segments import Direction, Passage, Prosody
from firstword.text.spoken import speak
from firstword.text.spoken.language import CODE_RATE
from tests.text.cutting import cut
from tests.text.test_spoken_words import PIECES


def segments(text, language="en", lexicon=None):
    return [speak(passage, language, lexicon) for passage in cut([text], language)]


def said(text, language="en"):
    return " ".join(segment.spoken_form for segment in segments(text, language))


def words(text, language="en", lexicon=None):
    return [word for segment in segments(text, language, lexicon) for word in segment.words]


@pytest.mark.parametrize(
    ("language", "how", "written", "spoken"),
    [
        ("en", "characters", "aB-7", "A... B... dash... seven"),
        ("en", "characters", "NO", "N... O"),
        ("en", "characters", "O0", "the letter O... zero"),
        ("en", "digits", "1984", "one nine eight four"),
        ("en", "digits", "room 21", "room, two one"),
        (
            "en",
            "telephone",
            "+1 4155550132",
            "plus one, four one five, five five five, zero one three two",
        ),
        ("en", "cardinal", "1984", "one thousand nine hundred eighty-four"),
        ("en", "cardinal", "-007", "minus seven"),
        ("en", "cardinal", "XIV", "fourteen"),
        ("en", "ordinal", "22", "twenty-second"),
        ("en", 'date" format="dmy', "04/05/2030", "May fourth, twenty thirty"),
        ("en", 'date" format="yyyymmdd', "20300504", "May fourth, twenty thirty"),
        ("en", 'date" format="my', "5-99", "May nineteen ninety-nine"),
        ("en-GB", 'date" format="md', "5/4", "the fourth of May"),
        ("en-GB", "date", "4/5/30", "the fourth of May, twenty thirty"),
        ("de", "characters", "K7", "K... sieben"),
        ("de", "cardinal", "1.984", "eintausendneunhundertvierundachtzig"),
        ("de", "ordinal", "3", "dritte"),
        ("fr", 'date" format="mdy', "05/01/2030", "premier mai deux mille trente"),
        ("ru", "digits", "205", "два ноль пять"),
        ("sv", "ordinal", "3", "tredje"),
        ("zh", "telephone", "110", "幺幺零"),
        ("zh", "ordinal", "2", "第二"),
        ("zh", 'date" format="dmy', "4.5.2030", "二零三零年五月四日"),
        ("ja", "characters", "A1", "A、イチ"),
        ("ja", 'date" format="md', "1/2", "一月二日"),
    ],
)
def test_say_as(language, how, written, spoken):
    assert said(f'<say-as interpret-as="{how}">{written}</say-as>', language) == spoken


@pytest.mark.parametrize("how", ["digits", "telephone", "cardinal", "ordinal", "date", "verse"])
def test_text_that_does_not_fit_its_tag_is_read_as_usual(how):
    assert said(f'It is <say-as interpret-as="{how}">not here</say-as>.') == "It is not here."


def test_a_date_that_does_not_exist_keeps_its_numbers():
    spoken = said('<say-as interpret-as="date" format="dmy">31.31</say-as>')
    assert spoken == said("31.31")


def test_an_alias_is_read_as_text_and_outranks_the_lexicon():
    text = 'The <sub alias="3 W s">WWW</sub>, again'
    segment = segments(text, lexicon=Lexicon.parse("WWW = web"))[0]
    assert segment.spoken_form.startswith("The three")
    assert segment.words[1].text in ("WWW", "WWW,")


def test_phonemes_go_with_their_word():
    assert [w.phonemes for w in words('A <phoneme ph="təˈmɑːtəʊ">tomato</phoneme> pie')] == [
        "",
        "təˈmɑːtəʊ",
        "",
    ]


def test_prosody_belongs_to_the_words_that_it_touches_and_no_tag_shows():
    text = 'So un<prosody volume="+6dB">believ</prosody>able, <prosody rate="80%">$5</prosody>. Ok'
    found = words(text)
    assert [word.text for word in found] == ["So", "unbelievable,", "$5.", "Ok"]
    assert [word.prosody.volume > 1 for word in found] == [False, True, False, False]
    assert [word.prosody.rate for word in found] == [1, 1, 0.8, 1]


@pytest.mark.parametrize(
    "text",
    [
        "<speak>Say this now</speak>",
        "Say <s>this now</s>",
        "<p>Say</p><p>this</p> now",
        'Say<break time="1s"/> this [pause:1s] now[pause:1s]',
        '<voice name="x">Say</voice> <mark name="a"/>this<br>now',
    ],
)
def test_a_mark_that_a_tag_supplies_is_no_part_of_the_word(text):
    assert [word.text for word in words(text)] == ["Say", "this", "now"]


def test_a_code_is_spelt_slowly_unless_a_tag_gives_the_rate():
    assert {word.prosody.rate for word in words("<spell>K7</spell>")} == {CODE_RATE}
    fast = words('<prosody rate="150%"><spell>K7</spell></prosody>')
    assert {word.prosody.rate for word in fast} == {1.5}


def test_a_change_of_prosody_does_not_split_a_reading():
    halves = Direction(0, 1, say_as="cardinal"), Direction(1, 2, Prosody(2), say_as="cardinal")
    passage = dataclasses.replace(Passage.whole("21"), directions=halves)
    assert speak(passage, "en").spoken_form == "twenty-one"


@pytest.mark.parametrize("language", ["en", "zh", "ja", "pl", "hi"])
def test_no_direction_fails_or_loses_all_of_its_text(language, caplog):
    chance = random.Random(language)
    latex = ["\\frac", "{", "}", "\\sqrt", "[", "\\text", "\\sum", "\\begin{a}", "\\log", "\\left"]
    for _ in range(400):
        text = "".join(chance.choices([*PIECES, *latex, *" " * 20], k=chance.randint(1, 8)))
        how = chance.choice(
            ["characters", "digits", "telephone", "cardinal", "ordinal", "date", "math"]
        )
        direction = Direction(0, len(text), say_as=how, format=chance.choice(["", "dmy", "y", "?"]))
        segment = speak(dataclasses.replace(Passage.whole(text), directions=(direction,)), language)
        assert not caplog.records, (how, text)
        assert not set(segment.spoken_form) & set("[]{}\\\x00"), (how, text)
        assert segment.words or not speak(Passage.whole(text), language).words, (how, text)


@pytest.mark.parametrize("unit", ["{", "\\frac{", "\\sqrt", "x^", "|x", "\\begin{a}", "\\bar"])
def test_a_formula_nested_without_end_is_still_read(unit, caplog):
    text = unit * (990 // len(unit)) + " 7"
    directions = (Direction(0, len(text), say_as="math"),)
    assert (
        "seven"
        in speak(dataclasses.replace(Passage.whole(text), directions=directions), "en").spoken_form
    )
    assert not caplog.records
