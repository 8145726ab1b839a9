"""Which words of a passage that is still arriving can be said already."""

import dataclasses
import random

import pytest

from firstword.text.cutter import Cutter
from firstword.text.lexicon import Lexicon
from firstword.text.segments import Ending, Passage
from firstword.text.spoken import speak
from tests.text.cutting import cut, drain
from tests.text.test_spoken_cases import CASES
from tests.text.test_spoken_readings import READINGS
from tests.text.test_spoken_words import PIECES

LEXICON = Lexicon.parse(
    "Acme = ack me\nAcme Cloud Pro = the cloud\nnginx = /ɛks/\nkm = clicks\n12 = a dozen\né = ay"
)


def so_far(text, language="en", lexicon=None, guess=""):
    passage = Passage.whole(text + guess)
    passage = dataclasses.replace(passage, ending=Ending.OPEN, settled=len(text))
    segment = speak(passage, language, lexicon)
    return readings(segment)[: segment.settled_words]


def readings(segment):
    return [
        (w.text_start, segment.spoken_form[w.spoken_start : w.spoken_end], w.phonemes, w.prosody)
        for w in segment.words
    ]


def unpunctuated(words):
    return [(start, spoken.rstrip("-.,;:?!"), *rest) for start, spoken, *rest in words]


def check_every_prefix(text, language, lexicon=None, guess=""):
    whole = readings(speak(Passage.whole(text), language, lexicon))
    for length in range(len(text) + 1):
        early = so_far(text[:length], language, lexicon, guess)
        assert unpunctuated(early) == unpunctuated(whole[: len(early)]), (text, length)
        assert early[:-1] == whole[: len(early)][:-1], (text, length)


@pytest.mark.parametrize(
    ("text", "settled"),
    [
        ("Sure", ""),
        ("Sure I", "Sure"),
        ("The wea", "The"),
        ("I c", "I"),
        ("It's a b", "It's a"),
        ("Well,", "Well,"),
        ("Open config.", "Open"),
        ("It is 12", "It is"),
        ("It is 12 in", "It is"),
        ("It is 12 in. wide ", "It is twelve inches wide"),
        ("It costs $5 mil", "It costs"),
        ("It costs $5 now ", "It costs five dollars now"),
        ("Go to Elm St. ", "Go to Elm"),
        ("Your account number 4155550", "Your account number four one five,"),
        ("Your account number 41555501", "Your account number four one five, five five five,"),
        ("Call 415-555-0", "Call four one five, five five five,"),
        ("Write to maria.garcia@ex", "Write to maria dot garcia at"),
        ("See https://example.com/he", "See example dot com slash"),
    ],
)
def test_a_word_waits_for_what_decides_it_and_no_longer(text, settled):
    assert " ".join(spoken for _, spoken, *_ in so_far(text)) == settled


@pytest.mark.parametrize(
    ("text", "count"),
    [("Use Ac", 1), ("Use Acme Cloud ", 1), ("Use Acme to", 2), ("Use Acme Cloud Pro t", 2)],
)
def test_a_lexicon_phrase_waits_until_it_is_whole_or_ruled_out(text, count):
    assert len(so_far(text, lexicon=LEXICON)) == count


def test_settled_words_begin_the_whole_for_each_kind_of_reading():
    for language, written, _ in READINGS:
        check_every_prefix(f"{written} ok", language)


@pytest.mark.parametrize("language", ["en-US", "en-GB", "de", "ru", "zh"])
def test_settled_words_begin_the_whole_for_any_text(language):
    chance = random.Random(language)
    pieces = [*PIECES, "Acme", "Cloud", "Pro", "415", "5550132", "K7Q", *" " * 50]
    for _ in range(120):
        text = "".join(chance.choices(pieces, k=chance.randint(2, 12)))
        guess = chance.choice(["", "", "5", "x y"])
        check_every_prefix(text, language, chance.choice([LEXICON, None]), guess)


def test_settled_words_begin_the_whole_for_replies():
    for language, written, _ in CASES:
        if language == "en":
            check_every_prefix(written.replace("⏎", " "), language)


@pytest.mark.parametrize(
    "text",
    [
        "The shelf is 12 in. wide and **very** light",
        "Your account number 4155550132 is with maria.garcia@example.com now",
        'Pay <prosody rate="slow">$5 million</prosody> to <sub alias="Acme">ACM</sub> by May 5 ok',
        "Use Acme Cloud <spell>K7O</spell> or Acme Cloud Pro with \\(x^2\\) in it",
    ],
)
def test_what_the_cutter_shows_early_is_read_as_in_the_end(text):
    whole = [w for passage in cut([text]) for w in readings(speak(passage, "en", LEXICON))]
    cutter, early = Cutter("en"), []
    for character in text:
        cutter.push(character)
        assert not drain(cutter)
        if passage := cutter.peek():
            segment = speak(passage, "en", LEXICON)
            early = readings(segment)[: segment.settled_words]
            assert unpunctuated(early) == unpunctuated(whole[: len(early)])
    assert len(early) >= len(whole) - 3
